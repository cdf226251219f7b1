//! What the names of frames say: their order, their pattern, and holes in their numbers.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Layout, stamped};
use crate::error::{Error, Result};
use crate::settings::DateOrder;
use crate::text::counted;

/// A name split into its numbers and the text around them.
#[derive(Debug, PartialEq)]
pub struct Numbered {
    /// The name with `*` for each number and for any sign or hyphen before it.
    pub pattern: String,
    pub numbers: Vec<f64>,
    /// Where each number stands in the name.
    pub spans: Vec<Range<usize>>,
}

impl Numbered {
    /// With `decimals`, `0.25` and `2.5e-01` are one number each.
    pub fn new(name: &str, decimals: bool) -> Self {
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let (mut pattern, mut numbers, mut rest) = (String::new(), Vec::new(), name);
        let mut spans = Vec::new();
        while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
            let before = &rest[..start];
            pattern.extend([before.strip_suffix(['-', '+']).unwrap_or(before), "*"]);
            rest = &rest[start..];
            // Longer runs of digits, such as time stamps, are split so that no digit is rounded away.
            let mut end = digits(rest).min(15);
            for marks in [&["."][..], &["e-", "e+", "E-", "E+"]].into_iter().filter(|_| decimals) {
                let tail = marks.iter().find_map(|mark| rest[end..].strip_prefix(mark));
                if let Some(tail) = tail.filter(|tail| digits(tail) > 0) {
                    end = rest.len() - tail.len() + digits(tail);
                }
            }
            numbers.push(rest[..end].parse().unwrap_or(0.0));
            spans.push(name.len() - rest.len()..name.len() - rest.len() + end);
            rest = &rest[end..];
        }
        Self { pattern: pattern + rest, numbers, spans }
    }
}

/// Splits each name. A dot is a decimal point unless that makes two names equal, as `1.1` and `1.10`.
fn numbered(names: &[String]) -> Vec<Numbered> {
    let split = |decimals| signed(names, names.iter().map(|name| Numbered::new(name, decimals)).collect());
    let decimal = split(true);
    let key = |name: &Numbered| (name.pattern.clone(), name.numbers.iter().map(|n| n.to_bits()).collect());
    let distinct: HashSet<(String, Vec<u64>)> = decimal.iter().map(key).collect();
    if distinct.len() == names.len() { decimal } else { split(false) }
}

/// A hyphen before a number is a minus sign if other names lack it there.
fn signed(names: &[String], mut split: Vec<Numbered>) -> Vec<Numbered> {
    let is_negative = |name: &str, split: &Numbered, place: usize| {
        split.spans.get(place).is_some_and(|span| name[..span.start].ends_with('-'))
    };
    for place in 0..split.first().map_or(0, |first| first.numbers.len()) {
        if !names.iter().zip(&split).all(|(name, split)| is_negative(name, split, place)) {
            for (name, split) in names.iter().zip(&mut split) {
                if is_negative(name, split, place) {
                    split.numbers[place] *= -1.0;
                    split.spans[place].start -= 1;
                }
            }
        }
    }
    split
}

/// Names the first, second and last of several files, which shows whether their order is right.
pub fn order_text(paths: &[impl AsRef<Path>]) -> Option<String> {
    let name = |place: usize| paths[place].as_ref().file_name().unwrap_or_default().to_string_lossy();
    let last = match paths.len() {
        0 | 1 => return None,
        2 => String::new(),
        3 => format!(", {}", name(2)),
        count => format!(", …, {}", name(count - 1)),
    };
    Some(format!("the files are taken in the order {}, {}{last}", name(0), name(1)))
}

/// The first of some names of one pattern, with `*` for each number that is not the same in all.
pub fn wildcard(names: &[String]) -> String {
    let (split, mut name) = (numbered(names), names[0].clone());
    for (i, span) in split[0].spans.iter().enumerate().rev() {
        if split.iter().any(|other| other.numbers.get(i) != split[0].numbers.get(i)) {
            name.replace_range(span.clone(), "*");
        }
    }
    name
}

