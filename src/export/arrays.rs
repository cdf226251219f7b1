//! The arrays of one fit, in the units of the data: x(t) = offset + Σ mode × course(t).
//!
//! A centred course has a constant level, which goes into the offset, so that what remains is a pure
//! exponential or drift. A mode that is left out has no amplitude and no course.

use std::ops::Range;

use super::fields::Fields;
use super::file::Draft;
use super::{Job, npy, pieces};
use crate::analysis::Timeline;
use crate::error::Result;
use crate::linalg::{C64, CMatrix, CVector};
use crate::model::{Component, Course, Model, Term};
use crate::source::Geometry;

/// Frames whose courses are computed at once.
const BATCH: usize = 4096;

const MISSING: C64 = C64::new(f64::NAN, f64::NAN);

/// What most fits write.
const USUAL: [&str; 8] = [
    "eigenvalues.npy",
    "amplitudes.npy",
    "anchors.npy",
    "times.npy",
    "courses.npy",
    "offset.npy",
    "modes.npy",
    "operator.npy",
];

/// The files that are known before the fit.
pub fn usual_names(reconstruction: bool) -> impl Iterator<Item = String> {
    USUAL.into_iter().chain(reconstruction.then_some("reconstruction.npy")).map(String::from)
}

/// The files that depend on the data or on the method.
pub fn further_names(job: &Job) -> Vec<String> {
    let model = job.fit.model();
    let mut names: Vec<String> = positions(job).map(|(name, _)| name.into()).collect();
    names.extend((job.analysis.timeline.runs.len() > 1).then(|| "runs.npy".into()));
    names.extend(model.ensemble.as_ref().map(|_| "trials.npy".into()));
    names.extend(model.matrices.iter().map(|(name, _)| format!("{name}.npy")));
    for set in &model.fields {
        names.extend([".npy", "-labels.json"].map(|ending| format!("{}{ending}", set.name)));
    }
    names
}

pub fn write(job: &Job, reconstruction: bool) -> Result<()> {
    let (model, timeline) = (job.fit.model(), &job.analysis.timeline);
    let moments = || (0..timeline.length()).map(|position| timeline.at(position));
    list(job, "times.npy", &moments().map(|moment| moment.time).collect::<Vec<_>>())?;
    if timeline.runs.len() > 1 {
        list(job, "runs.npy", &moments().map(|moment| moment.run as f64).collect::<Vec<_>>())?;
    }
    positions(job).try_for_each(|(name, positions)| list(job, name, positions))?;
    if model.components.iter().any(|component| component.eigenvalue.is_some()) {
        list(job, "eigenvalues.npy", &eigenvalues(model))?;
    }
    if model.components.iter().any(|component| component.term(0).is_some()) {
        write_amplitudes(job)?;
    }
    if let Some(operator) = &model.operator {
        write_matrix(job, "operator.npy", operator)?;
    }
    job.write("courses.npy", |file| write_courses(job, file))?;

    let fields = Fields::new(job.analysis, job.fit);
    let shapes = |some: Range<usize>| {
        CMatrix::from_columns(&model.components[some].iter().map(|c| c.shape.clone()).collect::<Vec<_>>())
    };
    let (count, unit) = ([model.components.len()], job.fit.group.unit);
    job.write("modes.npy", |file| fields.write::<C64>(file, &count, unit, shapes, job.progress))?;
    let offsets =
        |runs: Range<usize>| CMatrix::from_columns(&runs.map(|run| offset(job, run)).collect::<Vec<_>>());
    write_values(job, "offset.npy", &per_run(timeline), model.real, offsets)?;
    write_extras(job)?;
    if reconstruction {
        let predicted = |positions: Range<usize>| job.predicted(&positions.collect::<Vec<_>>());
        write_values(job, "reconstruction.npy", &[timeline.length()], model.real, predicted)?;
    }
    Ok(())
}

/// What only some methods find.
fn write_extras(job: &Job) -> Result<()> {
    let model = job.fit.model();
    for (name, matrix) in &model.matrices {
        write_matrix(job, &format!("{name}.npy"), matrix)?;
    }
    for set in &model.fields {
        let (name, shapes) = (set.name, |some: Range<usize>| set.shapes.columns_range(some).into_owned());
        let real = model.real && set.shapes.iter().all(|value| value.im == 0.0);
        write_values(job, &format!("{name}.npy"), &[set.shapes.ncols()], real, shapes)?;
        let labels = crate::report::json_text(&serde_json::json!(set.labels));
        job.write(&format!("{name}-labels.json"), |file| file.write(labels.as_bytes()))?;
    }
    let Some(ensemble) = &model.ensemble else { return Ok(()) };
    let shape = [ensemble.trials.len(), model.components.len()];
    job.write("trials.npy", |file| {
        npy::write(file, &shape, ensemble.trials.iter().map(|trial| Ok(eigenvalues(trial))))
    })
}

