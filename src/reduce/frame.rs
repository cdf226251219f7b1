//! The picture of one frame, straight from its source. It needs no pass.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::binning::Accumulator;
use super::blocks::Reader;
use super::{Canvas, Picture, Region};
use crate::error::Result;
use crate::parallel::split;
use crate::progress::Progress;
use crate::source::{Geometry, Source};

/// The most points that are read at a time.
const STEP: usize = 1 << 16;

struct Frame<'a> {
    reader: Reader,
    frame: usize,
    sums: Accumulator,
    progress: &'a Progress,
}

impl<'a> Frame<'a> {
    fn new(
        source: &Arc<dyn Source>,
        variable: usize,
        region: &Region,
        frame: usize,
        progress: &'a Progress,
    ) -> Self {
        let reader = Reader { source: source.clone(), variable, unit: 1.0 };
        Self { sums: Accumulator::for_patch(&reader, region, reader.parts()), reader, frame, progress }
    }

    fn add(&self, points: Range<usize>) -> Result<()> {
        let Self { reader, frame, .. } = self;
        let read = |points: Range<usize>| {
            let mut values = vec![0.0; points.len() * reader.parts()];
            reader.source.read(reader.variable, points.clone(), *frame..frame + 1, &mut values)?;
            let missing =
                |row: &usize| values.iter().skip(*row).step_by(points.len()).any(|value| !value.is_finite());
            let masked: Vec<usize> = (0..points.len()).filter(missing).collect();
            self.sums.add_values(points, &values, &masked, None);
            self.progress.check()
        };
        split(points, STEP, &read, &|(), ()| ())
    }

    fn finish(self) -> Picture {
        self.sums.finish(None, 1.0).into_picture()
    }
}

/// The box averages of a frame over a region.
pub fn frame_picture(
    source: &Arc<dyn Source>,
    variable: usize,
    region: &Region,
    frame: usize,
    progress: &Progress,
) -> Result<Picture> {
    let frame = Frame::new(source, variable, region, frame, progress);
    frame.add(Canvas::new(&source.layout().geometry).covering(region))?;
    Ok(frame.finish())
}

/// The whole first frame, from only a line of pixels through each cell. Where time runs fastest in
/// a file, every point of one frame would take a read of all frames.
pub fn first_look(source: &Arc<dyn Source>, progress: &Progress) -> Result<Picture> {
    let canvas = Canvas::new(&source.layout().geometry);
    let region = canvas.whole();
    let Geometry::Grid(grid) = canvas.geometry else {
        return frame_picture(source, 0, &region, 0, progress);
    };
    let (frame, points) = (Frame::new(source, 0, &region, 0, progress), canvas.covering(&region));
    // Lines run along the faster of x and y, and are stepped along the slower.
    let (height, width) = frame.sums.size();
    let (axis, cells) = match &grid.axes[..] {
        [.., y, x] if y.length > 1 && (x.length == 1 || y.stride > x.stride) => (y, height),
        axes => (&axes[axes.len() - 1], width),
    };
    (0..cells).into_par_iter().try_for_each(|cell| {
        let start = points.start + (cell * axis.length).div_ceil(cells) * axis.stride;
        frame.add(start..points.end.min(start + axis.stride))
    })?;
    Ok(frame.finish())
}
