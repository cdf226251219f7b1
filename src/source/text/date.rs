//! Dates and clock times. A column is read as a whole, since one cell can settle the order of day,
//! month and year for all of them.

use jiff::SignedDuration;
use jiff::civil::Date;

use crate::clock::{DAY, Stated};
use crate::settings::DateOrder;

const EPOCH: Date = Date::constant(1970, 1, 1);
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// The orders in which a date may be written, and what `--date-order` calls them.
const ORDERS: [(DateOrder, &str); 3] =
    [(DateOrder::DayFirst, "dmy"), (DateOrder::MonthFirst, "mdy"), (DateOrder::YearFirst, "ymd")];

/// Spellings that need care when their column is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    #[default]
    Plain,
    /// `14:30` alone, which could also be minutes and seconds.
    ShortClock,
    /// `Jan-20`, which could also be a day.
    ShortMonth,
    /// `1 days 02:00:00`, which no midnight sets back.
    Duration,
    /// `14:30+02:00`, which is kept in UTC.
    Zoned,
}

/// A date, a clock time, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stamp {
    /// Days from 1970 in each of [`ORDERS`]. They are equal where the spelling leaves no doubt, and
    /// all absent for a bare clock time.
    days: [Option<i32>; 3],
    pub form: Form,
    /// From midnight, in UTC where a zone is given.
    nanoseconds: i64,
}

impl Stamp {
    /// A day of the calendar and the seconds since its start.
    pub fn new(year: i32, month: i32, day: i32, seconds: f64) -> Option<Self> {
        Some(Self::of([Some(day_number(year, month, day)?); 3], Form::Plain, seconds))
    }

    fn of(days: [Option<i32>; 3], form: Form, seconds: f64) -> Self {
        Self { days, form, nanoseconds: (1e9 * seconds).round() as i64 }
    }

    fn seconds(&self) -> f64 {
        self.nanoseconds as f64 / 1e9
    }

    pub fn parse(cell: &str) -> Option<Self> {
        Self::usual(cell).or_else(|| Self::usual(&respelled(cell)?)).or_else(|| Self::unusual(cell))
    }

    /// A date and then a clock time.
    fn usual(cell: &str) -> Option<Self> {
        let (date, seconds) = match cell.find(':') {
            None => (cell, 0.0),
            Some(colon) => {
                let start = cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len();
                (cell[..start].trim_end_matches([' ', 'T', ',', '_']), clock(&cell[start..])?)
            }
        };
        let days = if date.is_empty() && !cell.is_empty() { [None; 3] } else { days(date)? };
        let short = date.is_empty() && cell.split_once(':').is_some_and(|(_, rest)| rest.len() == 2);
        let zone = cell.find(':').and_then(|colon| cell[colon..].split_once(['+', '-']));
        let form = match zone {
            Some((_, offset)) if offset.contains(|c| !"0:".contains(c)) => Form::Zoned,
            _ if short => Form::ShortClock,
            _ => Form::Plain,
        };
        Some(Self::of(days, form, seconds))
    }

    /// A duration as Python and pandas print it, or a month as spreadsheets do.
    fn unusual(cell: &str) -> Option<Self> {
        if let Some((days, rest)) = cell.split_once(" day") {
            let rest = rest.strip_prefix('s').unwrap_or(rest).trim_start_matches([',', ' ']);
            let seconds = f64::from(whole(days)?) * DAY + if rest.is_empty() { 0.0 } else { clock(rest)? };
            return Some(Self::of([None; 3], Form::Duration, seconds));
        }
        let (month, digits) = cell.split_once('-')?;
        Some(Self { form: Form::ShortMonth, ..Self::new(year(digits)?, month_named(month)?, 1, 0.0)? })
    }

    pub fn has_date(&self) -> bool {
        self.days != [None; 3]
    }

    pub fn is_midnight(&self) -> bool {
        self.nanoseconds == 0
    }

    /// Each date that it could be, with the option that makes it so.
    pub fn readings(&self) -> String {
        let reading = |(days, (_, word)): (Option<i32>, (DateOrder, &str))| {
            let date = EPOCH.saturating_add(SignedDuration::from_hours(24 * i64::from(days?)));
            Some(format!("{date} with --date-order {word}"))
        };
        self.days.into_iter().zip(ORDERS).filter_map(reading).collect::<Vec<_>>().join(", and ")
    }

    /// This date at the clock time of another column.
    pub fn at(self, clock: Self) -> Self {
        let form = if clock.form == Form::Zoned { clock.form } else { self.form };
        Self { nanoseconds: self.nanoseconds.saturating_add(clock.nanoseconds), form, ..self }
    }
}

fn day_number(year: i32, month: i32, day: i32) -> Option<i32> {
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some((date.duration_since(EPOCH).as_hours() / 24) as i32)
}

fn whole(text: &str) -> Option<i32> {
    text.parse().ok().filter(|_| text.starts_with(|c: char| c.is_ascii_digit()))
}

fn year(text: &str) -> Option<i32> {
    match (text.len(), whole(text)?) {
        (4, year) => Some(year),
        (2, year) => Some(year + if year < 69 { 2000 } else { 1900 }),
        _ => None,
    }
}

/// The place, from 1, of the name that `word` is or abbreviates.
fn place_among(names: &[&str], word: &str) -> Option<i32> {
    let begins = |name: &&str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    names.iter().position(begins).filter(|_| word.len() >= 3).map(|index| index as i32 + 1)
}

fn month_named(word: &str) -> Option<i32> {
    place_among(&MONTHS, word)
}

