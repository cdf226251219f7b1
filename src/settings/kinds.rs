//! The settings that have a notation of their own.

use std::collections::BTreeSet;
use std::ops::Range;

use super::value::{Auto, Count, List, NonNegative, Positive, Value, join, value};
use super::{Params, Sort};

/// The line of a text file that names its columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Header {
    #[default]
    Auto,
    None,
    /// From 1.
    Line(usize),
}

value!(
    Header,
    "auto, none, or a line number from 1",
    |text| match text {
        "auto" => Some(Self::Auto),
        "none" => Some(Self::None),
        _ => Count::parse(text).ok().map(|line| Self::Line(line.0)),
    },
    |header| match header {
        Self::Auto => "auto".into(),
        Self::None => "none".into(),
        Self::Line(line) => line.show(),
    }
);

/// The number of stacked copies; `None` chooses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Delays(pub Option<usize>);
value!(
    Delays,
    "auto, or a whole number from 1",
    |text| Auto::<Count>::parse(text).ok().map(|auto| Self(auto.0.map(|count| count.0))),
    |delays| Auto(delays.0).show()
);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Rank {
    #[default]
    Auto,
    Fixed(usize),
    /// The percentage of Σσ² to keep.
    Energy(f64),
    Full,
}

fn percentage(text: &str) -> Option<f64> {
    Some(Positive::parse(text.strip_suffix('%')?).ok()?.0).filter(|p| *p <= 100.0)
}

value!(
    Rank,
    "auto, full, a whole number from 1, or a percentage such as 99.9%",
    |text| match text {
        "auto" => Some(Self::Auto),
        "full" => Some(Self::Full),
        _ => percentage(text).map(Self::Energy).or(Count::parse(text).ok().map(|n| Self::Fixed(n.0))),
    },
    |rank| match rank {
        Self::Auto => "auto".into(),
        Self::Full => "full".into(),
        Self::Fixed(n) => n.show(),
        Self::Energy(p) => format!("{p}%"),
    }
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holdout {
    Frames(usize),
    Percent(f64),
}

impl Holdout {
    /// How many of `frames` are held out.
    pub fn of(self, frames: usize) -> usize {
        match self {
            Self::Frames(count) => count,
            Self::Percent(p) => ((frames as f64 * p / 100.0).round() as usize).max(1),
        }
    }
}

value!(
    Holdout,
    "a number of frames, or a percentage such as 20%",
    |text| percentage(text).map(Self::Percent).or(text.parse().ok().map(Self::Frames)),
    |holdout| match holdout {
        Self::Frames(n) => n.show(),
        Self::Percent(p) => format!("{p}%"),
    }
);

/// `A:B`, where either end may be left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: Option<usize>,
}

impl Span {
    /// The part of `0..length` that it covers, which may be empty.
    pub fn within(self, length: usize) -> Range<usize> {
        self.start.min(length)..self.end.unwrap_or(length).min(length)
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start, end: Some(range.end) }
    }
}

value!(
    Span,
    "A:B with whole numbers A < B, either of which may be left out",
    |text| {
        let bound = |text: &str| if text.trim().is_empty() { Some(None) } else { Value::parse(text).ok() };
        let (start, end) = text.split_once(':')?;
        let (start, end) = (bound(start)?.unwrap_or(0), bound(end)?);
        end.is_none_or(|end| start < end).then_some(Self { start, end })
    },
    |span| format!("{}:{}", span.start, span.end.show())
);

/// One span for each axis of a frame, slowest first.
pub type Crop = List<Span>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frames {
    pub span: Span,
    pub step: usize,
}

impl Default for Frames {
    fn default() -> Self {
        Self { span: Span::default(), step: 1 }
    }
}

value!(
    Frames,
    "A:B or A:B:STEP, with whole numbers A < B",
    |text| {
        let (span, step) = match text.rsplit_once(':')? {
            (span, step) if span.contains(':') => (span, Count::parse(step).ok()?.0),
            _ => (text, 1),
        };
        Some(Self { span: Span::parse(span).ok()?, step })
    },
    |frames| match frames.step {
        1 => frames.span.show(),
        step => format!("{}:{step}", frames.span.show()),
    }
);

