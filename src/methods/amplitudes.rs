//! From eigenvalues and modes to a model: the amplitudes b in Y ≈ Φ diag(b) C, where row j of C is
//! the time course λⱼᵏ.
//!
//! The optimal b minimises the error over all frames (Jovanović, Schmid and Nichols 2014). It solves
//! P b = q, with P = Φ*Φ ∘ conj(C C*) and q = diag(Φ* Y C*).
//!
//! A centred fit removes the temporal mean from Y and from each course (Hirsh, Harris, Kutz and
//! Brunton 2020).

use nalgebra::{DMatrix, DVector};

use super::Problem;
use crate::error::{Error, Result};
use crate::linalg::{
    C64, CMatrix, CVector, Cholesky, Scalar, View, energy, gram, least_squares, mul_mixed, mul_parts,
    scale_columns,
};
use crate::model::{Component, Course, Eigenvalue, Model, Run, Snapshots, Term, fold_frames};
use crate::progress::Progress;
use crate::settings::Amplitudes;

/// A centred exponential that turns less than this over a whole run is taken as a straight line.
const DRIFT: f64 = 1e-7;
/// With a smaller pivot, the normal equations have lost digits that the frames can give back.
const WELL_POSED: f64 = 1e-4;

/// What a linear method finds before amplitudes. For real data, conjugates are adjacent.
pub struct Eigenmodes {
    pub eigenvalues: Vec<Eigenvalue>,
    /// A column for each eigenvalue, in the stacked coordinates of the pairs.
    pub modes: CMatrix,
    pub residuals: Option<Vec<f64>>,
}

/// A term of amplitude 1 in runs that end at the steps `ends`.
pub fn unit_component(shape: CVector, eigenvalue: Eigenvalue, ends: &[f64], center: bool) -> Component {
    // Each mode is anchored where it is largest, so that no power overflows.
    let term = |end: &f64| Term {
        amplitude: C64::ONE,
        anchor: if eigenvalue.rate.re > 0.0 { *end } else { 0.0 },
        ..Term::default()
    };
    let drifts = center && ends.iter().all(|end| eigenvalue.rate.norm() * end < DRIFT);
    let course = (if drifts { Course::Drift } else { Course::Exponential })(ends.iter().map(term).collect());
    Component::new(shape, course, Some(eigenvalue))
}

pub fn unit_components<T: Scalar>(problem: &Problem<T>, found: &Eigenmodes) -> Vec<Component> {
    let Problem { snapshots, pairs, recipe, .. } = problem;
    let (shapes, ends) = (pairs.unstack(&found.modes), snapshots.ends());
    let component = |(j, eigenvalue): (usize, &Eigenvalue)| {
        let eigenvalue = if recipe.stabilize { eigenvalue.stabilized() } else { *eigenvalue };
        let residual = found.residuals.as_ref().map(|residuals| residuals[j]);
        Component { residual, ..unit_component(shapes.column(j).into(), eigenvalue, &ends, snapshots.center) }
    };
    found.eigenvalues.iter().enumerate().map(component).collect()
}

/// The model with the kind of amplitudes that the recipe asks for.
pub fn model<T: Scalar>(problem: &Problem<T>, found: Eigenmodes) -> Result<Model> {
    let (snapshots, mut components) = (problem.snapshots, unit_components(problem, &found));
    if problem.recipe.amplitudes == Amplitudes::Optimal {
        return fit(snapshots, components, problem.progress);
    }
    let mut offsets = Vec::new();
    for run in 0..snapshots.runs.len() {
        offsets.extend(fit_first_frame(problem, run, &found.modes, &mut components)?);
    }
    let mut model = Model::new(snapshots, components);
    model.offsets = offsets;
    Ok(model)
}

/// The model with optimal amplitudes, from components of amplitude 1.
pub fn fit<T: Scalar>(
    snapshots: &Snapshots<T>,
    mut components: Vec<Component>,
    progress: &Progress,
) -> Result<Model> {
    let offsets = optimal(snapshots, &mut components, progress)?;
    let mut model = Model::new(snapshots, components);
    model.offsets = offsets;
    Ok(model)
}

/// Replaces amplitudes of 1 by the optimal ones. A centred fit also gets the offset of each run.
pub fn optimal<T: Scalar>(
    snapshots: &Snapshots<T>,
    components: &mut [Component],
    progress: &Progress,
) -> Result<Vec<CVector>> {
    let mut offsets = Vec::new();
    for run in 0..snapshots.runs.len() {
        let system = System::new(snapshots, run, components, progress)?;
        let b = system.solve()?;
        offsets.extend(system.mean.map(|mean| mean.map(T::to_c64)));
        for (term, b) in components.iter_mut().filter_map(|component| component.term_mut(run)).zip(&b) {
            (term.amplitude, term.level) = (*b, term.level * b);
        }
    }
    Ok(offsets)
}

