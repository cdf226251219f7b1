//! The numbers of a table, kept block by block in memory or in the temporary file.

use std::ops::Range;

use crate::error::Result;
use crate::source::bytes::Bytes;
use crate::source::dtype::{Dtype, Kind};
use crate::source::spans::overlaps;
use crate::source::strided::Strided;
use crate::source::{Layout, Source};

#[derive(Clone)]
pub struct Numbers {
    /// Values in a row.
    pub width: usize,
    /// Each block of f64, row by row, and its rows in the table.
    pub blocks: Vec<(Bytes, Range<usize>)>,
}

/// Which way time runs through a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Frames {
    Rows,
    Columns,
}

impl Numbers {
    /// Some values of one column.
    pub fn column(&self, slot: usize, rows: Range<usize>) -> Result<Vec<f64>> {
        let mut values = vec![0.0; rows.len()];
        self.copy(rows, slot..slot + 1, Frames::Columns, &mut values, 0)?;
        Ok(values)
    }

    /// Copies a rectangle to `out`, where frames lie `pitch` apart.
    pub fn copy(
        &self,
        rows: Range<usize>,
        slots: Range<usize>,
        frames: Frames,
        out: &mut [f64],
        pitch: usize,
    ) -> Result<()> {
        for (bytes, own, done) in overlaps(&self.blocks, rows) {
            let matrix = |point_stride, frame_stride| Strided {
                bytes: bytes.clone(),
                dtype: Dtype::native(Kind::F64),
                start: 0,
                point_stride,
                frame_stride,
            };
            match frames {
                Frames::Rows => {
                    matrix(8, 8 * self.width).read(slots.clone(), own, &mut out[done * pitch..], pitch)
                }
                Frames::Columns => {
                    matrix(8 * self.width, 8).read(own, slots.clone(), &mut out[done..], pitch)
                }
            }?;
        }
        Ok(())
    }
}

/// Some columns of a table as one variable.
pub struct Selection {
    pub layout: Layout,
    pub numbers: Numbers,
    pub slots: Vec<usize>,
    pub frames: Frames,
    /// The table lists its newest frame first.
    pub reversed: bool,
}

impl Source for Selection {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, _: usize, points: Range<usize>, frames: Range<usize>, out: &mut [f64]) -> Result<()> {
        let (pitch, count) = (points.len(), self.layout.frames);
        let out = &mut out[..pitch * frames.len()];
        if out.is_empty() {
            return Ok(());
        }
        let frames = if self.reversed { count - frames.end..count - frames.start } else { frames };
        let (rows, columns, step) = match self.frames {
            Frames::Rows => (frames, points, 1),
            Frames::Columns => (points, frames, pitch),
        };
        let mut done = 0;
        for run in self.slots[columns].chunk_by(|a, b| a + 1 == *b) {
            let slots = run[0]..run[0] + run.len();
            self.numbers.copy(rows.clone(), slots, self.frames, &mut out[done * step..], pitch)?;
            done += run.len();
        }
        if self.reversed {
            out.reverse();
            out.chunks_exact_mut(pitch).for_each(<[f64]>::reverse);
        }
        Ok(())
    }
}
