//! The times of frame files whose names hold a date, and perhaps a time of day.

use super::Timing;
use super::dated::is_year;
use super::names::Numbered;
use super::text::date::{self, Stamp};
use crate::settings::DateOrder;

/// The times that the names give, if each has a later one than the name before.
pub fn timing(names: &[String], order: DateOrder) -> Option<Timing> {
    let split: Vec<Numbered> = names.iter().map(|name| Numbered::new(name, false)).collect();
    let first = split.first().filter(|first| split.iter().all(|name| name.pattern == first.pattern))?;
    let from = |place: usize| {
        let written =
            names.iter().zip(&split).map(|(name, split)| Written::new(&groups(name, split, place), order));
        let written: Vec<Written> = written.collect::<Option<_>>()?;
        with_clocks(&written, order).or_else(|| without_clocks(&written, order))
    };
    (0..first.spans.len()).find_map(from).filter(|_| names.len() > 1)
}

/// The runs of digits from number `place` on, for as long as one character parts them.
fn groups<'a>(name: &'a str, split: &Numbered, place: usize) -> Vec<&'a str> {
    let spans = split.spans.get(place..).unwrap_or_default();
    let joined = spans.windows(2).take_while(|pair| pair[1].start <= pair[0].end + 1).count();
    spans.iter().take(joined + 1).map(|span| &name[span.clone()]).collect()
}

/// What one name says.
struct Written {
    /// Without its day, if the name has none.
    date: String,
    /// The digits that follow it, which may also be a counter.
    clock: String,
    /// Hours, minutes and seconds are set apart, as those of a counter are not.
    is_parted: bool,
}

impl Written {
    fn new(groups: &[&str], order: DateOrder) -> Option<Self> {
        let year_first = |digits: &str| digits.get(..4).is_some_and(is_year);
        let (date, rest) = match *groups {
            [all, ref rest @ ..] if all.len() >= 8 => {
                let cuts = match year_first(all) && &all[4..6] <= "12" {
                    true => [4, 6],
                    false => Some([2, 4]).filter(|_| is_year(&all[4..8]))?,
                };
                let date = [&all[..cuts[0]], &all[cuts[0]..cuts[1]], &all[cuts[1]..8]].join("-");
                (date, if all.len() > 8 { [&[&all[8..]], rest].concat() } else { rest.into() })
            }
            [a, b, c, ref rest @ ..] if is_year(a) || is_year(c) || order != DateOrder::Auto => {
                ([a, b, c].join("-"), rest.into())
            }
            [year, month] if is_year(year) && month.len() == 2 => (format!("{year}-{month}"), Vec::new()),
            [month] if month.len() == 6 && year_first(month) => {
                (format!("{}-{}", &month[..4], &month[4..]), Vec::new())
            }
            _ => return None,
        };
        let pairs = rest.iter().take(3).take_while(|group| group.len() == 2).count();
        let count = if pairs > 0 { pairs } else { rest.len().min(1) };
        let mut clock = rest[..count].concat();
        clock.extend(
            rest.get(count).copied().filter(|fraction| clock.len() == 6 && [3, 6].contains(&fraction.len())),
        );
        Some(Self { date, clock, is_parted: pairs > 1 })
    }

    /// With the first `digits` of its clock.
    fn stamp(&self, digits: usize) -> Option<Stamp> {
        let clock = format!("{:0<7}", self.clock.get(..digits)?);
        let stamp =
            format!("{} {}:{}:{}.{}", self.date, &clock[..2], &clock[2..4], &clock[4..6], &clock[6..]);
        Stamp::parse(&stamp).filter(|_| &clock[..2] < "24" && &clock[2..4] < "60" && &clock[4..6] < "60")
    }
}

fn rising(written: &[Written], digits: usize, order: DateOrder) -> Option<Timing> {
    let stamps: Vec<Stamp> = written.iter().map(|name| name.stamp(digits)).collect::<Option<_>>()?;
    let timing = date::timing(&stamps, order, |_| String::new()).ok()?;
    timing.times.as_ref()?.is_sorted_by(|a, b| a < b).then_some(timing)
}

