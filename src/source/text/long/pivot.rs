//! Moves each row of a long table to the cell of its frame and point, whatever the order of the rows.

use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use rayon::prelude::*;

use super::super::codes::Codes;
use super::super::fields::Flags;
use super::super::numbers::{Frames, Numbers};
use super::super::ordered;
use super::super::table::Table;
use crate::error::Result;
use crate::source::bytes::{Bytes, Room};
use crate::source::spans::pieces;
use crate::source::{Layout, Request, Source};

/// The cells that are put in order together, as a power of two.
const BAND: u32 = if cfg!(test) { 8 } else { 19 };
/// The bytes that a band collects before it writes them to the temporary file.
const QUEUE: usize = if cfg!(test) { 1 << 10 } else { 32 << 10 };

/// The frames or the points: the group of each row, and the place of each group among `count`.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub codes: &'a Codes,
    pub places: &'a [usize],
    pub count: usize,
}

/// Cells are numbered frame by frame.
pub struct Pivot<'a> {
    pub table: &'a Table,
    pub frames: Side<'a>,
    pub points: Side<'a>,
    pub request: &'a Request<'a>,
}

/// What became of the rows.
pub enum Outcome {
    /// A row for each cell, and the number of rows that each point had.
    Placed(Numbers, Vec<usize>),
    /// Two rows that have the same cell.
    Clash(usize, usize),
}

impl Pivot<'_> {
    pub fn cells(&self) -> usize {
        self.frames.count.saturating_mul(self.points.count)
    }

    /// Whether no two rows have the same cell.
    pub fn is_unique(&self) -> Result<bool> {
        Ok(matches!(self.place(&[], &Flags::default())?, Outcome::Placed(..)))
    }

    /// The values of `columns` in their cells. Those without a row, or with an invalid one, are missing.
    pub fn place(&self, columns: &[usize], flags: &Flags) -> Result<Outcome> {
        let (table, Request { progress, room, .. }) = (self.table, self.request);
        progress.begin("Sorting rows", table.rows());
        let band = |cells: Range<usize>| Band::new(cells, columns.len(), room);
        let mut bands: Vec<Band> =
            Vec::from_iter(pieces(self.cells(), 1 << BAND)).into_par_iter().map(band).collect();
        let mut seen = vec![0u64; self.cells().div_ceil(64)];
        let mut counts = vec![0; self.points.count];
        let prepare = |(block, span): (usize, Range<usize>)| {
            progress.advance(span.len())?;
            let (mut values, invalid) = (vec![0.0; span.len() * columns.len()], flags.invalid(table, &span)?);
            for (slot, column) in columns.iter().enumerate() {
                let rows = table.block(*column, block)?.into_iter().zip(&invalid);
                for (row, (value, invalid)) in values.chunks_exact_mut(columns.len()).zip(rows) {
                    row[slot] = if *invalid { f64::NAN } else { value };
                }
            }
            Ok((self.cells_of(block, span.len())?, values, span.start))
        };
        let take = |(cells, values, start): (Vec<(usize, usize)>, Vec<f64>, usize)| {
            for (row, (cell, point)) in cells.into_iter().enumerate() {
                if seen[cell / 64] >> (cell % 64) & 1 == 1 {
                    return Ok(Break((cell, start + row)));
                }
                seen[cell / 64] |= 1 << (cell % 64);
                counts[point] += 1;
                bands[cell >> BAND].put(cell, &values[row * columns.len()..][..columns.len()], room)?;
            }
            Ok(Continue(()))
        };
        let blocks = Vec::from_iter(table.spans()).into_iter().enumerate();
        if let Break((cell, second)) = ordered::until(blocks, prepare, take)? {
            return Ok(Outcome::Clash(self.first_row(cell)?.unwrap_or(second), second));
        }
        let finish = |band: Band| progress.check().and_then(|()| band.finish(room));
        let blocks = bands.into_iter().map(finish).collect::<Result<_>>()?;
        Ok(Outcome::Placed(Numbers { width: columns.len(), blocks }, counts))
    }

    /// The cell and the point of each of a block's rows.
    fn cells_of(&self, block: usize, rows: usize) -> Result<Vec<(usize, usize)>> {
        let (frames, points) = (self.frames.codes.block(block)?, self.points.codes.block(block)?);
        let cell = |(frame, point): (&u32, &u32)| {
            let point = self.points.places[*point as usize];
            (self.frames.places[*frame as usize] * self.points.count + point, point)
        };
        Ok(frames[..rows].iter().zip(&points).map(cell).collect())
    }

    fn first_row(&self, cell: usize) -> Result<Option<usize>> {
        for (block, span) in self.table.spans().enumerate() {
            if let Some(row) = self.cells_of(block, span.len())?.iter().position(|own| own.0 == cell) {
                return Ok(Some(span.start + row));
            }
        }
        Ok(None)
    }
}

