//! Matrices in and out, for programs that use dmdx as a library.

use std::sync::{Arc, Mutex};

use nalgebra::DMatrix;

use super::{Analysis, Fit, Study};
use crate::error::{Error, Result};
use crate::linalg::{C64, CMatrix, split_parts};
use crate::progress::{Progress, lock};
use crate::settings::Read;
use crate::source::{Geometry, Grid, InMemory, Layout, Variable};

impl Study {
    /// A study of a matrix with a row for each point and a column for each frame. Analyse it with
    /// settings that name no input.
    ///
    /// ```
    /// use dmdx::{Progress, Settings, Study};
    ///
    /// // A wave that travels 0.3 radians a frame.
    /// let frames = dmdx::DMatrix::from_fn(50, 40, |x, k| (0.2 * x as f64 - 0.3 * k as f64).cos());
    /// let analysis = Study::from_matrix(frames.clone())?.analyse(&Settings::default(), &Progress::default())?;
    /// let fit = &analysis.fits()[0];
    /// assert!((analysis.modes(fit)[0].eigenvalue.unwrap().arg() - 0.3).abs() < 1e-12);
    /// assert!((analysis.shapes(fit, 0)?.column(0).norm() - 1.0).abs() < 1e-12);
    /// assert!((analysis.reconstruction(0)?.map(|z| z.re) - frames).amax() < 1e-12);
    /// # Ok::<(), dmdx::Error>(())
    /// ```
    pub fn from_matrix(frames: DMatrix<f64>) -> Result<Self> {
        if frames.is_empty() {
            return Err(Error::invalid("the matrix is empty"));
        }
        let geometry = Geometry::Grid(Grid::row_major(&[frames.nrows()]));
        let layout = Layout::new("matrix", vec![Variable::real("x")], geometry, frames.ncols());
        Ok(Self::of(Arc::new(InMemory { layout, values: vec![frames] }), &Read::default()))
    }
}

impl Analysis {
    /// The modes φ of a fit, a column for each of [`Self::modes`], in the `variable`th variable of
    /// the data. Rows are points, in the order of their file; a masked one is NaN.
    pub fn shapes(&self, fit: &Fit, variable: usize) -> Result<DMatrix<C64>> {
        if !fit.group.parts.iter().any(|part| part.channel == variable) {
            return Err(Error::invalid(format!("variable {variable} of the data is not part of this fit")));
        }
        let all: Vec<usize> = (0..fit.model().components.len()).collect();
        self.lifted(variable, || self.shape_coordinates(fit, variable, &all))
    }

    /// What the fits give for the `variable`th variable: a column for each fitted, held-out and
    /// forecast frame, with rows as for [`Self::shapes`].
    pub fn reconstruction(&self, variable: usize) -> Result<DMatrix<C64>> {
        self.lifted(variable, || self.predicted(variable, &(0..self.timeline.length()).collect::<Vec<_>>()))
    }

    /// The shapes of some modes of a fit, as coordinates of one variable.
    pub(crate) fn shape_coordinates(&self, fit: &Fit, variable: usize, modes: &[usize]) -> CMatrix {
        let stacked =
            CMatrix::from_fn(fit.group.rows(), modes.len(), |i, j| fit.model().components[modes[j]].shape[i]);
        fit.group.unstacked(&stacked, variable).unscale(fit.group.unit)
    }

    fn lifted(&self, variable: usize, coordinates: impl FnOnce() -> CMatrix) -> Result<CMatrix> {
        let reduced = self
            .dataset
            .channels
            .get(variable)
            .ok_or_else(|| Error::invalid(format!("there is no variable {variable}")))?;
        let coordinates = coordinates();
        let fields = Mutex::new(CMatrix::zeros(self.layout().geometry.points(), coordinates.ncols()));
        reduced.fields(&split_parts(&coordinates, true), &Progress::default(), |points, parts| {
            let block = CMatrix::from_fn(points.len(), coordinates.ncols(), |i, j| {
                C64::new(parts[(i, 2 * j)], parts[(i, 2 * j + 1)])
            });
            lock(&fields).rows_range_mut(points).copy_from(&block);
            Ok(())
        })?;
        Ok(std::mem::take(&mut lock(&fields)))
    }
}
