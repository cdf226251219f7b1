//! Fields at full resolution as one `.npy` array, with little of it in memory at a time.
//!
//! The data arrives by blocks of points, so each block is written to its place in every field. Where
//! the points are not in NumPy's order, or variables interleave, each field is then rearranged.

use std::ops::Range;

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::file::Draft;
use super::npy::Slots;
use super::pieces;
use crate::analysis::{Analysis, Fit};
use crate::error::Result;
use crate::linalg::{CMatrix, Scalar, split_parts};
use crate::progress::Progress;
use crate::source::{Geometry, Grid};

/// Values that are handled at once, where there is a choice.
const BATCH: usize = 1 << 20;

/// The points and the variables that one fit covers.
pub struct Fields<'a> {
    analysis: &'a Analysis,
    fit: &'a Fit,
    pub channels: Vec<usize>,
    /// All of them, unless the fit is of one column of a table.
    pub points: Range<usize>,
}

impl<'a> Fields<'a> {
    pub fn new(analysis: &'a Analysis, fit: &'a Fit) -> Self {
        let mut channels: Vec<usize> = fit.group.parts.iter().map(|part| part.channel).collect();
        channels.dedup();
        let points = match &fit.group.parts[..] {
            [part] if analysis.dataset.channels[part.channel].is_identity() => part.rows.clone(),
            _ => 0..analysis.layout().geometry.points(),
        };
        Self { analysis, fit, channels, points }
    }

    /// The length of each axis of a field, and the distance between neighbours as they are first written.
    fn axes(&self) -> Vec<(usize, usize)> {
        let mut axes = match &self.analysis.layout().geometry {
            Geometry::Grid(Grid { axes }) => axes.iter().map(|axis| (axis.length, axis.stride)).collect(),
            _ => vec![(self.points.len(), 1)],
        };
        axes.extend((self.channels.len() > 1).then_some((self.channels.len(), self.points.len())));
        axes
    }

    /// Writes an array whose `leading` axes count the fields. `stacked` gives the fit's coordinates
    /// for some of them, and the values are divided by `unit`.
    pub fn write<T: Scalar>(
        &self,
        file: &mut Draft,
        leading: &[usize],
        unit: f64,
        stacked: impl Fn(Range<usize>) -> CMatrix,
        progress: &Progress,
    ) -> Result<()> {
        let (axes, count) = (self.axes(), leading.iter().product::<usize>());
        let shape: Vec<usize> = leading.iter().copied().chain(axes.iter().map(|axis| axis.0)).collect();
        let label = format!("Writing {}", file.name());
        let slots = Slots::<T>::new(file, &shape)?;
        let (layout, reduced) = (self.analysis.layout(), &self.analysis.dataset.channels);
        let (all, size) = (layout.geometry.points(), self.points.len() * self.channels.len());
        // Unless the coordinates are the values, every batch reads the data again.
        let is_free = self.channels.iter().all(|channel| reduced[*channel].is_identity());
        let batch = if is_free { (BATCH / all).max(1) } else { (2 * layout.frames).max(64) };

        progress.begin(&label, count.div_ceil(batch) * all * self.channels.len());
        for some in pieces(0..count, batch) {
            let (first, stacked) = (some.start, stacked(some));
            for (place, channel) in self.channels.iter().enumerate() {
                let coordinates = split_parts(&self.fit.group.unstacked(&stacked, *channel), T::COMPLEX);
                let start = first * size + place * self.points.len();
                let put = |points, values| self.put(&slots, start, points, &values, unit);
                // Zeros, as the offset of most fits is, need no pass over the data unless it has holes.
                if !is_free && reduced[*channel].masked == 0 && coordinates.iter().all(|value| *value == 0.0)
                {
                    for points in pieces(0..all, (BATCH / coordinates.ncols()).max(1)) {
                        progress.advance(points.len())?;
                        put(points.clone(), DMatrix::zeros(points.len(), coordinates.ncols()))?;
                    }
                } else {
                    reduced[*channel].fields(&coordinates, progress, put)?;
                }
            }
        }
        if is_c_order(&axes) {
            return Ok(());
        }
        progress.begin(&format!("{label}, in NumPy's order"), count);
        let together = (BATCH / 8 / size).max(1);
        (0..count.div_ceil(together)).into_par_iter().try_for_each_init(Vec::new, |buffer, index| {
            let fields = together.min(count - index * together);
            let axes = [&[(fields, size)], &axes[..]].concat();
            rearrange(&slots, index * together * size, &axes, buffer, progress)?;
            progress.advance(fields)
        })
    }

    /// Writes a block, which has a column for each part of each field. The first field begins at `start`.
    fn put<T: Scalar>(
        &self,
        slots: &Slots<T>,
        start: usize,
        block: Range<usize>,
        values: &DMatrix<f64>,
        unit: f64,
    ) -> Result<()> {
        let kept = block.start.max(self.points.start)..block.end.min(self.points.end);
        let (rows, size) =
            (kept.start - block.start..kept.end - block.start, self.points.len() * self.channels.len());
        let (start, parts) = (start + kept.start - self.points.start, size_of::<T>() / size_of::<f64>());
        let is_whole = rows.len() == size;
        let mut piece: Vec<T> = Vec::new();
        for (index, field) in values.as_slice().chunks_exact(parts * block.len()).enumerate() {
            let (real, imaginary) = (&field[rows.clone()], &field[field.len() - block.len()..][rows.clone()]);
            let value = |(re, im): (&f64, &f64)| T::from_c64(crate::linalg::C64::new(re / unit, im / unit));
            piece.extend(real.iter().zip(imaginary).map(value));
            if !is_whole {
                slots.put(start + index * size, &piece)?;
                piece.clear();
            }
        }
        slots.put(start, &piece)
    }
}

fn is_c_order(axes: &[(usize, usize)]) -> bool {
    let within = |axis: usize| axes[axis + 1..].iter().map(|axis| axis.0).product::<usize>();
    axes.iter().enumerate().all(|(axis, (length, stride))| *length == 1 || *stride == within(axis))
}

/// Rewrites the values from `start`, which lie as `axes` say, with the last axis fastest.
fn rearrange<T: Scalar>(
    slots: &Slots<T>,
    mut start: usize,
    axes: &[(usize, usize)],
    buffer: &mut Vec<T>,
    progress: &Progress,
) -> Result<()> {
    let offsets = |axes: &[(usize, usize)]| {
        let extend = |outer: Vec<usize>, &(length, stride): &(usize, usize)| {
            outer.into_iter().flat_map(|offset| (0..length).map(move |i| offset + i * stride)).collect()
        };
        axes.iter().fold(vec![0], extend)
    };
    // A table for the outer axes and one for the inner are far smaller than one for all.
    let (outer, inner) = axes.split_at(axes.len().div_ceil(2).min(axes.len() - 1));
    let (outer, inner) = (offsets(outer), offsets(inner));
    buffer.resize(outer.len() * inner.len(), T::zero());
    slots.get(start, buffer)?;
    let mut piece = Vec::new();
    for lines in outer.chunks((BATCH / 32 / inner.len()).max(1)) {
        piece.clear();
        lines.iter().for_each(|line| piece.extend(inner.iter().map(|offset| buffer[line + offset])));
        slots.put(start, &piece)?;
        start += piece.len();
        progress.check()?;
    }
    Ok(())
}
