//! The search at uneven times. They allow no delays, so a standing wave or a single sensor has more
//! waves than singular values. The start is exact DMD of interpolated frames, which is then completed.

use std::f64::consts::PI;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::linear::Basis;
use super::pauses::{best_aliases, stretches};
use super::projection::{Projection, Solution};
use super::record::Record;
use super::search::{descend, exact_waves};
use super::wave::{Kind, Wave, rank};
use crate::error::Result;
use crate::linalg::{C64, CMatrix, Scalar, View, energy, mul_mixed};
use crate::methods::Problem;
use crate::model::{Run, Snapshots, Steps};
use crate::settings::Rank;

/// Waves are sought in this many frames at the start of a run, and then followed through the rest.
const SEARCHED: usize = 1000;
const MOST_ADDED: usize = 20;

pub fn solve<T: Scalar>(projection: &Projection<T>, problem: &Problem<T>) -> Result<Solution<T>> {
    let Problem { snapshots, recipe, progress, .. } = *problem;
    let leading = |count: usize| -> Vec<Record<T>> {
        projection.records.iter().map(|record| record.part(0..count.min(record.steps.len()))).collect()
    };
    let records = leading(SEARCHED);
    let search = Projection { records: &records, ..*projection };
    let afresh = |search: &Projection<T>| {
        let even = interpolated(search.records, snapshots).pairs(1, &progress.quiet())?;
        complete(search, problem, descend(search, &exact_waves(search, &even, recipe.rank)?)?)
    };
    let mut best = best_aliases(&search, afresh(&search)?)?;
    // Stretches with amplitudes of their own have no aliases, and show all that their own step can.
    if let Some((step, stretches)) = stretches(&records) {
        let within = afresh(&Projection { records: &stretches, ..search })?.waves;
        let waves: Vec<Wave> = within.iter().map(|wave| Wave { rate: wave.rate / step, ..*wave }).collect();
        let joined = complete(&search, problem, best_aliases(&search, descend(&search, &waves)?)?)?;
        // It wins a tie, since the other may lie beyond half the sampling rate.
        let balance = Balance::new(&records, snapshots);
        if balance.cost(&joined) < balance.cost(&best) + balance.samples.ln() {
            best = joined;
        }
    }

    let mut count = SEARCHED;
    while projection.records.iter().any(|record| record.steps.len() > count) {
        count *= 4;
        let wider = Projection { records: &leading(count), ..*projection };
        best = best_aliases(&wider, wider.minimise(&best.waves)?)?;
    }
    Ok(best)
}

/// Weighs the error of a fit to some records against its size.
struct Balance {
    total: f64,
    rounding: f64,
    samples: f64,
    /// A wave costs a number for each point of each record, and one for its rate.
    numbers: usize,
}

impl Balance {
    fn new<T: Scalar>(records: &[Record<T>], snapshots: &Snapshots<T>) -> Self {
        let total: f64 = records.iter().map(Record::energy).sum();
        let frames: usize = records.iter().map(|record| record.steps.len()).sum();
        Self {
            total,
            rounding: total * snapshots.precision.max(1e-11).powi(2),
            samples: (snapshots.points * frames) as f64,
            numbers: snapshots.points * records.len() + 1,
        }
    }

    /// The Bayesian information criterion.
    fn cost<T>(&self, solution: &Solution<T>) -> f64 {
        self.samples * solution.error.max(self.rounding).ln()
            + (rank(&solution.waves) * self.numbers) as f64 * self.samples.ln()
    }
}