/// `Sat Jan 20 00:00:00 2024` or `20240120T000000`, as a date and then a clock time.
fn respelled(cell: &str) -> Option<String> {
    if let Some((_, rest)) =
        cell.split_once([' ', ',']).filter(|(word, _)| place_among(&WEEKDAYS, word).is_some())
    {
        let mut words: Vec<&str> = rest.split_whitespace().collect();
        if words.len() > 3 && words[2].contains(':') {
            words[2..].rotate_right(1);
        }
        return Some(words.join(" "));
    }
    let (date, time) = cell.split_once('T').filter(|(date, _)| date.len() == 8 && whole(date).is_some())?;
    let (hours, minutes, rest) = (time.get(..2)?, time.get(2..4)?, time.get(4..)?);
    let colon = if rest.starts_with(|c: char| c.is_ascii_digit()) { ":" } else { "" };
    Some(format!("{}-{}-{} {hours}:{minutes}{colon}{rest}", &date[..4], &date[4..6], &date[6..]))
}

fn days(text: &str) -> Option<[Option<i32>; 3]> {
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (a, b, c) = (parts.next()?, parts.next()?, parts.next());
    let month = |text: &str| whole(text).or_else(|| month_named(text));
    let marks = |mark: char| text.matches(mark).count();
    let named = month_named(a).or(month_named(b)).is_some();
    // Anything else is several numbers, or one with a fraction.
    let joined = || marks('-') + marks('/') == 1 + usize::from(c.is_some()) || marks('.') == 2;
    if parts.next().is_some() || !text.starts_with(char::is_alphanumeric) || !(named || joined()) {
        return None;
    }
    let certain = match c {
        None if a.len() == 4 && whole(a).is_some() => day_number(year(a)?, month(b)?, 1),
        None if b.len() == 4 => day_number(year(b)?, month(a)?, 1),
        None => None,
        Some(c) if a.len() == 4 && whole(a).is_some() => day_number(year(a)?, month(b)?, whole(c)?),
        Some(c) if month_named(a).is_some() => day_number(year(c)?, month(a)?, whole(b)?),
        Some(c) if named => day_number(year(c)?, month(b)?, whole(a)?),
        Some(c) => {
            let date = |y: &str, m: &str, d: &str| day_number(year(y)?, whole(m)?, whole(d)?);
            let day_first = date(c, b, a);
            // With dots, the month never comes first.
            let month_first = if marks('.') == 2 { day_first } else { date(c, a, b) };
            return Some([day_first, month_first, date(a, b, c)]).filter(|days| *days != [None; 3]);
        }
    };
    Some([Some(certain?); 3])
}

/// Seconds from midnight of `H:MM`, `H:MM:SS.F` or `M:SS.F`, with AM, PM or a zone.
fn clock(text: &str) -> Option<f64> {
    let end = text.find(|c: char| !matches!(c, '0'..='9' | ':' | '.' | ',')).unwrap_or(text.len());
    let (digits, suffix) = (&text[..end], text[end..].trim_start());
    let mut parts = digits.split(':');
    let (hours, minutes, seconds) = match (parts.next()?, parts.next()?, parts.next(), parts.next()) {
        (minutes, seconds, None, _) if seconds.contains(['.', ',']) => ("0", minutes, seconds),
        (hours, minutes, seconds, None) if minutes.len() == 2 => (hours, minutes, seconds.unwrap_or("0")),
        _ => return None,
    };
    let (hours, minutes) = (f64::from(whole(hours)?), f64::from(whole(minutes)?));
    let seconds: f64 = seconds.parse().or_else(|_| seconds.replace(',', ".").parse()).ok()?;
    let hours = match suffix {
        "" | "Z" | "z" | "UTC" | "GMT" => hours,
        "AM" | "am" => hours % 12.0,
        "PM" | "pm" => hours % 12.0 + 12.0,
        _ => {
            let (sign, zone) = suffix.split_at_checked(1)?;
            let offset = whole(&format!("{:0<4}", zone.replace(':', ""))).filter(|offset| *offset <= 1400)?;
            let offset = f64::from(offset / 100) + f64::from(offset % 100) / 60.0;
            hours + [("+", -offset), ("-", offset)].iter().find(|(known, _)| *known == sign)?.1
        }
    };
    (seconds < 61.0).then_some(3600.0 * hours + 60.0 * minutes + seconds)
}

/// Why a column of stamps gives no times, and the row that shows it.
#[derive(Debug, PartialEq)]
pub enum Doubt {
    /// Several orders of day, month and year make sense, and give different times.
    Order(usize),
    /// The date is absent, or does not exist in the order that the others have.
    Date(usize),
    /// The number after a month changes as a day would.
    Year(usize),
}

/// The first stamp in seconds from 1970, how sure that is, and each stamp in seconds from the first.
/// Kept apart, they lose no fraction of a second to rounding.
pub fn elapsed(stamps: &[Stamp], order: DateOrder) -> Result<(f64, Stated, Vec<f64>), Doubt> {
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

/// Clock times without dates: a jump of more than half a day is a passage through midnight.
fn across_midnight(stamps: &[Stamp]) -> Vec<f64> {
    let is_clock = stamps.iter().all(|stamp| stamp.seconds() <= DAY && stamp.form != Form::Duration);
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
            "2024-01-31 20:00:00+05:30",
            "2024-01-31T09:30-05",
            "Wed Jan 31 14:30:00 2024",
            "Wed Jan 31 14:30:00 UTC 2024",
            "Wed, 31 Jan 2024 14:30:00 GMT",
            "20240131T143000",
            "20240131T1530+01",
        ];
        assert_eq!(seconds(&cells, DateOrder::Auto), Ok(vec![0.0; 14]));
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
