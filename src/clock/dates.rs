//! Instants as dates: in full, to the precision that the frames call for, and short for axes.

use super::epoch::{Epoch, Stated};
use super::{DAY, seconds_in};

/// Round distances between ticks: in seconds, and in months.
const SECONDS: [f64; 21] = [
    1.0,
    2.0,
    5.0,
    10.0,
    15.0,
    30.0,
    60.0,
    120.0,
    300.0,
    600.0,
    900.0,
    1800.0,
    3600.0,
    7200.0,
    10800.0,
    21600.0,
    43200.0,
    DAY,
    2.0 * DAY,
    7.0 * DAY,
    14.0 * DAY,
];
const MONTHS: [f64; 4] = [1.0, 2.0, 3.0, 6.0];
const MONTH: f64 = 30.4 * DAY;
const MONTH_NAMES: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The last part of a date that is shown.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Part {
    Year,
    Month,
    Day,
    Minute,
    /// With this many decimals.
    Second(usize),
}

impl Part {
    /// What tells apart instants that lie some seconds from each other.
    fn resolving(seconds: f64) -> Self {
        match seconds {
            _ if seconds >= 0.9 * DAY => Self::Day,
            _ if seconds >= 59.0 => Self::Minute,
            _ => Self::Second((-(1.01 * seconds).log10()).ceil().clamp(0.0, 6.0) as usize),
        }
    }

    /// The seconds that keep an instant which was rounded down from being shown a whole part early.
    fn slack(self) -> f64 {
        match self {
            Self::Second(decimals) => 0.5 / 10f64.powi(decimals as i32),
            _ => 0.5,
        }
    }
}

/// Turns the times of some frames into dates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dates {
    epoch: Epoch,
    /// The seconds in a unit of the times. Years have none: they count twelve months of any length.
    unit: Option<f64>,
    part: Part,
    /// The seconds added before a date is cut short.
    lead: f64,
}

impl Dates {
    /// For frames at `times` in `unit`, which lie `dt` apart on average.
    pub fn new(epoch: Epoch, unit: &str, dt: f64, times: &[f64]) -> Option<Self> {
        let unit = if unit == "years" { None } else { Some(seconds_in(unit)?) };
        let step = dt * unit.unwrap_or(12.0 * MONTH);
        let part = match epoch.stated {
            Stated::Partly => return None,
            Stated::InUtc => Part::resolving(step.min(3600.0)),
            Stated::AsWritten => Part::resolving(step),
        };
        let dates = Self { epoch, unit, part, lead: part.slack() };
        let months = |time: f64| epoch.months_at(dates.seconds(time)? + dates.lead);
        let first = months(*times.first()?)?;
        months(*times.last()?)?;
        let recur_after = |period: f64| {
            let on_beat = |month: f64| ((month - first + 0.12).rem_euclid(period)) < 0.24;
            part == Part::Day
                && step > 0.9 * period * MONTH
                && times.iter().all(|time| months(*time).is_some_and(on_beat))
        };
        // A mean step drifts against months and years, so their frames are moved to the middle.
        let middle = |period: f64| (period / 2.0 - first.rem_euclid(period)) * MONTH;
        Some(match [(Part::Year, 12.0), (Part::Month, 1.0)].into_iter().find(|(_, n)| recur_after(*n)) {
            Some((part, period)) => Self { part, lead: middle(period), ..dates },
            None => dates,
        })
    }

    /// `2006`, `2006-04`, `2006-04-16`, `2006-04-16 14:30` or `2006-04-16 14:30:05.25`.
    pub fn full(&self, time: f64) -> Option<String> {
        let seconds = self.seconds(time)? + self.lead;
        let mut text = self.day(seconds, self.part)?;
        if self.part > Part::Day {
            text = format!("{text} {}", self.time_of_day(seconds, self.part)?);
        }
        Some(if self.epoch.stated == Stated::InUtc { text + " UTC" } else { text })
    }

