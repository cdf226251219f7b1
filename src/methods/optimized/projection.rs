//! Variable projection: the rates that minimise ‖Yᵀ − Φ(ω) B‖, with B eliminated.
//!
//! Φ has a column exp(ω t) for each rate. For real data a conjugate pair has a cosine and a sine
//! instead, so that it stays a pair. Levenberg–Marquardt steps use Kaufman's Jacobian,
//! −P (∂Φ/∂θ) B, where P projects away from Φ. Each ∂Φ/∂θ is D E for D = diag(t) Φ and a matrix E
//! of one or two entries, so the Jacobian itself is never formed.

use std::f64::consts::PI;

use nalgebra::{DMatrix, DVector};

use crate::error::Result;
use crate::linalg::{
    C64, Cholesky, Scalar, Svd, View, energy, gram, hermitian_eigen, mul, scale_columns, svd,
};
use crate::model::Eigenvalue;
use crate::progress::Progress;

/// A faster decay or growth per step is over within one frame anyway.
const FASTEST: f64 = 40.0;
/// Steps end once they take less than this share off the squared error.
const TOLERANCE: f64 = 1e-6;
/// A pair keeps this angle from the real axis, where its sine would vanish.
const APART: f64 = 1e-7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    Free,
    Stable,
    Oscillating,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Of real data, with an angle that stays 0 or π.
    Real,
    /// Of real data, with its conjugate.
    Pair,
    Complex,
    /// The straight line that stands for λ = 1 in a centred fit.
    Drift,
}

/// One exponential, or a conjugate pair, with its rate per step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wave {
    pub kind: Kind,
    pub rate: C64,
}

impl Wave {
    /// Its columns in Φ, and its share of the rank.
    pub fn width(&self) -> usize {
        1 + usize::from(self.kind == Kind::Pair)
    }

    pub fn eigenvalue(&self) -> Eigenvalue {
        let mut eigenvalue = Eigenvalue::from_rate(self.rate);
        if self.kind == Kind::Real {
            eigenvalue.value.im = 0.0;
        }
        eigenvalue
    }

    /// The step at which it is 1: where it is largest, so that no power overflows.
    pub fn anchor(&self, end: f64) -> f64 {
        if self.rate.re > 0.0 { end } else { 0.0 }
    }
}

pub fn rank(waves: &[Wave]) -> usize {
    waves.iter().map(Wave::width).sum()
}

/// Some frames of one run.
pub struct Record<T> {
    pub steps: Vec<f64>,
    /// The last fitted step of the run.
    pub end: f64,
    /// A row for each step.
    pub values: DMatrix<T>,
}

impl<T: Scalar> Record<T> {
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            steps: rows.iter().map(|row| self.steps[*row]).collect(),
            end: self.end,
            values: self.values.select_rows(rows),
        }
    }
}

/// The best B of one record.
pub struct Linear<T> {
    phi: DMatrix<T>,
    /// Orthonormal, with the span of Φ.
    q: DMatrix<T>,
    /// A row for each column of Φ; in a centred fit, the last is the offset.
    pub b: DMatrix<T>,
    pub residual: DMatrix<T>,
}

/// Rates, with the best B of each record.
pub struct Solution<T> {
    pub waves: Vec<Wave>,
    pub parts: Vec<Linear<T>>,
    /// Squared.
    pub error: f64,
    pub iterations: usize,
    pub converged: bool,
}

/// The growth or the angle of one wave, and the entries of its E.
struct Unknown<T> {
    wave: usize,
    direction: C64,
    entries: Vec<(usize, usize, T)>,
}

/// What is fitted, and how. The records share their rates, and each has its own B.
pub struct Projection<'a, T> {
    pub records: &'a [Record<T>],
    pub center: bool,
    /// The steps are whole numbers, so angles beyond π are aliases.
    pub even: bool,
    pub constraint: Constraint,
    pub iterations: usize,
    pub progress: &'a Progress,
}

impl<T> Clone for Projection<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Projection<'_, T> {}

