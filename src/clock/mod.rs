//! Times and rates in the unit that a person would choose: days, not thousands of hours.

mod dates;
mod epoch;
pub mod units;

pub use dates::Dates;
pub use epoch::{Epoch, Stated};

use crate::text::number;

pub const DAY: f64 = 86_400.0;

/// The units that convert into one another: name, symbol and length in seconds.
const UNITS: [(&str, &str, f64); 7] = [
    ("ns", "ns", 1e-9),
    ("us", "us", 1e-6),
    ("ms", "ms", 1e-3),
    ("s", "s", 1.0),
    ("minutes", "min", 60.0),
    ("hours", "h", 3600.0),
    ("days", "day", DAY),
];

/// The length of a unit, if that is fixed.
pub fn seconds_in(unit: &str) -> Option<f64> {
    UNITS.iter().find(|(name, ..)| *name == unit).map(|(.., seconds)| *seconds)
}

/// Converts from the data's unit of time to the one that is shown.
#[derive(Clone, Debug)]
pub struct Clock {
    /// The unit as it follows a number, and as it follows `1/`.
    plural: String,
    singular: String,
    /// Shown units in one of the data's.
    factor: f64,
    /// Where the data has a calendar. These take and give times in the data's unit.
    pub dates: Option<Dates>,
}

impl Clock {
    /// Seconds for anything fast, since frequencies are read in hertz; otherwise the longest unit
    /// that the step nearly fills.
    pub fn new(unit: &str, dt: f64) -> Self {
        if let Some(seconds) = seconds_in(unit) {
            let fills = |(.., length): &&(&str, &str, f64)| {
                *length == 1.0 || *length <= seconds || *length <= 1.5 * dt * seconds
            };
            let (name, symbol, length) = UNITS[3..].iter().rfind(fills).unwrap_or(&UNITS[3]);
            return Self {
                plural: (*name).into(),
                singular: (*symbol).into(),
                factor: seconds / length,
                dates: None,
            };
        }
        let (plural, singular) = match unit {
            "frame" => ("frames", "frame"),
            "years" => ("years", "year"),
            "time unit" => ("", "time"),
            _ => (unit, unit),
        };
        Self {
            plural: crate::text::printable(plural),
            singular: crate::text::printable(singular),
            factor: 1.0,
            dates: None,
        }
    }

    pub fn with_dates(self, dates: Option<Dates>) -> Self {
        Self { dates, ..self }
    }

    /// An instant as a date, if the data has a calendar.
    pub fn date(&self, time: f64) -> Option<String> {
        self.dates?.full(time)
    }

    /// An instant: `2006-04-16`, or without a calendar `t = 12 s`.
    pub fn show_instant(&self, time: f64) -> String {
        self.date(time).unwrap_or_else(|| format!("t = {}", self.show_time(time)))
    }

    /// A time or a duration, in the shown unit.
    pub fn time(&self, time: f64) -> f64 {
        time * self.factor
    }

    /// A frequency or a growth rate, per shown unit.
    pub fn rate(&self, rate: f64) -> f64 {
        rate / self.factor
    }

    /// Empty where the data names none.
    pub fn time_unit(&self) -> &str {
        &self.plural
    }

    pub fn growth_unit(&self) -> String {
        match self.singular.split_once('/') {
            Some((top, bottom)) => format!("{bottom}/{top}"),
            None => format!("1/{}", self.singular),
        }
    }

    pub fn frequency_unit(&self) -> String {
        if self.singular == "s" { "Hz".into() } else { self.growth_unit() }
    }

    /// A time or a duration with its unit.
    pub fn show_time(&self, time: f64) -> String {
        let time = number(self.time(time), 4);
        let unit = if time == "1" && self.plural.strip_suffix('s').is_some_and(|word| word.len() > 2) {
            &self.singular
        } else {
            &self.plural
        };
        format!("{time} {unit}").trim_end().into()
    }

    /// A frequency with its unit.
    pub fn show_frequency(&self, frequency: f64) -> String {
        let unit = self.frequency_unit();
        format!("{} {}", number(self.rate(frequency), 3), unit.strip_prefix('1').unwrap_or(&unit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_follow_the_time_step() {
        assert_eq!(Clock::new("hours", 730.0).show_time(8765.0), "365.2 days");
        assert_eq!(Clock::new("ms", 2.0).show_frequency(0.05), "50 Hz");
        assert_eq!(Clock::new("s", 10.0).show_time(430.0), "430 s");
        assert_eq!(Clock::new("days", 0.01).show_frequency(2.0), "2 /day");
        assert_eq!(Clock::new("D/U", 0.2).show_frequency(0.17), "0.17 U/D");
        assert_eq!(Clock::new("frame", 1.0).show_time(1.0), "1 frame");
    }
}
