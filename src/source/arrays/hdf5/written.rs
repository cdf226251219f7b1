//! How much of a dataset was written, by a run that stopped early or is still going.

use rust_hdf5::H5Dataset;

use super::super::contents::{Blanks, Written};
use super::pieces::{Pieces, clipped, corners};
use crate::error::Result;
use crate::source::Request;
use crate::source::dtype::Dtype;

/// Fewer blank values than this at the end may be a signal that has come to rest.
const FEWEST_BLANKS: usize = 10;
/// The frames that show whether the data fades away.
const FADING: usize = 4;

/// The only axis that has no limit, or else the only one whose last chunk is absent.
pub fn growing_axis(dataset: &H5Dataset, pieces: &Pieces) -> Option<usize> {
    let only = |test: &dyn Fn(usize) -> bool| {
        let mut axes = (0..pieces.shape.len()).filter(|axis| test(*axis));
        axes.next().filter(|_| axes.next().is_none())
    };
    let limits = dataset.max_shape().ok().filter(|_| pieces.filters.is_some())?;
    let is_unfinished = |axis: usize| {
        let mut corner = vec![0; pieces.shape.len()];
        corner[axis] = pieces.shape[axis] - 1;
        corner[axis] >= pieces.piece[axis] && pieces.stored(&corner).is_none()
    };
    only(&|axis| limits.get(axis) == Some(&None)).or_else(|| only(&is_unfinished))
}

/// How far along `axis` the dataset was written, if its last frame is blank.
///
/// An absent chunk is certain. Within a chunk or a contiguous dataset, unwritten frames show only
/// as the fill value, and the usual fill value, zero, may as well have been measured.
pub fn frames(pieces: &Pieces, dtype: Dtype, axis: usize, request: &Request) -> Result<Option<Written>> {
    let (shape, piece, fill) = (&pieces.shape, &pieces.piece, pieces.fill()?);
    // One value usually settles it.
    let mut probe: Vec<usize> = shape.iter().map(|length| length / 2).collect();
    probe[axis] = shape[axis] - 1;
    if pieces.filters.is_none() && pieces.slab(&probe, &vec![1; shape.len()])? != fill {
        return Ok(None);
    }
    let (mut origin, mut layer) = (vec![0; shape.len()], shape.clone());
    layer[axis] = 1;
    let (mut filled, mut peaks, mut stored) = (vec![false; shape[axis]], vec![0.0; shape[axis]], 0);
    let (size, mut numbers, mut seen) = (dtype.kind.size(), Vec::new(), 0);
    for start in (0..shape[axis]).step_by(piece[axis]).rev() {
        origin[axis] = start;
        for corner in corners(&origin, &layer, piece) {
            request.progress.check()?;
            if pieces.filters.is_some() && pieces.stored(&corner).is_none() {
                continue;
            }
            let extent = clipped(&corner, piece, shape);
            stored = stored.max(start + extent[axis]);
            let run = extent[axis + 1..].iter().product::<usize>() * pieces.item;
            let values = pieces.assemble(&corner, &extent, request)?;
            numbers.resize(values.len() / size, 0.0);
            dtype.decode(&values, size, &mut numbers);
            let runs = values.chunks(run).zip(numbers.chunks(run / size));
            for ((values, numbers), frame) in runs.zip((start..start + extent[axis]).cycle()) {
                filled[frame] = filled[frame] || values.chunks(pieces.item).any(|value| value != fill);
                peaks[frame] = numbers.iter().fold(peaks[frame], |peak: f64, value| peak.max(value.abs()));
            }
            if filled[shape[axis] - 1] {
                return Ok(None);
            }
            // Only the last frames that hold values need their true peaks.
            if seen >= FADING && !filled[start..start + extent[axis]].contains(&false) {
                break;
            }
        }
        seen += filled[start..].iter().take(piece[axis]).filter(|filled| **filled).count();
    }
    let Some(last) = filled.iter().rposition(|filled| *filled) else {
        // Nothing shows where such a variable ends, so it cuts no other.
        return Ok(Some(Written { stored: shape[axis], filled: 0, blanks: Blanks::Data }));
    };
    let has_pauses = filled[..last].iter().skip_while(|filled| !**filled).any(|filled| !filled);
    // A chunk is stored once some of it is written.
    let touched = if pieces.filters.is_some() { (stored - 1) / piece[axis] * piece[axis] + 1 } else { 0 };
    let values = (shape[axis] - 1 - last) * layer.iter().product::<usize>();
    let (filled, blanks) = match () {
        _ if has_pauses => (last + 1, Blanks::Data),
        _ if fill.iter().any(|byte| *byte != 0) => (last + 1, Blanks::Unwritten),
        _ if stored < shape[axis] => (touched.max(last + 1), Blanks::Unwritten),
        _ if touched > last + 1 || values < FEWEST_BLANKS => (last + 1, Blanks::Data),
        // A run that stopped after one frame could not be fitted anyway, and an impulse can.
        _ if last == 0 && request.follow.is_none() => (1, Blanks::Data),
        _ if fades(&peaks[..=last], dtype.kind.is_float()) => (last + 1, Blanks::Data),
        _ => (last + 1, Blanks::Doubtful),
    };
    Ok(Some(Written { stored, filled, blanks }))
}

/// Whether frames whose greatest magnitudes are `peaks` were about to reach zero.
fn fades(peaks: &[f64], is_float: bool) -> bool {
    let recent = &peaks[peaks.len().saturating_sub(FADING)..];
    let [.., before, last] = *recent else { return false };
    let floor = 0.01 * peaks.iter().copied().fold(0.0, f64::max);
    (!is_float && last <= 1.0)
        || recent.iter().all(|peak| *peak <= floor)
        || (recent.is_sorted_by(|a, b| a > b) && last <= 2.0 * (before - last))
}
