//! Bagged, optimized DMD (BOP-DMD; Sashidhar and Kutz 2022).
//!
//! Each trial is optimized DMD of a random share q of the frames, started from the fit to all of them.
//! The rates are the means over the trials, and the shapes are the best for those rates.
//!
//! Trials overlap, so they scatter less than new recordings would. As in the delete-d jackknife, the
//! 95% interval is the mean ± 1.96 s √(q / (1 − q)), where s is their standard deviation.

use std::sync::Arc;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde_json::json;

use super::optimized::{self, EIGENVALUES, ITERATIONS, OPTIMIZED, Projection, Record, Wave, rank};
use super::{Method, Param, Problem, Recipe};
use crate::error::{Error, Result};
use crate::linalg::{C64, Scalar};
use crate::model::{Ensemble, Interval, Model, OwnRank};
use crate::settings::Rank;
use crate::text::counted;

const TRIALS: Param = Param { name: "trials", default: "100", help: "The number of fits" };
const FRACTION: Param = Param { name: "fraction", default: "0.8", help: "The share of the frames in each" };
const SEED: Param = Param { name: "seed", default: "0", help: "Seed of the choice of frames" };

pub const BAGGED: Method = Method {
    name: "bagged",
    summary: "Optimized DMD of random subsets, for 95% intervals",
    params: &[TRIALS, FRACTION, SEED, EIGENVALUES, ITERATIONS],
    real: fit,
    complex: fit,
    ..OPTIMIZED
};

/// A trial starts near its minimum. Waves that still move after this many steps are noise, and have
/// shown their scatter by then.
const TRIAL_ITERATIONS: usize = 15;

fn fit<T: Scalar>(problem: &Problem<T>) -> Result<Model> {
    let Problem { snapshots, recipe, progress, .. } = *problem;
    let (count, fraction) = (TRIALS.count(recipe, 2..=10_000)?, FRACTION.number(recipe, 0.05..=0.99)?);
    let seed = SEED.count(recipe, 0..=u32::MAX as usize)? as u64;
    let size = |frames: usize| ((fraction * frames as f64).round() as usize).min(frames - 1);
    let smallest = size(snapshots.shortest());
    // At a higher rank, a trial fits its frames exactly whatever its rates.
    let most = smallest.saturating_sub(1 + usize::from(snapshots.center));
    let lowered = recipe.asked == Rank::Auto && recipe.rank > most;
    let rank_used = if lowered { most.div_ceil(2).max(1) } else { recipe.rank };
    let problem = &Problem { recipe: &Recipe { rank: rank_used, ..recipe.clone() }, ..*problem };

    let records = Record::all(snapshots);
    let projection = optimized::projection(problem, &records)?;
    let whole = optimized::solve(problem, &projection)?;
    if smallest <= rank(&whole.waves) + usize::from(snapshots.center) {
        return Err(Error::invalid(format!(
            "a trial has {}, too few for rank {}; lower --rank or raise --param fraction",
            counted(smallest, "frame"),
            rank(&whole.waves)
        )));
    }
    progress.begin("Fitting trials", count);
    let trial = |index: usize| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed << 32 | index as u64);
        let mut subset = |frames: usize| rand::seq::index::sample(&mut random, frames, size(frames));
        let records: Vec<_> =
            records.iter().map(|record| record.subset(subset(record.steps.len()))).collect();
        let projection = Projection {
            records: &records,
            iterations: projection.iterations.min(TRIAL_ITERATIONS),
            ..projection
        };
        let mut solution = projection.minimise(&whole.waves)?;
        let waves = matched(&whole.waves, &solution.waves);
        if waves != solution.waves {
            solution = projection.solve(&waves)?;
        }
        progress.advance(1)?;
        Ok((waves, optimized::model(problem, &solution)?))
    };
    let (waves, mut trials): (Vec<Vec<Wave>>, Vec<Model>) =
        (0..count).into_par_iter().map(trial).collect::<Result<_>>()?;

    let q = records.iter().map(|record| size(record.steps.len())).sum::<usize>() as f64
        / snapshots.coordinates.ncols() as f64;
    let reach = 1.96 * (q / (1.0 - q)).sqrt();
    let (mut means, mut widths) = (whole.waves.clone(), Vec::new());
    for (j, mean) in means.iter_mut().enumerate() {
        // Departures from the whole fit are averaged, so that a rate that no trial moves stays exact.
        let departures = || waves.iter().map(|trial| trial[j].rate - whole.waves[j].rate);
        let shift = departures().sum::<C64>() / count as f64;
        let width = |part: fn(C64) -> f64| {
            reach
                * (departures().map(|rate| part(rate - shift).powi(2)).sum::<f64>() / (count - 1) as f64)
                    .sqrt()
        };
        mean.rate += shift;
        widths.extend(vec![C64::new(width(|rate| rate.re), width(|rate| rate.im)); mean.width()]);
    }
    let mut model = optimized::model(problem, &projection.solve(&means)?)?;
    for (component, width) in model.components.iter_mut().zip(widths) {
        component.interval =
            component.eigenvalue.map(|l| Interval { low: l.rate - width, high: l.rate + width });
    }
    let order = model.sort();
    trials.iter_mut().for_each(|trial| trial.reorder(&order));
    model.ensemble = Some(Arc::new(Ensemble { trials, reach }));
    model.extras.insert("trials".into(), json!(count));
    optimized::report(problem, &projection, &whole, &mut model);
    if lowered {
        let why =
            "the frames of a trial are too few for the usual rank, and this leaves half to spare".into();
        model.rank = Some(OwnRank { used: rank(&whole.waves), most, why });
    }
    Ok(model)
}

/// The waves of a trial, each in the place of the nearest of its kind in `reference`, nearest first.
fn matched(reference: &[Wave], trial: &[Wave]) -> Vec<Wave> {
    let all = (0..reference.len()).flat_map(|i| (0..trial.len()).map(move |j| (i, j)));
    let distance = |(i, j): (usize, usize)| ((reference[i].rate - trial[j].rate).norm_sqr(), i, j);
    let mut links: Vec<_> = all.filter(|(i, j)| reference[*i].kind == trial[*j].kind).map(distance).collect();
    links.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut waves, mut filled, mut used) =
        (trial.to_vec(), vec![false; trial.len()], vec![false; trial.len()]);
    for (_, i, j) in links {
        if !filled[i] && !used[j] {
            (waves[i], filled[i], used[j]) = (trial[j], true, true);
        }
    }
    waves
}
