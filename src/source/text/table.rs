//! A whole file as typed columns, parsed in parallel.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::blocks::Blocks;
use super::cells::shown;
use super::date::Stamp;
use super::dialect::Content;
use super::head::{Column, Head};
use super::lines::Lines;
use super::names::{self, Role};
use super::numbers::{Frames, Numbers};
use super::rows::{self, Fault, Rows};
use super::spacing::is_counting;
use crate::error::{Error, Result};
use crate::source::bytes::Bytes;
use crate::source::{Request, in_file, list_text};

#[derive(Clone)]
pub struct Table {
    pub columns: Vec<Column>,
    /// The lines above the first row.
    pub preamble: Vec<String>,
    pub numbers: Numbers,
    /// A list for each column of dates.
    pub stamps: Vec<Vec<Stamp>>,
    /// One for each column of text.
    pub labels: Vec<Labels>,
    pub lines: Lines,
    pub choices: Vec<String>,
}

/// A column of text.
#[derive(Clone, Default)]
pub struct Labels {
    /// In order of first appearance.
    pub distinct: Vec<String>,
    /// For each row, its place in `distinct`.
    pub codes: Vec<u32>,
}

impl Table {
    pub fn read(path: &Path, request: &Request) -> Result<Self> {
        Self::parse(Blocks::open(path)?, request).map_err(|error| in_file(path, error))
    }

    fn parse(mut blocks: Blocks, request: &Request) -> Result<Self> {
        request.progress.begin("Reading text", blocks.size());
        let start = blocks.start(request.progress)?;
        let head = Head::new(&start, request.read)?;

        let failed = AtomicBool::new(false);
        let more =
            std::iter::from_fn(|| blocks.next_block().transpose()).take_while(|_| !failed.load(Relaxed));
        let parse = |index: usize, text: Result<String>| {
            let text = text?;
            let mut rows = rows::parse(&text, if index == 0 { head.preamble.len() } else { 0 }, &head);
            request.progress.advance(text.len())?;
            Ok((request.room.keep(std::mem::take(&mut rows.numbers))?, rows))
        };
        let texts = std::iter::once(Ok(start)).chain(more).enumerate().par_bridge();
        let mut parts: Vec<(usize, Result<(Bytes, Rows)>)> = texts
            .map(|(index, text)| (index, parse(index, text)))
            .inspect(|(_, part)| {
                failed.fetch_or(!part.as_ref().is_ok_and(|(_, rows)| rows.fault.is_none()), Relaxed);
            })
            .collect();
        parts.sort_unstable_by_key(|(index, _)| *index);
        Self::join(head, parts.into_iter().map(|(_, part)| part))
    }