/// P and q of each run, for components of amplitude 1.
pub fn normal_equations<T: Scalar>(
    snapshots: &Snapshots<T>,
    components: &mut [Component],
    progress: &Progress,
) -> Result<Vec<(CMatrix, CVector)>> {
    (0..snapshots.runs.len())
        .map(|run| System::new(snapshots, run, components, progress)?.equations())
        .collect()
}

/// The factors that give each term unit norm, and P a unit diagonal.
pub fn unit_scales(p: &CMatrix) -> CVector {
    p.map_diagonal(|own| C64::from(if own.re > 1e-250 { own.re.sqrt().recip() } else { 0.0 }))
}

/// b = Φ⁺ x₁ on the whole stacks. A centred fit matches the first change, and starts from x₁.
fn fit_first_frame<T: Scalar>(
    problem: &Problem<T>,
    run: usize,
    modes: &CMatrix,
    components: &mut [Component],
) -> Result<Option<CVector>> {
    let center = problem.snapshots.center;
    let norms: Vec<f64> = modes.column_iter().map(|mode| mode.norm().max(f64::MIN_POSITIVE)).collect();
    let unit_modes = scale_columns(modes.clone(), |j| C64::from(1.0 / norms[j]));
    let solution = least_squares(&unit_modes, &problem.pairs.first.columns(run, 1).map(T::to_c64), 1e-15)?;
    for (j, component) in components.iter_mut().enumerate() {
        let (Some(eigenvalue), b) = (component.eigenvalue, solution[j] / norms[j]) else { continue };
        let drifts = matches!(component.course, Course::Drift(_));
        let Some(term) = component.term_mut(run) else { continue };
        if drifts {
            *term = Term { amplitude: b, ..Term::default() };
        } else {
            let b = if center { b / (eigenvalue.value - 1.0) } else { b };
            (term.amplitude, term.level) =
                (b * eigenvalue.power(term.anchor), if center { b } else { C64::ZERO });
        }
    }
    Ok(center.then(|| {
        problem.snapshots.coordinates.column(problem.snapshots.runs[run].columns.start).map(T::to_c64)
    }))
}

/// The least-squares problem of one run. Its components have unit amplitude.
struct System<'a, T> {
    snapshots: &'a Snapshots<T>,
    run: usize,
    shapes: CMatrix,
    components: &'a [Component],
    mean: Option<DVector<T>>,
    progress: &'a Progress,
}

impl<'a, T: Scalar> System<'a, T> {
    /// In a centred fit, this gives each course its mean as its level.
    fn new(
        snapshots: &'a Snapshots<T>,
        run: usize,
        components: &'a mut [Component],
        progress: &'a Progress,
    ) -> Result<Self> {
        let Run { columns, steps, .. } = &snapshots.runs[run];
        for component in components.iter_mut().filter(|_| snapshots.center) {
            progress.check()?;
            let sum: C64 = component.total(run, steps, 0..columns.len(), |course| course.iter().sum());
            if let Some(term) = component.term_mut(run) {
                term.level = sum / columns.len() as f64;
            }
        }
        let shapes =
            CMatrix::from_fn(snapshots.coordinates.nrows(), components.len(), |i, j| components[j].shape[i]);
        let mean = snapshots.center.then(|| snapshots.mean(columns.clone()));
        Ok(Self { snapshots, run, shapes, components, mean, progress })
    }

    /// Folds over pieces of the run, each given as its courses Cᵀ and its frames.
    fn fold<A: Send>(
        &self,
        piece: impl Fn(CMatrix, DMatrix<T>) -> A + Sync,
        merge: impl Fn(A, A) -> A + Sync,
    ) -> Result<A> {
        let run = &self.snapshots.runs[self.run];
        let piece = |frames: std::ops::Range<usize>| {
            let mut courses = CMatrix::zeros(frames.len(), self.components.len());
            for (component, mut course) in self.components.iter().zip(courses.column_iter_mut()) {
                component.evaluate(self.run, &run.steps, frames.clone(), course.as_mut_slice());
            }
            let mut data = self.snapshots.frames(self.run, frames).to_matrix();
            if let Some(mean) = &self.mean {
                data.column_iter_mut().for_each(|mut column| column -= mean);
            }
            piece(courses, data)
        };
        fold_frames(0..run.columns.len(), self.progress, piece, merge)
    }