/// Sorts items whose names differ only in their numbers, so that `f2` comes before `f10`.
/// Others stay as they are.
pub fn sort<T>(items: Vec<T>, name: impl Fn(&T) -> String) -> Vec<T> {
    let names = numbered(&items.iter().map(name).collect::<Vec<_>>());
    if names.iter().any(|name| name.pattern != names[0].pattern) {
        return items;
    }
    let mut pairs: Vec<_> = names.into_iter().zip(items).collect();
    pairs.sort_by(|a, b| a.0.numbers.partial_cmp(&b.0.numbers).unwrap_or(std::cmp::Ordering::Equal));
    pairs.into_iter().map(|(_, item)| item).collect()
}

/// A path without its extension, which may hold digits of its own.
pub fn stem(path: &Path) -> String {
    path.with_extension("").to_string_lossy().into()
}

/// Places frame files in time: by the dates in their names, or else by any holes in their numbers.
pub fn place_in_time(paths: &[PathBuf], layout: &mut Layout, order: DateOrder) {
    let names: Vec<String> = paths.iter().map(|path| stem(path)).collect();
    match stamped::timing(&names, order).filter(|_| layout.timing.step.is_none()) {
        Some(timing) => {
            layout.timing = timing;
            layout.choices.push("the times are read from the names of the files".into());
        }
        None => report_holes(&names, layout),
    }
}

/// Refuses files whose names show that some are not later than others, but beside them.
pub fn check_one_series(paths: &[PathBuf]) -> Result<()> {
    let names: Vec<String> = paths.iter().map(|path| stem(path)).collect();
    let counters = counters(&names);
    for (span, numbers) in &counters {
        let before = names[0][..span.start].trim_end_matches(['_', '-', ' ']);
        let word = &before[before.trim_end_matches(char::is_alphabetic).len()..];
        let count = numbers.iter().map(|number| number.to_bits()).collect::<HashSet<_>>().len();
        // Beside a number of the frame, each of its values has many files.
        let is_crossed = counters.len() > 1 && names.len() >= 2 * count;
        let what = match &*word.to_lowercase() {
            "ch" | "chan" | "channel" if is_crossed || count <= 4 => "channels",
            "pos" | "position" if is_crossed || count <= 4 => "positions",
            "cam" | "camera" if is_crossed => "cameras",
            "c" | "w" if is_crossed => "channels",
            "z" if is_crossed => "slices",
            _ => continue,
        };
        let label = &names[0][before.len() - word.len()..span.end];
        let cause = format!("the names show {count} {what}, which do not follow each other in time");
        return Err(Error::file(&paths[0], format!("{cause}; name the files of one, such as *{label}*")));
    }
    Ok(())
}

/// Warns of missing frame numbers, and gives the frames the times that their numbers say.
pub fn report_holes(names: &[String], layout: &mut Layout) {
    let numbers = match &counters(names)[..] {
        [(_, numbers)] if numbers.is_sorted_by(|a, b| a < b) => numbers.clone(),
        [(_, major), (_, minor)] if restarts(major, minor) => {
            let warning = "two numbers change in the names, and the second starts again; if one tells cameras or runs apart, name the files of one";
            return layout.warnings.push(warning.into());
        }
        _ => return,
    };
    let steps: Vec<f64> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let step = steps.iter().copied().fold(f64::INFINITY, f64::min);
    // Numbers that are rounded times, such as 33, 67, 100, differ a little without a hole.
    let Some(hole) = steps.iter().position(|gap| *gap > 1.75 * step) else { return };
    let places: Vec<f64> = numbers.iter().map(|n| (n - numbers[0]) / step).collect();
    let missing = (places[places.len() - 1].round() as usize).saturating_add(1).saturating_sub(places.len());
    let jump = format!("from {} to {}", numbers[hole], numbers[hole + 1]);
    // Clock times and dates jump too, but by more than they count.
    if places.iter().all(|place| (place - place.round()).abs() < 1e-6) && 2 * missing <= places.len() {
        let scale = layout.timing.step.unwrap_or(1.0);
        if layout.timing.step.is_none() {
            layout.timing.unit = Some("frame".into());
        }
        layout.timing.times = Some(places.iter().map(|place| place.round() * scale).collect());
        layout.warnings.push(format!(
            "the frame numbers have a hole {jump} ({} missing in all); frames are placed in time by their numbers",
            counted(missing, "frame")
        ));
    } else {
        layout.warnings.push(format!(
            "the frame numbers jump {jump}; frames are taken as evenly spaced, unless --times says otherwise"
        ));
    }
}

