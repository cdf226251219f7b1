//! Pauses in a recording. A frequency that gains a whole cycle over a pause fits nearly as well as
//! the true one, so the error has a row of minima, and a descent ends in whichever is nearest.

use std::f64::consts::TAU;
use std::ops::Range;

use super::projection::{Projection, Solution};
use super::record::Record;
use super::wave::Kind;
use crate::error::Result;
use crate::linalg::Scalar;

/// A step of more than this many usual ones is a pause.
const PAUSE: f64 = 6.0;
/// Aliases are tried across this many pauses, the longest first.
const MOST_PAUSES: usize = 2;
/// An alias starts close to its minimum, so this many steps show whether that is lower.
const ALIAS_ITERATIONS: usize = 5;
/// The furthest that a frequency moves, in cycles over the pause.
const MOST_CYCLES: usize = 30;

/// The median step.
fn usual_step<T>(records: &[Record<T>]) -> f64 {
    let steps = records.iter().flat_map(|record| record.steps.windows(2).map(|pair| pair[1] - pair[0]));
    let mut steps: Vec<f64> = steps.filter(|step| *step > 0.0).collect();
    steps.sort_by(f64::total_cmp);
    steps.get(steps.len() / 2).copied().unwrap_or(1.0)
}

/// The rows between the pauses.
fn between(steps: &[f64], usual: f64) -> Vec<Range<usize>> {
    let mut start = 0;
    let rows = |stretch: &[f64]| {
        start += stretch.len();
        start - stretch.len()..start
    };
    steps.chunk_by(|a, b| b - a <= PAUSE * usual).map(rows).collect()
}

/// If there are pauses: the usual step, and each stretch as a record that counts such steps from 0.
pub fn stretches<'a, T: Scalar>(records: &[Record<'a, T>]) -> Option<(f64, Vec<Record<'a, T>>)> {
    let (usual, mut stretches, mut paused) = (usual_step(records), Vec::new(), false);
    for record in records {
        let all = between(&record.steps, usual);
        paused |= all.len() > 1;
        for rows in all.into_iter().filter(|rows| rows.len() > 1) {
            let mut stretch = record.part(rows);
            stretch.steps = stretch.steps.iter().map(|step| (step - stretch.steps[0]) / usual).collect();
            stretches.push(stretch);
        }
    }
    (paused && !stretches.is_empty()).then_some((usual, stretches))
}

/// The angles per step that add one cycle from a stretch to the next.
fn spacings<T>(records: &[Record<T>]) -> Vec<f64> {
    let (usual, mut pauses) = (usual_step(records), Vec::new());
    for Record { steps, .. } in records {
        for pair in between(steps, usual).windows(2) {
            let [(a, b), (c, d)] = [&pair[0], &pair[1]].map(|rows| (steps[rows.start], steps[rows.end - 1]));
            // A stretch that is much longer than the pause tells the aliases apart by itself.
            if 4.0 * (c - b) > (b - a).max(d - c) {
                pauses.push((c - b, TAU / ((c + d - a - b) / 2.0)));
            }
        }
    }
    pauses.sort_by(|a, b| b.0.total_cmp(&a.0));
    pauses.into_iter().take(MOST_PAUSES).map(|(_, spacing)| spacing).collect()
}

/// Moves each frequency from alias to alias for as long as the error falls.
pub fn best_aliases<T: Scalar>(projection: &Projection<T>, mut best: Solution<T>) -> Result<Solution<T>> {
    let brief = Projection { iterations: projection.iterations.min(ALIAS_ITERATIONS), ..*projection };
    for shift in spacings(projection.records).into_iter().flat_map(|spacing| [-spacing, spacing]) {
        for index in 0..best.waves.len() {
            let turns = matches!(best.waves[index].kind, Kind::Pair | Kind::Complex);
            for _ in (0..MOST_CYCLES).filter(|_| turns) {
                let mut waves = best.waves.clone();
                waves[index].rate.im += shift;
                let next = brief.minimise(&waves)?;
                if next.error >= best.error {
                    break;
                }
                best = projection.minimise(&next.waves)?;
            }
        }
    }
    Ok(best)
}
