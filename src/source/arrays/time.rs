//! Which axis of an array is time, and when its frames were taken.

use super::contents::{Array, Contents, Habit};
use super::roles::{self, leaf, parent};
use super::scope::{Scope, Sibling};
use crate::clock::Epoch;
use crate::error::Result;
use crate::settings::TimeAxis;
use crate::source::Timing;
use crate::text::{counted, number};

/// The axis that its dimension's name or attributes mark as time.
pub fn marked_axis(contents: &Contents, array: &Array) -> Option<usize> {
    let has_marked_scale =
        |name: &str| contents.arrays.iter().any(|scale| scale.name == name && roles::is_marked_time(scale));
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&roles::is_time_name, &has_marked_scale, &roles::is_time_dimension];
    let passing = |test| (0..array.shape.len()).filter(move |axis| array.dimension(*axis).is_some_and(test));
    // A forecast has one starting time and many steps.
    tests.into_iter().flat_map(passing).min_by_key(|axis| array.shape[*axis] < 2)
}

pub fn holds_times(array: &Array) -> bool {
    roles::is_time_name(&array.name) || roles::is_marked_time(array)
}

/// The time axis of the data and the reason for it; no axis if the data is one frame.
///
/// `one_of_many` says that the file is one of several, which hold a frame each unless they say otherwise.
pub fn axis(scope: &Scope, one_of_many: bool) -> (Option<usize>, Option<String>) {
    let data = scope.data();
    let shape = &data.shape;
    if scope.chosen[0].is_series() || shape.is_empty() {
        return (None, None);
    }
    let last = shape.len() - 1;
    let because = |axis: usize, reason: String| {
        let place = match axis {
            0 if last == 0 => "the only axis".into(),
            0 => "the first axis".into(),
            _ if axis == last => "the last axis".into(),
            _ => format!("axis {axis}, counting from 0"),
        };
        (Some(axis), Some(format!("time is {place} ({}), because {reason}", counted(shape[axis], "frame"))))
    };
    match scope.request.read.time_axis {
        TimeAxis::First => return (Some(0), None),
        TimeAxis::Last => return (Some(last), None),
        TimeAxis::Auto => {}
    }
    if let Some(axis) = marked_axis(scope.contents, data) {
        return because(axis, format!("its dimension is {}", data.dimensions[axis]));
    }

    // Each fact narrows the possible axes, unless it would leave none.
    // An axis of length 1 is not time, unless it may yet grow.
    let growing = scope.request.follow.is_some();
    let long: Vec<usize> = (0..=last).filter(|axis| shape[*axis] > 1 || growing).collect();
    let (Some(&front), Some(&back)) = (long.first(), long.last()) else { return (None, None) };
    let mut possible = long.clone();
    let mut narrow = |keep: &dyn Fn(usize) -> bool| {
        let narrows = possible.iter().any(|axis| keep(*axis));
        possible.retain(|axis| !narrows || keep(*axis));
        (narrows && possible.len() == 1).then(|| possible[0])
    };
    let is_spatial = |axis: usize| data.dimension(axis).and_then(roles::direction_of_name).is_some();
    if last > 0 && long.iter().copied().all(is_spatial) {
        return (None, Some("the array is one frame, because all its dimensions are spatial".into()));
    }
    if let Some(frame) = &scope.request.read.shape {
        let points = frame.0.iter().fold(1usize, |points, length| points.saturating_mul(*length));
        if (one_of_many || long.len() <= last) && points == data.count() {
            return (None, None);
        }
        if let Some(axis) = narrow(&|axis| data.count() / shape[axis] == points) {
            return because(axis, "that leaves frames of the size that --shape gives".into());
        }
    }
    let clock =
        scope.siblings(|array| holds_times(array) && array.rank() == 1 && shape.contains(&array.count()));
    if let Some((_, times)) = clock.first() {
        if let Some(axis) = narrow(&|axis| shape[axis] == times.count()) {
            return because(axis, format!("{} has that length", times.name));
        }
    } else if one_of_many {
        return (None, None);
    }
    if let Some(axis) = narrow(&|axis| !is_spatial(axis)).filter(|_| (0..=last).any(is_spatial)) {
        return because(axis, "the other dimensions are spatial".into());
    }
    let (taken, names) = spatial_lengths(scope);
    let free = |axis: usize| {
        let count = |lengths: &[usize]| lengths.iter().filter(|length| **length == shape[axis]).count();
        count(shape) > count(&taken)
    };
    if long.len() > 1 && long.len() <= last && !long.iter().copied().any(free) {
        return (
            None,
            Some(format!("the array is one frame, because its lengths are those of {}", names.join(" and "))),
        );
    }
    if let Some(axis) = narrow(&free).filter(|_| !names.is_empty()) {
        return because(axis, format!("the other lengths are those of {}", names.join(" and ")));
    }

    let matlab = scope.contents.habit == Habit::Matlab;
    let (habit, reason) = match shape[..] {
        _ if front == back => return (Some(front), None),
        [_, _] => (back, "a matrix usually has a column for each frame"),
        _ if matlab => (back, "MATLAB arrays usually have it there"),
        _ => (front, "such arrays usually have it there"),
    };
    let axis = [habit, front, back].into_iter().find(|axis| possible.contains(axis)).unwrap_or(possible[0]);
    let tied: Vec<String> = possible.iter().map(usize::to_string).collect();
    let tie = format!("the lengths of the other arrays fit axes {} (from 0) alike", tied.join(" and "));
    let other = if axis == front { "last" } else { "first" };
    let reason = match (possible.len() < long.len(), axis == habit) {
        (false, _) => format!("{reason}; if not, pass --time-axis {other}"),
        (true, true) => format!("{tie}, and {reason}"),
        (true, false) if axis == front || axis == back => format!("{tie}, and time is usually at an end"),
        (true, false) => format!("{tie}, and it is the first of them"),
    };
    because(axis, reason)
}