/// Some neighbouring cells. Past the memory budget their rows are only collected at first, and are
/// put in order one band at a time.
struct Band {
    cells: Range<usize>,
    /// Values in a cell.
    width: usize,
    /// The cells; or else, for each row that has not been written out, its cell and its values.
    words: Vec<[u8; 8]>,
    /// What was written out and its length, for a band that is not in memory.
    written: Option<Vec<(Bytes, usize)>>,
}

impl Band {
    fn new(cells: Range<usize>, width: usize, room: &Room) -> Self {
        match room.take_memory((8 * cells.len() * width) as u64) {
            true => Self::in_memory(cells, width),
            false => Self { cells, width, words: Vec::new(), written: Some(Vec::new()) },
        }
    }

    fn in_memory(cells: Range<usize>, width: usize) -> Self {
        Self { words: vec![f64::NAN.to_ne_bytes(); cells.len() * width], cells, width, written: None }
    }

    #[inline]
    fn put(&mut self, cell: usize, values: &[f64], room: &Room) -> Result<()> {
        let words = values.iter().map(|value| value.to_ne_bytes());
        let Some(written) = &mut self.written else {
            let targets = &mut self.words[(cell - self.cells.start) * self.width..];
            targets.iter_mut().zip(words).for_each(|(target, word)| *target = word);
            return Ok(());
        };
        // A cell's number is exact as f64.
        self.words.push((cell as f64).to_ne_bytes());
        self.words.extend(words);
        if 8 * self.words.len() >= QUEUE {
            written.push((room.spill(self.words.as_flattened())?, self.words.len()));
            self.words.clear();
        }
        Ok(())
    }

    fn finish(self, room: &Room) -> Result<(Bytes, Range<usize>)> {
        let Some(written) = self.written else { return Ok((self.words.into_flattened().into(), self.cells)) };
        let mut ordered = Self::in_memory(self.cells, self.width);
        let (length, last) = (self.words.len(), self.words.into_flattened().into());
        for (bytes, length) in written.into_iter().chain([(last, length)]) {
            let mut rows = vec![0.0; length];
            bytes.read(0, bytemuck::cast_slice_mut::<f64, u8>(&mut rows))?;
            rows.chunks_exact(1 + self.width)
                .try_for_each(|row| ordered.put(row[0] as usize, &row[1..], room))?;
        }
        Ok((room.spill(ordered.words.as_flattened())?, ordered.cells))
    }
}

/// The frames of a long table, with a column of `cells` for each variable.
pub struct Pivoted {
    pub layout: Layout,
    pub cells: Numbers,
}

impl Source for Pivoted {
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
        let count = self.layout.geometry.points();
        // Whole frames follow each other, and are read in one piece.
        let together = if points.len() == count { frames.len() } else { 1 };
        for part in pieces(frames.len(), together) {
            let first = (frames.start + part.start) * count + points.start;
            let (cells, out) =
                (first..first + part.len() * points.len(), &mut out[part.start * points.len()..]);
            self.cells.copy(cells, variable..variable + 1, Frames::Columns, out, 0)?;
        }
        Ok(())
    }
}
