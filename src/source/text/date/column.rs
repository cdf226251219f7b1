//! A column of dates is read as a whole, since one cell can settle the order of day, month and year
//! for all of them.

use super::{Form, ORDERS, Stamp};
use crate::clock::{DAY, Epoch, Stated};
use crate::error::{Error, Result};
use crate::settings::DateOrder;
use crate::source::Timing;

/// Times from the earliest stamp, in a unit that suits their step. `place` says where each stands.
pub fn timing(stamps: &[Stamp], order: DateOrder, place: impl Fn(usize) -> String) -> Result<Timing> {
    let (first, stated, seconds) = elapsed(stamps, order).map_err(|doubt| {
        Error::invalid(match doubt {
            Doubt::Order(row) => format!("{}: the date is {}", place(row), stamps[row].readings()),
            Doubt::Year(row) => format!(
                "{}: the number after the month could be a day or a year; write the year in full",
                place(row)
            ),
            Doubt::Date(row) => {
                format!("{}: the date is not written like the others, or as --date-order says", place(row))
            }
        })
    })?;
    let steps = seconds.windows(2).map(|pair| (pair[1] - pair[0]).abs()).filter(|step| *step > 0.0);
    let (step, start) = (steps.fold(f64::INFINITY, f64::min), seconds.iter().copied().fold(0.0, f64::min));
    let (unit, size) = unit_for(step);
    let times = seconds.iter().map(|time| (time - start) / size).collect();
    let epoch = Some(Epoch::civil(first + start, stated));
    Ok(Timing { epoch, ..Timing::at(times, Some(unit.into())) })
}

/// The unit that suits a step of so many seconds, and the seconds in it.
pub fn unit_for(step: f64) -> (&'static str, f64) {
    let units = [("days", DAY), ("hours", 3600.0), ("minutes", 60.0)];
    units.into_iter().find(|(_, size)| step >= 0.9 * size).unwrap_or(("s", 1.0))
}

/// Why a column of stamps gives no times, and the row that shows it.
#[derive(Debug, PartialEq)]
enum Doubt {
    /// Several orders of day, month and year make sense, and give different times.
    Order(usize),
    /// The date is absent, or does not exist in the order that the others have.
    Date(usize),
    /// The number after a month changes as a day would.
    Year(usize),
}

/// The first stamp in seconds from 1970, how sure that is, and each stamp in seconds from the first.
/// Kept apart, they lose no fraction of a second to rounding.
fn elapsed(stamps: &[Stamp], order: DateOrder) -> Result<(f64, Stated, Vec<f64>), Doubt> {
    let Some(first) = stamps.first() else { return Ok((0.0, Stated::Partly, Vec::new())) };
    if !stamps.iter().any(Stamp::has_date) {
        return Ok((first.seconds(), Stated::Partly, across_midnight(stamps)));
    }
    let same_month = |pair: &[Stamp]| {
        let apart = pair[0].days[0].zip(pair[1].days[0]).is_some_and(|(a, b)| (a - b).abs() >= 365);
        pair[1].form == Form::ShortMonth && apart
    };
    if let Some(row) = stamps.windows(2).position(same_month) {
        return Err(Doubt::Year(row + 1));
    }
    let mut possible = readings(stamps, order).map_err(Doubt::Date)?;
    let instant = |(start, times): &(f64, Vec<f64>), row: usize| start + times[row];
    let differ =
        |row: &usize| possible.iter().any(|other| instant(other, *row) != instant(&possible[0], *row));
    let settle = |mut possible: Vec<(f64, Vec<f64>)>| {
        let (start, times) = possible.swap_remove(0);
        let stated = match stamps.iter().any(|stamp| stamp.form == Form::Zoned) {
            _ if possible.iter().any(|(other, _)| *other != start) => Stated::Partly,
            true => Stated::InUtc,
            false => Stated::AsWritten,
        };
        Ok((start, stated, times))
    };
    let Some(row) = (0..stamps.len()).find(differ) else { return settle(possible) };
    // A log that is kept by the hour does not leap by a year at midnight.
    let is_steady = |times: &[f64]| {
        let steps = || times.windows(2).map(|pair| (pair[1] - pair[0]).abs());
        !(steps().any(|step| step > 0.0 && step < DAY) && steps().any(|step| step > 360.0 * DAY))
    };
    for test in [regular, is_steady] {
        if possible.iter().any(|(_, times)| test(times)) {
            possible.retain(|(_, times)| test(times));
        }
    }
    match possible.iter().all(|(_, times)| *times == possible[0].1) {
        true => settle(possible),
        false => Err(Doubt::Order(row)),
    }
}

