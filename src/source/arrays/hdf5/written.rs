//! How much of a dataset was written, by a run that stopped early or is still going.

use rust_hdf5::H5Dataset;

use super::pieces::{Pieces, clipped, corners};
use crate::error::Result;
use crate::source::Request;

/// Fewer blank values than this at the end may be a signal that has come to rest.
const FEWEST_BLANKS: usize = 10;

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

/// The frames along `axis` that were written, if some at the end were not.
///
/// An absent chunk is certain. Within a chunk or a contiguous dataset, unwritten frames show only
/// as the fill value, which is trusted unless frames like that also occur among the others.
pub fn frames(pieces: &Pieces, axis: usize, request: &Request) -> Result<Option<usize>> {
    let (shape, piece, fill) = (&pieces.shape, &pieces.piece, pieces.fill()?);
    // One value usually settles it.
    let mut probe: Vec<usize> = shape.iter().map(|length| length / 2).collect();
    probe[axis] = shape[axis] - 1;
    if pieces.filters.is_none() && pieces.slab(&probe, &vec![1; shape.len()])? != fill {
        return Ok(None);
    }
    let (mut origin, mut layer) = (vec![0; shape.len()], shape.clone());
    layer[axis] = 1;
    let (mut filled, mut stored) = (vec![false; shape[axis]], 0);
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
            for (values, frame) in values.chunks(run).zip((start..start + extent[axis]).cycle()) {
                filled[frame] = filled[frame] || values.chunks(pieces.item).any(|value| value != fill);
            }
            if filled[shape[axis] - 1] {
                return Ok(None);
            }
            if !filled[start..start + extent[axis]].contains(&false) {
                break;
            }
        }
    }
    let Some(last) = filled.iter().rposition(|filled| *filled) else { return Ok(None) };
    let has_pauses = filled[..last].iter().skip_while(|filled| !**filled).any(|filled| !filled);
    let blanks = (shape[axis] - 1 - last) * layer.iter().product::<usize>();
    let end = if has_pauses || (blanks < FEWEST_BLANKS && stored == shape[axis]) { stored } else { last + 1 };
    Ok(Some(end).filter(|end| *end < shape[axis]))
}