/// Each number that changes from name to name and its place in the first, if the names share a pattern.
fn counters(names: &[String]) -> Vec<(Range<usize>, Vec<f64>)> {
    let names = numbered(names);
    let first = names.first().filter(|first| names.iter().all(|name| name.pattern == first.pattern));
    let column = |i: usize| names.iter().map(|name| name.numbers.get(i).copied()).collect::<Option<Vec<_>>>();
    let spans = first.iter().flat_map(|first| first.spans.iter().cloned().enumerate());
    let columns = spans.filter_map(|(i, span)| Some((span, column(i)?)));
    columns.filter(|(_, numbers)| numbers.iter().any(|number| *number != numbers[0])).collect()
}

/// Whether `minor` counts the same frames for each value of `major`, which is no year.
fn restarts(major: &[f64], minor: &[f64]) -> bool {
    let length = major.iter().take_while(|number| **number == major[0]).count();
    major[0] < 1000.0 && length > 1 && minor.chunks(length).all(|run| run == &minor[..length])
}

#[cfg(test)]
mod tests {
    use super::super::{Geometry, Variable};
    use super::*;

    fn sorted(names: &str) -> String {
        sort(names.split(' ').collect(), |name| name.to_string()).join(" ")
    }

    fn holes(names: &str) -> (Option<Vec<f64>>, usize) {
        let mut layout = Layout::new("", vec![Variable::real("u")], Geometry::Channels(vec![]), 0);
        report_holes(&names.split(' ').map(Into::into).collect::<Vec<_>>(), &mut layout);
        (layout.timing.times, layout.warnings.len())
    }

    #[test]
    fn names_sort_by_the_value_of_their_numbers() {
        assert_eq!(sorted("f10 f2 f1"), "f1 f2 f10");
        assert_eq!(sorted("t0.5 t1 t0.25 t7.5e-01"), "t0.25 t0.5 t7.5e-01 t1");
        assert_eq!(sorted("r1.10 r1.2 r1.1"), "r1.1 r1.2 r1.10");
        assert_eq!(sorted("t0.5 t-0.5 t0 t-1"), "t-1 t-0.5 t0 t0.5");
        assert_eq!(sorted("t+1 t-1 t-2"), "t-2 t-1 t+1");
        assert_eq!(sorted("f-10 f-2 f-1"), "f-1 f-2 f-10");
        assert_eq!(sorted("late early"), "late early");
    }

    #[test]
    fn channels_and_positions_are_not_frames() {
        let check = |names: &str| check_one_series(&Vec::from_iter(names.split(' ').map(PathBuf::from)));
        let refusal = check("t0_ch00.tif t0_ch01.tif t1_ch00.tif t1_ch01.tif").unwrap_err().to_string();
        assert!(refusal.contains("2 channels") && refusal.ends_with("*ch00*"), "{refusal}");
        assert!(check("a_Pos0.tif a_Pos1.tif").is_err());
        assert!(check("cam1.tif cam2.tif").is_ok() && check("t0_ch1.tif t1_ch1.tif").is_ok());
    }

    #[test]
    fn long_frame_numbers_are_shown_as_written() {
        let mut layout = Layout::new("", vec![Variable::real("u")], Geometry::Channels(vec![]), 0);
        report_holes(&["A2019364", "A2019365", "A2020001"].map(Into::into), &mut layout);
        assert!(layout.warnings[0].contains("from 2019365 to 2020001"), "{:?}", layout.warnings);
    }

    #[test]
    fn a_hole_moves_the_later_frames_but_a_clock_does_not() {
        assert_eq!(holes("f10 f20 f40 f50"), (Some(vec![0.0, 1.0, 3.0, 4.0]), 1));
        assert_eq!(holes("v0.20 v0.21 v0.22 v0.23"), (None, 0));
        assert_eq!(holes("c1_1 c1_2 c1_3 c2_1 c2_2 c2_3"), (None, 1));
        assert_eq!(holes("1_1 1_2 2_1 2_2 3_1 3_2"), (None, 1));
        assert_eq!(holes("ms0 ms33 ms67 ms100"), (None, 0));
        assert_eq!(holes("c120058 c120059 c120100 c120101"), (None, 1));
    }
}
