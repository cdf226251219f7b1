//! Tells a map from a flow where the size of the steps does not, as for a map that settles.

use super::derivative;
use super::flow::Flow;
use super::regression::TIME;
use super::simulation::Bounds;
use super::states::States;
use crate::error::Result;
use crate::methods::Recipe;
use crate::progress::Progress;

/// What was chosen, and why.
type Choice = (String, String);

/// What `fit` gives, or what it gives in discrete time if the time is left open and that predicts
/// the next frame far better. The choice is then returned too.
pub fn in_better_time<T>(
    states: &States,
    recipe: &Recipe,
    progress: &Progress,
    fit: impl Fn(&Recipe) -> Result<(T, Flow)>,
) -> Result<(T, Flow, Option<Choice>)> {
    let (found, flow) = fit(recipe)?;
    if TIME.text(recipe) != "auto" || flow.is_discrete() || !states.runs.iter().all(|run| run.steps.is_even())
    {
        return Ok((found, flow, None));
    }
    // All the change may lie in the first few frames of a run.
    let starts = states.runs.iter().take(10).flat_map(|run| (run.rows.start..run.rows.end - 1).take(30));
    let rows: Vec<usize> = starts.chain(states.sample(1).step_by(20)).collect();
    let (deviations, bounds) = (states.moments().1, Bounds::of(states));
    let squared = |a: &[f64], b: &[f64]| -> f64 {
        a.iter().zip(b).zip(&deviations).map(|((a, b), deviation)| ((a - b) / deviation).powi(2)).sum()
    };
    let progress = &progress.quiet();
    let miss = |flow: &Flow| -> Result<f64> {
        let one = |row: &usize| -> Result<f64> {
            let path =
                flow.simulate(&states.state(*row), &states.run_of(*row).steps, 0..2, bounds, progress)?;
            let next = &path[states.count()..];
            Ok(if next.is_empty() { f64::INFINITY } else { squared(next, &states.state(row + 1)) })
        };
        rows.iter().map(one).sum()
    };
    let change: f64 = rows.iter().map(|row| squared(&states.state(*row), &states.state(row + 1))).sum();
    let noise = || rows.len() as f64 * squared(&derivative::noise(states), &vec![0.0; states.count()]);
    let continuous = miss(&flow)?;
    // No map gains much on a flow that is within 1% of the steps, or near the noise.
    if continuous > 1e-4 * change && continuous > 10.0 * noise() {
        let mut discrete = recipe.clone();
        discrete.params.0.insert(TIME.name.into(), "discrete".into());
        let (other, map) = fit(&discrete)?;
        if 100.0 * miss(&map)? < continuous.min(change) {
            let why = "it predicts the next frame far better than rates of change do";
            return Ok((other, map, Some(("discrete time".into(), why.into()))));
        }
    }
    Ok((found, flow, None))
}