/// What [`elapsed`] could give: once for each order that `order` allows and in which all dates exist.
/// If there is none, the row at which the last of them fails.
pub fn readings(stamps: &[Stamp], order: DateOrder) -> Result<Vec<(f64, Vec<f64>)>, usize> {
    let first = stamps.first().ok_or(0usize)?;
    let certain = stamps.iter().all(|stamp| stamp.days == [stamp.days[0]; 3]);
    let allowed = (0..3).filter(|place| order == DateOrder::Auto || order == ORDERS[*place].0);
    let (mut found, mut failed) = (Vec::new(), 0);
    for place in allowed.take(if certain { 1 } else { 3 }) {
        let since = |stamp: &Stamp| {
            Some(
                f64::from(stamp.days[place]? - first.days[place]?) * DAY
                    + (stamp.seconds() - first.seconds()),
            )
        };
        match stamps.iter().enumerate().map(|(row, stamp)| since(stamp).ok_or(row)).collect() {
            Ok(times) => {
                found.push((f64::from(first.days[place].unwrap_or_default()) * DAY + first.seconds(), times))
            }
            Err(row) => failed = row.max(failed),
        }
    }
    if found.is_empty() { Err(failed) } else { Ok(found) }
}

/// Whether the steps between different times are alike, as those of months are.
pub fn regular(times: &[f64]) -> bool {
    let steps = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| *step != 0.0);
    let first = steps.clone().next().unwrap_or(1.0);
    steps.into_iter().all(|step| (step / first - 1.0).abs() < 0.15)
}

/// Whether the stamps are times of day, which come again on the next.
pub fn are_clock_times(stamps: &[Stamp]) -> bool {
    stamps.iter().all(|stamp| !stamp.has_date() && stamp.seconds() <= DAY && stamp.form != Form::Duration)
}

/// Different clock times, in any order, as those of one stretch of less than a day.
pub fn within_a_day(stamps: &[Stamp]) -> Result<Timing> {
    let mut order = Vec::from_iter(0..stamps.len());
    let listed = across_midnight(stamps);
    let is_sorted = listed.is_sorted() || listed.iter().rev().is_sorted();
    if !is_sorted || listed.iter().any(|time| time.abs() >= DAY) {
        let seconds = |row: usize| stamps[row].seconds();
        order.sort_by(|a, b| seconds(*a).total_cmp(&seconds(*b)));
        // The stretch starts after the longest pause, which is that around midnight unless another clearly is.
        let pause = |at: &usize| match *at {
            0 => 1.5 * (seconds(order[0]) + DAY - seconds(order[order.len() - 1])),
            _ => seconds(order[*at]) - seconds(order[at - 1]),
        };
        let start = (0..order.len()).max_by(|a, b| pause(a).total_cmp(&pause(b)));
        order.rotate_left(start.unwrap_or(0));
    }
    let sorted = Vec::from_iter(order.iter().map(|row| stamps[*row]));
    let mut timing = timing(&sorted, DateOrder::Auto, |_| String::new())?;
    if let Some(times) = &mut timing.times {
        order.into_iter().zip(times.clone()).for_each(|(row, time)| times[row] = time);
    }
    Ok(timing)
}