    /// The label of any time on an axis that is `span` long: `2006`, `2006-04`, `16 Apr` or `14:30`.
    pub fn short(&self, time: f64, span: f64) -> Option<String> {
        let span = span.abs() * self.unit.unwrap_or(12.0 * MONTH);
        let part = match span / MONTH {
            60.0.. => Part::Year,
            6.0.. => Part::Month,
            _ => Part::resolving(span / 4.0),
        };
        let seconds = self.seconds(time)?;
        match part < self.part {
            true => self.label(seconds + part.slack(), part, span),
            false => self.label(seconds + self.lead, self.part, span),
        }
    }

    /// At most `most` round dates between two times, each with its time and a short label.
    pub fn ticks(&self, from: f64, to: f64, most: usize) -> Option<Vec<(f64, String)>> {
        let (from, to) = (self.seconds(from)?, self.seconds(to)?);
        let (first, last) = (self.epoch.months_at(from)?, self.epoch.months_at(to)?);
        let decades =
            |start: f64| (0..7).flat_map(move |n| [1.0, 2.0, 5.0].map(|k| start * k * 10f64.powi(n)));
        let multiples = |from: f64, to: f64, step: f64| {
            let (first, last) = ((from / step - 1e-6).ceil() as i64, (to / step + 1e-6).floor() as i64);
            (last - first < most as i64).then(|| (first..=last).map(move |k| k as f64 * step))
        };
        let midnight = self.epoch.midnight();
        let mut fixed = decades(1e-6).take(18).chain(SECONDS);
        let by_seconds = fixed.find_map(|step| {
            let part = Some(Part::resolving(step)).filter(|part| *part <= self.part)?;
            let ticks = multiples(from - midnight, to - midnight, step)?;
            Some((part, ticks.map(|tick| tick + midnight).collect::<Vec<_>>()))
        });
        let (part, ticks) = by_seconds.or_else(|| {
            MONTHS.into_iter().chain(decades(12.0)).find_map(|step| {
                let part = Some(if step < 12.0 { Part::Month } else { Part::Year });
                let ticks = multiples(first, last, step)?.map(|month| self.epoch.month_start(month as i64));
                Some((part.filter(|part| *part <= self.part)?, ticks.collect()))
            })
        })?;
        let tick =
            |seconds: f64| Some((self.time(seconds)?, self.label(seconds + part.slack(), part, to - from)?));
        ticks.into_iter().map(tick).collect()
    }

    /// The seconds from the epoch to a time.
    fn seconds(&self, time: f64) -> Option<f64> {
        let Some(unit) = self.unit else {
            let months = Some(self.epoch.months()? + 12.0 * time).filter(|months| months.abs() < 1e7)?;
            let [start, end] = [0, 1].map(|next| self.epoch.month_start(months.floor() as i64 + next));
            return Some(start + (months - months.floor()) * (end - start));
        };
        Some(time * unit)
    }

    /// The inverse of [`Self::seconds`].
    fn time(&self, seconds: f64) -> Option<f64> {
        match self.unit {
            Some(unit) => Some(seconds / unit),
            None => Some((self.epoch.months_at(seconds)? - self.epoch.months()?) / 12.0),
        }
    }

    /// Leaves out the parts that stay the same along an axis of `span` seconds.
    fn label(&self, seconds: f64, part: Part, span: f64) -> Option<String> {
        let date = self.epoch.date(seconds)?;
        let day = format!("{} {}", date.day, MONTH_NAMES[usize::from(date.month) - 1]);
        match part {
            Part::Day if span < 11.0 * MONTH => Some(day),
            Part::Year | Part::Month | Part::Day => self.day(seconds, part),
            _ if span < DAY => self.time_of_day(seconds, part),
            _ => Some(format!("{day} {}", self.time_of_day(seconds, part)?)),
        }
    }