/// While the fit misses more than the rank must, the strongest frequency of the residual is added.
/// Then the waves that are not needed go.
fn complete<T: Scalar>(
    search: &Projection<T>,
    problem: &Problem<T>,
    mut best: Solution<T>,
) -> Result<Solution<T>> {
    let Problem { snapshots, pairs, recipe, .. } = *problem;
    let balance = Balance::new(search.records, snapshots);
    let unavoidable = balance.total * energy(&pairs.svd.sigma[recipe.rank..]) / pairs.energy;
    let cost = |solution: &Solution<T>| balance.cost(solution);
    let wanted = match recipe.asked {
        Rank::Auto => None,
        Rank::Fixed(rank) => Some(rank.min(most(problem))),
        Rank::Energy(_) | Rank::Full => Some(recipe.rank),
    };
    let (first, mut added) = (rank(&best.waves), false);
    while best.error > balance.rounding
        && rank(&best.waves) < most(problem).min(wanted.unwrap_or(first) + 2 * MOST_ADDED)
    {
        let short = wanted.is_some_and(|wanted| rank(&best.waves) < wanted);
        if !short && best.error < 1.2 * unavoidable {
            break;
        }
        let next = descend(search, &[&best.waves[..], &[strongest(search, &best)?]].concat())?;
        if !short && cost(&next) >= cost(&best) {
            break;
        }
        (best, added) = (next, true);
    }
    while added && best.waves.len() > 1 && wanted.is_none_or(|wanted| rank(&best.waves) > wanted) {
        let without = |index: usize| [&best.waves[..index], &best.waves[index + 1..]].concat();
        let errors = (0..best.waves.len()).map(|index| Ok(search.solve(&without(index))?.error));
        let errors = errors.collect::<Result<Vec<f64>>>()?;
        let weakest = (0..errors.len()).min_by(|a, b| errors[*a].total_cmp(&errors[*b])).unwrap_or(0);
        let next = descend(search, &without(weakest))?;
        if wanted.is_none() && cost(&next) >= cost(&best) {
            break;
        }
        best = next;
    }
    Ok(best)
}

/// The highest rank for uneven times.
pub fn most<T: Scalar>(problem: &Problem<T>) -> usize {
    problem.pairs.numerical_rank().max(problem.snapshots.shortest().min(SEARCHED) / 3)
}

/// The records at whole steps, by straight lines between their frames.
fn interpolated<T: Scalar>(records: &[Record<T>], like: &Snapshots<T>) -> Snapshots<T> {
    let (mut values, mut runs, mut columns) = (Vec::new(), Vec::new(), 0);
    for record in records {
        let (steps, frames) = (&record.steps, record.frames.to_matrix());
        let count = (record.end().round() as usize).clamp(1, 4 * steps.len()) + 1;
        for step in (0..count).map(|step| step as f64) {
            let next = steps.partition_point(|known| *known < step).clamp(1, steps.len() - 1);
            let share = (step - steps[next - 1]) / (steps[next] - steps[next - 1]).max(f64::MIN_POSITIVE);
            values.extend(
                (frames.column(next - 1).scale(1.0 - share) + frames.column(next).scale(share)).iter(),
            );
        }
        runs.push(Run::new(columns..columns + count, Steps::Even(count)));
        columns += count;
    }
    let mut snapshots =
        Snapshots::new(Arc::new(DMatrix::from_vec(like.coordinates.nrows(), columns, values)), runs);
    (snapshots.center, snapshots.precision) = (like.center, like.precision);
    snapshots
}

/// The undamped wave at the peak of the residual's periodogram, up to half the mean sampling rate.
fn strongest<T: Scalar>(projection: &Projection<T>, solution: &Solution<T>) -> Result<Wave> {
    let count = 2 * projection.records.iter().map(|record| record.steps.len() as i32).max().unwrap_or(1);
    let angles: Vec<f64> = (if T::COMPLEX { 1 - count } else { 0 }..count)
        .map(|j| PI * f64::from(j) / f64::from(count))
        .collect();
    let basis = |record| Basis { waves: &solution.waves, center: projection.center, record };
    let parts = projection.records.iter().zip(&solution.parts);
    let residuals: Vec<_> = parts.map(|(record, part)| basis(record).residual(&part.b)).collect();
    let mut peak = (0.0, 0.0);
    for angles in angles.chunks(256) {
        projection.progress.check()?;
        let mut powers = vec![0.0; angles.len()];
        for (residual, record) in residuals.iter().zip(projection.records) {
            let waves = CMatrix::from_fn(record.steps.len(), angles.len(), |i, j| {
                C64::cis(-angles[j] * record.steps[i])
            });
            let sums = mul_mixed(View::of(residual).transpose(), &waves);
            powers.iter_mut().zip(sums.column_iter()).for_each(|(power, sum)| *power += sum.norm_squared());
        }
        peak = powers
            .into_iter()
            .zip(angles)
            .fold(peak, |peak, (power, angle)| if power > peak.0 { (power, *angle) } else { peak });
    }
    let kind = match peak.1 {
        _ if T::COMPLEX => Kind::Complex,
        0.0 => Kind::Real,
        _ => Kind::Pair,
    };
    // A slight decay keeps it apart from a constant that is already there.
    Ok(Wave { kind, rate: C64::new(-0.1 / projection.records[0].end(), peak.1) })
}
