//! Training by Adam on short pieces of the runs, starting from DMD.

use std::f64::consts::PI;

use candle_core::Tensor;
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::super::states::States;
use super::network::{Block, Network, Start, Weights, tensor};
use super::{EIGENVALUES, HIDDEN, LATENT, LEARNING_RATE, SEED, STEPS};
use crate::error::{Error, Result};
use crate::linalg::{C64, eigen, least_squares, mul};
use crate::methods::Recipe;
use crate::progress::Progress;

/// Pieces in one step of training.
const BATCH: usize = 48;
/// Jumps along one piece. The rates are read anew before each.
const JUMPS: usize = 3;

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        Self::invalid(format!("the autoencoder failed: {error}"))
    }
}

pub struct Trained {
    pub network: Network,
    /// The frames of one time scale, which is also the longest jump that was trained.
    pub time_scale: usize,
    /// At each step.
    pub losses: Vec<f64>,
    mean: Vec<f64>,
    deviations: Vec<f64>,
}

impl Trained {
    /// From states, a row for each, to what the encoder takes.
    pub fn standardised(&self, states: &DMatrix<f64>) -> DMatrix<f64> {
        standardise(states, &self.mean, &self.deviations)
    }

    pub fn restored(&self, standardised: &DMatrix<f64>) -> DMatrix<f64> {
        standardised.map_with_location(|_, j, x| self.mean[j] + x * self.deviations[j])
    }
}

fn standardise(states: &DMatrix<f64>, mean: &[f64], deviations: &[f64]) -> DMatrix<f64> {
    states.map_with_location(|_, j, x| (x - mean[j]) / deviations[j])
}

pub fn train(states: &States, recipe: &Recipe, progress: &Progress) -> Result<Trained> {
    let varying = EIGENVALUES.choice(recipe, &[("varying", true), ("fixed", false)])?;
    let latent = LATENT.unless_auto(recipe, |param| param.count(recipe, states.count()..=256))?;
    let (hidden, steps) = (HIDDEN.count(recipe, 1..=512)?, STEPS.count(recipe, 1..=1_000_000)?);
    let (highest, seed) =
        (LEARNING_RATE.number(recipe, 1e-6..=1.0)?, SEED.count(recipe, 0..=u32::MAX as usize)?);

    let longest = states.runs.iter().map(|run| run.rows.len()).max().unwrap_or(0);
    if longest <= JUMPS {
        return Err(Error::invalid(format!(
            "the autoencoder needs a run of more than {JUMPS} fitted frames"
        )));
    }
    let time_scale = (3 * states.time_scale() / 2).min((longest - 1) / (2 * JUMPS)).max(1);
    let (mean, deviations) = states.moments();
    let x = standardise(&states.values, &mean, &deviations);
    let mut weights = Weights { random: SplitMix64::seed_from_u64(seed as u64), all: Vec::new() };
    let start = start(states, &x, latent.unwrap_or(states.count()), time_scale, &mut weights.random)?;
    let network = Network::new(start, hidden, varying, &mut weights)?;

    let Weights { mut random, all } = weights;
    let mut adam = AdamW::new(all, ParamsAdamW { beta2: 0.99, weight_decay: 0.0, ..ParamsAdamW::default() })?;
    let firsts: Vec<usize> =
        states.runs.iter().flat_map(|run| run.rows.start..run.rows.end.saturating_sub(JUMPS)).collect();
    let mut losses = Vec::new();
    progress.begin("Training", steps);
    for step in 0..steps {
        let (mut rows, mut times) = (vec![0; (JUMPS + 1) * BATCH], DMatrix::zeros(BATCH, 1));
        for i in 0..BATCH {
            let first = firsts[random.random_range(0..firsts.len())];
            let most = time_scale.min((states.run_of(first).rows.end - 1 - first) / JUMPS);
            let jump = random.random_range(most.div_ceil(2)..=most);
            (0..=JUMPS).for_each(|k| rows[k * BATCH + i] = first + k * jump);
            times[i] = jump as f64 / time_scale as f64;
        }
        let loss = loss(&network, &tensor(&x.select_rows(&rows))?, &tensor(&times)?)?;
        let value = f64::from(loss.to_scalar::<f32>()?);
        if !value.is_finite() {
            return Err(Error::invalid("the training diverged; try a lower --param learning-rate"));
        }
        // Adam's first steps are all of full size, and would undo the linear start.
        let (warmth, done) = (((step + 1) as f64 / 20.0).min(1.0), step as f64 / steps as f64);
        adam.set_learning_rate(highest * warmth * (1.0 + (PI * done).cos()) / 2.0);
        adam.backward_step(&loss)?;
        losses.push(value);
        progress.record(value);
        progress.advance(1)?;
    }
    Ok(Trained { network, time_scale, losses, mean, deviations })
}

