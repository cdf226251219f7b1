//! The values of HDF5 datasets: in place if they are contiguous, and else decoded chunk by chunk.

use std::path::PathBuf;
use std::sync::Mutex;

use rayon::prelude::*;
use rust_hdf5::format::messages::filter::{FILTER_DEFLATE, reverse_filters_masked_bounded};
use rust_hdf5::{Complex64, FillValue, FilterPipeline, H5Dataset, H5File, StorageLayout};

use super::super::contents::{Archive, Array, Part};
use super::super::guard::{damaged, guarded};
use super::headers::Headers;
use crate::error::{Error, Result};
use crate::progress::lock;
use crate::source::Request;
use crate::source::bytes::Bytes;

/// Bytes that are assembled in memory on their way to the temporary file.
const BAND: usize = 64 << 20;
/// Decoded bytes that one thread works on between two rounds of reading.
const BATCH: usize = 4 << 20;
/// Past a gigabyte, a dataset may be at most this many times larger than its file.
const BEST_RATIO: usize = 2000;

/// How a listed array is stored.
pub struct Stored {
    pub path: String,
    pub big_endian: bool,
    pub has_scales: bool,
}

/// An open file and the arrays that were listed in it.
pub struct Datasets {
    pub path: PathBuf,
    pub file: H5File,
    pub bytes: Bytes,
    pub length: usize,
    pub headers: Headers,
    pub list: Vec<(Array, Stored)>,
}

impl Archive for Datasets {
    fn load(&self, arrays: &[usize], request: &Request) -> Result<Vec<Vec<Part>>> {
        let size = |index: &usize| self.list[*index].0.count() * self.list[*index].0.item_size();
        let mut parts =
            guarded(|| arrays.iter().map(|index| self.in_place(*index)).collect::<Result<Vec<_>>>())?;
        let mut rest: Vec<_> = arrays.iter().zip(&mut parts).filter(|(_, parts)| parts.is_empty()).collect();
        request
            .progress
            .begin("Decompressing", rest.iter().map(|(index, _)| size(index)).fold(0, usize::saturating_add));

        let (path, list, length) = (&self.path, &self.list, self.length);
        let decode_all = |file: &H5File, share: &mut [(&usize, &mut Vec<Part>)]| {
            for (index, parts) in share {
                let (array, stored) = &list[**index];
                **parts =
                    decode(&file.dataset(&stored.path).map_err(damaged)?, array, stored, length, request)?;
            }
            Ok(())
        };
        if rest.len() < 4 {
            guarded(|| decode_all(&self.file, &mut rest))?;
        } else {
            // A handle cannot be shared between threads, so each opens its own.
            let share = rest.len().div_ceil(rayon::current_num_threads());
            rest.par_chunks_mut(share)
                .try_for_each(|share| guarded(|| decode_all(&super::open(path)?, share)))?;
        }
        Ok(parts)
    }

    fn written(&self, index: usize, axis: usize, request: &Request) -> Result<Option<usize>> {
        let (array, stored) = &self.list[index];
        guarded(|| {
            let dataset = self.file.dataset(&stored.path).map_err(damaged)?;
            if !dataset.is_chunked() || array.count() * array.item_size() > largest(self.length) {
                return Ok(None);
            }
            let Pieces { shape, piece, .. } = Pieces::new(&dataset, array)?;
            let axis = if array.column_major { shape.len() - 1 - axis } else { axis };
            let (mut origin, mut layer) = (vec![0; shape.len()], shape.clone());
            layer[axis] = 1;
            for start in (0..shape[axis]).step_by(piece[axis]).rev() {
                origin[axis] = start;
                for corner in corners(&origin, &layer, &piece) {
                    request.progress.check()?;
                    if dataset.read_chunk_raw_at(&chunk_at(&corner, &piece)).is_ok() {
                        return Ok(Some(start + piece[axis]).filter(|end| *end < shape[axis]));
                    }
                }
            }
            Ok(None)
        })
    }
}

impl Datasets {
    /// The parts of an array that can be read where it is; none otherwise.
    fn in_place(&self, index: usize) -> Result<Vec<Part>> {
        let (array, stored) = &self.list[index];
        let size = array.count() * array.item_size();
        let Some(start) = self.headers.offset(&stored.path, size) else { return Ok(Vec::new()) };
        array.check_fits(size, self.length.saturating_sub(start) as u64)?;
        Ok(array.interleaved(&self.bytes, stored.big_endian, start))
    }
}

