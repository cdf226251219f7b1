//! The date from which times are counted, in any calendar of the CF conventions.

use netcdf_reader::cf::time::{CfCalendar, CfDateTime, decode_time_exact, parse_time_units};

use super::units::{self, Reference};
use super::{DAY, seconds_in};

const DAYS_BEFORE_MONTH: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
const CALENDARS: [&str; 9] = [
    "standard",
    "gregorian",
    "proleptic_gregorian",
    "julian",
    "noleap",
    "365_day",
    "all_leap",
    "366_day",
    "360_day",
];
/// Some 100,000 years in seconds. A time beyond it is a fill value or a mistake.
const FARTHEST: f64 = 3e12;

/// The instant of time zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Epoch {
    calendar: CfCalendar,
    /// From the start of 1970 in that calendar.
    seconds: f64,
    pub stated: Stated,
}

/// What a file says about its dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stated {
    AsWritten,
    /// They were moved to UTC from another zone, perhaps across midnight.
    InUtc,
    /// The day is absent or in doubt, so the epoch can line up files but cannot be shown.
    Partly,
}

impl Epoch {
    /// From seconds since the start of 1970, in the calendar of today.
    pub fn civil(seconds: f64, stated: Stated) -> Self {
        Self { calendar: CfCalendar::ProlepticGregorian, seconds, stated }
    }

    /// The date in units such as `days since 1970-01-01`, if it and the calendar are understood.
    pub fn since(units: &str, calendar: Option<&str>) -> Option<Self> {
        let name = calendar.unwrap_or("standard").trim().to_lowercase();
        // The library takes any other name for the standard calendar.
        let calendar = CALENDARS.contains(&&*name).then(|| CfCalendar::parse(&name))?;
        let Reference { day, clock, zone } = Reference::parse(units::split(units)?.1)?;
        let date = parse_time_units(&format!("seconds since {day}"), calendar).ok()?.epoch;
        let stated = if zone == 0.0 { Stated::AsWritten } else { Stated::InUtc };
        let epoch = Self { calendar, seconds: 0.0, stated };
        let days = f64::from(date.day - 1) * DAY;
        let month = epoch.month_start(month_number(&date));
        // The standard calendar leaves out ten days of October 1582.
        let late = calendar == CfCalendar::Standard && (date.year, date.month) == (1582, 10) && date.day > 4;
        let skipped = if late { 10.0 * DAY } else { 0.0 };
        Some(Self { seconds: month + days - skipped + clock - zone, ..epoch })
    }

    /// How long after `other` this one is, in `unit`, if their calendars agree.
    pub fn after(&self, other: &Self, unit: &str) -> Option<f64> {
        let is_civil =
            |epoch: &Self| matches!(epoch.calendar, CfCalendar::Standard | CfCalendar::ProlepticGregorian);
        if self.calendar != other.calendar && !(is_civil(self) && is_civil(other)) {
            return None;
        }
        match unit {
            "years" => Some((self.months()? - other.months()?) / 12.0),
            _ => Some((self.seconds - other.seconds) / seconds_in(unit)?),
        }
    }

    /// The epoch for times that come partly from `other`, which may be less well stated.
    pub fn shared_with(self, other: &Self) -> Self {
        let doubts = [Stated::Partly, Stated::InUtc];
        let stated = doubts.into_iter().find(|doubt| [self.stated, other.stated].contains(doubt));
        Self { stated: stated.unwrap_or(self.stated), ..self }
    }

    /// The date that lies some seconds later.
    pub(super) fn date(&self, later: f64) -> Option<CfDateTime> {
        let reference = parse_time_units("seconds since 1970-01-01", self.calendar).ok()?;
        let seconds = Some(self.seconds + later).filter(|seconds| seconds.abs() < FARTHEST)?;
        // The library rounds far instants, so it is asked only for the day, at noon.
        let mut date = decode_time_exact((seconds / DAY).floor() * DAY + DAY / 2.0, &reference).ok()?;
        let clock = seconds.rem_euclid(DAY);
        (date.hour, date.minute) = ((clock / 3600.0) as u8, (clock / 60.0 % 60.0) as u8);
        (date.second, date.nanosecond) = ((clock % 60.0) as u8, (clock.fract() * 1e9) as u32);
        Some(date)
    }

    /// The seconds from the epoch to the start of a month, which is counted from January of year 0.
    pub(super) fn month_start(&self, month: i64) -> f64 {
        let (year, month) = (month.div_euclid(12), month.rem_euclid(12));
        // The leap days before this month, if there is one every so many years.
        let every = |years: i64| (year - i64::from(month < 2)).div_euclid(years) - 1969 / years;
        let common = 365 * (year - 1970) + DAYS_BEFORE_MONTH[month as usize];
        let days = match self.calendar {
            CfCalendar::NoLeap => common,
            CfCalendar::AllLeap => common + every(1),
            CfCalendar::Day360 => 360 * (year - 1970) + 30 * month,
            CfCalendar::Julian => common + every(4),
            // By 1970 the Julian calendar had fallen 13 days behind.
            CfCalendar::Standard if (year, month) < (1582, 10) => common + every(4) + 13,
            _ => common + every(4) - every(100) + every(400),
        };
        days as f64 * DAY - self.seconds
    }

    /// The epoch in months from January of year 0.
    pub(super) fn months(&self) -> Option<f64> {
        self.months_at(0.0)
    }

    /// The instant some seconds later, in months from January of year 0.
    pub(super) fn months_at(&self, later: f64) -> Option<f64> {
        let month = month_number(&self.date(later)?);
        let (start, end) = (self.month_start(month), self.month_start(month + 1));
        Some(month as f64 + (later - start) / (end - start))
    }

    /// The seconds from the epoch to the last midnight.
    pub(super) fn midnight(&self) -> f64 {
        -self.seconds.rem_euclid(DAY)
    }
}

fn month_number(date: &CfDateTime) -> i64 {
    12 * i64::from(date.year) + i64::from(date.month) - 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_calendar_has_its_own_february() {
        for (calendar, year, days) in [
            ("standard", 2004, 21.0),
            ("standard", 1500, 21.0),
            ("proleptic_gregorian", 1500, 20.0),
            ("noleap", 2004, 20.0),
            ("all_leap", 2003, 21.0),
            ("360_day", 2004, 22.0),
            ("julian", 2100, 21.0),
            ("julian", 2101, 20.0),
        ] {
            let at = |day| Epoch::since(&format!("days since {year}-{day}"), Some(calendar)).unwrap();
            assert_eq!(at("03-07").after(&at("02-15"), "days"), Some(days), "{calendar}");
        }
    }

    #[test]
    fn an_epoch_is_its_own_date() {
        for calendar in CALENDARS {
            for day in ["0001-01-01", "1582-10-04", "1582-10-15", "1582-11-01", "1900-03-01", "2024-12-30"] {
                let epoch = Epoch::since(&format!("hours since {day}T06:30:15Z"), Some(calendar)).unwrap();
                assert_eq!(epoch.date(0.0).unwrap().to_string(), format!("{day} 06:30:15"), "{calendar}");
            }
        }
        assert_eq!(Epoch::since("days since 2000-01-01", Some("none")), None);
    }
}