    /// diag(Φ* Z C*).
    fn correlate(&self, z: &DMatrix<T>, courses: &CMatrix) -> CVector {
        let weighted = mul_mixed(View::of(z).adjoint().transpose(), courses).conjugate();
        CVector::from_fn(courses.ncols(), |j, _| self.shapes.column(j).dotc(&weighted.column(j)))
    }

    /// Φ diag(b) C.
    fn rebuild(&self, b: &CVector, courses: &CMatrix) -> DMatrix<T> {
        mul_parts(&scale_columns(self.shapes.clone(), |j| b[j]), courses)
    }

    /// q − P b and the squared error, both from the frames, where they have not lost digits.
    fn gradient(&self, b: &CVector) -> Result<(CVector, f64)> {
        let piece = |courses: CMatrix, data: DMatrix<T>| {
            let residual = data - self.rebuild(b, &courses);
            (self.correlate(&residual, &courses), energy(residual.as_slice()))
        };
        self.fold(piece, |a, b| (a.0 + b.0, a.1 + b.1))
    }

    /// Restores the conjugate symmetry that rounding breaks in the amplitudes of real data.
    fn symmetrise(&self, mut b: CVector) -> CVector {
        let side = |j: usize| self.components[j].eigenvalue.map_or(0.0, |eigenvalue| eigenvalue.value.im);
        for j in (0..b.len()).filter(|_| !T::COMPLEX) {
            if side(j) == 0.0 {
                b[j].im = 0.0;
            } else if j + 1 < b.len() && self.components[j].is_conjugate_of(&self.components[j + 1]) {
                b[j] = (b[j] + b[j + 1].conj()) / 2.0;
                b[j + 1] = b[j].conj();
            }
        }
        b
    }

    /// P and q.
    fn equations(&self) -> Result<(CMatrix, CVector)> {
        let piece = |courses: CMatrix, data: DMatrix<T>| (gram(&courses), self.correlate(&data, &courses));
        let (overlaps, q) = self.fold(piece, |a, b| (a.0 + b.0, a.1 + b.1))?;
        Ok((gram(&self.shapes).component_mul(&overlaps), q))
    }

    fn solve(&self) -> Result<CVector> {
        let (p, q) = self.equations()?;
        let (rank, scales) = (q.len(), unit_scales(&p));
        let shifted = |shift: f64| {
            Cholesky::new(CMatrix::from_fn(rank, rank, |i, j| {
                if i == j { C64::from(1.0 + shift) } else { p[(i, j)] * scales[i] * scales[j] }
            }))
        };
        // Nearly parallel terms make P singular to rounding. The least shift that works is taken.
        let factor = [0.0, 1e-15, 1e-14, 1e-13, 1e-11, 1e-8].into_iter().find_map(shifted);
        let factor = factor.ok_or_else(|| Error::invalid("the amplitudes overflowed"))?;
        let solve = |rhs: &CVector| {
            let scaled = CMatrix::from_fn(rank, 1, |j, _| rhs[j] * scales[j]);
            self.symmetrise(factor.solve(scaled).column(0).component_mul(&scales))
        };
        let b = solve(&q);
        if factor.smallest_pivot() > WELL_POSED { Ok(b) } else { self.polish(b, solve) }
    }

    /// Conjugate gradients on the least-squares problem itself, preconditioned by the factor of P.
    fn polish(&self, mut b: CVector, precondition: impl Fn(&CVector) -> CVector) -> Result<CVector> {
        let (mut gradient, mut error) = self.gradient(&b)?;
        let (mut direction, mut previous) = (CVector::zeros(b.len()), f64::INFINITY);
        for _ in 0..12 {
            let step = precondition(&gradient);
            let slope = gradient.dotc(&step).re;
            direction = step + direction.scale(slope / previous);
            let curvature =
                self.fold(|courses, _| energy(self.rebuild(&direction, &courses).as_slice()), |a, b| a + b)?;
            let candidate = &b + direction.scale(gradient.dotc(&direction).re / curvature);
            let (next_gradient, next_error) = self.gradient(&candidate)?;
            if next_error < error {
                b = candidate;
            }
            if next_error.is_nan() || next_error >= 0.9999 * error {
                break;
            }
            (gradient, error, previous) = (next_gradient, next_error, slope);
        }
        Ok(b)
    }
}
