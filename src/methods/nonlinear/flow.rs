//! A fitted rule ẋ = f(x) or xₖ₊₁ = f(xₖ): its simulation, and its linearisation as a model.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::dictionary::Dictionary;
use super::regression::{Regression, Time};
use super::simulation::{self, Bounds};
use super::states::States;
use crate::error::Result;
use crate::linalg::{C64, CMatrix, column, eigen, least_squares, mul, mul_mixed};
use crate::methods::{Param, Problem, Recipe};
use crate::model::{Component, Course, Eigenvalue, Model, Steps};
use crate::progress::Progress;
use crate::text::number;

pub const ABOUT: Param = Param {
    name: "about",
    default: "auto",
    help: "State to linearise about: mean, or a value for each variable, as in 8.5,8.5,27",
};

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

    fn apply(&self, x: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        for (term, weights) in self.weights.as_slice().chunks_exact(out.len()).enumerate() {
            let value = self.dictionary.at(term, |j| x[j]);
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
        path.reserve(frames.len() * x.len());
        for frame in frames.skip(1) {
            progress.check()?;
            if self.time == Time::Discrete {
                self.apply(&x, &mut next);
                x.copy_from_slice(&next);
            } else {
                let span = steps.at(frame) - steps.at(frame - 1);
                let count = (span * self.substeps).ceil().clamp(1.0, 1e4);
                for _ in 0..count as usize {
                    let h = span / count;
                    for (weight, ahead) in
                        [(h / 6.0, h / 2.0), (h / 3.0, h / 2.0), (h / 3.0, h), (h / 6.0, 0.0)]
                    {
                        self.apply(&probe, &mut rate);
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
        self.apply(x.as_slice(), out.as_mut_slice());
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

    /// A state at rest, if Newton's method finds one near the data, starting from its mean.
    fn equilibrium(&self, mean: &DVector<f64>, deviations: &[f64]) -> Option<DVector<f64>> {
        let (mut x, count) = (mean.clone(), mean.len());
        let own = if self.time == Time::Discrete { 1.0 } else { 0.0 };
        let within =
            |change: &[f64], most: f64| change.iter().zip(deviations).all(|(c, d)| c.abs() < most * d);
        for _ in 0..30 {
            let slope = self.jacobian(&x, deviations) - DMatrix::identity(count, count) * own;
            let miss = DMatrix::from_column_slice(count, 1, (self.at(&x) - &x * own).as_slice());
            if within(miss.as_slice(), 1e-10) {
                return within((&x - mean).as_slice(), 6.0).then_some(x);
            }
            x -= least_squares(&slope, &miss, 1e-12).ok()?.column(0);
        }
        None
    }

    /// The state that `about` names, and why, if that was left open.
    fn base(&self, states: &States, recipe: &Recipe) -> Result<(DVector<f64>, Option<&'static str>)> {
        let (mean, deviations) = states.moments();
        let mean = DVector::from_vec(mean);
        let expected =
            format!("auto, mean, or a number for each of {}, joined by commas", states.names.join(", "));
        ABOUT.parse(recipe, expected, |text| match text {
            "mean" => Some((mean, None)),
            "auto" => Some(match self.equilibrium(&mean, &deviations) {
                Some(rest) => (rest, Some("the model is at rest there")),
                None => (mean, Some("that is the mean, and no state of rest was found near it")),
            }),
            _ => {
                let values =
                    text.split(',').map(|word| word.trim().parse().ok().filter(|x: &f64| x.is_finite()));
                let values =
                    values.collect::<Option<Vec<f64>>>().filter(|values| values.len() == states.count())?;
                Some((DVector::from_fn(values.len(), |j, _| values[j] / states.scales[j]), None))
            }
        })
    }

    /// Gaussians say nothing of the slope where there are no frames.
    fn far_from_data(&self, states: &States, base: &DVector<f64>, deviations: &[f64]) -> Option<String> {
        self.dictionary.gaussians().next().map(drop)?;
        let squared = |row: usize| -> f64 {
            (0..base.len()).map(|j| ((states.values[(row, j)] - base[j]) / deviations[j]).powi(2)).sum()
        };
        let nearest = (0..states.values.nrows()).map(squared).fold(f64::INFINITY, f64::min).sqrt();
        (nearest > 0.5).then(|| {
            format!(
                "the modes are about a state {} standard deviations from the nearest frame, where Gaussians are a guess; give a nearer one with --param about",
                number(nearest, 2)
            )
        })
    }

    /// Its modes are the eigenvectors of the Jacobian at a base state. Their courses are those of the
    /// nonlinear simulation, so that together they give it back.
    pub fn model(&self, problem: &Problem<f64>, states: &States) -> Result<Model> {
        let Problem { snapshots, recipe, progress, .. } = *problem;
        let (count, deviations, (base, why)) =
            (states.count(), states.moments().1, self.base(states, recipe)?);
        let jacobian = self.jacobian(&base, &deviations);
        let (values, vectors) = eigen(&jacobian)?;
        let inverse = least_squares(&vectors, &CMatrix::identity(count, count), 1e-7)?;
        let (paths, warnings) = simulation::follow(states, progress, |start, steps, frames, bounds| {
            self.simulate(start, steps, frames, bounds, progress)
        })?;

        let centre = base.clone();
        let along = move |states: &DMatrix<f64>, left: &CMatrix| {
            mul_mixed(&DMatrix::from_fn(states.nrows(), count, |i, j| states[(i, j)] - centre[j]), left)
        };
        let left = inverse.transpose();
        let courses: Vec<CMatrix> = paths.iter().map(|path| along(&path.transpose(), &left)).collect();
        let eigenvalue = if self.time == Time::Discrete { Eigenvalue::new } else { Eigenvalue::from_rate };
        let shapes = states.shapes(&vectors);
        let component = |j: usize| {
            let course = Course::Table(courses.iter().map(|run| column(run, j).to_vec()).collect());
            Component::new(shapes.column(j).into(), course, Some(eigenvalue(values[j])))
        };
        let mut model = Model::new(snapshots, (0..count).map(component).collect());
        let rest = states.frames(&DMatrix::from_column_slice(count, 1, base.as_slice()));
        model.offsets = vec![rest.column(0).into(); paths.len()];
        // A Jacobian with too few eigenvectors cannot give the simulation back.
        if (mul(&vectors, &inverse) - CMatrix::identity(count, count)).norm() > 1e-6 {
            model.prediction = Some(paths.iter().map(|path| states.frames(path)).collect());
        }
        model.eigenfunctions = states
            .eigenfunctions(values.iter().map(|value| eigenvalue(*value).value).collect(), move |at, j| {
                along(at, &left.columns(j, 1).into()).as_slice().into()
            });

        let per_time = if self.time == Time::Discrete { 1.0 } else { snapshots.dt.recip() };
        let entry = |i, j| C64::from(jacobian[(i, j)] * states.scales[i] / states.scales[j] * per_time);
        model.matrices.push(("jacobian", CMatrix::from_fn(count, count, entry)));
        let settled =
            |j: usize| if base[j].abs() < 1e-9 * deviations[j] { 0.0 } else { base[j] * states.scales[j] };
        let about: Vec<f64> = (0..count).map(settled).collect();
        let shown =
            states.names.iter().zip(&about).map(|(name, value)| format!("{name} = {}", number(*value, 4)));
        model.notes.push(("modes about", shown.collect::<Vec<_>>().join(", ")));
        model.choices.extend(why.map(|why| ("the state that the modes are about".into(), why.into())));
        model.extras.insert("about".into(), about.into());
        model.warnings = warnings;
        model.warnings.extend(self.far_from_data(states, &base, &deviations));
        states.describe(snapshots, &mut model);
        Ok(model)
    }
}
