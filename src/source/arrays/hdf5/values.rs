//! The values of HDF5 datasets: in place if they are contiguous, and else decoded chunk by chunk.

use std::path::PathBuf;

use rayon::prelude::*;
use rust_hdf5::{H5Dataset, H5File, StorageLayout};

use super::super::contents::{Archive, Array, Part, Written};
use super::super::guard::{damaged, guarded};
use super::headers::Headers;
use super::pieces::{Pieces, clipped, corners, runs};
use super::written;
use crate::error::{Error, Result};
use crate::source::Request;
use crate::source::bytes::Bytes;
use crate::source::dtype::Dtype;

/// Bytes that are assembled in memory on their way to the temporary file.
const BAND: usize = 16 << 20;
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

    fn growing_axis(&self, index: usize) -> Option<usize> {
        self.inspect(index, |dataset, pieces| Ok(written::growing_axis(dataset, pieces))).ok()?
    }

    fn written(&self, index: usize, axis: usize, request: &Request) -> Result<Option<Written>> {
        let (array, stored) = &self.list[index];
        let quiet = Request { progress: &request.progress.quiet(), ..*request };
        self.inspect(index, |_, pieces| written::frames(pieces, dtype(array, stored, pieces), axis, &quiet))
    }

    fn is_in_place(&self, index: usize) -> bool {
        guarded(|| self.in_place(index)).is_ok_and(|parts| !parts.is_empty())
    }
}

impl Datasets {
    /// Looks at how a dataset was written. MATLAB writes its arrays whole.
    fn inspect<T>(
        &self,
        index: usize,
        look: impl Fn(&H5Dataset, &Pieces) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let (array, stored) = &self.list[index];
        if array.column_major || array.count() * array.item_size() > largest(self.length) {
            return Ok(None);
        }
        guarded(|| {
            let dataset = self.file.dataset(&stored.path).map_err(damaged)?;
            let pieces = Pieces::new(&dataset, array)?;
            if pieces.piece_size > largest(self.length) { Ok(None) } else { look(&dataset, &pieces) }
        })
    }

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
    Ok(array.interleaved(&bytes, dtype(array, stored, &pieces).big_endian, 0))
}

/// The type of the numbers that `pieces` give.
fn dtype(array: &Array, stored: &Stored, pieces: &Pieces) -> Dtype {
    let big_endian = if pieces.filters.is_some() { stored.big_endian } else { cfg!(target_endian = "big") };
    Dtype { kind: array.kind, big_endian }
}
