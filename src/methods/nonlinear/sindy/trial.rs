//! A short simulation that shows how well equations hold.

use nalgebra::DMatrix;

use super::super::flow::Flow;
use super::super::simulation::Bounds;
use super::super::states::States;
use crate::error::Result;
use crate::linalg::column;
use crate::progress::Progress;

/// The most frames of a trial.
const TRIAL: usize = 5000;

/// A simulation from the first frame, beside the start of the first run.
#[derive(Clone)]
pub struct Trial {
    /// Of each frame, in mean steps from the first.
    pub steps: Vec<f64>,
    /// Both have a row for each variable. The simulation has fewer columns if it blows up.
    pub data: DMatrix<f64>,
    pub simulated: DMatrix<f64>,
    /// The frames before it is first half a standard deviation from the data.
    pub followed: usize,
    /// The relative error over the simulated frames.
    pub error: f64,
}

impl Trial {
    pub(super) fn new(flow: &Flow, states: &States, progress: &Progress) -> Result<Self> {
        let (run, count, distance) = (&states.runs[0], states.count(), states.metric());
        let frames = run.rows.len().min(TRIAL);
        progress.begin("Trying a simulation", frames - 1);
        let path = flow.simulate(&states.state(0), &run.steps, 0..frames, Bounds::of(states), progress)?;
        let (data, simulated) =
            (states.values.rows(0, frames).transpose(), DMatrix::from_vec(count, path.len() / count, path));
        let largest = states.scales.iter().copied().fold(0.0, f64::max);
        let near = |k: &usize| distance(column(&simulated, *k), column(&data, *k)) < 0.25;
        let scaled =
            |m: &DMatrix<f64>, unit: f64| m.map_with_location(|j, _, x| x * (states.scales[j] / unit));
        let reached = data.columns(0, simulated.ncols()).into_owned();
        Ok(Self {
            steps: (0..frames).map(|frame| run.steps.at(frame)).collect(),
            followed: (0..simulated.ncols()).take_while(near).count(),
            error: scaled(&(&simulated - &reached), largest).norm() / scaled(&reached, largest).norm(),
            data: scaled(&data, 1.0),
            simulated: scaled(&simulated, 1.0),
        })
    }

    /// The last frame that was simulated, if the simulation blows up.
    pub fn blown(&self) -> Option<usize> {
        (self.simulated.ncols() < self.data.ncols()).then(|| self.simulated.ncols() - 1)
    }
}
