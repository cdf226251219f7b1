//! Kernels, and the few states whose kernel functions span those of all the others.

use nalgebra::DMatrix;

use super::states::States;
use crate::error::Result;
use crate::linalg::column;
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
    /// Writes its value between `x` and each row of `others` to `out`.
    fn between(self, x: impl Iterator<Item = f64>, others: &DMatrix<f64>, out: &mut [f64]) {
        out.fill(0.0);
        for (j, x) in x.enumerate() {
            let sums = out.iter_mut().zip(column(others, j));
            match self {
                Self::Polynomial { .. } => sums.for_each(|(sum, y)| *sum += x * y),
                Self::Gaussian { .. } => sums.for_each(|(sum, y)| *sum += (x - y) * (x - y)),
            }
        }
        let share = (others.ncols() as f64).recip();
        out.iter_mut().for_each(|sum| *sum = self.of(*sum * share));
    }

    /// From the mean product, or the mean squared difference, of two states.
    fn of(self, mean: f64) -> f64 {
        match self {
            Self::Polynomial { degree } => (0..degree).fold(1.0, |power, _| power * (1.0 + mean)),
            Self::Gaussian { width } => (mean / (-2.0 * width * width)).exp(),
        }
    }
}

/// Which kernel functions a dictionary is to hold.
#[derive(Clone, Copy, Debug)]
pub struct Centres {
    pub kernel: Kernel,
    pub most: usize,
    pub tolerance: f64,
}

/// The functions k(x̃, ·) of some frames x̃.
#[derive(Clone)]
pub struct Functions {
    pub kernel: Kernel,
    /// The place of each, from 1, in the order in which they were chosen.
    pub numbers: Vec<usize>,
    /// Standardised, a row for each.
    centres: DMatrix<f64>,
    mean: Vec<f64>,
    deviations: Vec<f64>,
}

impl Functions {
    /// Each centre is the frame that those before it explain least, until all are almost linearly
    /// dependent on them (Engel, Mannor and Meir 2004). This is a Cholesky factorization of the kernel
    /// matrix with pivoting, stopped early.
    pub fn new(
        Centres { kernel, most, tolerance }: Centres,
        states: &States,
        progress: &Progress,
    ) -> Result<Self> {
        let ((mean, deviations), rows) = (states.moments(), states.sample(0).collect::<Vec<_>>());
        let candidates =
            states.values.select_rows(&rows).map_with_location(|_, j, x| (x - mean[j]) / deviations[j]);
        let own = |i: usize| match kernel {
            Kernel::Polynomial { .. } => kernel.of(candidates.row(i).norm_squared() / states.count() as f64),
            Kernel::Gaussian { .. } => 1.0,
        };
        let own: Vec<f64> = (0..rows.len()).map(own).collect();
        let (mut left, mut factor, mut chosen) = (own.clone(), Vec::<Vec<f64>>::new(), Vec::new());
        while chosen.len() < most {
            progress.check()?;
            let share = |i: &usize| left[*i] / own[*i];
            let worst = (0..left.len()).max_by(|a, b| share(a).total_cmp(&share(b)));
            let Some(pivot) = worst.filter(|i| share(i) > tolerance) else { break };
            let mut column = vec![0.0; rows.len()];
            kernel.between(candidates.row(pivot).iter().copied(), &candidates, &mut column);
            for earlier in &factor {
                column.iter_mut().zip(earlier).for_each(|(value, l)| *value -= l * earlier[pivot]);
            }
            let root = left[pivot].sqrt();
            for (value, left) in column.iter_mut().zip(&mut left) {
                *value /= root;
                *left -= *value * *value;
            }
            factor.push(column);
            chosen.push(pivot);
        }
        let (numbers, centres) = ((1..=chosen.len()).collect(), candidates.select_rows(&chosen));
        Ok(Self { kernel, numbers, centres, mean, deviations })
    }

    pub fn select(&self, kept: &[usize]) -> Self {
        let numbers = kept.iter().map(|i| self.numbers[*i]).collect();
        Self { numbers, centres: self.centres.select_rows(kept), ..self.clone() }
    }

    fn standardised(&self, variable: usize, x: f64) -> f64 {
        (x - self.mean[variable]) / self.deviations[variable]
    }

    /// Writes each function at one state to `out`.
    pub fn at(&self, x: &[f64], out: &mut [f64]) {
        self.kernel.between(x.iter().enumerate().map(|(j, x)| self.standardised(j, *x)), &self.centres, out);
    }

    /// Writes one function after the other to `out`, each at all the states that `variables` hold.
    pub fn fill(&self, variables: &[&[f64]], out: &mut [f64]) {
        let count = variables[0].len();
        let states = DMatrix::from_fn(count, variables.len(), |i, j| self.standardised(j, variables[j][i]));
        for (centre, out) in self.centres.row_iter().zip(out.chunks_exact_mut(count)) {
            self.kernel.between(centre.iter().copied(), &states, out);
        }
    }

    /// If they are Gaussians, the centre of one, and its standard deviation along each variable.
    pub fn gaussian(&self, index: usize) -> Option<[Vec<f64>; 2]> {
        let Kernel::Gaussian { width } = self.kernel else { return None };
        let (centre, reach) = (self.centres.row(index), width * (self.mean.len() as f64).sqrt());
        let along = |j: usize| (self.mean[j] + centre[j] * self.deviations[j], reach * self.deviations[j]);
        let (centre, widths) = (0..centre.len()).map(along).unzip();
        Some([centre, widths])
    }
}
