//! Reads and decodes a dataset one chunk or slab at a time.

use std::sync::Mutex;

use rayon::prelude::*;
use rust_hdf5::format::messages::filter::{FILTER_DEFLATE, reverse_filters_masked_bounded};
use rust_hdf5::{Complex64, FillValue, FilterPipeline, H5Dataset};

use super::super::contents::Array;
use super::super::guard::{damaged, guarded};
use crate::error::Result;
use crate::progress::lock;
use crate::source::Request;

/// Decoded bytes that one thread works on between two rounds of reading.
const BATCH: usize = 4 << 20;

/// A dataset as boxes that are read one at a time: its chunks, or else slabs.
pub struct Pieces<'a> {
    dataset: &'a H5Dataset,
    /// In HDF5's order, with at least one axis.
    pub shape: Vec<usize>,
    pub piece: Vec<usize>,
    pub piece_size: usize,
    pub item: usize,
    /// Those of the chunks. Slabs come decoded, and in this machine's byte order.
    pub filters: Option<FilterPipeline>,
}

impl<'a> Pieces<'a> {
    pub fn new(dataset: &'a H5Dataset, array: &Array) -> Result<Self> {
        let mut shape = if array.shape.is_empty() { vec![1] } else { array.shape.clone() };
        if array.column_major {
            shape.reverse();
        }
        let item = array.item_size();
        let (piece, filters): (Vec<usize>, _) = match dataset.chunk_dims().filter(|_| dataset.is_chunked()) {
            Some(chunk) => {
                let filters = FilterPipeline { filters: dataset.filters().map_err(damaged)? };
                (chunk.into_iter().map(|length| length as usize).collect(), Some(filters))
            }
            None => {
                let rows = BATCH / (item * shape[1..].iter().product::<usize>());
                ([&[rows.clamp(1, shape[0])], &shape[1..]].concat(), None)
            }
        };
        let size = piece.iter().try_fold(item, |size, length| size.checked_mul(*length));
        let piece_size = size.filter(|size| *size > 0 && piece.len() == shape.len());
        let piece_size = piece_size.ok_or_else(|| damaged("chunks have an impossible shape"))?;
        Ok(Self { dataset, shape, piece, piece_size, item, filters })
    }

    /// The values of a box that starts at the corner of a piece. Pieces are decoded in parallel.
    pub fn assemble(&self, origin: &[usize], extent: &[usize], request: &Request) -> Result<Vec<u8>> {
        let (item, size, piece, filters) = (self.item, self.piece_size, &self.piece, &self.filters);
        let all = Mutex::new(vec![0; extent.iter().product::<usize>() * item]);
        let mut corners = corners(origin, extent, piece).peekable();
        while corners.peek().is_some() {
            let batch = corners.by_ref().take(rayon::current_num_threads() * (BATCH / size).max(1));
            let batch: Vec<_> =
                batch.map(|corner| Ok((self.read(&corner)?, corner))).collect::<Result<_>>()?;
            batch.into_par_iter().try_for_each(|((raw, skipped), corner)| {
                let values = guarded(|| {
                    filters.iter().try_fold(raw, |raw, filters| unfilter(filters, raw, skipped, size))
                })?;
                let corner: Vec<usize> =
                    corner.iter().zip(origin).map(|(corner, origin)| corner - origin).collect();
                let kept = clipped(&corner, piece, extent);
                let mut all = lock(&all);
                for (from, to, count) in runs(&kept, piece, &corner, extent) {
                    all[to * item..][..count * item].copy_from_slice(&values[from * item..][..count * item]);
                }
                request.progress.advance(kept.iter().product::<usize>() * item)
            })?;
        }
        Ok(std::mem::take(&mut *lock(&all)))
    }

    /// The stored bytes of the piece at `corner`, and a bit for each filter that they did not pass.
    fn read(&self, corner: &[usize]) -> Result<(Vec<u8>, u32)> {
        if self.filters.is_none() {
            return Ok((self.slab(corner, &clipped(corner, &self.piece, &self.shape))?, 0));
        }
        self.stored(corner).map(Ok).unwrap_or_else(|| {
            // If a value of the chunk can be read all the same, the chunk was never written.
            self.slab(corner, &vec![1; corner.len()])?;
            Ok((self.fill()?.repeat(self.piece_size / self.item), u32::MAX))
        })
    }

    /// The chunk at `corner` as the file has it, if it does.
    pub fn stored(&self, corner: &[usize]) -> Option<(Vec<u8>, u32)> {
        let place =
            Vec::from_iter(corner.iter().zip(&self.piece).map(|(corner, chunk)| (corner / chunk) as u64));
        self.dataset.read_chunk_raw_at(&place).ok()
    }

