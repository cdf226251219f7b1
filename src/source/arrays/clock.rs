//! When the frames of an array were taken.

use super::contents::Array;
use super::roles::{self, leaf, parent};
use super::scope::{Scope, Sibling};
use super::time::holds_times;
use crate::clock::Epoch;
use crate::error::Result;
use crate::source::Timing;
use crate::text::{counted, number};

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
    let units = array.and_then(|array| array.attributes.unit());
    let (unit, factor) = units.map(unit).unzip();
    times.iter_mut().for_each(|time| *time *= factor.unwrap_or(1.0));
    let epoch = array.and_then(|array| Epoch::since(units?, array.attributes.text("calendar")));
    let unit = match (unit, &times[..]) {
        (None, [first, .., last]) => unit_by_rate(scope, (last - first) / (frames - 1) as f64)?,
        (unit, _) => unit,
    };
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
    Ok(Clock { timing, origin, fault: None })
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
