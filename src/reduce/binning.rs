//! Box averages of fields over a region, gathered block by block.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use nalgebra::DMatrix;

use super::blocks::{Block, Reader};
use super::{Canvas, Patch, Region};
use crate::linalg::{View, column, mul};
use crate::progress::lock;
use crate::source::{Geometry, Source};

/// The most values that one accumulator holds.
const VALUES: usize = 8_000_000;
/// A picture this small is kept whole, so that zooming into it needs no reading.
const SMALL: usize = 40_000;
/// A larger one is averaged to fit in this many rows and columns, which fills a large terminal.
const SCREEN: (f64, f64) = (100.0, 230.0);
/// The most cells along a 1-D field.
const LINE: usize = 512;

/// Sums of some fields over the cells of a region.
pub struct Accumulator {
    source: Arc<dyn Source>,
    region: Region,
    height: usize,
    width: usize,
    /// The cell of each scattered point.
    scattered: Option<Vec<Option<usize>>>,
    sums: Mutex<Sums>,
}

struct Sums {
    /// A column for each cell that has a point, in the order of `cells`.
    values: Vec<f64>,
    cells: Vec<usize>,
    /// For each cell: its column, and its points that are not masked.
    slots: Vec<Option<(usize, usize)>>,
    fields: usize,
}

impl Accumulator {
    /// For `fields` fields, at the resolution of a patch of this variable.
    pub fn for_patch(reader: &Reader, region: &Region, fields: usize) -> Self {
        let canvas = Canvas::new(&reader.layout().geometry);
        let (rows, columns) = (region.rows.len(), region.columns.len());
        // The size must not depend on `fields`, so that all pictures of a region line up.
        let budget = VALUES / reader.columns().min(reader.points()).min(2000);
        let is_grid = !matches!(canvas.geometry, Geometry::Scattered { .. });
        let (height, width) = if !canvas.is_picture() {
            (1, columns.min(LINE))
        } else if is_grid && rows * columns <= SMALL.min(budget) {
            (rows, columns)
        } else {
            let aspect = canvas.aspect(region);
            let height = SCREEN.0.min(SCREEN.1 / aspect).min((budget as f64 / aspect).sqrt());
            ((height as usize).clamp(1, rows), ((height * aspect) as usize).clamp(1, columns))
        };
        Self::new(reader, region, (height, width), fields)
    }

    pub fn new(reader: &Reader, region: &Region, (height, width): (usize, usize), fields: usize) -> Self {
        let is_grid = !matches!(reader.layout().geometry, Geometry::Scattered { .. });
        let sums = Sums { values: Vec::new(), cells: Vec::new(), slots: vec![None; height * width], fields };
        let source = reader.source.clone();
        let mut all =
            Self { source, region: region.clone(), height, width, scattered: None, sums: Mutex::new(sums) };
        all.scattered = (!is_grid).then(|| all.cells(0..reader.points()));
        all
    }

    /// The number of cells down and across.
    pub fn size(&self) -> (usize, usize) {
        (self.height, self.width)
    }

    /// The cell of each point, if it lies in the region.
    fn cells(&self, points: Range<usize>) -> Vec<Option<usize>> {
        if let Some(cells) = &self.scattered {
            return cells[points].to_vec();
        }
        let (canvas, Region { slice, rows, columns }) =
            (Canvas::new(&self.source.layout().geometry), &self.region);
        let cell = |point| {
            let [z, y, x] = canvas.locate(point);
            (z == *slice && rows.contains(&y) && columns.contains(&x)).then(|| {
                (y - rows.start) * self.height / rows.len() * self.width
                    + (x - columns.start) * self.width / columns.len()
            })
        };
        points.map(cell).collect()
    }

    /// Adds a block's frames, or their combinations by the columns of `lift`.
    pub fn add(&self, block: &Block, lift: Option<&DMatrix<f64>>) {
        let (points, pixels) = (block.points.clone(), self.region.rows.len() * self.region.columns.len());
        // Where a cell holds few points, summing them saves less than the lift does.
        match lift.filter(|lift| pixels < 16 * self.height * self.width && 2 * lift.ncols() < lift.nrows()) {
            Some(lift) => self.add_values(points, mul(block.view(), lift).as_slice(), &block.masked, None),
            None => self.add_values(points, block.values, &block.masked, lift),
        }
    }

