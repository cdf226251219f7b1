//! Puts the blocks of a file together as a table, and finds where its rows end.

use std::convert::Infallible;
use std::ops::ControlFlow;
use std::path::Path;

use super::blocks::Blocks;
use super::codes::{Coded, Codes, Dictionary};
use super::date::Stamp;
use super::dialect::Content;
use super::head::{self, Column, Head};
use super::lines::Lines;
use super::names::{self, Role};
use super::numbers::Numbers;
use super::ordered;
use super::rows::{self, Fault, Rows};
use super::table::Table;
use crate::error::{Error, Result};
use crate::source::bytes::Room;
use crate::source::{Request, in_file};

impl Table {
    /// Parses a whole file in parallel.
    pub fn read(path: &Path, request: &Request) -> Result<Self> {
        let read = || {
            let mut blocks = Blocks::open(path)?;
            request.progress.begin("Reading text", blocks.size());
            let start = blocks.start(request.progress)?;
            let head = Head::new(&start, request.read)?;
            let more = std::iter::from_fn(|| blocks.next_block().transpose()).map(|text| (text, 0));
            let parse = |(text, skip): (Result<String>, usize)| {
                let text = text?;
                request.progress.advance(text.len())?;
                Ok(rows::parse(&text, skip, &head))
            };
            let mut builder = Builder::new(&head.columns);
            let texts = std::iter::once((Ok(start), head.preamble.len())).chain(more);
            let add = |rows| builder.add(rows, request.room).map(ControlFlow::<Infallible>::Continue);
            let ControlFlow::Continue(()) = ordered::until(texts, parse, add)?;
            builder.finish(&head)
        };
        read().map_err(|error| in_file(path, error))
    }

    /// A table in memory of some rows, which must rise.
    pub fn select(&self, chosen: &[usize]) -> Result<Self> {
        let (mut builder, room) = (Builder::new(&self.columns), Room::new(u64::MAX));
        // The lines are those of the file already.
        builder.line = 0;
        for (block, span) in self.spans().enumerate() {
            let [start, end] = [span.start, span.end].map(|edge| chosen.partition_point(|row| *row < edge));
            if start == end {
                continue;
            }
            let (bytes, width) = (&self.numbers.blocks[block].0, 8 * self.numbers.width);
            let numbers = bytes.copy(0, (chosen[end - 1] + 1 - span.start) * width)?;
            let stamps = self.stamps.iter().map(|column| Ok((column, column.codes.block(block)?)));
            let labels = self.labels.iter().map(|column| Ok((column, column.codes.block(block)?)));
            let (stamps, labels): (Vec<_>, Vec<_>) =
                (stamps.collect::<Result<_>>()?, labels.collect::<Result<_>>()?);
            let (mut cells, mut lines) = (rows::Cells::default(), Lines::default());
            for row in &chosen[start..end] {
                let own = row - span.start;
                cells.numbers.extend(&numbers[own * width..][..width]);
                cells
                    .stamps
                    .extend(stamps.iter().map(|(column, codes)| column.distinct[codes[own] as usize]));
                cells
                    .labels
                    .extend(labels.iter().map(|(column, codes)| &*column.distinct[codes[own] as usize]));
                lines.push(self.lines.of(*row), 1, 1);
            }
            builder.add(Rows { lines, ..Rows::default() }.holding(cells, &self.columns), &room)?;
        }
        Ok(builder.table())
    }

    /// Whether a column of text calls the last row a total.
    fn ends_in_named_totals(&self) -> bool {
        let is_total = |labels: &Coded<String>| {
            labels.codes.firsts.last() == Some(&(self.rows() - 1))
                && labels.distinct.last().is_some_and(|label| names::is_summary(label))
        };
        self.rows() > 1 && self.labels.iter().any(is_total)
    }

