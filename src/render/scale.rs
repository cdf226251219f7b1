//! An axis: where a value lies along it, and which values to label.

use crate::clock::{Clock, Dates};
use crate::text::number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The value at the start, which may be the larger.
    pub from: f64,
    pub to: f64,
    logarithmic: bool,
    /// Only whole numbers are labelled.
    counting: bool,
    /// The calendar that labels it, and the length along it of one of the calendar's units of time.
    dates: Option<(Dates, f64)>,
}

/// The least and greatest of the finite values, if there are any.
fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

impl Scale {
    /// Ends that differ only by rounding are moved apart.
    pub fn linear(from: f64, to: f64) -> Self {
        let size = from.abs().max(to.abs());
        let spread = if (to - from).abs() > 1e-11 * size {
            0.0
        } else if size > 0.0 {
            0.05 * size
        } else {
            1.0
        };
        Self { from: from - spread, to: to + spread, logarithmic: false, counting: false, dates: None }
    }

    pub fn counting(from: f64, to: f64) -> Self {
        Self { counting: true, ..Self::linear(from, to) }
    }

    /// Between two times in the unit that a clock shows. It is labelled with dates if the clock has them.
    pub fn of_time(from: f64, to: f64, clock: &Clock) -> Self {
        Self { dates: clock.dates.map(|dates| (dates, clock.time(1.0))), ..Self::linear(from, to) }
    }

    pub fn is_dated(&self) -> bool {
        self.dates.is_some()
    }

    pub fn covering(values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values).unwrap_or((0.0, 1.0));
        Self::linear(low, high)
    }

    /// Covers the positive values, but no more than `decades` below the largest.
    pub fn logarithmic(values: impl IntoIterator<Item = f64>, decades: f64) -> Self {
        let (low, high) = extent(values.into_iter().map(f64::log10)).unwrap_or((-1.0, 0.0));
        let (low, short) = (low.max(high - decades), (0.5 - (high - low)).max(0.0) / 2.0);
        Self {
            from: 10f64.powf(low - short),
            to: 10f64.powf(high + short),
            logarithmic: true,
            counting: false,
            dates: None,
        }
    }

    /// With a margin at each end, as a fraction of its length.
    pub fn padded(self, margin: f64) -> Self {
        Self { from: self.value(-margin), to: self.value(1.0 + margin), ..self }
    }

    /// 0 at the start and 1 at the end.
    pub fn fraction(&self, value: f64) -> f64 {
        if self.logarithmic {
            (value.max(f64::MIN_POSITIVE).ln() - self.from.ln()) / (self.to.ln() - self.from.ln())
                + if value.is_nan() { f64::NAN } else { 0.0 }
        } else {
            (value - self.from) / (self.to - self.from)
        }
    }

    pub fn value(&self, fraction: f64) -> f64 {
        if self.logarithmic {
            self.from * (self.to / self.from).powf(fraction)
        } else {
            self.from + fraction * (self.to - self.from)
        }
    }

    /// Round values within the scale, rising, with their labels: as many as possible up to `most`,
    /// but at least two where the scale has them.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let (low, high, most) = (self.from.min(self.to), self.from.max(self.to), most.clamp(2, 40));
        if !(high - low).is_normal() {
            return Vec::new();
        }
        if let Some((dates, unit)) = self.dates {
            let round = |most| dates.ticks(low / unit, high / unit, most).filter(|ticks| ticks.len() >= 2);
            let ends = || {
                let end = |time: f64| Some((time, dates.short(time, (high - low) / unit)?));
                [low / unit, high / unit].into_iter().filter_map(end).collect()
            };
            let ticks = (most..=most.max(6)).find_map(round).unwrap_or_else(ends);
            return ticks.into_iter().map(|(time, label)| (time * unit, label)).collect();
        }
        let best = |candidates: Vec<Vec<f64>>| {
            let enough = candidates.into_iter().filter(|ticks| ticks.len() >= 2);
            enough.reduce(|coarse, fine| if fine.len() <= most { fine } else { coarse }).unwrap_or_default()
        };
        if self.logarithmic && high / low > 5.0 {
            let pattern = |(stride, mantissas): (i32, &[f64])| -> Vec<f64> {
                let powers = (low.log10().floor() as i32..=high.log10().ceil() as i32)
                    .filter(|power| power % stride == 0);
                let values = powers
                    .flat_map(|power| mantissas.iter().map(move |mantissa| mantissa * 10f64.powi(power)));
                values.filter(|value| (low * 0.999..=high * 1.001).contains(value)).collect()
            };
            let strides = [100, 50, 20, 10, 5, 4, 3, 2, 1].map(|stride| (stride, &[1.0][..]));
            let patterns = strides.into_iter().chain([(1, &[1.0, 3.0][..]), (1, &[1.0, 2.0, 5.0][..])]);
            return best(patterns.map(pattern).collect())
                .into_iter()
                .map(|value| (value, number(value, 1)))
                .collect();
        }
        let magnitude = 10f64.powf((high - low).log10().floor());
        let steps = [5.0, 2.0, 1.0, 0.5, 0.2, 0.1, 0.05].map(|step| step * magnitude);
        let multiples = |step: f64| {
            let (first, last) = ((low / step - 1e-9).ceil() as i64, (high / step + 1e-9).floor() as i64);
            (first..=last).map(|count| count as f64 * step).collect()
        };
        let ticks =
            best(steps.into_iter().filter(|step| !self.counting || *step >= 1.0).map(multiples).collect());
        let digits = (low.abs().max(high.abs()) / magnitude).log10().max(0.0) as usize + 3;
        ticks.into_iter().map(|value| (value, number(value, digits))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, most: usize) -> String {
        scale.ticks(most).into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_distinct_and_few_enough() {
        assert_eq!(labels(Scale::linear(-1.1, 1.1), 5), "-1 -0.5 0 0.5 1");
        assert_eq!(labels(Scale::linear(1000.99, 1000.0), 3), "1000 1000.5");
        assert_eq!(labels(Scale::counting(1.0, 3.0), 20), "1 2 3");
        assert_eq!(labels(Scale::logarithmic([3e-7, 20.0], 16.0), 4), "1e-6 1e-4 0.01 1");
        assert_eq!(labels(Scale::logarithmic([0.011, 0.09], 16.0), 4), "0.02 0.05");
    }

    #[test]
    fn degenerate_values_still_give_a_scale() {
        for scale in [Scale::covering([]), Scale::covering([3.0, f64::NAN]), Scale::logarithmic([0.0], 9.0)] {
            assert!((scale.fraction(scale.value(0.25)) - 0.25).abs() < 1e-12 && scale.ticks(5).len() >= 2);
        }
    }
}