    /// Adds fields at `points`, stored one after the other. `masked` lists rows to skip.
    pub fn add_values(
        &self,
        points: Range<usize>,
        values: &[f64],
        masked: &[usize],
        lift: Option<&DMatrix<f64>>,
    ) {
        let (cells, rows) = (self.cells(points.clone()), points.len());
        let mut touched: Vec<usize> = cells.iter().flatten().copied().collect();
        touched.dedup();
        touched.sort_unstable();
        touched.dedup();

        // Neighbouring points mostly share a cell, so they are summed as runs.
        let mut runs: Vec<(usize, Range<usize>)> = Vec::new();
        let mut counts = vec![0; touched.len()];
        let mut masked = masked.iter().peekable();
        for (row, cell) in cells.into_iter().enumerate() {
            let (None, Some(cell)) = (masked.next_if_eq(&&row), cell) else { continue };
            match runs.last_mut() {
                Some((local, run)) if run.end == row && touched[*local] == cell => run.end += 1,
                _ => runs.push((touched.partition_point(|other| *other < cell), row..row + 1)),
            }
        }
        runs.iter().for_each(|(local, run)| counts[*local] += run.len());
        let count = values.len() / rows;
        let mut local = DMatrix::zeros(count, touched.len());
        // A few cells at a time, so that their columns stay in the cache.
        for runs in runs.chunks(64) {
            for (field, values) in values.chunks_exact(rows).enumerate() {
                let sums = &mut local.as_mut_slice()[field..];
                runs.iter()
                    .for_each(|(cell, run)| sums[cell * count] += values[run.clone()].iter().sum::<f64>());
            }
        }
        if let Some(lift) = lift {
            local = mul(View::of(lift).transpose(), &local);
        }

        let mut sums = lock(&self.sums);
        let Sums { values, cells, slots, fields } = &mut *sums;
        for (i, cell) in touched.into_iter().enumerate() {
            let (slot, count) = slots[cell].get_or_insert_with(|| {
                cells.push(cell);
                values.resize(cells.len() * *fields, 0.0);
                (cells.len() - 1, 0)
            });
            *count += counts[i];
            values[*slot * *fields..]
                .iter_mut()
                .zip(column(&local, i))
                .for_each(|(sum, value)| *sum += value);
        }
    }

    /// The averages, combined by the columns of `lift` if there is one, times `unit`.
    pub fn finish(self, lift: Option<&DMatrix<f64>>, unit: f64) -> Patch {
        let Sums { mut values, cells, slots, fields } = std::mem::replace(
            &mut *lock(&self.sums),
            Sums { values: Vec::new(), cells: Vec::new(), slots: Vec::new(), fields: 0 },
        );
        for (slot, count) in slots.iter().flatten().filter(|(_, count)| *count > 1) {
            values[slot * fields..][..fields].iter_mut().for_each(|sum| *sum /= *count as f64);
        }
        let directions = lift.map_or(fields, DMatrix::ncols);
        if let Some(lift) = lift {
            // In place, since fresh memory costs more than the product. A lift never adds columns.
            for first in (0..cells.len()).step_by(512) {
                let count = 512.min(cells.len() - first);
                let averages = View::from_slice(&values[first * fields..][..count * fields], fields, count);
                let lifted = mul(View::of(lift).transpose(), averages);
                values[first * directions..][..lifted.len()].copy_from_slice(lifted.as_slice());
            }
            values.truncate(directions * cells.len());
        }
        let basis = DMatrix::from_vec(directions, cells.len(), values);
        let owners = match self.scattered {
            Some(_) => reach(&slots.iter().map(Option::is_some).collect::<Vec<_>>(), self.height, self.width),
            None => (0..slots.len()).map(Some).collect(),
        };
        let column =
            |owner: Option<usize>| slots[owner?].filter(|(_, count)| *count > 0).map(|(slot, _)| slot);
        let cells = owners.into_iter().map(column).collect();
        Patch {
            region: self.region,
            height: self.height,
            width: self.width,
            cells,
            basis,
            unit,
            recent: Mutex::default(),
        }
    }
}

/// For each cell, the nearest occupied cell that reaches it. A cell reaches about as far as its own
/// neighbours lie, so a coarse part of a mesh is filled and a hole in a fine part stays open.
fn reach(occupied: &[bool], height: usize, width: usize) -> Vec<Option<usize>> {
    const NEIGHBOURS: usize = 5;
    let around = |cell: usize, radius: usize| {
        let (y, x) = (cell / width, cell % width);
        let span = move |centre: usize, length: usize| {
            centre.saturating_sub(radius)..(centre + radius + 1).min(length)
        };
        span(y, height).flat_map(move |row| {
            span(x, width)
                .map(move |column| (row * width + column, row.abs_diff(y).pow(2) + column.abs_diff(x).pow(2)))
        })
    };
    let mut nearest: Vec<Option<(usize, usize)>> = vec![None; occupied.len()];
    for cell in (0..occupied.len()).filter(|cell| occupied[*cell]) {
        let (mut radius, mut distances) = (1, Vec::new());
        while distances.len() <= NEIGHBOURS && radius < 4 * height.max(width) {
            radius *= 2;
            let near = around(cell, radius)
                .filter(|(other, squared)| occupied[*other] && *squared <= radius * radius);
            distances = near.map(|(_, squared)| squared).collect();
        }
        distances.sort_unstable();
        let squared = distances.get(NEIGHBOURS).or(distances.last()).map_or(0, |squared| squared / 2);
        for (other, distance) in around(cell, squared.isqrt()).filter(|(_, distance)| *distance <= squared) {
            if nearest[other].is_none_or(|(best, _)| distance < best) {
                nearest[other] = Some((distance, cell));
            }
        }
    }
    nearest.into_iter().map(|found| found.map(|(_, cell)| cell)).collect()
}