/// The most bytes that a dataset may take.
fn largest(file_length: usize) -> usize {
    file_length.saturating_mul(BEST_RATIO).max(1 << 30)
}

/// The place among the chunks of the one at `corner`.
fn chunk_at(corner: &[usize], chunk: &[usize]) -> Vec<u64> {
    corner.iter().zip(chunk).map(|(corner, chunk)| (corner / chunk) as u64).collect()
}

/// Decodes a dataset into memory or into the temporary file.
fn decode(
    dataset: &H5Dataset,
    array: &Array,
    stored: &Stored,
    file_length: usize,
    request: &Request,
) -> Result<Vec<Part>> {
    let pieces = Pieces::new(dataset, array)?;
    let (shape, item) = (&pieces.shape, array.item_size());
    let size = array.count() * item;
    let elsewhere = dataset.storage_layout().is_ok_and(|layout| layout == StorageLayout::Virtual);
    if !elsewhere && size.max(pieces.piece_size) > largest(file_length) {
        let (name, size) = (&array.name, crate::text::bytes(size as u64));
        return Err(Error::invalid(format!(
            "{name} would take {size}, over {BEST_RATIO} times the size of the file"
        )));
    }
    let origin = vec![0; shape.len()];
    let bytes = if request.room.take_memory(size as u64) {
        pieces.assemble(&origin, shape, request)?.into()
    } else {
        let (disk, start) = request.room.take_disk(size as u64)?;
        // Bands of whole pieces, cut along the slowest axes so that they are written in long runs.
        let mut band = shape.clone();
        for axis in 0..band.len() {
            let others = band.iter().product::<usize>() / band[axis] * item;
            band[axis] = ((BAND / others / pieces.piece[axis]).max(1) * pieces.piece[axis]).min(shape[axis]);
        }
        for corner in corners(&origin, shape, &band) {
            let extent = clipped(&corner, &band, shape);
            let bytes = pieces.assemble(&corner, &extent, request)?;
            runs(&extent, &extent, &corner, shape).try_for_each(|(from, to, count)| {
                disk.write(start + (to * item) as u64, &bytes[from * item..][..count * item])
            })?;
        }
        Bytes::Disk(disk, start)
    };
    let big_endian = if pieces.filters.is_some() { stored.big_endian } else { cfg!(target_endian = "big") };
    Ok(array.interleaved(&bytes, big_endian, 0))
}

/// A dataset as boxes that are read one at a time: its chunks, or else slabs.
struct Pieces<'a> {
    dataset: &'a H5Dataset,
    /// In HDF5's order, with at least one axis.
    shape: Vec<usize>,
    piece: Vec<usize>,
    piece_size: usize,
    item: usize,
    /// Those of the chunks. Slabs come decoded, and in this machine's byte order.
    filters: Option<FilterPipeline>,
}

impl<'a> Pieces<'a> {
    fn new(dataset: &'a H5Dataset, array: &Array) -> Result<Self> {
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
    fn assemble(&self, origin: &[usize], extent: &[usize], request: &Request) -> Result<Vec<u8>> {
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
        self.dataset.read_chunk_raw_at(&chunk_at(corner, &self.piece)).or_else(|_| {
            // If a value of the chunk can be read all the same, the chunk was never written.
            self.slab(corner, &vec![1; corner.len()])?;
            let fill = match self.dataset.fill_value().map_err(damaged)? {
                FillValue::UserDefined(fill) if fill.len() == self.item => fill,
                _ => vec![0; self.item],
            };
            Ok((fill.repeat(self.piece_size / self.item), u32::MAX))
        })
    }

    fn slab(&self, corner: &[usize], extent: &[usize]) -> Result<Vec<u8>> {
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
fn corners<'a>(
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
fn clipped(corner: &[usize], size: &[usize], shape: &[usize]) -> Vec<usize> {
    (0..shape.len()).map(|axis| size[axis].min(shape[axis] - corner[axis])).collect()
}

/// The copies that move a box of `extent`, from the start of an array of shape `source` to `corner`
/// in one of shape `target`: where from, where to, and how many values.
fn runs<'a>(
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
