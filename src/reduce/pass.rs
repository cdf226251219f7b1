//! Chooses the route of the pass, and makes it for tall and for wide data.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::binning::Accumulator;
use super::blocks::{Block, Fold, Reader, Tally};
use super::reduced::{Basis, Coordinates, Projection, Reduced};
use super::subset::Subset;
use super::{Canvas, Plan, sketch};
use crate::error::{Error, Result};
use crate::linalg::{Route, Summary, Triangle, View, mul};
use crate::progress::Progress;
use crate::source::Source;
use crate::text::{bytes, counted};

/// Past this many points and frames, a full basis costs too much.
pub const LARGE: usize = 2000;
/// Values whose size lies within this factor of 1 can be squared and summed without scaling.
const SAFE_SIZE: f64 = 1e60;

/// What every route finds, with a column for each part of a complex frame.
pub struct Outcome {
    pub basis: Basis,
    pub coordinates: DMatrix<f64>,
    /// The energy of each column that lies outside a cut basis.
    pub outside: Option<Vec<f64>>,
    pub tally: Tally,
    pub preview: Option<Accumulator>,
    pub subset: Option<Subset>,
}

/// A route gives up as soon as it learns that the values need another unit.
pub enum Attempt {
    Done(Box<Outcome>),
    Rescale(f64),
}

pub fn reduce(source: Arc<dyn Source>, variable: usize, plan: &Plan, progress: &Progress) -> Result<Reduced> {
    let mut reader = Reader { source, variable, unit: 1.0 };
    let (points, columns) = (reader.points(), reader.columns());
    let too_big = 8 * (points * columns) as u64 > plan.memory && points > 2 * plan.sketch.directions;
    let outcome = loop {
        let attempt = if points.min(columns) > LARGE || (points <= columns && too_big && columns > LARGE) {
            sketch::reduce(&reader, &plan.sketch, progress)?
        } else if points > columns {
            tall(&reader, plan, progress)?
        } else {
            wide(&reader, progress)?
        };
        match attempt {
            Attempt::Done(outcome) => break *outcome,
            Attempt::Rescale(unit) => reader.unit = unit,
        }
    };
    assemble(reader, outcome, plan, progress)
}

fn assemble(reader: Reader, outcome: Outcome, plan: &Plan, progress: &Progress) -> Result<Reduced> {
    let Outcome { basis, coordinates, outside, tally, preview, subset } = outcome;
    let variable = &reader.layout().variables[reader.variable];
    reader.check_present(tally.masked)?;
    let sums = match &basis {
        Basis::Implicit(lift) => {
            mul(View::of(lift).transpose(), &DVector::from_vec(tally.sums)).column(0).into()
        }
        Basis::Identity(scales) => scales.map(|scale| if scale.is_nan() { 0.0 } else { 1.0 / scale }),
    };
    let cut = outside.as_ref().map(|_| plan.sketch.directions);
    let mut reduced = Reduced {
        precision: variable.precision.max(if cut.is_some() { sketch::PRECISION } else { 0.0 }),
        frames: Projection::new(coordinates, outside, variable.complex),
        clean: None,
        cut,
        sums,
        measure: tally.measure,
        range: tally.range,
        masked: tally.masked,
        interpolated: tally.interpolated,
        preview: None,
        seen: None,
        subset: subset.map(Arc::new),
        span: None,
        basis,
        reader,
    };
    if plan.preview {
        let region = Canvas::new(&reduced.reader.layout().geometry).whole();
        reduced.preview = Some(Arc::new(match (preview, &reduced.basis) {
            (Some(frames), Basis::Implicit(lift)) => frames.finish(Some(lift), reduced.unit()),
            _ => reduced.patch(&region, progress)?,
        }));
    }
    if let Some(clean) = reduced.reader.source.clean() {
        reduced.clean = Some(project_clean(&reduced, clean, progress)?);
    }
    Ok(reduced)
}

fn project_clean(reduced: &Reduced, source: Arc<dyn Source>, progress: &Progress) -> Result<Projection> {
    let clean = Reader { source, ..reduced.reader.clone() };
    let complex = matches!(reduced.frames.coordinates, Coordinates::Complex(_));
    Ok(match &reduced.basis {
        Basis::Implicit(lift) => {
            progress.begin("Comparing with the clean field", clean.points());
            let found = sketch::project(&reduced.reader, lift, Some(&clean), progress)?;
            let outside = sketch::outside(&found.energies, &found.products);
            Projection::new(found.products, Some(outside), complex)
        }
        Basis::Identity(_) => Projection::new(read_all(&clean, progress)?.0, None, complex),
    })
}

/// The unit that the values need, if it is not the one that they were read with.
pub fn better_unit(reader: &Reader, tally: &Tally) -> Option<f64> {
    let size = tally.range[0].abs().max(tally.range[1].abs());
    let unsafe_size = size > 0.0 && size.is_finite() && !(1.0 / SAFE_SIZE..SAFE_SIZE).contains(&size);
    (reader.unit == 1.0 && unsafe_size).then(|| size.max(f64::MIN_POSITIVE).log2().floor().exp2())
}

