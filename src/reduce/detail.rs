//! Pictures finer than a patch, for print. Only the fields that are asked for are kept.

use nalgebra::DMatrix;

use super::binning::Accumulator;
use super::reduced::Basis;
use super::{Picture, Reduced, Region};
use crate::error::Result;
use crate::linalg::{C64, CMatrix, mul, split_parts};
use crate::progress::Progress;

impl Reduced {
    /// The picture of each column of `coordinates`, then of each of the recorded `frames`, with no
    /// more than `side` cells either way. It reads the region once.
    pub fn detailed(
        &self,
        region: &Region,
        side: usize,
        coordinates: &CMatrix,
        frames: &[usize],
        progress: &Progress,
    ) -> Result<Vec<Picture>> {
        let own = self.reader.parts();
        let complex = own == 2 || coordinates.iter().any(|value| value.im != 0.0);
        let (parts, given) = (1 + usize::from(complex), coordinates.ncols());
        let count = given + frames.len();
        // Cells of a whole number of pixels keep edges straight.
        let cells = |pixels: usize| pixels.div_ceil(pixels.div_ceil(side));
        let (height, width) = (cells(region.rows.len()), cells(region.columns.len()));
        let sums = Accumulator::new(&self.reader, region, (height, width), parts * count);
        let mut all = coordinates.clone().resize_horizontally(count, C64::ZERO);
        all.columns_range_mut(given..).copy_from(&self.frames.coordinates.select::<C64>(frames));
        let all = split_parts(&all, complex);
        match &self.basis {
            Basis::Implicit(lift) => {
                let mut weights = mul(lift, &all);
                // Where the lift combines the frames, each is shown whole even under a cut basis.
                for (index, frame) in frames.iter().enumerate().filter(|_| self.span.is_none()) {
                    weights.columns_mut((given + index) * parts, parts).fill(0.0);
                    (0..own)
                        .for_each(|part| weights[(frame * own + part, (given + index) * parts + part)] = 1.0);
                }
                let points = super::Canvas::new(&self.reader.layout().geometry).covering(region);
                progress.begin("Reading for the figures", points.len());
                self.spanning().each(points, progress, |block| {
                    sums.add(&block, Some(&weights));
                    Ok(())
                })?;
            }
            Basis::Identity(scales) => {
                let values = DMatrix::from_fn(all.nrows(), all.ncols(), |i, j| all[(i, j)] * scales[i]);
                let masked: Vec<usize> = (0..scales.len()).filter(|point| scales[*point].is_nan()).collect();
                sums.add_values(0..scales.len(), values.as_slice(), &masked, None);
            }
        }
        let patch = sums.finish(None, self.unit());
        let picture = |index: usize| {
            let [re, im] = [0, parts - 1].map(|part| patch.basis.row(index * parts + part));
            let value = |row: usize| C64::new(re[row], if complex { im[row] } else { 0.0 }) * patch.unit;
            let values = patch.cells.iter().map(|row| row.map_or(C64::from(f64::NAN), value)).collect();
            Picture { region: region.clone(), height, width, values }
        };
        Ok((0..count).map(picture).collect())
    }
}
