//! Where variable projection starts, and the moves that its steps cannot make.

use super::projection::{Constraint, Projection, Solution};
use super::wave::{Kind, Wave};
use crate::error::Result;
use crate::linalg::{C64, Scalar, eigen};
use crate::model::Pairs;

/// The eigenvalues of exact DMD.
pub fn exact_waves<T: Scalar>(
    projection: &Projection<T>,
    pairs: &Pairs<T>,
    rank: usize,
) -> Result<Vec<Wave>> {
    let rank = rank.min(pairs.numerical_rank());
    let (values, _) = eigen(&pairs.operator.view((0, 0), (rank, rank)).into_owned())?;
    let mut waves: Vec<Wave> = Vec::new();
    for value in values.into_iter().filter(|value| T::COMPLEX || value.im >= 0.0) {
        let mut rate = (value + C64::ZERO).ln();
        let kind = match value.im {
            _ if projection.center && rate.norm() * projection.records[0].end() < 1e-7 => Kind::Drift,
            _ if T::COMPLEX => Kind::Complex,
            0.0 => Kind::Real,
            _ => Kind::Pair,
        };
        match kind {
            Kind::Drift => rate = C64::ZERO,
            Kind::Real if !projection.even => rate.im = 0.0,
            _ => {}
        }
        // Without growth, all real waves of one sign are the same wave.
        let repeats = projection.constraint == Constraint::Oscillating
            && kind == Kind::Real
            && (waves.iter().any(|wave| wave.kind == kind && wave.rate.im == rate.im)
                || projection.center && rate.im == 0.0);
        if !repeats {
            waves.push(Wave { kind, rate });
        }
    }
    Ok(waves)
}

/// Minimises, and then lets a pair that has closed in on the real axis part into two real waves, and
/// two real waves that have met leave it as a pair.
pub fn descend<T: Scalar>(projection: &Projection<T>, start: &[Wave]) -> Result<Solution<T>> {
    let mut best = projection.minimise(start)?;
    // The rate at which a wave changes noticeably within its life.
    let pace = |wave: &Wave| 0.3 * wave.rate.re.abs().max(1.0 / projection.records[0].end());
    let is_real = |wave: &Wave| wave.kind == Kind::Real && wave.rate.im == 0.0;
    for _ in (0..3).filter(|_| projection.constraint != Constraint::Oscillating) {
        let (mut rest, mut waves) = (best.waves.clone(), Vec::new());
        while let Some(wave) = rest.pop() {
            let meets = |other: &Wave| {
                is_real(&wave) && is_real(other) && (other.rate - wave.rate).norm() < pace(&wave) / 3.0
            };
            if wave.kind == Kind::Pair && wave.rate.im < pace(&wave) / 3.0 {
                waves.extend(
                    [-1.0, 1.0].map(|side| Wave {
                        kind: Kind::Real,
                        rate: (wave.rate.re + side * pace(&wave)).into(),
                    }),
                );
            } else if let Some(other) = rest.iter().position(meets) {
                rest.remove(other);
                waves.push(Wave { kind: Kind::Pair, rate: C64::new(wave.rate.re, pace(&wave)) });
            } else {
                waves.push(wave);
            }
        }
        waves.reverse();
        if waves == best.waves {
            break;
        }
        let next = projection.minimise(&waves)?;
        if next.error >= best.error {
            break;
        }
        best = Solution { iterations: best.iterations + next.iterations, ..next };
    }
    Ok(best)
}