fn eigenvalues(model: &Model) -> Vec<C64> {
    model.components.iter().map(|component| component.eigenvalue.map_or(MISSING, |l| l.value)).collect()
}

fn list<T: crate::linalg::Scalar>(job: &Job, name: &str, values: &[T]) -> Result<()> {
    job.write(name, |file| npy::write(file, &[values.len()], [Ok(values)]))
}

/// The axis that counts runs, which is there only if there are several.
fn per_run(timeline: &Timeline) -> Vec<usize> {
    Vec::from_iter(Some(timeline.runs.len()).filter(|runs| *runs > 1))
}

/// Fields in the units of the data.
fn write_values(
    job: &Job,
    name: &str,
    leading: &[usize],
    real: bool,
    stacked: impl Fn(Range<usize>) -> CMatrix,
) -> Result<()> {
    let fields = Fields::new(job.analysis, job.fit);
    job.write(name, |file| match real {
        true => fields.write::<f64>(file, leading, 1.0, stacked, job.progress),
        false => fields.write::<C64>(file, leading, 1.0, stacked, job.progress),
    })
}

fn write_matrix(job: &Job, name: &str, matrix: &CMatrix) -> Result<()> {
    let (shape, rows) = ([matrix.nrows(), matrix.ncols()], matrix.transpose());
    job.write(name, |file| match job.fit.model().real && rows.iter().all(|value| value.im == 0.0) {
        true => npy::write(file, &shape, [Ok(rows.map(|value| value.re).as_slice())]),
        false => npy::write(file, &shape, [Ok(rows.as_slice())]),
    })
}

/// Where the points lie, if the data says so.
fn positions<'a>(job: &Job<'a>) -> impl Iterator<Item = (&'static str, &'a Vec<f64>)> {
    let positions = match &job.analysis.layout().geometry {
        Geometry::Channels(_) => Vec::new(),
        Geometry::Scattered { x, y, .. } => vec![Some(x), Some(y)],
        Geometry::Grid(grid) => grid.axes.iter().rev().map(|axis| axis.coordinates.as_ref()).collect(),
    };
    let named = ["grid-x.npy", "grid-y.npy", "grid-z.npy"].into_iter().zip(positions);
    named.filter_map(|(name, positions)| Some((name, positions?)))
}

fn write_amplitudes(job: &Job) -> Result<()> {
    let (components, timeline) = (&job.fit.model().components, &job.analysis.timeline);
    let (mut amplitudes, mut anchors) = (Vec::new(), Vec::new());
    for (run, stretch) in timeline.runs.iter().enumerate() {
        for component in components {
            let per = if matches!(component.course, Course::Drift(_)) { timeline.dt } else { 1.0 };
            let amplitude = |term: Term| term.amplitude * job.fit.group.unit / per;
            let term = component.term(run);
            amplitudes.push(if component.included { term.map_or(MISSING, amplitude) } else { C64::ZERO });
            anchors.push(term.map_or(f64::NAN, |term| stretch.start + term.anchor * timeline.dt));
        }
    }
    let shape = [per_run(timeline), vec![components.len()]].concat();
    job.write("amplitudes.npy", |file| npy::write(file, &shape, [Ok(amplitudes)]))?;
    job.write("anchors.npy", |file| npy::write(file, &shape, [Ok(anchors)]))
}

fn level(component: &Component, run: usize) -> C64 {
    component.term(run).map_or(C64::ZERO, |term| term.level)
}

fn offset(job: &Job, run: usize) -> CVector {
    let model = job.fit.model();
    let own = model.offsets.get(run).cloned().unwrap_or_else(|| CVector::zeros(job.predicted(&[0]).nrows()));
    let included = model.components.iter().filter(|component| component.included);
    included.fold(own, |offset, component| offset - &component.shape * level(component, run))
}

fn write_courses(job: &Job, file: &mut Draft) -> Result<()> {
    let (model, timeline) = (job.fit.model(), &job.analysis.timeline);
    let count = model.components.len();
    job.progress.begin("Writing courses.npy", timeline.length());
    let batches = timeline.runs.iter().enumerate().flat_map(|(run, stretch)| {
        pieces(0..stretch.steps.count(), BATCH).map(move |frames| (run, Vec::from_iter(frames)))
    });
    let rows = |(run, frames): (usize, Vec<usize>)| {
        let mut rows = vec![C64::ZERO; frames.len() * count];
        for (index, component) in model.components.iter().enumerate().filter(|(_, c)| c.included) {
            let (course, level) = (model.course(index, run, &frames), level(component, run));
            for (slot, value) in rows[index..].iter_mut().step_by(count).zip(course) {
                *slot = (value + level) * job.fit.group.unit;
            }
        }
        job.progress.advance(frames.len()).map(|()| rows)
    };
    npy::write(file, &[timeline.length(), count], batches.map(rows))
}