    /// Whether the last row has no time, and the next column ends in its own mean or sum.
    fn ends_in_bare_totals(&self) -> Result<bool> {
        let [time, next, ..] = &self.columns[..] else { return Ok(false) };
        if time.role == Role::Data || [time.content, next.content] != [Content::Number; 2] {
            return Ok(false);
        }
        if !self.row(self.rows() - 1)?[0].is_nan() {
            return Ok(false);
        }
        let mut values = self.values(1)?;
        let last = values.pop().unwrap_or(f64::NAN);
        values.retain(|value| value.is_finite());
        let sum: f64 = values.iter().sum();
        // Totals are often rounded to the digits of the values.
        let rounding = 0.01 * values.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        Ok(values.len() > 2
            && [sum, sum / values.len() as f64].iter().any(|total| (total - last).abs() <= rounding))
    }

    /// Gives the line of the row.
    fn drop_last_row(&mut self) -> Option<usize> {
        let rows = self.rows() - 1;
        self.stamps.iter_mut().for_each(|stamps| stamps.truncate(rows));
        self.labels.iter_mut().for_each(|labels| labels.truncate(rows));
        self.lines.pop()
    }
}

/// The rows so far.
#[derive(Clone)]
pub struct Builder {
    columns: Vec<Column>,
    numbers: Numbers,
    stamps: Vec<(Dictionary<Stamp>, Codes)>,
    labels: Vec<(Dictionary<String>, Codes)>,
    lines: Lines,
    /// The first line of the next block.
    line: usize,
    footer: Option<Fault>,
}

impl Builder {
    pub fn new(columns: &[Column]) -> Self {
        let count = |content| head::count(columns, content);
        Self {
            columns: columns.into(),
            numbers: Numbers { width: count(Content::Number), blocks: Vec::new() },
            stamps: vec![Default::default(); count(Content::Date)],
            labels: vec![Default::default(); count(Content::Text)],
            lines: Lines::default(),
            line: 1,
            footer: None,
        }
    }

    /// Adds the next block, or reports its fault.
    pub fn add(&mut self, rows: Rows, room: &Room) -> Result<()> {
        let placed = |fault: Fault| Fault { line: self.line + fault.line, ..fault };
        if let Some(fault) = self.footer.take_if(|_| rows.lines.rows > 0).or(rows.fault.map(placed)) {
            return Err(fault.into());
        }
        self.footer = self.footer.take().or(rows.footer.map(placed));
        self.numbers
            .blocks
            .push((room.keep(rows.numbers)?, self.lines.rows..self.lines.rows + rows.lines.rows));
        self.lines.append(&rows.lines, self.line);
        self.line += rows.line_count;
        for (block, (dictionary, codes)) in rows.stamps.into_iter().zip(&mut self.stamps) {
            codes.push(block, dictionary, room)?;
        }
        for (block, (dictionary, codes)) in rows.labels.into_iter().zip(&mut self.labels) {
            codes.push(block, dictionary, room)?;
        }
        Ok(())
    }

    /// The table without its footer.
    pub fn finish(mut self, head: &Head) -> Result<Table> {
        let footer = self.footer.take();
        let mut table =
            Table { preamble: head.preamble.clone(), choices: head.choices.clone(), ..self.table() };
        if table.rows() == 0 {
            return Err(footer.map_or(Error::invalid("the file holds no rows of numbers"), Into::into));
        }
        let mut footer = footer.map(|fault| fault.line);
        while table.ends_in_named_totals() || table.ends_in_bare_totals()? {
            footer = table.drop_last_row();
        }
        table.choices.extend(footer.map(|line| format!("skipped the footer, from line {line}")));
        Ok(table)
    }

    fn table(self) -> Table {
        fn coded<T>(columns: Vec<(Dictionary<T>, Codes)>) -> Vec<Coded<T>> {
            columns
                .into_iter()
                .map(|(dictionary, codes)| Coded { distinct: dictionary.keys, codes })
                .collect()
        }
        Table {
            columns: self.columns,
            preamble: Vec::new(),
            numbers: self.numbers,
            stamps: coded(self.stamps),
            labels: coded(self.labels),
            lines: self.lines,
            choices: Vec::new(),
        }
    }
}