impl<T: Scalar> Projection<'_, T> {
    /// The nearest wave that is allowed.
    fn confine(&self, Wave { kind, rate }: Wave) -> Wave {
        let growth = match self.constraint {
            Constraint::Free => rate.re.clamp(-FASTEST, FASTEST),
            Constraint::Stable => rate.re.clamp(-FASTEST, 0.0),
            Constraint::Oscillating => 0.0,
        };
        let angle = if self.even && rate.im.abs() > PI { C64::cis(rate.im).arg() } else { rate.im };
        let highest = if self.even { PI - APART } else { f64::MAX };
        Wave {
            kind,
            rate: C64::new(
                growth,
                if kind == Kind::Pair { angle.abs().clamp(APART, highest) } else { angle },
            ),
        }
    }

    fn basis(&self, waves: &[Wave], record: &Record<T>) -> DMatrix<T> {
        let mut values = Vec::with_capacity(record.steps.len() * (rank(waves) + 1));
        for wave in waves {
            let (eigenvalue, anchor) = (wave.eigenvalue(), wave.anchor(record.end));
            let mut last = (f64::NAN, C64::ZERO);
            let power = |step: &f64| {
                // One product is far cheaper than an exponential, but its rounding adds up.
                let follows = *step == last.0 + 1.0
                    && !(*step as usize).is_multiple_of(256)
                    && last.1.l1_norm() > 1e-90;
                last = (
                    *step,
                    if follows { last.1 * eigenvalue.value } else { eigenvalue.power(step - anchor) },
                );
                if wave.kind == Kind::Drift { C64::from(step - anchor) } else { last.1 }
            };
            let course: Vec<C64> = record.steps.iter().map(power).collect();
            values.extend(course.iter().map(|value| T::from_c64(*value)));
            if wave.kind == Kind::Pair {
                values.extend(course.iter().map(|value| T::from_real(value.im)));
            }
        }
        let columns = rank(waves) + usize::from(self.center);
        values.resize(record.steps.len() * columns, T::one());
        DMatrix::from_vec(record.steps.len(), columns, values)
    }

    fn linear(&self, waves: &[Wave], record: &Record<T>) -> Result<Linear<T>> {
        let phi = self.basis(waves, record);
        // A wave that has died away before the first of these frames is left at zero.
        let scale = |norm: f64| if norm > 1e-12 { 1.0 / norm } else { 0.0 };
        let scales: Vec<f64> = phi.column_iter().map(|column| scale(column.norm())).collect();
        let unit = scale_columns(phi.clone(), |j| T::from_real(scales[j]));
        let (squares, v) = hermitian_eigen(&gram(&unit))?;
        // Q = unit · lift. The Gram matrix gives it sooner, but only if the columns are far from parallel.
        let (q, lift) = if squares.last().is_some_and(|last| *last > 1e-4 * squares[0]) {
            let lift = scale_columns(v, |j| T::from_real(squares[j].sqrt().recip()));
            (mul(&unit, &lift), lift)
        } else {
            let Svd { u, sigma, v } = svd(&unit)?;
            let kept = sigma.iter().take_while(|value| **value > 1e-12 * sigma[0]).count();
            (
                u.columns(0, kept).into(),
                scale_columns(v.columns(0, kept).into(), |j| T::from_real(1.0 / sigma[j])),
            )
        };
        let along = mul(View::of(&q).adjoint(), &record.values);
        let lift = DMatrix::from_fn(lift.nrows(), lift.ncols(), |i, j| lift[(i, j)].scale(scales[i]));
        let mut residual = record.values.clone();
        crate::linalg::add_product(&mut residual, View::of(&q), View::of(&-&along));
        Ok(Linear { b: mul(&lift, &along), residual, phi, q })
    }

    /// The best B for rates that stay as they are, once they are allowed.
    pub fn solve(&self, waves: &[Wave]) -> Result<Solution<T>> {
        self.progress.check()?;
        let waves: Vec<Wave> = waves.iter().map(|wave| self.confine(*wave)).collect();
        let parts =
            self.records.iter().map(|record| self.linear(&waves, record)).collect::<Result<Vec<_>>>()?;
        let error = parts.iter().map(|part| energy(part.residual.as_slice())).sum();
        Ok(Solution { waves, parts, error, iterations: 0, converged: false })
    }

    fn unknowns(&self, waves: &[Wave]) -> Vec<Unknown<T>> {
        let (mut unknowns, mut j, one) = (Vec::new(), 0, T::one());
        for (index, wave) in waves.iter().enumerate() {
            let mut add = |direction, entries| unknowns.push(Unknown { wave: index, direction, entries });
            if wave.kind != Kind::Drift && self.constraint != Constraint::Oscillating {
                add(C64::ONE, (j..j + wave.width()).map(|j| (j, j, one)).collect());
            }
            match wave.kind {
                Kind::Pair => add(C64::I, vec![(j + 1, j, -one), (j, j + 1, one)]),
                Kind::Complex => add(C64::I, vec![(j, j, T::from_c64(C64::I))]),
                Kind::Real | Kind::Drift => {}
            }
            j += wave.width();
        }
        unknowns
    }

    /// Jᵀ J, and the direction of steepest descent.
    fn normal_equations(&self, at: &Solution<T>, unknowns: &[Unknown<T>]) -> (DMatrix<f64>, DVector<f64>) {
        let (mut curvature, mut descent) =
            (DMatrix::zeros(unknowns.len(), unknowns.len()), DVector::zeros(unknowns.len()));
        for (Linear { phi, q, b, residual }, record) in at.parts.iter().zip(self.records) {
            let mut d = phi.clone();
            for course in d.as_mut_slice().chunks_exact_mut(record.steps.len()) {
                course.iter_mut().zip(&record.steps).for_each(|(value, step)| *value = value.scale(*step));
            }
            d -= mul(q, &mul(View::of(q).adjoint(), &d));
            let (g, s) = (gram(&d), gram(View::of(b).adjoint()));
            let pull = mul(&mul(View::of(&d).adjoint(), residual), View::of(b).adjoint());
            for (row, first) in unknowns.iter().enumerate() {
                for &(i, j, e) in &first.entries {
                    descent[row] += (e.conjugate() * pull[(i, j)]).real();
                    for (column, second) in unknowns.iter().enumerate() {
                        for &(k, l, f) in &second.entries {
                            curvature[(row, column)] += (e.conjugate() * g[(i, k)] * f * s[(l, j)]).real();
                        }
                    }
                }
            }
        }
        (curvature, descent)
    }

    /// The nearest minimum. Its error is never above that of `start`.
    pub fn minimise(&self, start: &[Wave]) -> Result<Solution<T>> {
        let (mut best, unknowns) = (self.solve(start)?, self.unknowns(start));
        let rounding =
            1e-27 * self.records.iter().map(|record| energy(record.values.as_slice())).sum::<f64>();
        let mut damping = 1e-3;
        while !best.converged && best.iterations < self.iterations {
            let (curvature, descent) = self.normal_equations(&best, &unknowns);
            // An unknown that presses against its bound, or that has no effect, stays out of the step.
            let scale = |i: usize| {
                let (Unknown { wave, direction, .. }, own) = (&unknowns[i], curvature[(i, i)]);
                let wave = best.waves[*wave];
                let pushed =
                    self.confine(Wave { rate: wave.rate + direction * 1e-9f64.copysign(descent[i]), ..wave });
                if pushed == wave || own <= 1e-12 * best.error { 0.0 } else { own.sqrt().recip() }
            };
            let scales = DVector::from_fn(unknowns.len(), |i, _| scale(i));
            let curvature = curvature.component_mul(&(&scales * scales.transpose()));
            let descent = DMatrix::from_fn(unknowns.len(), 1, |i, _| descent[i] * scales[i]);

            (best.iterations, best.converged) = (best.iterations + 1, true);
            while damping < 1e8 && best.error > rounding && descent.norm_squared() > 1e-14 * best.error {
                let damped =
                    &curvature + DMatrix::from_diagonal_element(unknowns.len(), unknowns.len(), damping);
                if let Some(step) = Cholesky::new(damped).map(|factor| factor.solve(descent.clone())) {
                    let mut waves = best.waves.clone();
                    for (i, unknown) in unknowns.iter().enumerate() {
                        // A brief wave barely feels its rate, and would be thrown far.
                        waves[unknown.wave].rate +=
                            unknown.direction * (step[i] * scales[i]).clamp(-1.0, 1.0);
                    }
                    let next = self.solve(&waves)?;
                    if next.error < best.error {
                        let converged = best.error - next.error < TOLERANCE * best.error;
                        (best, damping) = (
                            Solution { iterations: best.iterations, converged, ..next },
                            (damping / 5.0).max(1e-12),
                        );
                        break;
                    }
                }
                damping *= 6.0;
            }
        }
        Ok(best)
    }
}