    /// What stands for a value that was never written.
    pub fn fill(&self) -> Result<Vec<u8>> {
        Ok(match self.dataset.fill_value().map_err(damaged)? {
            FillValue::UserDefined(fill) if fill.len() == self.item => fill,
            _ => vec![0; self.item],
        })
    }

    pub fn slab(&self, corner: &[usize], extent: &[usize]) -> Result<Vec<u8>> {
        let rank = self.dataset.ndims().map_err(damaged)?;
        let wide = |list: &[usize]| list.iter().take(rank).map(|n| *n as u64).collect::<Vec<_>>();
        let (corner, extent, dataset) = (&wide(corner), &wide(extent), self.dataset);
        // The library asks only that the type has the size of a value.
        let bytes = match self.item {
            1 => dataset.read_slice::<u8>(corner, extent),
            2 => {
                dataset.read_slice::<u16>(corner, extent).map(|values| bytemuck::pod_collect_to_vec(&values))
            }
            4 => {
                dataset.read_slice::<u32>(corner, extent).map(|values| bytemuck::pod_collect_to_vec(&values))
            }
            8 => {
                dataset.read_slice::<u64>(corner, extent).map(|values| bytemuck::pod_collect_to_vec(&values))
            }
            _ => dataset
                .read_slice::<Complex64>(corner, extent)
                .map(|values| values.iter().flat_map(|z| [z.re, z.im]).flat_map(f64::to_ne_bytes).collect()),
        };
        bytes.map_err(damaged)
    }
}

/// Undoes the filters of a chunk of `size` bytes.
fn unfilter(pipeline: &FilterPipeline, mut bytes: Vec<u8>, mut skipped: u32, size: usize) -> Result<Vec<u8>> {
    let count = pipeline.filters.len().min(32) as u32;
    // The usual last filter is undone here, where a faster decoder is at hand.
    if pipeline.filters.last().is_some_and(|filter| filter.id == FILTER_DEFLATE)
        && skipped >> (count - 1) & 1 == 0
    {
        bytes = sirocco::decompress(sirocco::Format::Zlib, &bytes, size + 4096).map_err(damaged)?;
        skipped |= 1 << (count - 1);
    }
    if skipped.trailing_ones() < count {
        bytes = reverse_filters_masked_bounded(pipeline, &bytes, skipped, size).map_err(damaged)?;
    }
    if bytes.len() == size { Ok(bytes) } else { Err(damaged("a chunk has the wrong length")) }
}

/// The corners of the boxes of size `step` that cover a box, with the last axis varying fastest.
pub fn corners<'a>(
    origin: &'a [usize],
    extent: &'a [usize],
    step: &'a [usize],
) -> impl Iterator<Item = Vec<usize>> + 'a {
    let along = |axis: usize| extent[axis].div_ceil(step[axis]);
    (0..(0..origin.len()).map(along).product()).map(move |mut number: usize| {
        let mut corner = origin.to_vec();
        for axis in (0..corner.len()).rev() {
            corner[axis] += number % along(axis) * step[axis];
            number /= along(axis);
        }
        corner
    })
}

/// The part of a box at `corner` that lies within `shape`.
pub fn clipped(corner: &[usize], size: &[usize], shape: &[usize]) -> Vec<usize> {
    (0..shape.len()).map(|axis| size[axis].min(shape[axis] - corner[axis])).collect()
}

/// The copies that move a box of `extent`, from the start of an array of shape `source` to `corner`
/// in one of shape `target`: where from, where to, and how many values.
pub fn runs<'a>(
    extent: &'a [usize],
    source: &'a [usize],
    corner: &'a [usize],
    target: &'a [usize],
) -> impl Iterator<Item = (usize, usize, usize)> + 'a {
    let partial = (0..extent.len())
        .rfind(|axis| extent[*axis] != source[*axis] || extent[*axis] != target[*axis])
        .unwrap_or(0);
    let count: usize = extent[partial..].iter().product();
    (0..extent[..partial].iter().product()).map(move |mut row: usize| {
        let (mut from, mut to, mut from_stride, mut to_stride) = (0, 0, 1, 1);
        for axis in (0..extent.len()).rev() {
            let mut index = 0;
            if axis < partial {
                (index, row) = (row % extent[axis], row / extent[axis]);
            }
            (from, to) = (from + index * from_stride, to + (corner[axis] + index) * to_stride);
            (from_stride, to_stride) = (from_stride * source[axis], to_stride * target[axis]);
        }
        (from, to, count)
    })
}