/// The lengths that arrays of coordinates account for, and their names.
fn spatial_lengths(scope: &Scope) -> (Vec<usize>, Vec<String>) {
    let shape = &scope.data().shape;
    let (mut lengths, mut names, mut seen) = (Vec::new(), Vec::new(), Vec::new());
    for (_, array) in scope.siblings(|array| roles::direction(array).is_some() || roles::is_point_list(array))
    {
        let own: Vec<usize> = array.shape.iter().copied().filter(|n| *n > 1 && shape.contains(n)).collect();
        let fits = own.len() == array.rank() || roles::is_point_list(array);
        if fits && !own.is_empty() && own.len() < shape.len() && !seen.contains(&roles::direction(array)) {
            seen.push(roles::direction(array));
            names.push(array.name.clone());
            // Meshes, and the x and y of scattered points, repeat the same axes.
            if own != lengths || (own.len() == 1 && shape.len() > 2) {
                lengths.extend(own);
            }
        }
    }
    (lengths, names)
}

/// The times of one file's frames.
#[derive(Clone, Default)]
pub struct Clock {
    pub timing: Timing,
    /// Where the times or the step came from.
    pub origin: Option<String>,
    /// Why the file's times were not taken.
    pub fault: Option<String>,
}

/// Finds the times of the data's `frames`, or else their step.
pub fn clock(scope: &Scope, axis: Option<usize>, frames: usize, warnings: &mut Vec<String>) -> Result<Clock> {
    if scope.request.read.times.is_some() {
        return Ok(Clock::default());
    }
    let Some((name, array, mut times)) = times(scope, axis, frames)? else {
        let is_list = |array: &Array| holds_times(array) && array.rank() == 1 && leaf(&array.name) != "T";
        if let Some((_, list)) = scope.siblings(is_list).first().filter(|_| frames > 1) {
            let (times, frames) = (counted(list.count(), "time"), counted(frames, "frame"));
            warnings.push(format!("{} is not used, because it holds {times} for {frames}", list.name));
        }
        return step(scope);
    };
    if let Some(frame) = (1..frames)
        .find(|frame| times[*frame].partial_cmp(&times[frame - 1]).is_none_or(|order| order.is_le()))
    {
        // A capital T that does not rise is a temperature.
        if array.is_some_and(|array| leaf(&array.name) == "T") {
            return step(scope);
        }
        let (before, after) = (number(times[frame - 1], 12), number(times[frame], 12));
        let fault = format!(
            "the times in {name} do not rise: frame {} has {before} and frame {frame} has {after}",
            frame - 1
        );
        return Ok(Clock { fault: Some(fault), ..Clock::default() });
    }
    let units = array.and_then(|array| array.attributes.unit());
    let (unit, factor) = units.map(unit).unzip();
    times.iter_mut().for_each(|time| *time *= factor.unwrap_or(1.0));
    let epoch = array.and_then(|array| Epoch::since(units?, array.attributes.text("calendar")));
    let timing = Timing { times: Some(times).filter(|times| times[0].is_finite()), step: None, unit, epoch };
    Ok(Clock { timing, origin: Some(format!("the times are read from {name}")), fault: None })
}

/// The name of what holds a time for each frame, its array if it is one, and the times.
type Times<'a> = (String, Option<&'a Array>, Vec<f64>);

