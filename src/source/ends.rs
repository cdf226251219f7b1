//! Frames at the ends of a run that are wholly missing. Nothing lies beyond them to fill them from.

use std::ops::Range;
use std::sync::Arc;

use super::spans::{in_turn, pieces, read_parts};
use super::{Layout, Source};
use crate::error::Result;
use crate::progress::Progress;
use crate::text::counted;

/// Single points that are looked at first. Where time is the last axis, a whole frame costs the whole file.
const PROBES: usize = 16;
/// The points, and the values, that are read at once.
const POINTS: usize = 1 << 12;
const VALUES: usize = 1 << 20;

/// The frames of each run from the first that has a value to the last, unless those are all.
pub fn with_values(source: &dyn Source, progress: &Progress) -> Result<Option<Vec<Range<usize>>>> {
    if !source.has_values() {
        return Ok(None);
    }
    let (runs, mut kept) = (source.layout().runs(), Vec::new());
    for run in &runs {
        kept.push(match missing(source, run, false, progress)? {
            all if all == run.len() => run.clone(),
            first => run.start + first..run.end - missing(source, run, true, progress)?,
        });
    }
    Ok((kept != runs).then_some(kept))
}

/// How many frames at one end of a run have no value.
fn missing(source: &dyn Source, run: &Range<usize>, at_end: bool, progress: &Progress) -> Result<usize> {
    let (variables, count) = (&source.layout().variables, source.layout().geometry.points());
    // Steps of the golden ratio from the middle do not line up along an edge, as even steps may.
    let probe = |k: usize| ((0.5 + 0.618_034 * k as f64).fract() * count as f64) as usize;
    let probes = (0..PROBES.min(count)).map(probe).map(|point| point..point + 1);
    let (mut missing, mut values) = (run.len(), Vec::new());
    for points in probes.chain(pieces(count, POINTS)) {
        for (index, variable) in variables.iter().enumerate() {
            let (each, most) = (points.len() * variable.parts(), VALUES / points.len());
            let mut done = 0;
            while done < missing {
                progress.check()?;
                let reach = if points.len() == 1 { most.min(1 + 8 * done) } else { most };
                let length = reach.min(missing - done);
                let start = if at_end { run.end - done - length } else { run.start + done };
                values.resize(length * each, 0.0);
                source.read(index, points.clone(), start..start + length, &mut values)?;
                let (frames, has_value) =
                    (values.chunks(each), |frame: &[f64]| frame.iter().any(|v| !v.is_nan()));
                let found =
                    if at_end { frames.rev().position(has_value) } else { { frames }.position(has_value) };
                missing = found.map_or(missing, |found| done + found);
                done += length;
            }
        }
        if missing == 0 {
            break;
        }
    }
    Ok(missing)
}

/// Only the `kept` frames of each run, with their times and control inputs.
pub fn keep(source: Arc<dyn Source>, kept: &[Range<usize>]) -> Arc<dyn Source> {
    let mut layout = source.layout().clone();
    for (number, (run, own)) in (1..).zip(layout.runs().iter().zip(kept)) {
        let ends = [("first", own.start - run.start), ("last", run.end - own.end)];
        let ends = ends.iter().filter(|(_, count)| *count > 0);
        let ends = Vec::from_iter(ends.map(|(end, count)| format!("the {end} {}", counted(*count, "frame"))));
        let of_run = if kept.len() > 1 { format!(" of run {number}") } else { String::new() };
        let counting = if own.start > run.start { "; frames are counted without them" } else { "" };
        let warning = format!("left out, as wholly missing: {}{of_run}{counting}", ends.join(" and "));
        layout.warnings.extend((!ends.is_empty()).then_some(warning));
    }
    let frames = || kept.iter().cloned().flatten();
    if let Some(times) = &mut layout.timing.times {
        *times = frames().map(|frame| times[frame]).collect();
    }
    if let Some(controls) = &mut layout.controls {
        // The inputs after the last frame can drive a forecast.
        let later = kept.last().map_or(0, |last| last.end)..controls.values.ncols();
        controls.values = controls.values.select_columns(&Vec::from_iter(frames().chain(later)));
    }
    let parts = in_turn(kept.iter().map(|own| (own.start, own.len())));
    layout.breaks = parts.iter().skip(1).map(|(_, span)| span.start).collect();
    layout.frames = frames().count();
    Arc::new(Kept { source, layout, parts })
}

struct Kept {
    source: Arc<dyn Source>,
    layout: Layout,
    /// Where each run starts in `source`, and its frames here.
    parts: Vec<(usize, Range<usize>)>,
}

impl Source for Kept {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(
        &self,
        variable: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
    ) -> Result<()> {
        let per_frame = points.len() * self.layout.variables[variable].parts();
        read_parts(&self.parts, frames, per_frame, out, |start, own, target| {
            self.source.read(variable, points.clone(), start + own.start..start + own.end, target)
        })
    }
}
