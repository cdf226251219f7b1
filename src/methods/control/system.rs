//! [Ã B̃] at any rank, and the free run that judges it.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use crate::error::Result;
use crate::linalg::{
    CMatrix, Route, Scalar, Summary, Svd, View, eigen, energy, least_squares, mul, scale_columns, svd,
};
use crate::methods::modal::add_prediction;
use crate::methods::{Problem, amplitudes};
use crate::model::{Eigenvalue, Model, Principal, Run, Snapshots, fold_frames};
use crate::settings::Amplitudes;

/// Directions of [Z₁; Υ], with rows of unit norm, that are weaker than this are not told apart.
const DEPENDENT: f64 = 1e-10;
/// A state that runs away is held at this many times the size of the data.
const RUNAWAY: f64 = 1e30;

/// z′ = a z + b u.
pub struct System<T> {
    pub a: DMatrix<T>,
    pub b: DMatrix<T>,
    pub eigenvalues: Vec<Eigenvalue>,
    pub w: CMatrix,
    /// Whether the inputs vary independently of each other and of the state.
    pub identifiable: bool,
    /// The squared error of the fitted stacks in a free run.
    pub error: f64,
    /// For each run, the motion without inputs that a better starting state adds; empty for `first` amplitudes.
    free: Vec<Model>,
}

/// What serves every rank up to a highest one.
pub struct Identification<'a, T> {
    problem: &'a Problem<'a, T>,
    principal: &'a Principal<T>,
    /// Of each run, with a column for each step.
    inputs: Vec<DMatrix<T>>,
    /// The R of [Υ; Z₁; Z₂]* = Q R, whose columns have the same products as those rows.
    r: DMatrix<T>,
}

impl<'a, T: Scalar> Identification<'a, T> {
    pub fn new(problem: &'a Problem<'a, T>, principal: &'a Principal<T>, highest: usize) -> Result<Self> {
        let inputs: Vec<_> = problem.snapshots.runs.iter().map(|run| drive(problem, run)).collect();
        let empty = || Summary::new(Route::Qr, inputs[0].nrows() + 2 * highest);
        let mut all = empty();
        for (run, u) in inputs.iter().enumerate() {
            let z = principal.coefficients(run, highest);
            let piece = |steps: Range<usize>| {
                let next = z.columns(steps.start + 1..steps.end + 1);
                let parts = [View::of(u).columns(steps.clone()), z.columns(steps), next];
                let (parts, mut summary) = (parts.map(|part| part.adjoint().to_matrix()), empty());
                summary.add_in_place(&mut parts.each_ref().map(DMatrix::as_slice).concat());
                summary
            };
            all = all.merge(fold_frames(0..z.ncols() - 1, problem.progress, piece, Summary::merge)?);
        }
        Ok(Self { problem, principal, r: all.into_matrix(), inputs })
    }

    pub fn at(&self, rank: usize) -> Result<System<T>> {
        let (Problem { recipe, progress, .. }, count) = (self.problem, self.inputs[0].nrows());
        let omega: DMatrix<T> = self.r.columns(0, count + rank).into();
        let effects =
            View::of(&self.r).columns((self.r.ncols() + count) / 2..self.r.ncols()).columns(0..rank);
        let scales: Vec<T> =
            omega.column_iter().map(|row| T::from_real(1.0 / row.norm().max(1e-300))).collect();
        let Svd { u, sigma, v } = svd(&scale_columns(omega, |j| scales[j]))?;
        let told = |j: usize| sigma[j] > DEPENDENT * sigma[0];
        let inverse = |j: usize| T::from_real(if told(j) { 1.0 / sigma[j] } else { 0.0 });
        let along = scale_columns(mul(effects.adjoint(), &u), inverse);
        let both = scale_columns(mul(&along, View::of(&v).adjoint()), |j| scales[j]);
        let (b, mut a): (_, DMatrix<T>) = (both.columns(0, count).into(), both.columns_range(count..).into());

        let (values, w) = eigen(&a)?;
        let mut eigenvalues: Vec<Eigenvalue> = values.into_iter().map(Eigenvalue::new).collect();
        if recipe.stabilize && eigenvalues.iter().any(|eigenvalue| eigenvalue.rate.re > 0.0) {
            eigenvalues.iter_mut().for_each(|eigenvalue| *eigenvalue = eigenvalue.stabilized());
            let moved = scale_columns(w.clone(), |j| eigenvalues[j].value);
            a = least_squares(&w.adjoint(), &moved.adjoint(), 1e-15)?.adjoint().map(T::from_c64);
        }
        let (identifiable, error) = ((0..sigma.len()).all(told), energy(&self.principal.sigma[rank..]));
        let mut system = System { a, b, eigenvalues, w, identifiable, error, free: Vec::new() };
        (0..self.inputs.len()).try_for_each(|run| self.judge(&mut system, run))?;
        progress.advance(1)?;
        Ok(system)
    }

    /// Adds a run's error to a system, with the best starting state if that is asked for.
    fn judge(&self, system: &mut System<T>, run: usize) -> Result<()> {
        let Problem { recipe, progress, .. } = *self.problem;
        let mut missed = self.principal.coefficients(run, system.a.nrows()).to_matrix();
        self.simulate(system, run, missed.ncols(), |step, state| {
            missed.column_mut(step).axpy(-T::one(), state, T::one())
        })?;
        let missed = Snapshots::single(missed, self.inputs[run].ncols());
        if recipe.amplitudes == Amplitudes::First {
            system.error += missed.energy();
            return Ok(());
        }
        let component = |(j, eigenvalue): (usize, &Eigenvalue)| {
            amplitudes::unit_component(system.w.column(j).into(), *eigenvalue, &missed.ends(), false)
        };
        let free = amplitudes::fit(
            &missed,
            system.eigenvalues.iter().enumerate().map(component).collect(),
            progress,
        )?;
        system.error += free.misfit(&missed, progress)?;
        system.free.push(free);
        Ok(())
    }

    /// For each run, z at all its steps.
    pub fn states(&self, system: &System<T>) -> Result<Vec<DMatrix<T>>> {
        let of_run = |(run, inputs): (usize, &DMatrix<T>)| {
            let mut states = DMatrix::zeros(system.a.nrows(), inputs.ncols());
            self.simulate(system, run, inputs.ncols(), |step, state| states.set_column(step, state))?;
            if let Some(free) = system.free.get(run) {
                add_prediction(&mut states, free, T::one());
            }
            Ok(states)
        };
        self.inputs.iter().enumerate().map(of_run).collect()
    }

    /// Visits the first steps of a run from its recorded starting state, under its inputs alone.
    fn simulate(
        &self,
        system: &System<T>,
        run: usize,
        steps: usize,
        mut visit: impl FnMut(usize, &DVector<T>),
    ) -> Result<()> {
        let start = self.principal.coefficients(run, system.a.nrows()).columns(0..1).to_matrix();
        let (mut state, mut next): (DVector<T>, DVector<T>) =
            (start.column(0).into(), start.column(0).into());
        let limit = RUNAWAY * self.principal.sigma[0];
        for (step, input) in self.inputs[run].column_iter().take(steps).enumerate() {
            self.problem.progress.check()?;
            visit(step, &state);
            next.gemv(T::one(), &system.b, &input, T::zero());
            next.gemv(T::one(), &system.a, &state, T::one());
            std::mem::swap(&mut state, &mut next);
            if state.norm_squared() > limit * limit {
                state.scale_mut(limit / state.norm());
            }
        }
        Ok(())
    }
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
