//! DMD with control (Proctor, Brunton and Kutz 2016): x′ = A x + B u.
//!
//! With z = U* x in the r leading POD modes, [Ã B̃] = Z₂ [Z₁; Υ]⁺, where Υ holds the inputs. The
//! inputs are never truncated, so their units do not matter. B = U B̃, and with Ã W = W Λ the modes are
//! U W. The prediction runs freely from one starting state under the inputs alone.
//!
//! A centred fit has a further input that is always 1. With delays, frames and inputs are both stacked.

use nalgebra::{DMatrix, DVector};
use serde_json::{Value, json};

use super::{Method, Problem, With, amplitudes};
use crate::error::{Error, Result};
use crate::linalg::{
    C64, CMatrix, Scalar, Svd, View, column, eigen, least_squares, mul, mul_mixed, scale_columns, svd,
};
use crate::model::{
    Channel, Component, Course, Eigenvalue, Fields, Model, OwnRank, Principal, Run, Snapshots,
};
use crate::settings::{Amplitudes, Rank};
use crate::text::{counted, number};

pub const CONTROL: Method = Method {
    name: "control",
    summary: "Tells the system's own dynamics from known inputs",
    refuses: &[(With::NoControl, "it needs the inputs that drive the system")],
    own_rank: true,
    real: fit,
    complex: fit,
    ..Method::BASE
};

/// The automatic rank is the best of the usual one and those up to this.
const RANKS_TRIED: usize = 20;
/// Directions of [Z₁; Υ], with rows of unit norm, that are weaker than this are not told apart.
const DEPENDENT: f64 = 1e-10;
/// A state that runs away is held at this many times the size of the data.
const RUNAWAY: f64 = 1e30;

fn fit<T: Scalar>(problem: &Problem<T>) -> Result<Model> {
    let Problem { snapshots, pairs, recipe, progress } = *problem;
    let inputs = snapshots.inputs.len() * recipe.delays + usize::from(snapshots.center);
    if pairs.count <= inputs {
        let (steps, inputs) = (counted(pairs.count, "step"), counted(inputs, "input"));
        return Err(Error::invalid(format!("{steps} cannot tell the dynamics from the effect of {inputs}")));
    }
    let (principal, most) = (pairs.principal(snapshots)?, pairs.numerical_rank().min(pairs.count - inputs));
    let mut system = System::identify(problem, principal, recipe.rank.min(most))?;
    if recipe.asked == Rank::Auto {
        for rank in (1..system.a.nrows().min(RANKS_TRIED + 1)).rev() {
            progress.check()?;
            let smaller = System::identify(problem, principal, rank)?;
            if smaller.error < system.error {
                system = smaller;
            }
        }
    }
    let mut model = system.model(problem, principal)?;
    let why = "it follows the data best among the ranks above the noise".into();
    model.rank = Some(OwnRank { used: system.a.nrows(), most, why });
    system.describe(problem, principal, &mut model);
    Ok(model)
}

/// z′ = a z + b u, and its free run.
struct System<T> {
    a: DMatrix<T>,
    b: DMatrix<T>,
    eigenvalues: Vec<Eigenvalue>,
    w: CMatrix,
    /// Whether the inputs vary independently of each other and of the state.
    identifiable: bool,
    /// For each run, z at all its steps.
    states: Vec<DMatrix<T>>,
    /// The squared error of the fitted stacks.
    error: f64,
}

/// The inputs of a run as they drive its stacks, a column for each step.
fn drive<T: Scalar>(problem: &Problem<T>, run: &Run) -> DMatrix<T> {
    let (count, steps) = run.inputs.shape();
    let stacked = count * problem.recipe.delays;
    DMatrix::from_fn(stacked + usize::from(problem.snapshots.center), steps, |row, step| {
        T::from_real(if row < stacked {
            run.inputs[(row % count, (step + row / count).min(steps - 1))]
        } else {
            1.0
        })
    })
}