/// Clock times without dates: a jump of more than half a day is a passage through midnight.
fn across_midnight(stamps: &[Stamp]) -> Vec<f64> {
    let is_clock = are_clock_times(stamps);
    let (mut previous, mut days) = (stamps[0].seconds(), 0.0);
    let since = |stamp: &Stamp| {
        if is_clock && (stamp.seconds() - previous).abs() > DAY / 2.0 {
            days += (previous - stamp.seconds()).signum();
        }
        previous = stamp.seconds();
        days * DAY + (stamp.seconds() - stamps[0].seconds())
    };
    stamps.iter().map(since).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(cells: &[&str], order: DateOrder) -> Result<Vec<f64>, Doubt> {
        elapsed(&cells.iter().map(|cell| Stamp::parse(cell).unwrap()).collect::<Vec<_>>(), order)
            .map(|(.., times)| times)
    }

    #[test]
    fn each_spelling_gives_the_same_instant() {
        let cells = [
            "2024-01-31T14:30:00Z",
            "2024/01/31 14:30",
            "31.01.2024 14:30:00,0",
            "31 Jan 2024 2:30 PM",
            "January 31, 2024, 14:30",
            "31-Jan-24 14:30",
            "1/31/2024 14:30",
            "1/31/2024 14:30:00:000",
            "2024-01-31 20:00:00+05:30",
            "2024-01-31T09:30-05",
            "Wed Jan 31 14:30:00 2024",
            "Wed Jan 31 14:30:00 UTC 2024",
            "Wed, 31 Jan 2024 14:30:00 GMT",
            "20240131T143000",
            "20240131T1530+01",
        ];
        assert_eq!(seconds(&cells, DateOrder::Auto), Ok(vec![0.0; 15]));
        for cell in ["2024-02-30", "1 2 2024", "1.5", "-1-2-2024", "Points:0", "1:2:3:4", "1,5 2024", ":", ""]
        {
            assert_eq!(Stamp::parse(cell), None, "{cell}");
        }
    }

    #[test]
    fn the_order_of_day_and_month_is_never_guessed() {
        let cells = ["01/01/2024", "01/02/2024", "01/03/2024"];
        assert_eq!(seconds(&cells, DateOrder::Auto), Err(Doubt::Order(1)));
        assert_eq!(seconds(&cells, DateOrder::MonthFirst), Ok(vec![0.0, DAY, 2.0 * DAY]));
        assert_eq!(seconds(&cells, DateOrder::DayFirst), Ok(vec![0.0, 31.0 * DAY, 60.0 * DAY]));
        assert_eq!(seconds(&["13/01/2024", "01/14/2024"], DateOrder::Auto), Err(Doubt::Date(1)));
    }

    #[test]
    fn a_year_of_two_digits_may_come_first() {
        let cells = ["24-01-13", "24-01-14", "24-01-15"];
        assert_eq!(seconds(&cells, DateOrder::Auto), Err(Doubt::Order(0)));
        assert_eq!(seconds(&cells, DateOrder::YearFirst), Ok(vec![0.0, DAY, 2.0 * DAY]));
        for cells in [["24-01-30", "24-01-31", "24-02-01"], ["30.01.24", "31.01.24", "01.02.24"]] {
            assert_eq!(seconds(&cells, DateOrder::Auto), Ok(vec![0.0, DAY, 2.0 * DAY]));
        }
        let log = ["13.01.24 23:00", "13.01.24 23:10", "14.01.24 00:00"];
        assert_eq!(seconds(&log, DateOrder::Auto), Ok(vec![0.0, 600.0, 3600.0]));
    }

    #[test]
    fn durations_and_months_are_read() {
        let cells = ["0 days 00:00:00", "0 days 18:00:00", "1 day, 0:00:00"];
        assert_eq!(seconds(&cells, DateOrder::Auto), Ok(vec![0.0, 0.75 * DAY, DAY]));
        assert_eq!(seconds(&["Dec-20", "Jan-21"], DateOrder::Auto), Ok(vec![0.0, 31.0 * DAY]));
        assert_eq!(seconds(&["Jan-20", "Jan-21"], DateOrder::Auto), Err(Doubt::Year(1)));
    }

    #[test]
    fn a_clock_runs_on_through_midnight() {
        assert_eq!(
            seconds(&["23:59:59.5", "00:00:00", "0:00:00.5"], DateOrder::Auto),
            Ok(vec![0.0, 0.5, 1.0])
        );
    }
}