/// The basis spans all frames, and comes from the R of X = Q R.
fn tall(reader: &Reader, plan: &Plan, progress: &Progress) -> Result<Attempt> {
    let columns = reader.columns();
    let region = Canvas::new(&reader.layout().geometry).whole();
    let preview = plan.preview.then(|| Accumulator::for_patch(reader, &region, columns));
    let subset = Subset::new(&plan.subset, columns);
    let (mut tally, mut unit, mut first) = (Tally::new(columns), None, true);
    let triangle = Triangle::either_way(likely_route(reader)?, |route| {
        progress.begin(
            if first { "Reading" } else { "Reading again, for the small singular values" },
            reader.points(),
        );
        let (preview, subset) = (preview.as_ref().filter(|_| first), subset.as_ref().filter(|_| first));
        first = false;
        let fold = Fold {
            start: || (Summary::new(route, columns), Tally::new(columns)),
            step: |(summary, tally): &mut (Summary<f64>, Tally), mut block: Block| {
                preview.inspect(|preview| preview.add(&block, None));
                reader.weigh(&mut block);
                tally.add(reader, &block);
                subset.inspect(|subset| subset.add(&block));
                summary.add_in_place(block.values);
                Ok(())
            },
            merge: |(summary, mut tally): (Summary<f64>, Tally), other: (Summary<f64>, Tally)| {
                tally.merge(other.1);
                (summary.merge(other.0), tally)
            },
        };
        let summary;
        (summary, tally) = reader.fold(0..reader.points(), progress, &fold)?;
        unit = better_unit(reader, &tally);
        if unit.is_some() { Err(Error::Cancelled) } else { Ok(summary) }
    });
    if let Some(unit) = unit {
        return Ok(Attempt::Rescale(unit));
    }
    let [coordinates, lift] = triangle?.basis()?;
    let basis = Basis::Implicit(lift);
    Ok(Attempt::Done(Box::new(Outcome { basis, coordinates, outside: None, tally, preview, subset })))
}

/// Guesses from a few scattered rows whether the Gram matrix will be safe, to spare a second pass.
fn likely_route(reader: &Reader) -> Result<Route> {
    const PLACES: usize = 8;
    let (points, columns) = (reader.points(), reader.columns());
    let rows = (columns / 2).max(128);
    if points < 8 * PLACES * rows {
        return Ok(Route::Gram);
    }
    let (mut sample, mut buffer, mut present) = (Summary::new(Route::Gram, columns), Vec::new(), 0);
    for place in 0..PLACES {
        let start = (points - rows) * (2 * place + 1) / (2 * PLACES);
        let block = reader.read(start..start + rows, &mut buffer)?;
        present += rows - block.masked.len();
        sample.add(block.view());
    }
    Ok(if present < 2 * columns { Route::Gram } else { sample.suggested_route() })
}

/// X is already small in its points, so it serves as its own coordinates.
fn wide(reader: &Reader, progress: &Progress) -> Result<Attempt> {
    let (coordinates, tally, masked) = read_all(reader, progress)?;
    if let Some(unit) = better_unit(reader, &tally) {
        return Ok(Attempt::Rescale(unit));
    }
    let weights = reader.weights(&(0..reader.points()));
    let mut scales =
        DVector::from_fn(reader.points(), |i, _| weights.map_or(1.0, |weights| 1.0 / weights[i].sqrt()));
    masked.into_iter().for_each(|point| scales[point] = f64::NAN);
    Ok(Attempt::Done(Box::new(Outcome {
        basis: Basis::Identity(scales),
        coordinates,
        outside: None,
        tally,
        preview: None,
        subset: None,
    })))
}

/// All of X, weighed, with its tally and its masked points.
fn read_all(reader: &Reader, progress: &Progress) -> Result<(DMatrix<f64>, Tally, Vec<usize>)> {
    let (points, columns) = (reader.points(), reader.columns());
    check_room(points, columns)?;
    let frame_values = points * reader.parts();
    let frames = (500_000 / frame_values).max(1);
    // A zeroed vector takes its pages only when they are written, and so on all threads.
    let mut values = vec![0.0; points * columns];
    progress.begin("Reading", reader.layout().frames);
    values.par_chunks_mut(frames * frame_values).enumerate().try_for_each(|(i, chunk)| {
        let count = chunk.len() / frame_values;
        reader.source.read(reader.variable, 0..points, i * frames..i * frames + count, chunk)?;
        progress.advance(count)
    })?;
    let (mut block, mut tally) = (reader.prepare(0..points, &mut values), Tally::new(columns));
    reader.weigh(&mut block);
    tally.add(reader, &block);
    let masked = block.masked;
    Ok((DMatrix::from_vec(points, columns, values), tally, masked))
}

/// Refuses to hold more than the machine has free, since the kernel would end the program for it.
fn check_room(points: usize, columns: usize) -> Result<()> {
    let report = std::fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let kilobytes = report.lines().find_map(|line| line.strip_prefix("MemAvailable:")?.strip_suffix("kB"));
    let needed = 8 * points as u64 * columns as u64;
    match kilobytes.and_then(|free| free.trim().parse::<u64>().ok()).map(|free| 1024 * free) {
        Some(free) if needed > free => Err(Error::invalid(format!(
            "a record of {} is fitted in memory, and takes {} where {} is free; --var or --crop can choose fewer",
            counted(points, "point"),
            bytes(needed),
            bytes(free)
        ))),
        _ => Ok(()),
    }
}
