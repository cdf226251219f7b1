//! The POD of all fitted frames, for methods that need each frame's own coefficients.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::Snapshots;
use super::stacks::{stack, subtract};
use crate::error::{Error, Result};
use crate::linalg::{Scalar, Svd, View, data_svd, scale_columns};
use crate::text::grouped;

/// The most numbers that the stacks of all frames may hold.
const LARGEST: usize = 100_000_000;

/// H − mean = U Σ V*, where H has a column for each stack of frames.
pub struct Principal<T> {
    /// Zero unless the fit is centred.
    pub mean: DVector<T>,
    pub u: DMatrix<T>,
    pub sigma: Vec<f64>,
    /// Σ V*.
    coefficients: DMatrix<T>,
    runs: Vec<Range<usize>>,
}

impl<T: Scalar> Principal<T> {
    pub(super) fn new(snapshots: &Snapshots<T>, delays: usize) -> Result<Self> {
        let (mut starts, mut runs) = (Vec::new(), Vec::new());
        for run in &snapshots.runs {
            let first = starts.len();
            starts.extend(run.columns.start..=run.columns.end - delays);
            runs.push(first..starts.len());
        }
        let size = snapshots.coordinates.nrows() * delays * starts.len();
        if delays > 1 && size > LARGEST {
            let (size, limit) = (grouped(size), grouped(LARGEST));
            return Err(Error::invalid(format!(
                "--delays {delays} makes a matrix of {size} numbers; this method takes at most {limit}"
            )));
        }
        let mut stacks = stack(snapshots, delays, starts.into_iter());
        let mean = if snapshots.center { stacks.column_mean() } else { DVector::zeros(stacks.nrows()) };
        subtract(&mut stacks, &mean);
        let Svd { u, sigma, v } = data_svd(&stacks)?;
        let coefficients = scale_columns(v, |j| T::from_real(sigma[j])).adjoint();
        Ok(Self { mean, u, sigma, coefficients, runs })
    }

    /// The leading rows of Σ V*, with a column for each stack of a run.
    pub fn coefficients(&self, run: usize, rank: usize) -> View<'_, T> {
        View::of(&self.coefficients).rows(0..rank).columns(self.runs[run].clone())
    }
}
