//! When the frames of an array were taken.

use super::contents::Array;
use super::roles::{self, leaf, parent};
use super::scope::{Scope, Sibling};
use super::time::holds_times;
use crate::clock::{Epoch, units};
use crate::error::Result;
use crate::source::Timing;
use crate::source::text::attached;
use crate::text::{counted, number};

/// The times of one file's frames.
#[derive(Clone, Default)]
pub struct Clock {
    pub timing: Timing,
    /// Where the times or the step came from.
    pub origin: Option<String>,
    /// Why the file's times were not taken.
    pub fault: Option<String>,
    /// The date and calendar that the times count from, in the file's words.
    pub reference: Option<String>,
}

/// Finds the times of the data's `frames`, or else their step.
pub fn find(scope: &Scope, axis: Option<usize>, frames: usize, warnings: &mut Vec<String>) -> Result<Clock> {
    if scope.request.read.times.is_some() {
        return Ok(Clock::default());
    }
    let Some((name, array, mut times)) = times(scope, axis, frames)? else {
        let is_list = |array: &Array| holds_times(array) && array.rank() == 1 && leaf(&array.name) != "T";
        if let Some((_, list)) = scope.siblings(is_list).first().filter(|_| frames > 1) {
            let (times, frames) = (counted(list.count(), "time"), counted(frames, "frame"));
            warnings.push(format!("{} is not used, because it holds {times} for {frames}", list.name));
        }
        return step(scope, warnings);
    };
    if let Some(frame) = (1..frames)
        .find(|frame| times[*frame].partial_cmp(&times[frame - 1]).is_none_or(|order| order.is_le()))
    {
        // A capital T that does not rise is a temperature.
        if array.is_some_and(|array| leaf(&array.name) == "T") {
            return step(scope, warnings);
        }
        let (before, after) = (number(times[frame - 1], 12), number(times[frame], 12));
        let fault = format!(
            "the times in {name} do not rise: frame {} has {before} and frame {frame} has {after}",
            frame - 1
        );
        return Ok(Clock { fault: Some(fault), ..Clock::default() });
    }
    let calendar = array.and_then(|array| array.attributes.text("calendar"));
    let mut stated = array.and_then(|array| array.attributes.unit()).map(String::from);
    if let Some(absolute) = stated.take_if(|stated| units::is_absolute(stated)) {
        let Some(relative) = units::make_relative(&absolute, calendar, &mut times) else {
            let fault = format!("the times in {name} are not all dates of the form {absolute}");
            return Ok(Clock { fault: Some(fault), ..Clock::default() });
        };
        stated = Some(relative);
    }
    let stated = stated.as_deref();
    let (unit, factor) = stated.map(unit).unzip();
    times.iter_mut().for_each(|time| *time *= factor.unwrap_or(1.0));
    let epoch = stated.and_then(|stated| Epoch::since(stated, calendar));
    let reference = stated
        .and_then(units::split)
        .map(|(_, date)| format!("since {date}, {} calendar", calendar.unwrap_or("standard")));
    let unit = match (unit, &times[..]) {
        (None, [first, .., last]) => unit_by_rate(scope, (last - first) / (frames - 1) as f64)?,
        (unit, _) => unit,
    };
    let timing = Timing { times: Some(times).filter(|times| times[0].is_finite()), step: None, unit, epoch };
    Ok(Clock { timing, origin: Some(format!("the times are read from {name}")), fault: None, reference })
}

/// How many of the first frames along `axis` have times that rise, if the frames have times.
pub fn timed_frames(scope: &Scope, axis: usize) -> Result<Option<usize>> {
    if let Some(count) = attached::count_times(scope.request)? {
        return Ok(Some(count));
    }
    let rising = |(.., times): Times| 1 + times.windows(2).take_while(|pair| pair[0] < pair[1]).count();
    Ok(times(scope, Some(axis), scope.data().shape[axis])?.map(rising))
}