    /// Puts the blocks together, and reports the first fault among them.
    pub fn join(head: Head, parts: impl Iterator<Item = Result<(Bytes, Rows)>>) -> Result<Self> {
        let count = |content| head.columns.iter().filter(|column| column.content == content).count();
        let mut table = Self {
            numbers: Numbers { width: count(Content::Number), blocks: Vec::new() },
            stamps: vec![Vec::new(); count(Content::Date)],
            labels: vec![Labels::default(); count(Content::Text)],
            lines: Lines::default(),
            columns: head.columns,
            preamble: head.preamble,
            choices: head.choices,
        };
        let mut codes = vec![HashMap::<String, usize>::new(); table.labels.len()];
        let (mut first_line, mut footer) = (1, None);
        for part in parts {
            let (bytes, rows) = part?;
            let placed = |fault: Fault| Fault { line: first_line + fault.line, ..fault };
            if let Some(fault) = footer.take_if(|_| !rows.lines.is_empty()).or(rows.fault.map(placed)) {
                return Err(Error::invalid(format!("line {}{}", fault.line, fault.cause)));
            }
            footer = footer.or(rows.footer.map(placed));
            table.numbers.blocks.push((bytes, table.rows()..table.rows() + rows.lines.len()));
            rows.lines.iter().for_each(|line| table.lines.push(first_line + line));
            for (stamp, slot) in rows.stamps.iter().zip((0..table.stamps.len()).cycle()) {
                table.stamps[slot].push(*stamp);
            }
            for (label, slot) in rows.labels.split_terminator('\n').zip((0..codes.len()).cycle()) {
                let Labels { distinct, codes: column } = &mut table.labels[slot];
                // Labels mostly repeat or cycle, which spares the look-up.
                let last = column.last().map_or(0, |code| *code as usize);
                let near =
                    (last..last + 2).find(|code| distinct.get(*code).is_some_and(|known| known == label));
                let code = near.or_else(|| codes[slot].get(label).copied()).unwrap_or_else(|| {
                    codes[slot].insert(label.into(), distinct.len());
                    distinct.push(label.into());
                    distinct.len() - 1
                });
                column.push(
                    u32::try_from(code)
                        .map_err(|_| Error::invalid("a column has too many different texts"))?,
                );
            }
            first_line += rows.line_count;
        }
        if table.rows() == 0 {
            let cause = footer.map(|fault| format!("line {}{}", fault.line, fault.cause));
            return Err(Error::invalid(cause.unwrap_or("the file holds no rows of numbers".into())));
        }
        let mut footer = footer.map(|fault| fault.line);
        while table.ends_in_named_totals() || table.ends_in_bare_totals()? {
            footer = table.drop_last_row();
        }
        if let Some(line) = footer {
            table.choices.push(format!("skipped the footer, from line {line}"));
        }
        Ok(table)
    }

    /// Whether a column of text calls the last row a total.
    fn ends_in_named_totals(&self) -> bool {
        let is_total = |labels: &Labels| {
            let [before @ .., last] = &labels.codes[..] else { return false };
            names::is_summary(&labels.distinct[*last as usize])
                && !before.is_empty()
                && !before.contains(last)
        };
        self.labels.iter().any(is_total)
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
        self.labels.iter_mut().for_each(|labels| labels.codes.truncate(rows));
        self.lines.pop()
    }

    pub fn rows(&self) -> usize {
        self.lines.rows
    }

    /// The values of a column of numbers. For a column of text, a number for each different cell.
    pub fn values(&self, column: usize) -> Result<Vec<f64>> {
        let Column { content, slot, .. } = self.columns[column];
        match content {
            Content::Text => Ok(self.labels[slot].codes.iter().map(|code| f64::from(*code)).collect()),
            Content::Date => Err(Error::invalid(format!("{} holds dates, not numbers", self.title(column)))),
            _ => self.numbers.column(slot, self.rows()),
        }
    }

    /// The numbers of one row.
    fn row(&self, row: usize) -> Result<Vec<f64>> {
        let mut values = vec![0.0; self.numbers.width];
        self.numbers.copy(
            row..row + 1,
            0..self.numbers.width,
            Frames::Rows,
            &mut values,
            self.numbers.width,
        )?;
        Ok(values)
    }

    /// Takes out of `columns` those that number the rows from 0 or 1, unless no other would be left.
    pub fn take_counters(&self, columns: &mut Vec<usize>) -> Result<Vec<usize>> {
        let mut counters = Vec::new();
        // A few measurements may count by chance.
        if self.rows() > 5 && self.is_named() && !columns.is_empty() {
            let (first, second) = (self.row(0)?, self.row(1)?);
            for column in columns.iter() {
                let slot = self.columns[*column].slot;
                let starts = [(0.0, 1.0), (1.0, 2.0)].contains(&(first[slot], second[slot]));
                counters.extend((starts && is_counting(&self.values(*column)?)).then_some(*column));
            }
        }
        if counters.len() == columns.len() {
            counters.clear();
        }
        columns.retain(|column| !counters.contains(column));
        Ok(counters)
    }

    /// The values of a column in which none may be missing.
    pub fn complete(&self, column: usize) -> Result<Vec<f64>> {
        let values = self.values(column)?;
        match values.iter().position(|value| !value.is_finite()) {
            Some(row) => Err(self.fault(row, format!("{} has no value", self.title(column)))),
            None => Ok(values),
        }
    }

