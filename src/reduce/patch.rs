//! Fields over a region, at about screen size.

use std::collections::VecDeque;
use std::sync::Mutex;

use nalgebra::DMatrix;

use super::binning::Accumulator;
use super::blocks::Reader;
use super::reduced::Basis;
use super::{Canvas, Reduced, Region};
use crate::error::Result;
use crate::linalg::{C64, CMatrix, View, energy, mul, mul_mixed};
use crate::progress::{Progress, lock};

/// The basis fields, box-averaged over a region. Averaging is linear, so this gives the picture of
/// any coordinates at a cost that does not depend on the number of points.
pub struct Patch {
    pub region: Region,
    pub height: usize,
    pub width: usize,
    /// For each cell, row by row: its column of `basis`, unless it is empty.
    pub(super) cells: Vec<Option<usize>>,
    /// A row for each direction.
    pub(super) basis: DMatrix<f64>,
    pub(super) unit: f64,
    /// The last few single pictures, with their coordinates. A screen shows some twice, and again
    /// after a key, and each takes a sweep through megabytes of `basis`.
    pub(super) recent: Mutex<VecDeque<(CMatrix, Picture)>>,
}

/// One field over a region, row by row in index order, with NaN in empty cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub region: Region,
    pub height: usize,
    pub width: usize,
    pub values: Vec<C64>,
}

impl Patch {
    /// Whether each cell is a single pixel of the data.
    pub fn is_sharp(&self) -> bool {
        (self.height, self.width) == (self.region.rows.len(), self.region.columns.len())
    }

    /// The picture of each column of `coordinates`.
    pub fn pictures(&self, coordinates: &CMatrix) -> Vec<Picture> {
        const KEPT: usize = 4;
        if coordinates.ncols() != 1 {
            return self.combine(coordinates);
        }
        let mut recent = lock(&self.recent);
        let known =
            recent.iter().position(|(known, _)| known == coordinates).and_then(|at| recent.remove(at));
        let entry = known.unwrap_or_else(|| (coordinates.clone(), self.combine(coordinates).swap_remove(0)));
        let picture = entry.1.clone();
        recent.truncate(KEPT - 1);
        recent.push_front(entry);
        vec![picture]
    }

    fn combine(&self, coordinates: &CMatrix) -> Vec<Picture> {
        let fields = mul_mixed(View::of(&self.basis).transpose(), coordinates);
        let picture = |j| {
            let field = crate::linalg::column(&fields, j);
            let values =
                self.cells.iter().map(|row| row.map_or(C64::from(f64::NAN), |row| field[row] * self.unit));
            Picture {
                region: self.region.clone(),
                height: self.height,
                width: self.width,
                values: values.collect(),
            }
        };
        (0..fields.ncols()).map(picture).collect()
    }

    /// The one picture whose real and imaginary parts were accumulated.
    pub(super) fn into_picture(self) -> Picture {
        let parts =
            CMatrix::from_fn(self.basis.nrows(), 1, |part, _| if part == 0 { C64::ONE } else { C64::I });
        self.combine(&parts).swap_remove(0)
    }
}

impl Reduced {
    /// Reads a region from every frame.
    pub fn patch(&self, region: &Region, progress: &Progress) -> Result<Patch> {
        let scales = match &self.basis {
            Basis::Implicit(lift) => return self.patch_of(self.spanning(), Some(lift), region, progress),
            Basis::Identity(scales) => scales,
        };
        let sums = Accumulator::for_patch(&self.reader, region, scales.len());
        let masked: Vec<usize> = (0..scales.len()).filter(|point| scales[*point].is_nan()).collect();
        sums.add_values(0..scales.len(), DMatrix::from_diagonal(scales).as_slice(), &masked, None);
        Ok(sums.finish(None, self.unit()))
    }

    /// The patch of the columns of `fields`, or of their combinations by `lift`.
    pub(super) fn patch_of(
        &self,
        fields: &Reader,
        lift: Option<&DMatrix<f64>>,
        region: &Region,
        progress: &Progress,
    ) -> Result<Patch> {
        let points = Canvas::new(&self.reader.layout().geometry).covering(region);
        let sums =
            Accumulator::for_patch(&self.reader, region, lift.map_or(fields.columns(), DMatrix::ncols));
        progress.begin("Reading the view", points.len());
        fields.each(points, progress, |block| {
            sums.add(&block, lift);
            Ok(())
        })?;
        Ok(sums.finish(None, self.unit()))
    }

    /// The root mean square, in each cell, of a frame minus the field of the column `coordinates`.
    /// A plain average would cancel the fine detail that a fit misses.
    pub fn difference(
        &self,
        region: &Region,
        frame: usize,
        coordinates: &CMatrix,
        progress: &Progress,
    ) -> Result<Option<Picture>> {
        let Basis::Implicit(lift) = &self.basis else { return Ok(None) };
        let parts = self.reader.parts();
        let part = |i: usize, part| if part == 0 { coordinates[i].re } else { coordinates[i].im };
        let weights = mul(lift, &DMatrix::from_fn(coordinates.nrows(), parts, part));

        let sums = Accumulator::for_patch(&self.reader, region, 1);
        self.spanning().each(
            Canvas::new(&self.reader.layout().geometry).covering(region),
            progress,
            |block| {
                let mut recorded = DMatrix::zeros(block.points.len(), parts);
                let (points, out) = (block.points.clone(), recorded.as_mut_slice());
                if self.span.is_some() {
                    self.reader.source.read(self.reader.variable, points, frame..frame + 1, out)?;
                    recorded /= self.unit();
                } else {
                    out.copy_from_slice(&block.values[frame * out.len()..][..out.len()]);
                }
                let differences = (mul(block.view(), &weights) - recorded).transpose();
                let squares: Vec<f64> = differences.as_slice().chunks_exact(parts).map(energy).collect();
                let missing =
                    |row: &usize| !squares[*row].is_finite() || block.masked.binary_search(row).is_ok();
                let masked: Vec<usize> = (0..squares.len()).filter(missing).collect();
                sums.add_values(block.points, &squares, &masked, None);
                Ok(())
            },
        )?;
        let mut picture = sums.finish(None, 1.0).into_picture();
        picture.values.iter_mut().for_each(|square| *square = C64::from(square.re.sqrt() * self.unit()));
        Ok(Some(picture))
    }
}
