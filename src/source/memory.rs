//! Frames that are already in memory, as f64.

use std::ops::Range;

use nalgebra::DMatrix;

use super::{Layout, Source};
use crate::error::Result;

/// A source made of matrices.
pub struct InMemory {
    pub layout: Layout,
    /// For each variable, a row per point and the columns of [`Source::read`].
    pub values: Vec<DMatrix<f64>>,
}

impl Source for InMemory {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(
        &self,
        variable: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
    ) -> Result<()> {
        let (values, parts) = (&self.values[variable], self.layout.variables[variable].parts());
        let columns = values.as_slice().chunks_exact(values.nrows()).skip(frames.start * parts);
        for (target, column) in out.chunks_exact_mut(points.len()).zip(columns) {
            target.copy_from_slice(&column[points.clone()]);
        }
        Ok(())
    }
}
