//! Fields on a plane whose values are computed when they are read, so that no size needs memory.

use std::ops::Range;

use crate::error::Result;
use crate::source::{Geometry, Grid, Layout, Source, Timing, Variable};

/// One variable on a row-major grid.
pub struct Field<F> {
    pub layout: Layout,
    /// Given a frame, a row and some columns, writes the value at each of those columns.
    pub fill: F,
}

impl<F: Fn(usize, usize, Range<usize>, &mut [f64]) + Send + Sync> Source for Field<F> {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, _: usize, points: Range<usize>, frames: Range<usize>, out: &mut [f64]) -> Result<()> {
        let width = self.layout.geometry.shape()[1];
        for (frame, out) in frames.zip(out.chunks_exact_mut(points.len().max(1))) {
            for row in points.start / width..points.end.div_ceil(width) {
                let (start, end) = (points.start.max(row * width), points.end.min((row + 1) * width));
                let columns = start - row * width..end - row * width;
                (self.fill)(frame, row, columns, &mut out[start - points.start..end - points.start]);
            }
        }
        Ok(())
    }
}

/// `count` evenly spaced numbers, both ends included.
pub fn spaced(first: f64, last: f64, count: usize) -> Vec<f64> {
    (0..count).map(|i| first + (last - first) * i as f64 / (count - 1) as f64).collect()
}

/// A grid with the given coordinates.
pub fn plane(y: &[f64], x: &[f64]) -> Geometry {
    let mut grid = Grid::row_major(&[y.len(), x.len()]);
    for (axis, coordinates) in grid.axes.iter_mut().zip([y, x]) {
        axis.coordinates = Some(coordinates.to_vec());
    }
    Geometry::Grid(grid)
}

/// The layout of one simulated variable at `times`, which are evenly spaced within each run.
pub fn simulated(
    what: &str,
    variable: Variable,
    geometry: Geometry,
    times: &[f64],
    unit: Option<&str>,
) -> Layout {
    let timing =
        Timing { step: Some(times[1] - times[0]), ..Timing::at(times.to_vec(), unit.map(Into::into)) };
    Layout { timing, ..Layout::new(format!("Simulated {what}"), vec![variable], geometry, times.len()) }
}

/// The times of `frames` frames from 0.
pub fn ticks(frames: usize, per_unit: f64) -> Vec<f64> {
    (0..frames).map(|frame| frame as f64 / per_unit).collect()
}
