//! A field the right way up, resampled to any size.

use std::ops::Range;

use crate::linalg::C64;
use crate::reduce::{Canvas, Picture, Region};

/// Values row by row from the top left, with NaN where there are none.
#[derive(Clone, Debug)]
pub struct Raster {
    width: usize,
    pub values: Vec<C64>,
    /// The rows and the columns to show, in cells.
    window: [Range<f64>; 2],
}

impl Raster {
    pub fn new(width: usize, height: usize, value: impl Fn(usize, usize) -> C64) -> Self {
        let values = (0..height * width).map(|cell| value(cell / width, cell % width)).collect();
        Self { width, values, window: [0.0..height as f64, 0.0..width as f64] }
    }

    /// The part of a picture that lies in `region`, as the data's own tools would show it.
    pub fn of(picture: &Picture, canvas: &Canvas, region: &Region) -> Self {
        let ((flip_rows, flip_columns), height, width) = (canvas.flips(), picture.height, picture.width);
        let index = |index: usize, length: usize, flip: bool| if flip { length - 1 - index } else { index };
        let value =
            |y, x| picture.values[index(y, height, flip_rows) * width + index(x, width, flip_columns)];
        let window = |shown: &Range<usize>, held: &Range<usize>, cells: usize, flip: bool| {
            let cell = |pixel: usize| (pixel as f64 - held.start as f64) * cells as f64 / held.len() as f64;
            let (start, end) = (cell(shown.start), cell(shown.end));
            if flip { cells as f64 - end..cells as f64 - start } else { start..end }
        };
        let rows = window(&region.rows, &picture.region.rows, height, flip_rows);
        let columns = window(&region.columns, &picture.region.columns, width, flip_columns);
        Self { window: [rows, columns], ..Self::new(width, height, value) }
    }

    /// The same cells with other values.
    pub fn map(mut self, value: impl Fn(usize, C64) -> C64) -> Self {
        self.values.iter_mut().enumerate().for_each(|(cell, old)| *old = value(cell, *old));
        self
    }

    /// The values within the window.
    pub fn visible(&self) -> impl Iterator<Item = C64> {
        let cells = |window: &Range<f64>| window.start.floor() as usize..window.end.ceil() as usize;
        let (rows, columns) = (cells(&self.window[0]), cells(&self.window[1]));
        let rows = self.values.chunks(self.width.max(1)).take(rows.end).skip(rows.start);
        rows.flat_map(move |row| row.iter().take(columns.end).skip(columns.start).copied())
    }

    /// About the size of the largest value within the window, and above 0.
    pub fn largest(&self) -> f64 {
        self.visible().map(|value| value.l1_norm()).fold(f64::MIN_POSITIVE, f64::max)
    }

    /// Of the values within the window.
    pub fn root_mean_square(&self) -> f64 {
        let unit = self.largest();
        let squares =
            self.visible().filter(|value| value.is_finite()).map(|value| value.unscale(unit).norm_sqr());
        let (sum, count) = squares.fold((0.0, 0.0), |(sum, count), square| (sum + square, count + 1.0));
        unit * f64::sqrt(sum / count)
    }

    /// The window, averaged along each side on which it has more cells than given.
    pub fn shrunk(&self, width: usize, height: usize) -> Self {
        let side =
            |window: &Range<f64>, most: usize| ((window.end - window.start).ceil() as usize).min(most).max(1);
        let (width, height) = (side(&self.window[1], width), side(&self.window[0], height));
        let values = self.resampled(width, height);
        Self::new(width, height, |y, x| values[y * width + x])
    }

    /// The window at another size: averaged where it shrinks, and with crisp pixels where it grows.
    pub fn resampled(&self, width: usize, height: usize) -> Vec<C64> {
        let rows = overlaps(&self.window[0], self.values.len() / self.width.max(1), height);
        let columns = overlaps(&self.window[1], self.width, width);
        let pixel = |rows: &[(usize, f64)], columns: &[(usize, f64)]| {
            let (mut sum, mut covered) = (C64::ZERO, 0.0);
            for (row, down) in rows {
                for (column, across) in columns {
                    let value = self.values[row * self.width + column];
                    if value.is_finite() {
                        sum += value * (down * across);
                        covered += down * across;
                    }
                }
            }
            if covered < 0.5 { C64::from(f64::NAN) } else { sum / covered }
        };
        rows.iter().flat_map(|rows| columns.iter().map(|columns| pixel(rows, columns))).collect()
    }
}

/// For each of `count` pixels across a window: the cells under it, and the share of each.
fn overlaps(window: &Range<f64>, cells: usize, count: usize) -> Vec<Vec<(usize, f64)>> {
    let size = (window.end - window.start) / count as f64;
    let under = |pixel: usize| {
        let (start, end) = (window.start + pixel as f64 * size, window.start + (pixel + 1) as f64 * size);
        let (start, end) = if size < 1.0 {
            (start.midpoint(end).floor(), start.midpoint(end).floor() + 1.0)
        } else {
            (start, end)
        };
        let share = |cell: usize| (end.min(cell as f64 + 1.0) - start.max(cell as f64)) / (end - start);
        (start.floor() as usize..(end.ceil() as usize).min(cells)).map(|cell| (cell, share(cell))).collect()
    };
    (0..count).map(under).collect()
}

/// The largest width and height of this ratio that fit, each at least 1 where there is any room.
pub fn fit_aspect(aspect: f64, width: usize, height: usize) -> (usize, usize) {
    let tall = (height as f64).min(width as f64 / aspect);
    (((tall * aspect).round() as usize).max(1).min(width), (tall.round() as usize).max(1).min(height))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_averages_by_area_and_growing_repeats() {
        let raster = Raster::new(3, 1, |_, x| C64::from([3.0, 6.0, 12.0][x]));
        let real =
            |width| raster.resampled(width, 1).iter().map(|value| value.re.round()).collect::<Vec<_>>();
        assert_eq!(real(2), [4.0, 10.0]);
        assert_eq!(real(6), [3.0, 3.0, 6.0, 6.0, 12.0, 12.0]);
        assert_eq!(fit_aspect(2.0, 100, 20), (40, 20));
    }
}
