//! How a setting is read from text and printed again: plain values, lists and bounded numbers.

/// A setting's value. `parse(show(v))` gives `v`, and an error says what was expected.
pub trait Value: Sized {
    fn parse(text: &str) -> Result<Self, String>;
    fn show(&self) -> String;
}

/// Implements [`Value`] from a parser that may give `None`, a printer, and the expected form.
macro_rules! value {
    ($type:ty, $expected:expr, $parse:expr, $show:expr) => {
        impl Value for $type {
            fn parse(text: &str) -> Result<Self, String> {
                let parse: fn(&str) -> Option<Self> = $parse;
                parse(text.trim()).ok_or_else(|| format!("expected {}", $expected))
            }

            fn show(&self) -> String {
                let show: fn(&Self) -> String = $show;
                show(self)
            }
        }
    };
}

pub(super) use value;

value!(String, "text", |text| Some(text.into()), String::clone);
value!(usize, "a whole number", |text| text.parse().ok(), usize::to_string);
value!(u64, "a whole number", |text| text.parse().ok(), u64::to_string);
value!(f64, "a number", |text| text.parse().ok().filter(|x: &f64| x.is_finite()), |x| {
    if *x == 0.0 || (1e-5..1e9).contains(&x.abs()) { x.to_string() } else { format!("{x:e}") }
});
value!(
    bool,
    "on or off",
    |text| match text {
        "on" | "true" | "yes" => Some(true),
        "off" | "false" | "no" => Some(false),
        _ => None,
    },
    |on| if *on { "on" } else { "off" }.into()
);

impl<T: Value> Value for Option<T> {
    fn parse(text: &str) -> Result<Self, String> {
        T::parse(text).map(Some)
    }

    fn show(&self) -> String {
        self.as_ref().map(T::show).unwrap_or_default()
    }
}

/// A value, or the word `auto`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Auto<T>(pub Option<T>);

impl<T: Value> Value for Auto<T> {
    fn parse(text: &str) -> Result<Self, String> {
        match text.trim() {
            "auto" => Ok(Self(None)),
            text => Value::parse(text).map(Self).map_err(|cause| format!("{cause}, or auto")),
        }
    }

    fn show(&self) -> String {
        self.0.as_ref().map_or("auto".into(), T::show)
    }
}

/// Values separated by commas.
#[derive(Clone, Debug, PartialEq)]
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Value> Value for List<T> {
    fn parse(text: &str) -> Result<Self, String> {
        text.split(',').map(T::parse).collect::<Result<_, _>>().map(Self)
    }

    fn show(&self) -> String {
        join(&self.0, ",")
    }
}

pub(super) fn join<'a, T: Value + 'a>(values: impl IntoIterator<Item = &'a T>, separator: &str) -> String {
    values.into_iter().map(T::show).collect::<Vec<_>>().join(separator)
}

/// One value for all fits, or one for each. Never empty.
#[derive(Clone, Debug, PartialEq)]
pub struct PerChannel<T>(Vec<T>);

impl<T: Copy + PartialEq + Default> PerChannel<T> {
    /// One value for each fit, kept as a single one where they all agree.
    pub fn each(values: impl IntoIterator<Item = T>) -> Self {
        let values: Vec<T> = values.into_iter().collect();
        let first = values.first().copied().unwrap_or_default();
        Self(if values.iter().all(|value| *value == first) { vec![first] } else { values })
    }

    pub fn get(&self, fit: usize) -> T {
        self.0[fit.min(self.0.len() - 1)]
    }

    /// How many values were given.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl<T: Default> Default for PerChannel<T> {
    fn default() -> Self {
        Self(vec![T::default()])
    }
}

impl<T: Value> Value for PerChannel<T> {
    fn parse(text: &str) -> Result<Self, String> {
        List::parse(text).map(|list| Self(list.0))
    }

    fn show(&self) -> String {
        join(&self.0, ",")
    }
}

/// A whole number from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count(pub usize);
value!(Count, "a whole number from 1", |text| text.parse().ok().filter(|n| *n > 0).map(Self), |n| n.0.show());

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Positive(pub f64);
value!(Positive, "a number above 0", |text| f64::parse(text).ok().filter(|x| *x > 0.0).map(Self), |x| x
    .0
    .show());

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NonNegative(pub f64);
value!(NonNegative, "a number from 0", |text| f64::parse(text).ok().filter(|x| *x >= 0.0).map(Self), |x| x
    .0
    .show());