impl<T: Scalar> System<T> {
    fn identify(problem: &Problem<T>, principal: &Principal<T>, rank: usize) -> Result<Self> {
        let Problem { snapshots, recipe, .. } = *problem;
        let recorded: Vec<_> =
            (0..snapshots.runs.len()).map(|run| principal.coefficients(run, rank).to_matrix()).collect();
        let inputs: Vec<_> = snapshots.runs.iter().map(|run| drive(problem, run)).collect();
        let (mut causes, mut effects, mut count) = (Vec::new(), Vec::new(), 0);
        for (z, u) in recorded.iter().zip(&inputs) {
            for step in 1..z.ncols() {
                causes.extend(column(z, step - 1).iter().chain(column(u, step - 1)));
                effects.extend(column(z, step));
                count += 1;
            }
        }
        let omega = DMatrix::<T>::from_vec(rank + inputs[0].nrows(), count, causes).adjoint();
        let scales: Vec<T> =
            omega.column_iter().map(|row| T::from_real(1.0 / row.norm().max(1e-300))).collect();
        let Svd { u, sigma, v } = svd(&scale_columns(omega, |j| scales[j]))?;
        let told = |j: usize| sigma[j] > DEPENDENT * sigma[0];
        let along = mul(&DMatrix::from_vec(rank, count, effects), &u);
        let along = scale_columns(along, |j| T::from_real(if told(j) { 1.0 / sigma[j] } else { 0.0 }));
        let both = scale_columns(mul(&along, View::of(&v).adjoint()), |j| scales[j]);
        let (mut a, b): (DMatrix<T>, _) = (both.columns(0, rank).into(), both.columns_range(rank..).into());

        let (values, w) = eigen(&a)?;
        let mut eigenvalues: Vec<Eigenvalue> = values.into_iter().map(Eigenvalue::new).collect();
        if recipe.stabilize && eigenvalues.iter().any(|eigenvalue| eigenvalue.rate.re > 0.0) {
            eigenvalues.iter_mut().for_each(|eigenvalue| *eigenvalue = eigenvalue.stabilized());
            let moved = scale_columns(w.clone(), |j| eigenvalues[j].value);
            a = least_squares(&w.adjoint(), &moved.adjoint(), 1e-15)?.adjoint().map(T::from_c64);
        }
        let error = principal.sigma[rank..].iter().map(|sigma| sigma * sigma).sum::<f64>();
        let identifiable = (0..sigma.len()).all(told);
        let mut system = Self { a, b, eigenvalues, w, identifiable, states: Vec::new(), error };
        for (z, u) in recorded.iter().zip(&inputs) {
            let mut states = system.simulate(z.column(0).into(), u, RUNAWAY * principal.sigma[0]);
            if recipe.amplitudes == Amplitudes::Optimal {
                states += system.best_free_motion(problem, z - states.columns(0, z.ncols()), u.ncols())?;
            }
            system.error += (z - states.columns(0, z.ncols())).norm_squared();
            system.states.push(states);
        }
        Ok(system)
    }

    fn simulate(&self, mut state: DVector<T>, inputs: &DMatrix<T>, limit: f64) -> DMatrix<T> {
        let mut states = mul(&self.b, inputs);
        for mut slot in states.column_iter_mut() {
            // The slot holds B u until the state takes its place.
            slot.gemv(T::one(), &self.a, &state, T::one());
            slot.as_mut_slice().swap_with_slice(state.as_mut_slice());
            if state.norm() > limit {
                state.scale_mut(limit / state.norm());
            }
        }
        states
    }

    /// The motion without inputs that is nearest to `missed`: the effect of a better starting state.
    fn best_free_motion(&self, problem: &Problem<T>, missed: DMatrix<T>, steps: usize) -> Result<DMatrix<T>> {
        let ends = [missed.ncols() as f64 - 1.0];
        let component = |(j, eigenvalue): (usize, &Eigenvalue)| {
            amplitudes::unit_component(self.w.column(j).into(), *eigenvalue, &ends, false)
        };
        let components = self.eigenvalues.iter().enumerate().map(component).collect();
        let free = amplitudes::fit(&Snapshots::single(missed, steps), components, problem.progress)?;
        Ok(free.predict(0, &(0..steps).collect::<Vec<_>>()))
    }

