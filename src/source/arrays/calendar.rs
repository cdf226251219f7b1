//! The date from which a CF time coordinate counts, in the calendar that it names.

use netcdf_reader::cf::time::{CfCalendar, parse_time_units};

const DAYS_BEFORE_MONTH: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];

/// The date after `since` in `units`, counted in `unit` from a date that is fixed for each calendar.
pub fn epoch(units: &str, calendar: Option<&str>, unit: &str) -> Option<f64> {
    let seconds = [("ms", 1e-3), ("s", 1.0), ("minutes", 60.0), ("hours", 3600.0), ("days", 86400.0)];
    let calendar = CfCalendar::parse(calendar.unwrap_or("standard"));
    let date =
        parse_time_units(&format!("seconds since {}", units.split_once(" since ")?.1), calendar).ok()?.epoch;
    let (year, month) = (i64::from(date.year) - 1970, i64::from(date.month) - 1);
    if unit == "years" {
        return Some(year as f64 + month as f64 / 12.0 + f64::from(date.day - 1) / 365.0);
    }
    let size = seconds.iter().find(|(name, _)| *name == unit)?.1;
    let (common, past_february) = (365 * year + DAYS_BEFORE_MONTH.get(month as usize)?, i64::from(month > 1));
    let days = match calendar {
        CfCalendar::NoLeap => common,
        CfCalendar::AllLeap => common + year + past_february,
        CfCalendar::Day360 => 360 * year + 30 * month,
        CfCalendar::Julian => common + (year + 1 + past_february).div_euclid(4),
        CfCalendar::Standard | CfCalendar::ProlepticGregorian => {
            return Some(date.to_chrono_utc().ok()?.timestamp_micros() as f64 / 1e6 / size);
        }
    };
    let hours = 24 * (days + i64::from(date.day) - 1) + i64::from(date.hour);
    let whole = 3600 * hours + 60 * i64::from(date.minute) + i64::from(date.second);
    Some((whole as f64 + 1e-9 * f64::from(date.nanosecond)) / size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_calendar_has_its_own_february() {
        for (calendar, year, days) in [
            ("standard", 2004, 21.0),
            ("noleap", 2004, 20.0),
            ("all_leap", 2003, 21.0),
            ("360_day", 2004, 22.0),
            ("julian", 2100, 21.0),
            ("julian", 2101, 20.0),
        ] {
            let at = |day| epoch(&format!("days since {year}-{day}"), Some(calendar), "days").unwrap();
            assert_eq!(at("03-07") - at("02-15"), days, "{calendar}");
        }
    }
}
