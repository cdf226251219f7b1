//! Several sources, one after another in time.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nalgebra::DMatrix;

use super::agreement::check_alike;
use super::spans::read_parts;
use super::{Controls, Geometry, Layout, Request, Source, Timing, in_file};
use crate::clock::Stated;
use crate::error::{Error, Result};

/// How the parts of a chain relate.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// Each is a run of its own.
    Runs,
    /// Each continues the one before.
    Continued,
}

struct Chain {
    layout: Layout,
    /// Each part and its frames in the whole.
    parts: Vec<(Arc<dyn Source>, Range<usize>)>,
}

/// Opens files that each hold frames, and continue each other if there are several.
pub fn each(
    paths: &[PathBuf],
    request: &Request,
    mut open: impl FnMut(&Path) -> Result<Arc<dyn Source>>,
) -> Result<Arc<dyn Source>> {
    let mut open = |path: &PathBuf| open(path).map_err(|error| in_file(path, error));
    match paths {
        [path] => open(path),
        _ => {
            let sources = paths.iter().map(|path| request.remember(path, || open(path)));
            join(sources.collect::<Result<_>>()?, paths, Link::Continued)
        }
    }
}

/// Joins sources that came from `paths`.
pub fn join(sources: Vec<Arc<dyn Source>>, paths: &[PathBuf], link: Link) -> Result<Arc<dyn Source>> {
    let mut layout = sources.first().ok_or_else(|| Error::invalid("no input is named"))?.layout().clone();
    let (mut parts, mut times) = (Vec::new(), Some(Vec::new()));
    (layout.frames, layout.breaks, layout.bad_times) = (0, Vec::new(), None);
    for (source, path) in sources.into_iter().zip(paths) {
        let (part, start) = (source.layout(), layout.frames);
        let mut timing = part.timing.clone();
        // Runs that were logged by the time of day alone each keep their own clock.
        if link == Link::Runs && timing.epoch.is_some_and(|epoch| epoch.stated == Stated::Partly) {
            timing.epoch = None;
        }
        timing.align(&mut layout.timing);
        check_joinable(&layout, part, &timing).map_err(|error| in_file(path, error))?;
        layout.breaks.extend((link == Link::Runs && start > 0).then_some(start));
        layout.breaks.extend(part.breaks.iter().map(|frame| start + frame));
        let counted = |step: f64| (0..part.frames).map(|frame| frame as f64 * step).collect();
        let own = match link {
            Link::Runs => timing.times.or_else(|| Some(counted(timing.step.unwrap_or(1.0)))),
            Link::Continued => timing.times,
        };
        if let (Link::Continued, Some(before), Some(own)) = (link, &times, &own)
            && before.last().zip(own.first()).is_some_and(|(last, next): (&f64, _)| next <= last)
        {
            let cause =
                "its times do not follow those of the file before; if it is a run of its own, pass --runs";
            return Err(Error::file(path, cause));
        }
        times = times.zip(own).map(|(mut times, own)| {
            times.extend(own);
            times
        });
        for warning in part.warnings.iter().filter(|_| start > 0) {
            if !layout.warnings.contains(warning) {
                layout.warnings.push(warning.clone());
            }
        }
        layout.timing.unit = layout.timing.unit.or(timing.unit);
        layout.bad_times = layout
            .bad_times
            .or(part.bad_times.as_ref().map(|cause| format!("in {}, {cause}", path.display())));
        layout.frames += part.frames;
        parts.push((source, start..layout.frames));
    }
    let timings = || parts.iter().map(|(source, _)| &source.layout().timing);
    let same_step = timings().all(|timing| timing.step == layout.timing.step);
    layout.timing.times = times.filter(|_| !same_step || timings().any(|timing| timing.times.is_some()));
    layout.timing.step.take_if(|_| !same_step);
    layout.controls = join_controls(&parts, layout.frames);
    Ok(Arc::new(Chain { layout, parts }))
}

fn check_joinable(first: &Layout, next: &Layout, timing: &Timing) -> Result<()> {
    check_alike(first, next)?;
    let unit = |timing: &Timing| timing.unit.clone().filter(|unit| unit != "frame");
    let cause = match (&first.geometry, &next.geometry) {
        _ if first.color != next.color => "one input is in colour and another is not",
        _ if unit(&first.timing) != unit(timing) => "its unit of time is not that of the first input",
        (Geometry::Channels(a), Geometry::Channels(b)) if a != b => {
            "its columns are not those of the first input"
        }
        (Geometry::Grid(a), Geometry::Grid(b))
            if a.axes.iter().zip(&b.axes).any(|(a, b)| a.stride != b.stride) =>
        {
            "its points are stored in another order than those of the first input (C against Fortran order)"
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(cause))
}

/// The control inputs of all parts, if each has the same ones.
fn join_controls(parts: &[(Arc<dyn Source>, Range<usize>)], frames: usize) -> Option<Controls> {
    let names = parts.first()?.0.layout().controls.as_ref()?.names.clone();
    let mut values = Vec::new();
    for (source, span) in parts {
        let controls = source.layout().controls.as_ref().filter(|controls| controls.names == names)?;
        let all = controls.values.as_slice();
        // Only the last part's further columns can drive a forecast.
        values.extend(if span.end == frames { all } else { all.get(..span.len() * names.len())? });
    }
    let columns = values.len().checked_div(names.len())?;
    Some(Controls { values: DMatrix::from_vec(names.len(), columns, values), names })
}

impl Source for Chain {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn has_values(&self) -> bool {
        self.parts.iter().all(|(source, _)| source.has_values())
    }

    fn read(
        &self,
        variable: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
    ) -> Result<()> {
        let per_frame = points.len() * self.layout.variables[variable].parts();
        read_parts(&self.parts, frames, per_frame, out, |source, own, target| {
            source.read(variable, points.clone(), own, target)
        })
    }
}
