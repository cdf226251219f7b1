//! Dates and clock times as people write them.

mod column;

use jiff::SignedDuration;
use jiff::civil::Date;

pub use self::column::{are_clock_times, readings, regular, timing, unit_for, within_a_day};
use crate::clock::DAY;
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

/// Whether a word is the name of a weekday or a month, or the start of one.
pub fn is_calendar_word(word: &str) -> bool {
    let word = word.trim_end_matches('.').to_lowercase();
    word.len() > 1 && WEEKDAYS.iter().chain(&MONTHS).any(|name| name.starts_with(&word))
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
        // Some loggers set off the milliseconds with one more colon.
        (hours, minutes, Some(seconds), Some(milli)) if milli.len() == 3 && parts.next().is_none() => {
            return clock(&format!("{hours}:{minutes}:{seconds}.{milli}{suffix}"));
        }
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