    pub fn fault(&self, row: usize, cause: impl std::fmt::Display) -> Error {
        Error::invalid(format!("line {}: {cause}", self.lines.of(row)))
    }

    /// The columns that pass a test.
    pub fn those(&self, test: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|index| test(&self.columns[*index])).collect()
    }

    /// The first column of numbers for each of x, y and z that has one.
    pub fn coordinates(&self) -> Vec<usize> {
        let along = |axis| {
            self.columns.iter().position(|c| c.role == Role::Coordinate(axis) && c.content == Content::Number)
        };
        (0..3).filter_map(along).collect()
    }

    pub fn is_named(&self) -> bool {
        self.columns.iter().any(|column| !column.name.is_empty())
    }

    /// What options call a column: its name, or else its number from 1.
    pub fn name(&self, column: usize) -> String {
        Some(self.columns[column].name.clone())
            .filter(|name| !name.is_empty())
            .unwrap_or((column + 1).to_string())
    }

    /// What messages call a column.
    pub fn title(&self, column: usize) -> String {
        match self.columns[column].name.as_str() {
            "" => format!("column {}", column + 1),
            name => format!("column {}", shown(name)),
        }
    }

    pub fn list(&self, columns: &[usize]) -> String {
        list_text(columns.iter().map(|column| self.name(*column)))
    }

    /// The column that a user means by `name`: in any letter case, with or without its unit, or by number.
    pub fn find(&self, name: &str) -> Result<usize> {
        let name = name.trim();
        let bare = names::split_unit(name).0.to_lowercase();
        let mut found = self.those(|column| column.name == name);
        if found.is_empty() {
            found = self.those(|column| column.name.to_lowercase() == bare && !bare.is_empty());
        }
        let numbered = name.parse().ok().filter(|number| (1..=self.columns.len()).contains(number));
        match (&found[..], numbered) {
            ([column], _) => Ok(*column),
            (_, Some(number)) => Ok(number - 1),
            ([], _) => {
                let all = self.list(&self.those(|_| true));
                Err(Error::invalid(format!("there is no column {}; the columns are {all}", shown(name))))
            }
            _ => Err(Error::invalid(format!(
                "several columns are called {}; give its number, from 1",
                shown(name)
            ))),
        }
    }

    /// The columns of numbers that a user lists. The name of a vector stands for its components.
    pub fn find_all(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        for name in names.iter().map(AsRef::as_ref) {
            match (self.find(name), self.those(|column| names::vector(&column.name) == Some(name))) {
                (Err(_), components) if components.len() > 1 => found.extend(components),
                (column, _) => found.push(column?),
            }
        }
        match found.iter().find(|column| self.columns[**column].content != Content::Number) {
            Some(column) => Err(Error::invalid(format!("{} does not hold numbers", self.title(*column)))),
            None => Ok(found),
        }
    }

    /// Fails if a column that is taken for text is rather numbers in an unknown spelling.
    pub fn check_text_columns(&self) -> Result<()> {
        for column in self.those(|column| column.content == Content::Text && column.role == Role::Data) {
            let labels = &self.labels[self.columns[column].slot];
            let numeric = |cell: &str| {
                let start = cell.trim_start_matches(|c: char| !c.is_alphanumeric());
                start.starts_with(char::is_numeric) && Content::of(cell) == Content::Text
            };
            if 2 * labels.distinct.iter().filter(|cell| numeric(cell)).count() >= labels.distinct.len()
                && let Some(row) =
                    labels.codes.iter().position(|code| numeric(&labels.distinct[*code as usize]))
            {
                let (cell, title) = (shown(&labels.distinct[labels.codes[row] as usize]), self.title(column));
                return Err(
                    self.fault(row, format!("{cell} in {title} is not a number; --var picks other columns"))
                );
            }
        }
        Ok(())
    }
}