    fn day(&self, seconds: f64, part: Part) -> Option<String> {
        let date = self.epoch.date(seconds)?;
        Some(match part {
            Part::Year => format!("{:04}", date.year),
            Part::Month => format!("{:04}-{:02}", date.year, date.month),
            _ => format!("{:04}-{:02}-{:02}", date.year, date.month, date.day),
        })
    }

    fn time_of_day(&self, seconds: f64, part: Part) -> Option<String> {
        let date = self.epoch.date(seconds)?;
        let minute = format!("{:02}:{:02}", date.hour, date.minute);
        Some(match part {
            Part::Second(0) => format!("{minute}:{:02}", date.second),
            Part::Second(decimals) => {
                format!("{minute}:{:02}.{}", date.second, &format!("{:09}", date.nanosecond)[..decimals])
            }
            _ => minute,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dates(units: &str, calendar: &str, times: &[f64]) -> Dates {
        let dt = (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64;
        let unit = units.split(' ').next().unwrap();
        Dates::new(Epoch::since(units, Some(calendar)).unwrap(), unit, dt, times).unwrap()
    }

    #[test]
    fn the_step_sets_the_precision() {
        for (units, calendar, times, last) in [
            ("days since 1970-01-01", "standard", &[13253.0, 13254.0][..], "2006-04-16"),
            ("hours since 1-1-1 00:00:0.0", "standard", &[17067066.0, 17067072.0], "1948-01-01 00:00"),
            ("s since 2024-02-28 23:59:59", "standard", &[0.0, 1.0], "2024-02-29 00:00:00"),
            ("ms since 2024-02-28 12:00", "standard", &[0.0, 20.0, 40.0], "2024-02-28 12:00:00.04"),
            ("days since 2000-01-01", "360_day", &[58.0, 59.0], "2000-02-30"),
            ("days since 2000-01-01", "noleap", &[58.0, 59.0], "2000-03-01"),
            ("days since 2001-01-01", "standard", &[0.0, 31.0, 59.0], "2001-03"),
            ("days since 2001-01-01", "standard", &[30.0, 58.0, 89.0], "2001-03"),
            ("days since 2001-01-01", "standard", &[0.0, 12.0, 61.0], "2001-03-03"),
            ("days since 2001-01-01", "standard", &[0.0, 365.0, 730.0], "2003"),
            ("years since 1970-01-01", "standard", &[50.0, 50.0 + 1.0 / 12.0], "2020-02"),
        ] {
            assert_eq!(dates(units, calendar, times).full(times[times.len() - 1]).unwrap(), last, "{units}");
        }
    }

    #[test]
    fn a_forecast_in_mean_months_names_each_month_once() {
        let dates = dates("days since 2001-01-01", "standard", &[0.0, 31.0, 59.0, 90.0]);
        assert_eq!(
            [120.0, 150.0, 180.0].map(|time| dates.full(time).unwrap()),
            ["2001-05", "2001-06", "2001-07"]
        );
    }

    #[test]
    fn ticks_fall_on_round_dates() {
        let dates = dates("hours since 2003-12-31 21:00", "standard", &[0.0, 1.0]);
        let ticks = |to: f64| {
            let ticks = dates.ticks(0.0, to, 4).unwrap();
            ticks.iter().map(|(time, label)| format!("{time}={label}")).collect::<Vec<_>>().join(", ")
        };
        assert_eq!(ticks(10.0), "0=21:00, 3=00:00, 6=03:00, 9=06:00");
        assert_eq!(ticks(70.0), "3=1 Jan, 27=2 Jan, 51=3 Jan");
        assert_eq!(ticks(2000.0), "3=2004-01, 747=2004-02, 1443=2004-03");
        assert_eq!(ticks(40000.0), "3=2004, 17547=2006, 35067=2008");
        assert_eq!(dates.short(27.0, 200.0).unwrap(), "2 Jan");
        assert_eq!(dates.full(1e30), None);
    }
}
