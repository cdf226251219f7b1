//! How a simulation is laid over the runs, and when it counts as blown up.

use std::ops::Range;

use nalgebra::DMatrix;

use super::states::States;
use crate::error::Result;
use crate::model::Steps;
use crate::progress::Progress;
use crate::text::grouped;

/// A simulation has blown up at this many times the largest value of the data.
const BLOWN: f64 = 1e4;
/// It is then cut back to this many times, so that its end does not dwarf all else.
const SHOWN: f64 = 3.0;

/// The largest value of the data.
#[derive(Clone, Copy)]
pub struct Bounds(f64);

impl Bounds {
    pub fn of(states: &States) -> Self {
        Self(states.values.iter().fold(1.0, |largest, x| if x.abs() > largest { x.abs() } else { largest }))
    }

    pub fn is_blown(self, state: &[f64]) -> bool {
        !state.iter().all(|x| x.abs() < BLOWN * self.0)
    }

    /// The states of a path, each of `count` values, without the end if that blows up.
    pub fn trim(self, mut path: Vec<f64>, count: usize) -> Vec<f64> {
        if let Some(blown) = path.chunks_exact(count).position(|state| self.is_blown(state)) {
            let sane = |state: &[f64]| state.iter().all(|x| x.abs() < SHOWN * self.0);
            let last = path[..blown * count].chunks_exact(count).rposition(sane).unwrap_or(0);
            path.truncate((last + 1) * count);
        }
        path
    }
}

pub fn blow_up(frame: usize) -> String {
    format!("the simulation blows up after frame {}, and stops there", grouped(frame))
}

/// Each run's states at all its steps, a column for each, and a warning if any blows up; it then
/// stays where it stopped. The fitted frames are simulated from the first, and the later ones from
/// the last fitted frame, which is all that a forecast of a chaotic system can build on. `simulate` counts
/// each step that it takes as progress.
pub fn follow(
    states: &States,
    progress: &Progress,
    simulate: impl Fn(&[f64], &Steps, Range<usize>, Bounds) -> Result<Vec<f64>>,
) -> Result<(Vec<DMatrix<f64>>, Vec<String>)> {
    let (count, bounds, mut paths, mut warnings) =
        (states.count(), Bounds::of(states), Vec::new(), Vec::new());
    progress.begin("Simulating", states.runs.iter().map(|run| run.steps.count() - 1).sum());
    for (index, run) in states.runs.iter().enumerate() {
        let mut values = Vec::new();
        for frames in [0..run.rows.len(), run.rows.len() - 1..run.steps.count()] {
            let mut path =
                simulate(&states.state(run.rows.start + frames.start), &run.steps, frames.clone(), bounds)?;
            if path.len() < frames.len() * count && warnings.is_empty() {
                let place = if states.runs.len() > 1 { format!("in run {index}, ") } else { String::new() };
                warnings.push(place + &blow_up(frames.start + path.len() / count - 1));
            }
            while path.len() < frames.len() * count {
                path.extend_from_within(path.len() - count..);
            }
            values.extend_from_slice(&path[values.len() - frames.start * count..]);
        }
        paths.push(DMatrix::from_vec(count, run.steps.count(), values));
    }
    Ok((paths, warnings))
}
