//! Any geometry as a stack of pictures, so that one kind of region serves for all.

use std::ops::Range;

use crate::source::{Axis, Geometry, Grid};

/// Pixels along the longer side of the picture of scattered points.
const SCATTER_PIXELS: f64 = 2048.0;

/// A box of pixels in one slice, by their indices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub slice: usize,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

/// The pixels of a frame. A 1-D field or a list of channels is one row; scattered points fall on a
/// fine raster over their bounding box.
#[derive(Clone, Copy)]
pub struct Canvas<'a> {
    pub geometry: &'a Geometry,
    pub depth: usize,
    pub height: usize,
    pub width: usize,
    /// Width over height of a pixel.
    pixel_aspect: f64,
    /// For scattered points: the least x and y, and the side of a pixel.
    raster: [f64; 3],
}

/// The z, y and x axes of a grid, where it has them.
fn axes(grid: &Grid) -> [Option<&Axis>; 3] {
    [2, 1, 0].map(|from_end| grid.axes.iter().rev().nth(from_end))
}

/// The mean distance between neighbours, with its sign.
fn spacing(axis: Option<&Axis>) -> Option<f64> {
    let coordinates = axis?.coordinates.as_ref()?;
    Some((coordinates.last()? - coordinates[0]) / (coordinates.len() - 1) as f64)
        .filter(|step| step.is_normal())
}

impl<'a> Canvas<'a> {
    pub fn new(geometry: &'a Geometry) -> Self {
        let line = Self {
            geometry,
            depth: 1,
            height: 1,
            width: geometry.points(),
            pixel_aspect: 1.0,
            raster: [0.0; 3],
        };
        match geometry {
            Geometry::Channels(_) => line,
            Geometry::Grid(grid) => {
                let [z, y, x] = axes(grid);
                let [depth, height, width] = [z, y, x].map(|axis| axis.map_or(1, |axis| axis.length));
                let pixel_aspect = spacing(x).zip(spacing(y)).map_or(1.0, |(dx, dy)| (dx / dy).abs());
                // Axes in unrelated units, such as metres and hectopascals, would give a sliver.
                let plausible = (0.02..50.0).contains(&(pixel_aspect * width as f64 / height as f64));
                Self {
                    depth,
                    height,
                    width,
                    pixel_aspect: if plausible { pixel_aspect } else { 1.0 },
                    ..line
                }
            }
            Geometry::Scattered { bounds, .. } => {
                let [[left, right], [bottom, top]] = *bounds;
                let side = ((right - left).max(top - bottom) / (SCATTER_PIXELS - 1.0)).max(f64::MIN_POSITIVE);
                let pixels = |length: f64| (length / side).round() as usize + 1;
                Self {
                    height: pixels(top - bottom),
                    width: pixels(right - left),
                    raster: [left, bottom, side],
                    ..line
                }
            }
        }
    }

    /// Whether a frame is a picture rather than a line.
    pub fn is_picture(&self) -> bool {
        match self.geometry {
            Geometry::Channels(_) => false,
            Geometry::Grid(grid) => grid.axes.len() > 1,
            Geometry::Scattered { .. } => true,
        }
    }

    /// All of the middle slice.
    pub fn whole(&self) -> Region {
        Region { slice: self.depth / 2, rows: 0..self.height, columns: 0..self.width }
    }

    /// Width over height of a region as it should appear.
    pub fn aspect(&self, region: &Region) -> f64 {
        self.pixel_aspect * region.columns.len() as f64 / region.rows.len() as f64
    }

    /// Whether the first row belongs at the bottom, and whether the first column belongs at the right.
    pub fn flips(&self) -> (bool, bool) {
        match self.geometry {
            Geometry::Channels(_) => (false, false),
            Geometry::Scattered { .. } => (true, false),
            Geometry::Grid(grid) => {
                let [_, y, x] = axes(grid).map(spacing);
                (y.is_some_and(|step| step > 0.0), x.is_some_and(|step| step < 0.0))
            }
        }
    }

    /// The name of the y axis and the position of a row, then the same for the x axis and a column.
    pub fn position(&self, row: usize, column: usize) -> [(&'a str, f64); 2] {
        let along = |axis: Option<&'a Axis>, index: usize| {
            let coordinates = axis.and_then(|axis| axis.coordinates.as_ref());
            (axis.map_or("", |axis| &axis.name), coordinates.map_or(index as f64, |all| all[index]))
        };
        let [left, bottom, side] = self.raster;
        match self.geometry {
            Geometry::Channels(_) => [("", 0.0), ("channel", column as f64)],
            Geometry::Grid(grid) => [along(axes(grid)[1], row), along(axes(grid)[2], column)],
            Geometry::Scattered { .. } => {
                [("y", bottom + side * row as f64), ("x", left + side * column as f64)]
            }
        }
    }

    /// The slice, row and column of a point.
    pub fn locate(&self, point: usize) -> [usize; 3] {
        let [left, bottom, side] = self.raster;
        match self.geometry {
            Geometry::Channels(_) => [0, 0, point],
            Geometry::Grid(grid) => axes(grid).map(|axis| axis.map_or(0, |axis| axis.index(point))),
            Geometry::Scattered { x, y, .. } => [
                0,
                ((y[point] - bottom) / side).round() as usize,
                ((x[point] - left) / side).round() as usize,
            ],
        }
    }

    /// The point at a pixel, or the one nearest to it.
    pub fn point_at(&self, pixel: [usize; 3]) -> usize {
        match self.geometry {
            Geometry::Channels(_) => pixel[2],
            Geometry::Grid(grid) => axes(grid)
                .iter()
                .zip(pixel)
                .map(|(axis, index)| axis.map_or(0, |axis| axis.stride * index))
                .sum(),
            Geometry::Scattered { x, .. } => {
                let distance = |point: &usize| {
                    self.locate(*point).iter().zip(pixel).map(|(a, b)| a.abs_diff(b).pow(2)).sum::<usize>()
                };
                (0..x.len()).min_by_key(distance).unwrap_or(0)
            }
        }
    }

    /// A range of points that includes all those of a region.
    pub fn covering(&self, region: &Region) -> Range<usize> {
        match self.geometry {
            Geometry::Scattered { x, .. } => 0..x.len(),
            _ => {
                let last = self.point_at([region.slice, region.rows.end - 1, region.columns.end - 1]);
                self.point_at([region.slice, region.rows.start, region.columns.start])..last + 1
            }
        }
    }
}
