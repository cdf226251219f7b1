//! The exponentials that a fit is a sum of.

use crate::linalg::C64;
use crate::model::Eigenvalue;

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

    /// Its value at each of some rising steps, in a run that ends at `end`.
    pub fn course(self, steps: &[f64], end: f64) -> impl Iterator<Item = C64> {
        let (eigenvalue, anchor) = (self.eigenvalue(), self.anchor(end));
        let (mut next, mut power) = (f64::NAN, C64::ZERO);
        steps.iter().enumerate().map(move |(i, &step)| {
            // One product is far cheaper than an exponential, but its rounding adds up.
            let follows = step == next && i % 256 != 0 && power.l1_norm() > 1e-90;
            power = if follows { power * eigenvalue.value } else { eigenvalue.power(step - anchor) };
            next = step + 1.0;
            if self.kind == Kind::Drift { C64::from(step - anchor) } else { power }
        })
    }

    /// The step at which it is 1: where it is largest, so that no power overflows.
    pub fn anchor(&self, end: f64) -> f64 {
        if self.rate.re > 0.0 { end } else { 0.0 }
    }
}

pub fn rank(waves: &[Wave]) -> usize {
    waves.iter().map(Wave::width).sum()
}
