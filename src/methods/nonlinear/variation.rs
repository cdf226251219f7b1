//! The curve whose slope varies least among those within the noise of the data (Chartrand 2011).
//!
//! It minimises ½ ‖z − x‖² + α Σ |Δu|, where u is the slope of z between frames. Each round replaces
//! |Δu| by a weighted square, solves for z, and moves α towards a misfit as large as the noise.

use crate::error::Result;
use crate::model::Steps;
use crate::progress::Progress;

const ROUNDS: usize = 40;
/// Stiffer weights would leave no digits of the data in the factorization.
const STIFFEST: f64 = 1e10;

/// Smooths `x` in place. `noise` is its standard deviation.
pub fn smooth(x: &mut [f64], steps: &Steps, noise: f64, progress: &Progress) -> Result<()> {
    if x.len() < 3 || noise == 0.0 {
        return Ok(());
    }
    let bend = |k: usize| {
        let [before, after] = [k, k + 1].map(|k| (steps.at(k + 1) - steps.at(k)).recip());
        [before, -before - after, after]
    };
    let (data, mut alpha) = (x.to_vec(), 10.0 * noise);
    let mut weights = vec![10.0; x.len() - 2];
    for _ in 0..ROUNDS {
        progress.check()?;
        // Row k holds the entries from the diagonal of I + Δᵀ W Δ onwards.
        let mut bands = vec![[1.0, 0.0, 0.0]; x.len()];
        for (k, weight) in weights.iter().enumerate() {
            let row = bend(k);
            (0..3).for_each(|i| (i..3).for_each(|j| bands[k + i][j - i] += weight * row[i] * row[j]));
        }
        x.copy_from_slice(&data);
        solve(&mut bands, x);
        let misfit =
            (x.iter().zip(&data).map(|(z, x)| (z - x) * (z - x)).sum::<f64>() / x.len() as f64).sqrt();
        alpha *= (noise / misfit).powi(2).clamp(0.5, 2.0);
        for (k, weight) in weights.iter_mut().enumerate() {
            let change: f64 = bend(k).iter().zip(&x[k..]).map(|(a, z)| a * z).sum();
            *weight = (alpha / change.abs()).min(STIFFEST);
        }
    }
    Ok(())
}

/// Gaussian elimination for a positive definite matrix with two bands beside its diagonal.
fn solve(bands: &mut [[f64; 3]], x: &mut [f64]) {
    let n = x.len();
    for k in 0..n {
        let row = bands[k];
        for i in 1..3.min(n - k) {
            let factor = row[i] / row[0];
            (i..3).for_each(|j| bands[k + i][j - i] -= factor * row[j]);
            x[k + i] -= factor * x[k];
        }
    }
    for k in (0..n).rev() {
        x[k] = (x[k] - (1..3.min(n - k)).map(|i| bands[k][i] * x[k + i]).sum::<f64>()) / bands[k][0];
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_slope_of_a_noisy_kink_is_a_clean_step() {
        let mut random = rand_xoshiro::SplitMix64::seed_from_u64(1);
        let noisy =
            |k: i32| f64::from(k - 200).abs() + 2.0 * random.sample::<f64, _>(rand_distr::StandardNormal);
        let mut x: Vec<f64> = (0..400).map(noisy).collect();
        smooth(&mut x, &Steps::Even(400), 2.0, &Progress::default()).unwrap();
        let miss = |k: usize| (x[k + 1] - x[k] - if k < 200 { -1.0 } else { 1.0 }).abs();
        // Plain differences miss by 2.3 on average.
        assert!((0..399).map(miss).sum::<f64>() / 399.0 < 0.1);
    }
}
