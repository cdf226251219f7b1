//! Kernels, and the few states whose kernel functions span those of all the others.

use super::states::States;
use crate::error::Result;
use crate::progress::Progress;

/// Both take standardised variables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    /// (1 + x·y/d)^degree, for d variables.
    Polynomial { degree: usize },
    /// exp(−‖x − y‖²/(2 d width²)).
    Gaussian { width: f64 },
}

impl Kernel {
    pub fn between(self, x: impl Fn(usize) -> f64, y: &[f64]) -> f64 {
        let (pairs, count) = (y.iter().enumerate().map(|(j, y)| (x(j), y)), y.len() as f64);
        match self {
            Self::Polynomial { degree } => {
                (1.0 + pairs.map(|(x, y)| x * y).sum::<f64>() / count).powi(degree as i32)
            }
            Self::Gaussian { width } => {
                (pairs.map(|(x, y)| (x - y) * (x - y)).sum::<f64>() / (-2.0 * count * width * width)).exp()
            }
        }
    }

    /// At most `most` standardised states. Each is the one that those before it explain least, until
    /// all are almost linearly dependent on them (Engel, Mannor and Meir 2004), within `tolerance`.
    /// This is a Cholesky factorization of the kernel matrix with pivoting, stopped early.
    pub fn centres(
        self,
        states: &States,
        most: usize,
        tolerance: f64,
        progress: &Progress,
    ) -> Result<Vec<Vec<f64>>> {
        let (mean, deviations) = states.moments();
        let standardised = |row: usize| -> Vec<f64> {
            (0..states.count()).map(|j| (states.values[(row, j)] - mean[j]) / deviations[j]).collect()
        };
        let candidates: Vec<Vec<f64>> = states.sample(0).map(standardised).collect();
        let own: Vec<f64> = candidates.iter().map(|x| self.between(|j| x[j], x)).collect();
        let (mut left, mut factor, mut centres) = (own.clone(), Vec::<Vec<f64>>::new(), Vec::new());
        while centres.len() < most {
            progress.check()?;
            let share = |i: &usize| left[*i] / own[*i];
            let worst = (0..left.len()).max_by(|a, b| share(a).total_cmp(&share(b)));
            let Some(pivot) = worst.filter(|i| share(i) > tolerance) else { break };
            let centre = &candidates[pivot];
            let mut column: Vec<f64> = candidates.iter().map(|x| self.between(|j| x[j], centre)).collect();
            for earlier in &factor {
                column.iter_mut().zip(earlier).for_each(|(value, l)| *value -= l * earlier[pivot]);
            }
            let root = left[pivot].sqrt();
            for (value, left) in column.iter_mut().zip(&mut left) {
                *value /= root;
                *left -= *value * *value;
            }
            factor.push(column);
            centres.push(centre.clone());
        }
        Ok(centres)
    }
}
