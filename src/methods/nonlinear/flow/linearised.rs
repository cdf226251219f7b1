//! A flow as a model: the eigenpairs of its Jacobian at a base state, with the simulation as their courses.

use nalgebra::{DMatrix, DVector};

use super::super::regression::Time;
use super::super::simulation;
use super::super::states::States;
use super::Flow;
use crate::error::Result;
use crate::linalg::{C64, CMatrix, eigen, least_squares, mul_mixed};
use crate::methods::modal::Modal;
use crate::methods::{Param, Problem, Recipe};
use crate::model::{Eigenvalue, Model};
use crate::text::number;

pub const ABOUT: Param = Param {
    name: "about",
    default: "auto",
    help: "State to linearise about: mean, or a value for each variable, as in 8.5,8.5,27",
};

impl Flow {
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

    pub fn model(&self, problem: &Problem<f64>, states: &States) -> Result<Model> {
        let Problem { snapshots, recipe, progress, .. } = *problem;
        let (count, deviations, (base, why)) =
            (states.count(), states.moments().1, self.base(states, recipe)?);
        let jacobian = self.jacobian(&base, &deviations);
        let (values, vectors) = eigen(&jacobian)?;
        let (mut paths, warnings) = simulation::follow(states, progress, |start, steps, frames, bounds| {
            self.simulate(start, steps, frames, bounds, progress)
        })?;

        let modal = Modal::new(&vectors)?;
        let prediction = (!modal.complete).then(|| paths.iter().map(|path| states.frames(path)).collect());
        paths.iter_mut().flat_map(DMatrix::column_iter_mut).for_each(|mut state| state -= &base);
        let eigenvalue = if self.time == Time::Discrete { Eigenvalue::new } else { Eigenvalue::from_rate };
        let eigenvalues: Vec<Eigenvalue> = values.into_iter().map(eigenvalue).collect();
        let components = modal.components(&states.shapes(&vectors), &eigenvalues, &paths);
        drop(paths);
        let mut model = Model::new(snapshots, components);
        let rest = states.frames(&DMatrix::from_column_slice(count, 1, base.as_slice()));
        (model.offsets, model.prediction) = (vec![rest.column(0).into(); states.runs.len()], prediction);
        let centre = base.clone();
        model.eigenfunctions =
            states.eigenfunctions(eigenvalues.iter().map(|l| l.value).collect(), move |at, j| {
                let changes = at.map_with_location(|_, variable, x| x - centre[variable]);
                mul_mixed(&changes, &modal.left.columns(j, 1).into()).as_slice().into()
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
        states.describe(&mut model);
        Ok(model)
    }
}
