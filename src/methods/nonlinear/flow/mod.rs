//! A fitted rule ẋ = f(x) or xₖ₊₁ = f(xₖ), and its simulation.

mod linearised;

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

pub use linearised::ABOUT;

use super::dictionary::Dictionary;
use super::regression::{Regression, Time};
use super::simulation::Bounds;
use super::states::States;
use crate::error::Result;
use crate::linalg::{column, eigen};
use crate::model::Steps;
use crate::progress::Progress;

/// f(x) = `weights` × the terms at x, per step.
pub struct Flow {
    dictionary: Dictionary,
    /// A row for each variable.
    weights: DMatrix<f64>,
    time: Time,
    /// Steps of the integrator to one frame.
    substeps: f64,
}

impl Flow {
    pub fn new(
        dictionary: &Dictionary,
        weights: &DMatrix<f64>,
        regression: &Regression,
        states: &States,
    ) -> Self {
        let used: Vec<usize> =
            (0..weights.ncols()).filter(|j| column(weights, *j).iter().any(|w| *w != 0.0)).collect();
        let mut flow = Self {
            dictionary: dictionary.select(&used),
            weights: weights.select_columns(&used),
            time: regression.time,
            substeps: 24.0 / regression.time_scale as f64,
        };
        // A fast decay hardly shows in the data, but a step that is too long for it blows up.
        let jacobian = flow.jacobian(&DVector::from_vec(states.state(0)), &states.moments().1);
        let fastest =
            eigen(&jacobian).iter().flat_map(|(rates, _)| rates).map(|rate| rate.norm()).fold(0.0, f64::max);
        flow.substeps = flow.substeps.max(fastest.min(100.0));
        flow
    }

    pub fn is_discrete(&self) -> bool {
        self.time == Time::Discrete
    }

    /// Writes f(x) to `out`. `terms` is room for the values of the terms.
    fn apply(&self, x: &[f64], terms: &mut [f64], out: &mut [f64]) {
        self.dictionary.at(x, terms);
        out.fill(0.0);
        for (value, weights) in terms.iter().zip(self.weights.as_slice().chunks_exact(out.len())) {
            out.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * value);
        }
    }

    /// The states at `frames`, one after the other, from `start` at the first of them. It stops
    /// early if it blows up. Rates are integrated by the classical Runge–Kutta method.
    pub fn simulate(
        &self,
        start: &[f64],
        steps: &Steps,
        frames: Range<usize>,
        bounds: Bounds,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let [mut x, mut probe, mut next, mut rate, mut path] = [(); 5].map(|()| start.to_vec());
        let mut terms = vec![0.0; self.dictionary.size()];
        path.reserve(frames.len() * x.len());
        for frame in frames.skip(1) {
            progress.advance(1)?;
            if self.time == Time::Discrete {
                self.apply(&x, &mut terms, &mut next);
                x.copy_from_slice(&next);
            } else {
                let span = steps.at(frame) - steps.at(frame - 1);
                let count = (span * self.substeps).ceil().clamp(1.0, 1e4);
                for _ in 0..count as usize {
                    let h = span / count;
                    for (weight, ahead) in
                        [(h / 6.0, h / 2.0), (h / 3.0, h / 2.0), (h / 3.0, h), (h / 6.0, 0.0)]
                    {
                        self.apply(&probe, &mut terms, &mut rate);
                        for j in 0..x.len() {
                            next[j] += weight * rate[j];
                            probe[j] = x[j] + ahead * rate[j];
                        }
                    }
                    x.copy_from_slice(&next);
                    probe.copy_from_slice(&next);
                }
            }
            path.extend_from_slice(&x);
            if bounds.is_blown(&x) {
                break;
            }
        }
        Ok(bounds.trim(path, start.len()))
    }

    fn at(&self, x: &DVector<f64>) -> DVector<f64> {
        let mut out = x.clone();
        self.apply(x.as_slice(), &mut vec![0.0; self.dictionary.size()], out.as_mut_slice());
        out
    }

    /// By central differences of fourth order, which are exact up to quartic terms.
    fn jacobian(&self, x: &DVector<f64>, deviations: &[f64]) -> DMatrix<f64> {
        let slope = |j: usize| {
            let h = 1e-3 * deviations[j];
            let at = |shift: f64| {
                self.at(&DVector::from_fn(x.len(), |i, _| x[i] + if i == j { shift } else { 0.0 }))
            };
            ((at(h) - at(-h)) * 8.0 - (at(2.0 * h) - at(-2.0 * h))) / (12.0 * h)
        };
        DMatrix::from_columns(&(0..x.len()).map(slope).collect::<Vec<_>>())
    }
}
