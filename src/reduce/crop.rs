//! A box cut out of each frame.

use std::ops::Range;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::settings::{Crop, Value};
use crate::source::{Axis, Geometry, Grid, Layout, Source};

/// Reading this many unwanted points costs about as much as starting another read.
const GAP: usize = 512;
/// The most values that one read of the whole source takes.
const READ_VALUES: usize = 1 << 17;

struct Cropped {
    whole: Arc<dyn Source>,
    layout: Layout,
    /// For each axis: how it runs in the box, where the box starts, and its stride in the whole.
    axes: Vec<(Axis, usize, usize)>,
}

pub fn crop(whole: Arc<dyn Source>, crop: Option<&Crop>) -> Result<Arc<dyn Source>> {
    let Some(crop) = crop else { return Ok(whole) };
    let refuse = |cause: String| Error::invalid(format!("--crop {}: {cause}", crop.show()));
    let Geometry::Grid(grid) = &whole.layout().geometry else {
        return Err(refuse("only data on a grid can be cropped".into()));
    };
    let shape = crate::source::shape_text(&whole.layout().geometry.shape());
    if crop.0.len() != grid.axes.len() {
        return Err(refuse(format!(
            "a frame is {shape}, so give one range for each of its {} axes",
            grid.axes.len()
        )));
    }
    let ranges: Vec<Range<usize>> =
        crop.0.iter().zip(&grid.axes).map(|(span, axis)| span.within(axis.length)).collect();
    if ranges.iter().any(Range::is_empty) {
        return Err(refuse(format!("this lies outside the frame, which is {shape}")));
    }
    let cut = |(axis, range): (&Axis, &Range<usize>)| {
        let faster = grid.axes.iter().zip(&ranges).filter(|(other, _)| other.stride < axis.stride);
        let inner = Axis {
            name: axis.name.clone(),
            unit: axis.unit.clone(),
            length: range.len(),
            stride: faster.map(|(_, range)| range.len()).product(),
            coordinates: axis.coordinates.as_ref().map(|all| all[range.clone()].to_vec()),
        };
        (inner, range.start, axis.stride)
    };
    let axes: Vec<_> = grid.axes.iter().zip(&ranges).map(cut).collect();
    let geometry = Geometry::Grid(Grid { axes: axes.iter().map(|(axis, ..)| axis.clone()).collect() });
    let mut cropped = Cropped { layout: Layout { geometry, ..whole.layout().clone() }, whole, axes };
    if let Some(weights) = cropped.layout.weights.take() {
        let points = 0..cropped.layout.geometry.points();
        cropped.layout.weights = Some(points.map(|point| weights[cropped.origin(point)]).collect());
    }
    Ok(Arc::new(cropped))
}

impl Cropped {
    /// A point's number in the whole frame. It rises with `point`.
    fn origin(&self, point: usize) -> usize {
        self.axes.iter().map(|(axis, start, stride)| (start + axis.index(point)) * stride).sum()
    }
}

impl Source for Cropped {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(
        &self,
        variable: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
    ) -> Result<()> {
        let origins: Vec<usize> = points.map(|point| self.origin(point)).collect();
        gather(&*self.whole, variable, &origins, frames, out)
    }

    fn clean(&self) -> Option<Arc<dyn Source>> {
        Some(Arc::new(Self {
            whole: self.whole.clean()?,
            layout: self.layout.clone(),
            axes: self.axes.clone(),
        }))
    }
}

/// As [`Source::read`], for any rising points.
pub fn gather(
    whole: &dyn Source,
    variable: usize,
    origins: &[usize],
    frames: Range<usize>,
    out: &mut [f64],
) -> Result<()> {
    let columns = out.len() / origins.len();
    let (mut done, mut buffer) = (0, Vec::new());
    for close in origins.chunk_by(|a, b| b - a <= GAP) {
        let longest = (READ_VALUES / columns).max(1);
        for piece in close.chunk_by(|a, b| (a - close[0]) / longest == (b - close[0]) / longest) {
            let span = piece[0]..piece[piece.len() - 1] + 1;
            buffer.resize(span.len() * columns, 0.0);
            whole.read(variable, span.clone(), frames.clone(), &mut buffer)?;
            for (target, column) in out.chunks_exact_mut(origins.len()).zip(buffer.chunks_exact(span.len())) {
                target[done..]
                    .iter_mut()
                    .zip(piece)
                    .for_each(|(value, origin)| *value = column[origin - span.start]);
            }
            done += piece.len();
        }
    }
    Ok(())
}
