//! Variable projection: the rates that minimise ‖Yᵀ − Φ(ω) B‖, with B eliminated.
//!
//! Φ has a column exp(ω t) for each rate. For real data a conjugate pair has a cosine and a sine
//! instead, so that it stays a pair. Levenberg–Marquardt steps use Kaufman's Jacobian,
//! −P (∂Φ/∂θ) B, where P projects away from Φ. Each ∂Φ/∂θ is D E for D = diag(t) Φ and a matrix E
//! of one or two entries, so the Jacobian itself is never formed.

use std::f64::consts::PI;

use nalgebra::{DMatrix, DVector};

use super::linear::{Basis, Linear};
use super::record::Record;
use super::wave::{Kind, Wave};
use crate::error::Result;
use crate::linalg::{C64, Cholesky, Scalar, View, gram, mul};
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
#[derive(Clone, Copy)]
pub struct Projection<'a, T> {
    pub records: &'a [Record<'a, T>],
    pub center: bool,
    /// The steps are whole numbers, so angles beyond π are aliases.
    pub even: bool,
    pub constraint: Constraint,
    pub iterations: usize,
    pub progress: &'a Progress,
}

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

    /// The best B for rates that stay as they are, once they are allowed.
    pub fn solve(&self, waves: &[Wave]) -> Result<Solution<T>> {
        let waves: Vec<Wave> = waves.iter().map(|wave| self.confine(*wave)).collect();
        let part = |record| Basis { waves: &waves, center: self.center, record }.fit(self.progress);
        let parts = self.records.iter().map(part).collect::<Result<Vec<_>>>()?;
        let error = parts.iter().map(|part| part.error).sum();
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
        for Linear { b, slopes, .. } in &at.parts {
            let (g, s) = (slopes.columns(0, b.nrows()), gram(View::of(b).adjoint()));
            let pull = mul(View::of(slopes).columns(b.nrows()..slopes.ncols()), View::of(b).adjoint());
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
        let rounding = 1e-27 * self.records.iter().map(Record::energy).sum::<f64>();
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