fn without_clocks(written: &[Written], order: DateOrder) -> Option<Timing> {
    let [first, last] = [0, written.len() - 1].map(|end| &written[end].date);
    // Within one year, 01 to 12 may as well count frames.
    rising(written, 0, order).filter(|_| first.len() > 7 || first[..4] != last[..4])
}

fn with_clocks(written: &[Written], order: DateOrder) -> Option<Timing> {
    let digits = written[0].clock.len();
    if ![2, 4, 6, 9, 12].contains(&digits) || written.iter().any(|name| name.clock.len() != digits) {
        return None;
    }
    // Digits after the seconds are their fraction only if the seconds alone do not tell frames apart.
    let whole = rising(written, digits.min(6), order);
    let is_rounded = whole.is_some() && digits >= 6;
    let mut timing = whole.or_else(|| rising(written, digits, order))?;
    let times = timing.times.as_mut()?;
    let numbers: Vec<u64> = written.iter().filter_map(|name| name.clock.parse().ok()).collect();
    let is_clock = match written[0].date == written[written.len() - 1].date {
        _ if written[0].is_parted => true,
        true => digits > 2 && numbers[0] >= 100 && numbers.windows(2).any(|pair| pair[1] != pair[0] + 1),
        false => date::regular(times) || !numbers.contains(&1),
    };
    // A camera's steady beat is rounded to the second in its names.
    let step = times[times.len() - 1] / (times.len() - 1) as f64;
    if is_rounded
        && timing.unit.as_deref() == Some("s")
        && step > 2.0
        && super::timing::is_on_beat(times, step, 1.0)
    {
        times.iter_mut().enumerate().for_each(|(frame, time)| *time = frame as f64 * step);
    }
    is_clock.then_some(timing)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(names: &str) -> String {
        let timing = timing(&Vec::from_iter(names.split(' ').map(String::from)), DateOrder::Auto);
        timing.map_or(String::new(), |timing| format!("{:?} {}", timing.times.unwrap(), timing.unit.unwrap()))
    }

    #[test]
    fn dates_and_clocks_give_times() {
        for (names, times) in [
            ("v2_20240130 v2_20240131 v2_20240202", "[0.0, 1.0, 3.0] days"),
            ("30-01-2024 31-01-2024 01-02-2024", "[0.0, 1.0, 2.0] days"),
            ("d30012024 d31012024 d01022024", "[0.0, 1.0, 2.0] days"),
            ("sst202311 sst202312 sst202401", "[0.0, 30.0, 61.0] days"),
            ("2024013112 2024013118 2024020100", "[0.0, 6.0, 12.0] hours"),
            ("2024-01-31_10-05-59 2024-01-31_10-06-00", "[0.0, 1.0] s"),
            ("7_20240131T100550 8_20240131T100555 9_20240131T100601", "[0.0, 5.5, 11.0] s"),
            ("20240131_100559_250 20240131_100559_750", "[0.0, 0.5] s"),
            ("20240131_100559_001 20240131_100601_002", "[0.0, 2.0] s"),
            ("20240130_0001 20240131_0002 20240202_0003", "[0.0, 1.0, 3.0] days"),
        ] {
            assert_eq!(read(names), times, "{names}");
        }
    }

    #[test]
    fn counters_do_not() {
        for names in [
            "20240131_0001 20240131_0002 20240131_0003",
            "20240131_0000 20240131_0010 20240131_0020",
            "20240131_1001 20240131_1002 20240131_1003",
            "20240131_01 20240131_02 20240201_01",
            "run2024_01 run2024_02 run2024_03",
            "10-05-58 10-05-59 10-06-00",
            "f20000100 f20000200 f20000300",
        ] {
            assert_eq!(read(names), "", "{names}");
        }
    }
}
