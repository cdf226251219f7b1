//! A trained autoencoder as a model. Its modes are the best linear decoder, and its eigenvalues the
//! mean ones over the data; its prediction is that of the networks themselves.

use std::f64::consts::TAU;

use nalgebra::DMatrix;
use serde_json::{Value, json};

use super::super::simulation::{self, Bounds};
use super::super::states::States;
use super::network::{Block, matrix, tensor};
use super::training::{Trained, train};
use crate::error::Result;
use crate::linalg::{C64, CMatrix, least_squares};
use crate::methods::Problem;
use crate::model::{Component, Course, Eigenvalue, Model};
use crate::progress::Progress;
use crate::text::{counted, number};

/// The most losses in the JSON. Each is the mean over a stretch of steps.
const REPORTED: usize = 100;

impl Trained {
    /// A row for each row of `states`.
    fn latent(&self, states: &DMatrix<f64>) -> Result<DMatrix<f64>> {
        Ok(matrix(&self.network.encode(&tensor(&self.standardised(states))?)?)?)
    }

    /// Each block's mean rate per step over some latent states.
    fn rates(&self, latent: &DMatrix<f64>) -> Result<Vec<C64>> {
        let (rates, blocks) =
            (matrix(&self.network.rates(&tensor(latent)?)?)?.row_mean(), &self.network.blocks);
        let rate = |b: usize| C64::new(rates[b], if blocks[b].pair { rates[blocks.len() + b] } else { 0.0 });
        Ok((0..blocks.len()).map(|b| rate(b) / self.time_scale as f64).collect())
    }

    fn simulate(
        &self,
        start: &[f64],
        frames: usize,
        bounds: Bounds,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let (network, jump) = (&self.network, self.time_scale);
        let times = tensor(&DMatrix::from_fn(jump, 1, |k, _| (k + 1) as f64 / jump as f64))?;
        let mut z = tensor(&self.latent(&DMatrix::from_row_slice(1, start.len(), start))?)?;
        let mut path = start.to_vec();
        while path.len() < frames * start.len() && !bounds.is_blown(&path[path.len() - start.len()..]) {
            progress.advance(jump)?;
            let ahead = network.advance(&z, &times)?.detach();
            path.extend(&self.restored(&matrix(&network.decode(&ahead)?)?).transpose());
            z = ahead.narrow(0, jump - 1, 1)?;
        }
        path.truncate(frames * start.len());
        Ok(bounds.trim(path, start.len()))
    }
}

/// A block's coordinates as one number for each row, which turns forwards if `rate` does.
fn combined(values: &DMatrix<f64>, block: Block, rate: C64) -> Vec<C64> {
    let second = |i: usize| if block.pair { rate.im.signum() * values[(i, block.first + 1)] } else { 0.0 };
    (0..values.nrows()).map(|i| C64::new(values[(i, block.first)], second(i))).collect()
}

pub fn fit(problem: &Problem<f64>) -> Result<Model> {
    let Problem { snapshots, recipe, progress, .. } = *problem;
    let states = States::new(snapshots, recipe, progress)?;
    let trained = train(&states, recipe, progress)?;
    let (paths, warnings) = simulation::follow(&states, progress, |start, _, frames, bounds| {
        trained.simulate(start, frames.len(), bounds, progress)
    })?;

    let sample = states.values.select_rows(&states.sample(0).collect::<Vec<_>>());
    let latent = trained.latent(&sample)?;
    let (rates, blocks) = (trained.rates(&latent)?, trained.network.blocks.clone());
    let linear =
        least_squares(&latent.clone().insert_column(latent.ncols(), 1.0), &sample, 1e-6)?.transpose();
    let courses = paths.iter().map(|path| trained.latent(&path.transpose())).collect::<Result<Vec<_>>>()?;
    let (mut components, mut eigenvalues) = (Vec::new(), Vec::new());
    for (&block, &rate) in blocks.iter().zip(&rates) {
        let eigenvalue = Eigenvalue::from_rate(C64::new(rate.re, rate.im.abs()));
        let direction = CMatrix::from_vec(states.count(), 1, combined(&linear, block, rate)).conjugate();
        let shape = states.shapes(&direction).column(0).unscale(if block.pair { 2.0 } else { 1.0 });
        let course = Course::Table(courses.iter().map(|run| combined(run, block, rate)).collect());
        let component = Component::new(shape, course, Some(eigenvalue));
        // The model makes the second of a pair from the first.
        let second =
            block.pair.then(|| Component { eigenvalue: Some(eigenvalue.conjugate()), ..component.clone() });
        components.extend([component].into_iter().chain(second));
        eigenvalues.push(eigenvalue.value);
    }
    let mut model = Model::new(snapshots, components);
    model.prediction = Some(paths.iter().map(|path| states.frames(path)).collect());
    model.warnings = warnings;

    let of_run = |rows: &std::ops::Range<usize>| -> Result<Value> {
        let rates =
            trained.rates(&trained.latent(&states.values.rows(rows.start, rows.len().min(2000)).into())?)?;
        let (frequencies, growth): (Vec<f64>, Vec<f64>) =
            rates.iter().map(|rate| (rate.im.abs() / TAU / snapshots.dt, rate.re / snapshots.dt)).unzip();
        Ok(json!({ "frequency": frequencies, "growth_rate": growth }))
    };
    model
        .extras
        .insert("runs".into(), states.runs.iter().map(|run| of_run(&run.rows)).collect::<Result<_>>()?);
    let stretches = trained.losses.chunks(trained.losses.len().div_ceil(REPORTED));
    let losses: Vec<f64> = stretches.map(|losses| losses.iter().sum::<f64>() / losses.len() as f64).collect();
    let [first, last] = [losses[0], losses[losses.len() - 1]].map(|loss| number(loss, 2));
    model.notes.push((
        "training",
        format!("loss from {first} to {last} in {}", counted(trained.losses.len(), "step")),
    ));
    model.extras.insert("loss".into(), losses.into());
    model.eigenfunctions = states.eigenfunctions(eigenvalues, move |at, b| {
        trained
            .latent(at)
            .map_or_else(|_| vec![C64::from(f64::NAN); at.nrows()], |z| combined(&z, blocks[b], rates[b]))
    });
    states.describe(&mut model);
    Ok(model)
}