/// The lengths of one to three axes, slowest first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape(pub Vec<usize>);
value!(
    Shape,
    "HxW, such as 90x160, or DxHxW",
    |text| {
        let lengths = text.split(['x', 'X', '×', ',']).map(|n| Count::parse(n).ok().map(|n| n.0));
        lengths.collect::<Option<Vec<_>>>().filter(|shape| shape.len() <= 3).map(Self)
    },
    |shape| join(&shape.0, "x")
);

/// A number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory(pub u64);

impl Default for Memory {
    fn default() -> Self {
        Self(1_000_000_000)
    }
}

const SIZE_PREFIXES: [&str; 5] = ["", "k", "M", "G", "T"];

value!(
    Memory,
    "a size such as 500MB or 2GiB",
    |text| {
        let (number, unit) = text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
        let unit = unit.trim_end_matches(['b', 'B']);
        let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1000f64), |prefix| (prefix, 1024.0));
        let power = SIZE_PREFIXES.iter().position(|known| known.eq_ignore_ascii_case(prefix))?;
        Some(Self((NonNegative::parse(number).ok()?.0 * base.powi(power as i32)).round() as u64))
    },
    |size| {
        let power = (0..5).rfind(|p| size.0 > 0 && size.0 % 1000u64.pow(*p) == 0).unwrap_or(0);
        format!("{}{}B", size.0 / 1000u64.pow(power), SIZE_PREFIXES[power as usize])
    }
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strouhal {
    pub length: f64,
    pub speed: f64,
}

value!(
    Strouhal,
    "a length and a speed, such as 0.05,1.2",
    |text| match List::<Positive>::parse(text).ok()?.0[..] {
        [length, speed] => Some(Self { length: length.0, speed: speed.0 }),
        _ => None,
    },
    |scales| join(&[scales.length, scales.speed], ",")
);

/// The modes to leave out: one set for all fits, or one for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DropModes(pub Vec<BTreeSet<usize>>);

impl DropModes {
    pub fn get(&self, fit: usize) -> BTreeSet<usize> {
        self.0.get(if self.0.len() == 1 { 0 } else { fit }).cloned().unwrap_or_default()
    }
}

value!(
    DropModes,
    "mode numbers such as 1,3",
    |text| {
        let set =
            |part: &str| part.split(',').filter(|n| !n.is_empty()).map(|n| usize::parse(n).ok()).collect();
        text.split('/').map(set).collect::<Option<_>>().map(Self)
    },
    |sets| sets.0.iter().map(|set| join(set, ",")).collect::<Vec<_>>().join("/")
);

/// A bound on one column of the mode table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Filter {
    pub key: Sort,
    pub above: bool,
    pub bound: f64,
}

value!(
    Filter,
    "contribution, frequency, growth or residual, then < or >, then a number",
    |text| {
        let (key, bound) = text.split_once(['<', '>'])?;
        let bound = percentage(bound.trim()).map(|p| p / 100.0).or(f64::parse(bound).ok())?;
        Some(Self { key: Sort::parse(key).ok()?, above: text.contains('>'), bound })
    },
    |filter| format!("{}{}{}", filter.key.show(), if filter.above { '>' } else { '<' }, filter.bound.show())
);

value!(
    Params,
    "KEY=VALUE",
    |text| {
        let pair = |pair: &str| pair.split_once('=').map(|(key, value)| (key.into(), value.into()));
        shlex::split(text)?.iter().map(|word| pair(word)).collect::<Option<_>>().map(Self)
    },
    |params| {
        let words = params.0.iter().map(|(key, value)| super::quote(format!("{key}={value}").as_bytes()));
        words.collect::<Vec<_>>().join(" ")
    }
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meaningless_values_are_refused() {
        assert!(["0", "-1", "2.5", "101%", "nan%"].iter().all(|text| Rank::parse(text).is_err()));
        assert!(["5", "5:5", "9:2", "0:9:0", "a:b"].iter().all(|text| Frames::parse(text).is_err()));
        assert!(["0", "-1", "inf", "NaN"].iter().all(|text| Positive::parse(text).is_err()));
    }

    #[test]
    fn short_forms_are_understood() {
        assert_eq!(Frames::parse("::3").unwrap().show(), "0::3");
        assert_eq!(
            ["2G", "1.5 gb", "1KiB"].map(|s| Memory::parse(s).unwrap().0),
            [2_000_000_000, 1_500_000_000, 1024]
        );
        assert_eq!(Filter::parse("contribution > 5%").unwrap().bound, 0.05);
    }
}