/// The sum of three mean squares: of reconstruction, of linearity in the latent coordinates, and of
/// prediction. `x` holds the first states of all pieces, then their second states, and so on.
fn loss(network: &Network, x: &Tensor, times: &Tensor) -> candle_core::Result<Tensor> {
    let z = network.encode(x)?;
    let mut path = vec![z.narrow(0, 0, BATCH)?];
    for k in 0..JUMPS {
        path.push(network.advance(&path[k], times)?);
    }
    let path = Tensor::cat(&path, 0)?;
    let misses = (network.decode(&path)? - x)?.sqr()?;
    let reconstruction = misses.narrow(0, 0, BATCH)?.mean_all()?;
    let prediction = misses.narrow(0, BATCH, JUMPS * BATCH)?.mean_all()?;
    let linearity = (path - z)?.sqr()?.mean_all()?;
    (reconstruction + prediction)? + linearity
}

/// DMD's eigenvectors as real coordinates of unit size, and further decaying ones up to `latent`.
fn start(
    states: &States,
    x: &DMatrix<f64>,
    latent: usize,
    time_scale: usize,
    random: &mut SplitMix64,
) -> Result<Start> {
    let (count, rows) = (states.count(), states.sample(1).collect::<Vec<_>>());
    let (before, after) =
        (x.select_rows(&rows), x.select_rows(&rows.iter().map(|row| row + 1).collect::<Vec<_>>()));
    let (values, vectors) = eigen(&least_squares(&before, &after, 1e-8)?.transpose())?;
    let (mut blocks, mut decoder) = (Vec::new(), DMatrix::zeros(latent, count));
    for (first, value) in values.iter().enumerate().filter(|(_, value)| value.im >= 0.0) {
        let (pair, rate) = (value.im > 0.0, value.ln() * time_scale as f64);
        blocks.push(Block {
            first,
            pair,
            rate: C64::new(rate.re.clamp(-3.0, 1.0), if pair { rate.im } else { 0.0 }),
        });
        decoder.set_row(first, &vectors.column(first).map(|z| z.re).transpose());
        if pair {
            decoder.set_row(first + 1, &vectors.column(first).map(|z| -z.im).transpose());
        }
    }
    let mut encoder = least_squares(&decoder, &DMatrix::identity(latent, latent), 1e-3)?;
    encoder.columns_range_mut(count..).apply(|weight| *weight = random.random_range(-1.0..1.0));
    blocks.extend((count..latent).map(|first| Block { first, pair: false, rate: C64::from(-0.3) }));
    let z = mul(&before, &encoder);
    for block in &blocks {
        let own = block.first..block.first + 1 + usize::from(block.pair);
        let size = (z.columns_range(own.clone()).norm() / ((rows.len() * own.len()) as f64).sqrt()).max(1e-3);
        encoder.columns_range_mut(own.clone()).unscale_mut(size);
        decoder.rows_range_mut(own).scale_mut(size);
    }
    Ok(Start { blocks, encoder, decoder })
}