    fn model(&self, problem: &Problem<T>, principal: &Principal<T>) -> Result<Model> {
        let (snapshots, rank) = (problem.snapshots, self.a.nrows());
        let k = snapshots.coordinates.nrows();
        let u = View::of(&principal.u).rows(0..k).columns(0..rank);
        let (shapes, inverse) =
            (mul_mixed(u, &self.w), least_squares(&self.w, &CMatrix::identity(rank, rank), 1e-15)?);
        let courses: Vec<CMatrix> = self.states.iter().map(|z| mul(&inverse, &z.map(T::to_c64))).collect();
        let component = |(j, eigenvalue): (usize, &Eigenvalue)| {
            let part = |value: &C64| {
                if !T::COMPLEX && eigenvalue.value.im == 0.0 { value.re.into() } else { *value }
            };
            let tables = courses.iter().map(|course| course.row(j).iter().map(part).collect()).collect();
            Component::new(shapes.column(j).into(), Course::Table(tables), Some(*eigenvalue))
        };
        let mut model = Model::new(snapshots, self.eigenvalues.iter().enumerate().map(component).collect());
        let mean = principal.mean.rows(0, k).map(T::to_c64);
        // A repeated eigenvalue, as of a double integrator, can leave too few modes to span the state.
        if inverse.norm() > 1e6 || (mul(&self.w, &inverse) - CMatrix::identity(rank, rank)).norm() > 1e-6 {
            let frames = |z: &DMatrix<T>| {
                let frames = mul(u, z);
                CMatrix::from_fn(k, z.ncols(), |i, j| frames[(i, j)].to_c64() + mean[i])
            };
            model.prediction = Some(self.states.iter().map(frames).collect());
        }
        if snapshots.center {
            model.offsets = vec![mean; snapshots.runs.len()];
        }
        Ok(model)
    }

    /// Adds A and B in the forms that are shown and exported, and the warnings.
    fn describe(&self, problem: &Problem<T>, principal: &Principal<T>, model: &mut Model) {
        let (snapshots, delays) = (problem.snapshots, problem.recipe.delays);
        let (k, names) = (snapshots.coordinates.nrows(), &snapshots.inputs);
        // What the newest inputs do to the newest frame.
        let u = View::of(&principal.u).rows((delays - 1) * k..delays * k).columns(0..self.a.nrows());
        let b = mul(u, View::of(&self.b).columns((delays - 1) * names.len()..delays * names.len()));
        let reduced = self.b.scale(snapshots.unit);
        model.extras.insert("inputs".into(), json!(names));
        model.extras.insert("reduced_A".into(), rows(&self.a));
        model.extras.insert("reduced_B".into(), rows(&reduced));
        if let Some(channels) = &snapshots.channels {
            let b = DMatrix::from_fn(k, names.len(), |i, j| b[(i, j)].scale(channels[i].scale));
            if delays == 1 {
                let a = mul(&mul(u, &self.a), u.adjoint());
                let entry = |i: usize, j: usize| a[(i, j)].scale(channels[i].scale / channels[j].scale);
                model.extras.insert("A".into(), rows(&DMatrix::from_fn(k, k, entry)));
            }
            model.extras.insert("B".into(), rows(&b));
            for (name, effects) in names.iter().zip(b.column_iter()) {
                let largest = effects.iter().map(|effect| effect.modulus()).fold(0.0, f64::max);
                let effect = |(channel, effect): (&Channel, &T)| {
                    let size = if T::COMPLEX { effect.modulus() } else { effect.real() };
                    format!(
                        "{} {}",
                        channel.name,
                        number(if size.abs() < 1e-10 * largest { 0.0 } else { size }, 4)
                    )
                };
                let effects: Vec<String> = channels.iter().zip(&effects).map(effect).collect();
                model.notes.push((
                    "B",
                    format!("one unit of {name} adds to the next frame: {}", effects.join(", ")),
                ));
            }
        } else {
            for (name, effect) in names.iter().zip(b.column_iter()) {
                let size = number(effect.norm() * snapshots.unit / (snapshots.points as f64).sqrt(), 4);
                model.notes.push((
                    "B",
                    format!("one unit of {name} adds {size} to the next frame (root mean square)"),
                ));
            }
        }
        model.operator = Some(self.a.map(T::to_c64));
        model.matrices.push(("reduced_B", reduced.map(T::to_c64)));
        model.fields.push(Fields { name: "B", labels: names.clone(), shapes: b.map(T::to_c64) });

        if !self.identifiable {
            model.warnings.push(
                "the inputs do not vary independently of each other and of the state, so A and B are one choice of many".into(),
            );
        }
        let held =
            snapshots.runs.iter().map(|run| (run.steps.count() - 1).saturating_sub(run.given_inputs)).max();
        if let Some(held) = held.filter(|held| *held > 0) {
            let steps = counted(held, "step");
            model.warnings.push(format!("the inputs keep their last values for {steps}; further rows in --control would drive the forecast"));
        }
    }
}

/// A matrix in JSON, with a complex number as its two parts.
fn rows<T: Scalar>(matrix: &DMatrix<T>) -> Value {
    let entry =
        |value: &T| if T::COMPLEX { json!([value.real(), value.imaginary()]) } else { json!(value.real()) };
    matrix.row_iter().map(|row| row.iter().map(entry).collect::<Value>()).collect()
}