/// The times of an unlimited dimension, if they were written further than the data.
pub fn longer_scale<'a>(scope: &Scope<'a>, axis: usize) -> Option<Sibling<'a>> {
    let (name, length) = (scope.data().dimension(axis)?, scope.data().shape[axis]);
    let is_longer = |array: &Array| array.is_scale() && array.name == name && array.count() > length;
    scope.contents.arrays.iter().enumerate().find(|(_, array)| is_longer(array))
}

/// The name of what holds a time for each frame, its array if it is one, and the times.
type Times<'a> = (String, Option<&'a Array>, Vec<f64>);

fn times<'a>(scope: &Scope<'a>, axis: Option<usize>, frames: usize) -> Result<Option<Times<'a>>> {
    let (contents, data) = (scope.contents, &scope.chosen[0]);
    let length = axis.map_or(frames, |axis| scope.data().shape[axis]);
    let is_list =
        |array: &Array| holds_times(array) && array.rank() <= 1 && [frames, length].contains(&array.count());
    let list: Option<Sibling> = axis
        .and_then(|axis| scope.scale(axis).or_else(|| longer_scale(scope, axis)))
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

/// The name, value and unit of a positive number beside the data, whose name passes a test.
fn scalar<'a>(
    scope: &Scope<'a>,
    is_name: fn(&str) -> bool,
) -> Result<Option<(&'a str, f64, Option<&'a str>)>> {
    let found = match scope.siblings(|array| array.count() == 1 && is_name(&array.name)).first() {
        Some((index, array)) => {
            Some((array.name.as_str(), scope.values(*index)?[0], array.attributes.unit()))
        }
        None => {
            let attribute = scope.data().attributes.find(is_name).or(scope.contents.attributes.find(is_name));
            attribute.map(|(name, value)| (name, value, None))
        }
    };
    Ok(found.filter(|(_, value, _)| value.is_normal() && *value > 0.0))
}

/// The unit in which a step agrees with the file's rate in hertz.
fn unit_by_rate(scope: &Scope, step: f64) -> Result<Option<String>> {
    let Some((_, rate, _)) = scalar(scope, roles::is_rate_name)? else { return Ok(None) };
    let agrees = |(_, per_second): &(&str, f64)| (step * rate / per_second - 1.0).abs() < 0.01;
    Ok([("s", 1.0), ("ms", 1e3)].into_iter().find(agrees).map(|(unit, _)| unit.into()))
}

/// The step that a single number in the file gives.
fn step(scope: &Scope, warnings: &mut Vec<String>) -> Result<Clock> {
    let (name, value, timing) =
        match (scalar(scope, roles::is_step_name)?, scalar(scope, roles::is_rate_name)?) {
            (Some((name, value, Some(units))), _) => {
                let (unit, factor) = unit(units);
                (name, value, Timing::every(value * factor, Some(unit)))
            }
            (Some((name, value, None)), None) => (name, value, Timing::every(value, None)),
            (Some((name, value, None)), Some((rate_name, rate, _))) => match unit_by_rate(scope, value)? {
                Some(unit) => (name, value, Timing::every(value, Some(unit))),
                // A rate is that of the frames, where a step may be a solver's or that between laser pulses.
                None => {
                    warnings.push(format!(
                        "{name} = {} is not used, because it disagrees with {rate_name}",
                        number(value, 6)
                    ));
                    (rate_name, rate, Timing::every(rate.recip(), Some("s".into())))
                }
            },
            (None, Some((name, rate, _))) => (name, rate, Timing::every(rate.recip(), Some("s".into()))),
            (None, None) => return Ok(Clock::default()),
        };
    let origin = Some(format!("the time step comes from {name} = {}", number(value, 6)));
    Ok(Clock { timing, origin, ..Clock::default() })
}

/// The unit in text such as `hours since 1970-01-01`, and the factor that converts to it.
fn unit(text: &str) -> (String, f64) {
    let word = units::split(text).map_or(text, |(word, _)| word).trim();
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
