//! Which axis of an array is time.

use super::contents::{Array, Contents, Habit};
use super::scope::Scope;
use super::{flat, roles};
use crate::error::Result;
use crate::settings::TimeAxis;
use crate::source::text::attached;
use crate::text::counted;

/// A long matrix with fewer columns than this would give no useful fit with those as its frames.
const FEWEST_FRAMES: usize = 10;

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
pub fn axis(scope: &Scope, one_of_many: bool) -> Result<(Option<usize>, Option<String>)> {
    let data = scope.data();
    let shape = &data.shape;
    if scope.chosen[0].is_series() || shape.is_empty() {
        return Ok((None, None));
    }
    let last = shape.len() - 1;
    let because = |axis: usize, reason: String| {
        let place = match axis {
            0 if last == 0 => "the only axis".into(),
            0 => "the first axis".into(),
            _ if axis == last => "the last axis".into(),
            _ => format!("axis {axis}, counting from 0"),
        };
        Ok((
            Some(axis),
            Some(format!("time is {place} ({}), because {reason}", counted(shape[axis], "frame"))),
        ))
    };
    match scope.request.read.time_axis {
        TimeAxis::First => return Ok((Some(0), None)),
        TimeAxis::Last => return Ok((Some(last), None)),
        TimeAxis::Auto => {}
    }
    if let Some(axis) = marked_axis(scope.contents, data) {
        return because(axis, format!("its dimension is {}", data.dimensions[axis]));
    }

    // Each fact narrows the possible axes, unless it would leave none.
    // An axis of length 1 is not time, unless it may yet grow.
    let growing = scope.contents.archive.growing_axis(scope.chosen[0].members[0]);
    let long: Vec<usize> = (0..=last).filter(|axis| shape[*axis] > 1 || growing == Some(*axis)).collect();
    let (Some(&front), Some(&back)) = (long.first(), long.last()) else { return Ok((None, None)) };
    let mut possible = long.clone();
    let mut narrow = |keep: &dyn Fn(usize) -> bool| {
        let narrows = possible.iter().any(|axis| keep(*axis));
        possible.retain(|axis| !narrows || keep(*axis));
        (narrows && possible.len() == 1).then(|| possible[0])
    };
    let is_spatial = |axis: usize| data.dimension(axis).and_then(roles::direction_of_name).is_some();
    if last > 0 && long.iter().copied().all(is_spatial) {
        return Ok((None, Some("the array is one frame, because all its dimensions are spatial".into())));
    }
    if let Some(frame) = &scope.request.read.shape {
        let points = frame.0.iter().fold(1usize, |points, length| points.saturating_mul(*length));
        if (one_of_many || long.len() <= last) && points == data.count() {
            return Ok((None, None));
        }
        if let Some(axis) = narrow(&|axis| data.count() / shape[axis] == points) {
            return because(axis, "that leaves frames of the size that --shape gives".into());
        }
    }
    // The schedule of a run that is being followed may be longer than the data.
    if !one_of_many
        && scope.request.follow.is_none()
        && let Some(count) = attached::count_times(scope.request)?
        && let Some(axis) = narrow(&|axis| shape[axis] == count)
    {
        return because(axis, "--times gives that many".into());
    }
    let clock =
        scope.siblings(|array| holds_times(array) && array.rank() == 1 && shape.contains(&array.count()));
    if let Some((_, times)) = clock.first() {
        if let Some(axis) = narrow(&|axis| shape[axis] == times.count()) {
            return because(axis, format!("{} has that length", times.name));
        }
    } else if one_of_many {
        return Ok((None, None));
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
        return Ok((
            None,
            Some(format!("the array is one frame, because its lengths are those of {}", names.join(" and "))),
        ));
    }
    if let Some(axis) = narrow(&free).filter(|_| !names.is_empty()) {
        return because(axis, format!("the other lengths are those of {}", names.join(" and ")));
    }
    if let Some([a, b]) = flat::stated_sides(scope)?
        && let Some(axis) = narrow(&|axis| data.count() / shape[axis] == a * b)
    {
        return because(
            axis,
            format!("that leaves frames of {a} × {b} points, the sides that the file gives"),
        );
    }

    if let Some(axis) = growing.filter(|axis| possible.contains(axis)) {
        return because(axis, "the array grows along it".into());
    }

    let matlab = scope.contents.habit == Habit::Matlab;
    let (habit, reason) = match shape[..] {
        _ if front == back => return Ok((Some(front), None)),
        [rows, columns] if columns < FEWEST_FRAMES && rows >= 5 * columns => {
            (front, "so few columns are more likely channels than frames")
        }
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
