//! Dates and clock times. A column is read as a whole, since one cell can settle the order of day
//! and month for all of them.

use jiff::SignedDuration;
use jiff::civil::Date;

use crate::settings::DateOrder;

pub const DAY: f64 = 86_400.0;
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

/// A date, a clock time, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stamp {
    /// Days from 1970 if the day is written before the month, and if it is written after. They are
    /// equal where the spelling leaves no doubt, and both absent for a bare clock time.
    days: [Option<i32>; 2],
    /// From midnight, in UTC where a zone is given.
    seconds: f64,
}

impl Stamp {
    /// A day of the calendar and the seconds since its start.
    pub fn new(year: i32, month: i32, day: i32, seconds: f64) -> Option<Self> {
        Some(Self { days: [Some(day_number(year, month, day)?); 2], seconds })
    }

    pub fn parse(cell: &str) -> Option<Self> {
        let (date, seconds) = match cell.find(':') {
            None => (cell, 0.0),
            Some(colon) => {
                let start = cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len();
                (cell[..start].trim_end_matches([' ', 'T', ',', '_']), clock(&cell[start..])?)
            }
        };
        let days = if date.is_empty() && !cell.is_empty() { [None; 2] } else { days(date)? };
        Some(Self { days, seconds })
    }

    pub fn has_date(&self) -> bool {
        self.days != [None; 2]
    }

    pub fn is_midnight(&self) -> bool {
        self.seconds == 0.0
    }

    /// The date as `2024-01-31`, with the day taken first and with the month taken first.
    pub fn readings(&self) -> [String; 2] {
        let date =
            |days: i32| EPOCH.saturating_add(SignedDuration::from_hours(24 * i64::from(days))).to_string();
        self.days.map(|days| days.map(date).unwrap_or_default())
    }

    /// This date at the clock time of another column.
    pub fn at(self, clock: Self) -> Self {
        Self { seconds: self.seconds + clock.seconds, ..self }
    }
}

fn day_number(year: i32, month: i32, day: i32) -> Option<i32> {
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some((date.duration_since(EPOCH).as_hours() / 24) as i32)
}

fn whole(text: &str) -> Option<i32> {
    text.parse().ok().filter(|_| text.starts_with(|c: char| c.is_ascii_digit()))
}

fn month_named(word: &str) -> Option<i32> {
    let begins = |month: &&str| month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    MONTHS.iter().position(begins).filter(|_| word.len() >= 3).map(|index| index as i32 + 1)
}

fn days(text: &str) -> Option<[Option<i32>; 2]> {
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (a, b, c) = (parts.next()?, parts.next()?, parts.next());
    let month = |text: &str| whole(text).or_else(|| month_named(text));
    let year = |text: &str| match (text.len(), whole(text)?) {
        (4, year) => Some(year),
        (2, year) => Some(year + if year < 69 { 2000 } else { 1900 }),
        _ => None,
    };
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
        Some(c) if named || marks('.') == 2 => day_number(year(c)?, month(b)?, whole(a)?),
        Some(c) => {
            let (a, b, year) = (whole(a)?, whole(b)?, year(c)?);
            return Some([day_number(year, b, a), day_number(year, a, b)]).filter(|days| *days != [None; 2]);
        }
    };
    Some([Some(certain?); 2])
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
    /// Both orders of day and month make sense, and give different times.
    Order(usize),
    /// The date is absent, or does not exist in the order that the others have.
    Date(usize),
}

/// The first stamp in seconds from 1970, and each stamp in seconds from the first. Kept apart, they
/// lose no fraction of a second to rounding.
pub fn elapsed(stamps: &[Stamp], order: DateOrder) -> Result<(f64, Vec<f64>), Doubt> {
    let Some(first) = stamps.first() else { return Ok(Default::default()) };
    if !stamps.iter().any(Stamp::has_date) {
        return Ok((first.seconds, across_midnight(stamps)));
    }
    let reading = |order: usize| -> Result<(f64, Vec<f64>), usize> {
        let since = |stamp: &Stamp| {
            Some(f64::from(stamp.days[order]? - first.days[order]?) * DAY + (stamp.seconds - first.seconds))
        };
        let times = stamps
            .iter()
            .enumerate()
            .map(|(row, stamp)| since(stamp).ok_or(row))
            .collect::<Result<_, _>>()?;
        Ok((f64::from(first.days[order].unwrap_or_default()) * DAY + first.seconds, times))
    };
    let doubtful = stamps.iter().position(|stamp| stamp.days[0] != stamp.days[1]);
    let row = match (order, doubtful) {
        (DateOrder::MonthFirst, _) => return reading(1).map_err(Doubt::Date),
        (DateOrder::DayFirst, _) | (_, None) => return reading(0).map_err(Doubt::Date),
        (DateOrder::Auto, Some(row)) => row,
    };
    match (reading(0), reading(1)) {
        (Err(a), Err(b)) => Err(Doubt::Date(a.max(b))),
        (Ok(times), Err(_)) | (Err(_), Ok(times)) => Ok(times),
        (Ok(a), Ok(b)) if a.1 == b.1 => Ok(a),
        (Ok(a), Ok(b)) => match (regular(&a.1), regular(&b.1)) {
            (true, false) => Ok(a),
            (false, true) => Ok(b),
            _ => Err(Doubt::Order(row)),
        },
    }
}

/// Whether the steps between different times are alike, as those of months are.
fn regular(times: &[f64]) -> bool {
    let steps = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| *step != 0.0);
    let first = steps.clone().next().unwrap_or(1.0);
    steps.into_iter().all(|step| (step / first - 1.0).abs() < 0.15)
}

/// Clock times without dates: a jump of more than half a day is a passage through midnight.
fn across_midnight(stamps: &[Stamp]) -> Vec<f64> {
    let is_clock = stamps.iter().all(|stamp| stamp.seconds <= DAY);
    let (mut previous, mut days) = (stamps[0].seconds, 0.0);
    let since = |stamp: &Stamp| {
        if is_clock && (stamp.seconds - previous).abs() > DAY / 2.0 {
            days += (previous - stamp.seconds).signum();
        }
        previous = stamp.seconds;
        days * DAY + (stamp.seconds - stamps[0].seconds)
    };
    stamps.iter().map(since).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(cells: &[&str], order: DateOrder) -> Result<Vec<f64>, Doubt> {
        elapsed(&cells.iter().map(|cell| Stamp::parse(cell).unwrap()).collect::<Vec<_>>(), order)
            .map(|(_, times)| times)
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
        ];
        assert_eq!(seconds(&cells, DateOrder::Auto), Ok(vec![0.0; 9]));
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
    fn a_clock_runs_on_through_midnight() {
        assert_eq!(
            seconds(&["23:59:59.5", "00:00:00", "0:00:00.5"], DateOrder::Auto),
            Ok(vec![0.0, 0.5, 1.0])
        );
    }
}
