//! Reads blocks of a matrix whose numbers lie at regular distances, whichever way round it is stored.

use std::ops::Range;

use super::bytes::{Bytes, with_buffer};
use super::dtype::{Dtype, Kind};
use super::spans::pieces;
use crate::error::Result;

/// Bytes fetched at once: they should still be in the second-level cache when they are decoded.
const TILE: usize = 256 << 10;
/// The longest piece of one point's history in a tile, so that a tile holds at least 16 points.
const HISTORY: usize = TILE / 16;
/// Reading over this many unwanted bytes costs about as much as another system call.
const GAP: usize = 16 << 10;

/// The value at point `p` of frame `f` starts at byte `start + p * point_stride + f * frame_stride`.
#[derive(Clone, Debug)]
pub struct Strided {
    pub bytes: Bytes,
    pub dtype: Dtype,
    pub start: usize,
    pub point_stride: usize,
    pub frame_stride: usize,
}

impl Strided {
    /// Writes the values of each frame to the start of a column of `out`, `pitch` numbers apart.
    pub fn read(
        &self,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
        pitch: usize,
    ) -> Result<()> {
        self.read_from(0, points, frames, out, pitch)
    }

    /// Reads the matrix of the same form that lies `offset` bytes further on.
    pub fn read_from(
        &self,
        offset: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
        pitch: usize,
    ) -> Result<()> {
        if points.is_empty() || frames.is_empty() {
            return Ok(());
        }
        let start = self.start + offset + points.start * self.point_stride + frames.start * self.frame_stride;
        if self.point_stride <= self.frame_stride {
            self.by_frame(start, points.len(), frames.len(), out, pitch)
        } else {
            self.by_point(start, points.len(), frames.len(), out, pitch)
        }
    }

    /// Each frame is stored in one piece.
    fn by_frame(
        &self,
        start: usize,
        points: usize,
        frames: usize,
        out: &mut [f64],
        pitch: usize,
    ) -> Result<()> {
        let ready = self.dtype == Dtype::native(Kind::F64) && self.point_stride == 8;
        if let (true, Bytes::Disk(disk, base)) = (ready, &self.bytes) {
            let direct = |frame: usize, target: &mut [f64]| {
                disk.read(base + (start + frame * self.frame_stride) as u64, bytemuck::cast_slice_mut(target))
            };
            if self.frame_stride == 8 * points && pitch == points {
                return direct(0, &mut out[..points * frames]);
            }
            if self.frame_stride > 8 * points + GAP {
                return (0..frames).try_for_each(|f| direct(f, &mut out[f * pitch..][..points]));
            }
        }
        for part in pieces(points, TILE / self.point_stride) {
            let (start, span) = (start + part.start * self.point_stride, self.span(&part, self.point_stride));
            self.tiles(start, span, frames, self.frame_stride, |rows, tile, step| {
                for (row, frame) in rows.enumerate() {
                    let target = &mut out[frame * pitch..][part.clone()];
                    self.dtype.decode(&tile[row * step..], self.point_stride, target);
                }
            })?;
        }
        Ok(())
    }

    /// Each point's history is stored in one piece, so tiles are transposed.
    fn by_point(
        &self,
        start: usize,
        points: usize,
        frames: usize,
        out: &mut [f64],
        pitch: usize,
    ) -> Result<()> {
        for part in pieces(frames, HISTORY / self.frame_stride.max(1)) {
            let (start, span) = (start + part.start * self.frame_stride, self.span(&part, self.frame_stride));
            self.tiles(start, span, points, self.point_stride, |rows, tile, step| {
                for (column, frame) in part.clone().enumerate() {
                    let target = &mut out[frame * pitch..][rows.clone()];
                    self.dtype.decode(&tile[column * self.frame_stride..], step, target);
                }
            })?;
        }
        Ok(())
    }

    fn span(&self, values: &Range<usize>, stride: usize) -> usize {
        (values.len() - 1) * stride + self.dtype.kind.size()
    }

    /// Visits `count` rows of `span` bytes that lie `stride` apart, a tile at a time. `visit` gets
    /// the rows, their bytes, and the distance between rows in those.
    fn tiles(
        &self,
        start: usize,
        span: usize,
        count: usize,
        stride: usize,
        mut visit: impl FnMut(Range<usize>, &[u8], usize),
    ) -> Result<()> {
        let close = stride <= span + GAP;
        let step = if close { stride.max(1) } else { span };
        for rows in pieces(count, TILE / step) {
            let first = start + rows.start * stride;
            match &self.bytes {
                Bytes::Memory(bytes) => visit(rows, &bytes[first..], stride),
                Bytes::Disk(disk, base) => with_buffer((rows.len() - 1) * step + span, |tile| {
                    let first = base + first as u64;
                    if close {
                        disk.read(first, tile)?;
                    } else {
                        for (row, target) in tile.chunks_exact_mut(span).enumerate() {
                            disk.read(first + (row * stride) as u64, target)?;
                        }
                    }
                    visit(rows, tile, step);
                    Result::<()>::Ok(())
                })?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::bytes::Room;
    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 150,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_block_holds_the_values_at_its_offsets(
            (points, frames) in prop_oneof![(1..40usize, 1..40usize), (30_000..70_000usize, 1..4usize), (1..20usize, 3000..9000usize)],
            (time_first, single, on_disk, whole) in any::<(bool, bool, bool, bool)>(),
            spacing in 1..3usize,
            cuts in proptest::array::uniform4(0.0..1.0f64),
        ) {
            let count = points * frames * spacing;
            let (kind, bytes) = match single {
                true => (Kind::F32, (0..count).flat_map(|i| (i as f32).to_ne_bytes()).collect()),
                false => (Kind::F64, (0..count).flat_map(|i| (i as f64).to_ne_bytes()).collect()),
            };
            let (p, f) = if time_first { (spacing, spacing * points) } else { (spacing * frames, spacing) };
            let matrix = Strided {
                bytes: Room::new(if on_disk { 0 } else { u64::MAX }).keep(bytes).unwrap(),
                dtype: Dtype::native(kind),
                start: 0,
                point_stride: p * kind.size(),
                frame_stride: f * kind.size(),
            };
            let range = |n: usize, a: f64, b: f64| (a.min(b) * n as f64) as usize..(a.max(b) * n as f64) as usize + 1;
            let rows = if whole { 0..points } else { range(points, cuts[0], cuts[1]) };
            let columns = range(frames, cuts[2], cuts[3]);
            let mut out = vec![-1.0; rows.len() * columns.len()];
            matrix.read(rows.clone(), columns.clone(), &mut out, rows.len()).unwrap();
            let expected = columns.flat_map(|j| rows.clone().map(move |i| (i * p + j * f) as f64));
            prop_assert!(out.into_iter().eq(expected));
        }
    }
}
