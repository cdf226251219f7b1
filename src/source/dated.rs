//! The order of files, whose names may hold dates that do not sort as they are written.

use std::path::{Path, PathBuf};

use super::names::{self, Numbered};
use super::text::date::{self, Stamp};
use crate::clock::DAY;
use crate::error::{Error, Result};
use crate::settings::DateOrder;

/// A name with a date among its numbers.
struct Dated {
    before: Vec<f64>,
    date: Stamp,
    /// Its year has two digits, so it may as well be a clock time or three counters.
    short: bool,
    after: Vec<f64>,
}

/// Sorts files by the numbers in their names, with a date as one number.
pub fn sort(paths: Vec<PathBuf>, order: DateOrder) -> Result<Vec<PathBuf>> {
    let paths = names::sort(paths, |path| names::stem(path));
    let split: Vec<(String, Numbered)> = paths
        .iter()
        .map(|path| names::stem(path))
        .map(|name| (name.clone(), Numbered::new(&name, false)))
        .collect();
    let Some((_, first)) =
        split.first().filter(|(_, first)| split.iter().all(|(_, n)| n.pattern == first.pattern))
    else {
        return Ok(paths);
    };
    for place in 0..first.numbers.len() {
        let dated: Option<Vec<Dated>> =
            split.iter().map(|(name, split)| Dated::new(name, split, place)).collect();
        if let Some(dated) = dated
            && let Some(sequence) = sequence(&dated, order, &paths[0])?
        {
            return Ok(sequence.into_iter().map(|index| paths[index].clone()).collect());
        }
    }
    Ok(paths)
}

impl Dated {
    /// Reads `31-01-2024`, `1_31_24` or `31012024`, starting at the number `place`.
    fn new(name: &str, split: &Numbered, place: usize) -> Option<Self> {
        let spans = split.spans.get(place..)?;
        let digits = |index: usize| spans.get(index).map(|span| &name[span.clone()]);
        let (count, [a, b, c]) = match digits(0)? {
            all if all.len() == 8 => {
                // Where it can be read with the year first, it sorts as it is.
                let year_first = format!("{}-{}-{}", &all[..4], &all[4..6], &all[6..]);
                if is_year(&all[..4]) && Stamp::parse(&year_first).is_some() {
                    return None;
                }
                (1, [&all[..2], &all[2..4], &all[4..]])
            }
            first => {
                let (second, third) = (digits(1)?, digits(2)?);
                let mark = |index: usize| &name[spans[index].end..spans[index + 1].start];
                let joined = mark(0) == mark(1) && ["-", "_", ".", " "].contains(&mark(0));
                joined.then_some((3, [first, second, third]))?
            }
        };
        let plausible = c.len() == 2 || is_year(c) || is_year(a);
        let date = Stamp::parse(&format!("{a}-{b}-{c}")).filter(|_| plausible)?;
        let (before, after) = (split.numbers[..place].into(), split.numbers[place + count..].into());
        Some(Self { before, date, short: a.len() < 4 && c.len() < 4, after })
    }
}

pub fn is_year(digits: &str) -> bool {
    digits.len() == 4 && ("1800".."2200").contains(&digits)
}

/// The places of the names in order of time, if they are dates.
fn sequence(names: &[Dated], order: DateOrder, first: &Path) -> Result<Option<Vec<usize>>> {
    let stamps: Vec<Stamp> = names.iter().map(|name| name.date).collect();
    let mut possible = Vec::new();
    for (_, times) in date::readings(&stamps, order).unwrap_or_default() {
        let key = |index: &usize| (&names[*index].before, times[*index], &names[*index].after);
        let mut sequence = Vec::from_iter(0..names.len());
        sequence.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
        let times = Vec::from_iter(sequence.iter().map(|index| times[*index]));
        // Seconds that are taken for years leave years out.
        let leaps = times.windows(2).any(|pair| pair[1] - pair[0] > 400.0 * DAY);
        if !(leaps && names[0].short && order == DateOrder::Auto) {
            possible.push((date::regular(&times), sequence));
        }
    }
    if possible.iter().any(|(regular, _)| *regular) {
        possible.retain(|(regular, _)| *regular);
    }
    if possible.iter().any(|(_, sequence)| *sequence != possible[0].1) {
        let cause = "the order of the files depends on how the dates in their names are read";
        return Err(Error::file(first, format!("{cause}; this one is {}", stamps[0].readings())));
    }
    Ok(possible.pop().map(|(_, sequence)| sequence))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(names: &str, order: DateOrder) -> Result<String> {
        let paths = sort(names.rsplit(' ').map(|name| format!("{name}.png").into()).collect(), order)?;
        Ok(paths.iter().map(|path| names::stem(path)).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn dates_sort_by_time_and_other_numbers_by_value() {
        for names in [
            "c2_30-12-2023 c2_31-12-2023 c2_01-01-2024 c2_07-01-2024",
            "12_31_2023_23 1_1_2024_0 1_1_2024_1",
            "30.01.24 31.01.24 01.02.24",
            "24-01-30 24-01-31 24-02-01",
            "d30012024 d31012024 d01022024",
            "d20120130 d20120131 d20120201",
            "2024-01-31_10-05-59 2024-01-31_10-06-00 2024-02-01_09-01-00",
            "10-05-58 10-05-59 10-06-00 10-06-01",
        ] {
            assert_eq!(sorted(names, DateOrder::Auto).unwrap(), names);
        }
    }

    #[test]
    fn a_doubtful_order_is_left_to_the_user() {
        let names = "03-01-2024 01-02-2024 09-02-2024";
        assert!(sorted(names, DateOrder::Auto).unwrap_err().to_string().contains("--date-order mdy"));
        assert_eq!(sorted(names, DateOrder::DayFirst).unwrap(), names);
        assert_eq!(sorted(names, DateOrder::MonthFirst).unwrap(), "01-02-2024 03-01-2024 09-02-2024");
    }
}
