//! The frames of a sample, as an array or a table. Samples are real, and their grids row-major.

use std::ops::Range;

use rayon::prelude::*;

use super::file::Draft;
use super::{npy, pieces};
use crate::error::Result;
use crate::progress::Progress;
use crate::settings::Value;
use crate::source::{Layout, Source};

/// Values that one thread computes at a time, and how many such blocks are held before writing.
const BLOCK: usize = 1 << 16;
const BATCH: usize = 32;

/// Time, then the axes of a frame, then the variables if there are several.
pub fn shape(layout: &Layout, frames: usize) -> Vec<usize> {
    let variables = Some(layout.variables.len()).filter(|count| *count > 1);
    [frames].into_iter().chain(layout.geometry.shape()).chain(variables).collect()
}

/// Writes `frames` as a `.npy` array of [`shape`], holding little of it at once.
pub fn write_array(
    file: &mut Draft,
    source: &dyn Source,
    frames: Range<usize>,
    progress: &Progress,
) -> Result<()> {
    let (layout, points) = (source.layout(), source.layout().geometry.points());
    let blocks: Vec<_> = pieces(frames.clone(), (BLOCK / points).max(1))
        .flat_map(|frames| pieces(0..points, BLOCK).map(move |points| (points, frames.clone())))
        .collect();
    progress.begin("Writing", blocks.len());
    let compute = |(points, frames): &(Range<usize>, Range<usize>)| {
        progress.advance(1).and_then(|()| interleaved(source, points.clone(), frames.clone()))
    };
    let values = blocks.chunks(BATCH).flat_map(|batch| batch.par_iter().map(compute).collect::<Vec<_>>());
    npy::write(file, &shape(layout, frames.len()), values)
}

/// Writes a few channels as a `.csv` table: a row for each frame, led by its time.
pub fn write_table(
    file: &mut Draft,
    source: &dyn Source,
    frames: Range<usize>,
    progress: &Progress,
) -> Result<()> {
    let (layout, channels) = (source.layout(), source.layout().geometry.points());
    let values = interleaved(source, 0..channels, frames.clone())?;
    progress.begin("Writing", frames.len());
    file.write(format!("t,{}\n", layout.names().join(",")).as_bytes())?;
    for (frame, row) in frames.zip(values.chunks_exact(channels)) {
        let time = layout.timing.times.as_ref().map_or(frame as f64, |times| times[frame]);
        let cells: Vec<String> = [time].iter().chain(row).map(Value::show).collect();
        file.write((cells.join(",") + "\n").as_bytes())?;
        progress.advance(1)?;
    }
    Ok(())
}

/// A block in C order: frame, point, variable.
fn interleaved(source: &dyn Source, points: Range<usize>, frames: Range<usize>) -> Result<Vec<f64>> {
    let count = points.len() * frames.len();
    let read = |variable| {
        let mut values = vec![0.0; count];
        source.read(variable, points.clone(), frames.clone(), &mut values).map(|()| values)
    };
    match source.layout().variables.len() {
        1 => read(0),
        variables => {
            let planes = (0..variables).map(read).collect::<Result<Vec<_>>>()?;
            Ok((0..count).flat_map(|place| planes.iter().map(move |plane| plane[place])).collect())
        }
    }
}