fn times<'a>(scope: &Scope<'a>, axis: Option<usize>, frames: usize) -> Result<Option<Times<'a>>> {
    let (contents, data) = (scope.contents, &scope.chosen[0]);
    let length = axis.map_or(frames, |axis| scope.data().shape[axis]);
    let is_list =
        |array: &Array| holds_times(array) && array.rank() <= 1 && [frames, length].contains(&array.count());
    // Along an unlimited dimension, the times may have been written further than the data.
    let dimension = axis.and_then(|axis| scope.data().dimension(axis));
    let is_longer =
        |array: &Array| array.is_scale() && Some(&*array.name) == dimension && array.count() > length;
    let list: Option<Sibling> = axis
        .and_then(|axis| scope.scale(axis))
        .or_else(|| contents.arrays.iter().enumerate().find(|(_, array)| is_longer(array)))
        .or_else(|| scope.siblings(is_list).first().copied());
    if let Some((index, array)) = list {
        let mut times = scope.values(index)?;
        times.truncate(frames);
        return Ok(Some((format!("the array {}", array.name), Some(array), times)));
    }
    if axis.is_some() {
        return Ok(None);
    }
    let beside = |(frame, time): (&usize, &usize)| {
        let time = &contents.arrays[*time];
        time.count() == 1 && !time.complex && parent(&time.name) == parent(&contents.arrays[*frame].name)
    };
    let series = scope.entries.iter().find(|entry| {
        holds_times(entry.first(contents))
            && entry.members.len() == frames
            && data.members.iter().zip(&entry.members).all(beside)
    });
    if let Some(series) = series {
        return Ok(Some((
            format!("the arrays {}", series.name),
            Some(series.first(contents)),
            scope.values_of(&series.members)?.concat(),
        )));
    }
    let is_time = |name: &str| name != "T" && roles::is_time_name(name);
    let of_file = contents.attributes.find(is_time).filter(|_| frames == 1);
    let own = data.members.iter().map(|index| contents.arrays[*index].attributes.find(is_time).or(of_file));
    let own: Option<Vec<(&str, f64)>> = own.collect();
    Ok(own.map(|own| {
        (format!("the attribute {}", own[0].0), None, own.iter().map(|(_, time)| *time).collect())
    }))
}

/// The step that a single number in the file gives.
fn step(scope: &Scope) -> Result<Clock> {
    for (is_name, rate) in [(roles::is_step_name as fn(&str) -> bool, false), (roles::is_rate_name, true)] {
        let found = match scope.siblings(|array| array.count() == 1 && is_name(&array.name)).first() {
            Some((index, array)) => {
                Some((array.name.as_str(), scope.values(*index)?[0], array.attributes.unit()))
            }
            None => {
                let attribute =
                    scope.data().attributes.find(is_name).or(scope.contents.attributes.find(is_name));
                attribute.map(|(name, value)| (name, value, None))
            }
        };
        if let Some((name, value, units)) = found.filter(|(_, value, _)| value.is_normal() && *value > 0.0) {
            let (unit, factor) = if rate { Some("s") } else { units }.map(unit).unzip();
            let step = if rate { 1.0 / value } else { value * factor.unwrap_or(1.0) };
            let origin = Some(format!("the time step comes from {name} = {}", number(value, 6)));
            let timing = Timing::every(step, unit);
            return Ok(Clock { timing, origin, ..Clock::default() });
        }
    }
    Ok(Clock::default())
}

/// The unit in text such as `hours since 1970-01-01`, and the factor that converts to it.
fn unit(text: &str) -> (String, f64) {
    let word = text.split(" since ").next().unwrap_or(text).trim();
    let (unit, factor) = match &*word.to_lowercase() {
        "ns" | "nanosecond" | "nanoseconds" => ("s", 1e-9),
        "us" | "µs" | "microsecond" | "microseconds" => ("s", 1e-6),
        "ms" | "msec" | "millisecond" | "milliseconds" => ("ms", 1.0),
        "s" | "sec" | "secs" | "second" | "seconds" => ("s", 1.0),
        "min" | "mins" | "minute" | "minutes" => ("minutes", 1.0),
        "h" | "hr" | "hrs" | "hour" | "hours" => ("hours", 1.0),
        "d" | "day" | "days" => ("days", 1.0),
        "week" | "weeks" => ("days", 7.0),
        "month" | "months" => ("years", 1.0 / 12.0),
        "yr" | "year" | "years" => ("years", 1.0),
        _ => (word, 1.0),
    };
    (unit.into(), factor)
}
