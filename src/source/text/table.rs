//! A whole file as typed columns.

use std::ops::Range;

use super::cells::shown;
use super::codes::{Coded, Codes};
use super::date::Stamp;
use super::dialect::Content;
use super::head::Column;
use super::lines::Lines;
use super::names::{self, Role};
use super::numbers::{Frames, Numbers};
use crate::error::{Error, Result};
use crate::source::list_text;

#[derive(Clone)]
pub struct Table {
    pub columns: Vec<Column>,
    /// The lines above the first row.
    pub preamble: Vec<String>,
    pub numbers: Numbers,
    /// One for each column of dates.
    pub stamps: Vec<Coded<Stamp>>,
    /// One for each column of text.
    pub labels: Vec<Coded<String>>,
    pub lines: Lines,
    pub choices: Vec<String>,
}

impl Table {
    pub fn rows(&self) -> usize {
        self.lines.rows
    }

    /// The rows of each block.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.numbers.blocks.len()).map(|block| self.span(block))
    }

    fn span(&self, block: usize) -> Range<usize> {
        let span = &self.numbers.blocks[block].1;
        span.start.min(self.rows())..span.end.min(self.rows())
    }

    /// Those of a column of text or of dates.
    pub fn codes(&self, column: usize) -> Option<&Codes> {
        let Column { content, slot, .. } = self.columns[column];
        match content {
            Content::Text => Some(&self.labels[slot].codes),
            Content::Date => Some(&self.stamps[slot].codes),
            _ => None,
        }
    }

    /// The numbers of a column in one block. For text and dates, a number for each different cell.
    pub fn block(&self, column: usize, block: usize) -> Result<Vec<f64>> {
        let span = self.span(block);
        match self.codes(column) {
            Some(codes) => {
                Ok(codes.block(block)?[..span.len()].iter().map(|code| f64::from(*code)).collect())
            }
            None => self.numbers.column(self.columns[column].slot, span),
        }
    }

    /// The values of a column of numbers. For a column of text, a number for each different cell.
    pub fn values(&self, column: usize) -> Result<Vec<f64>> {
        match self.columns[column].content {
            Content::Date => Err(Error::invalid(format!("{} holds dates, not numbers", self.title(column)))),
            Content::Text => self.gather(column, |code| code),
            _ => self.numbers.column(self.columns[column].slot, 0..self.rows()),
        }
    }

    /// The cells of a column of dates.
    pub fn dates(&self, column: usize) -> Result<Vec<Stamp>> {
        self.gather(column, |code| self.stamps[self.columns[column].slot].distinct[code as usize])
    }

    fn gather<T>(&self, column: usize, cell: impl Fn(f64) -> T) -> Result<Vec<T>> {
        let mut cells = Vec::with_capacity(self.rows());
        for block in 0..self.numbers.blocks.len() {
            cells.extend(self.block(column, block)?.into_iter().map(&cell));
        }
        Ok(cells)
    }

    /// Whether each value of a column passes a test in turn. They are never all in memory.
    pub fn all(&self, column: usize, mut test: impl FnMut(f64) -> bool) -> Result<bool> {
        for block in 0..self.numbers.blocks.len() {
            if !self.block(column, block)?.into_iter().all(&mut test) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a column has several values, and each step from one to the next passes a test.
    pub fn all_steps(&self, column: usize, test: impl Fn(f64) -> bool) -> Result<bool> {
        let mut last = None;
        Ok(self.rows() > 1
            && self.all(column, |value| last.replace(value).is_none_or(|last| test(value - last)))?)
    }

    /// Whether each value of a column is above the one before, or each below.
    pub fn is_monotone(&self, column: usize) -> Result<bool> {
        Ok(self.all_steps(column, |step| step > 0.0)? || self.all_steps(column, |step| step < 0.0)?)
    }

    /// The numbers of one row.
    pub fn row(&self, row: usize) -> Result<Vec<f64>> {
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
                counters.extend((starts && self.all_steps(*column, |step| step == 1.0)?).then_some(*column));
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

    /// A column of numbers for each of x, y and z that has one: the first in a unit of length, or else the first.
    pub fn coordinates(&self) -> Vec<usize> {
        let along = |axis| {
            let all = self.those(|c| c.role == Role::Coordinate(axis) && c.content == Content::Number);
            all.into_iter().min_by_key(|column| {
                self.columns[*column].unit.as_ref().is_none_or(|unit| !unit.ends_with('m'))
            })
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
                && let Some(code) = labels.distinct.iter().position(|cell| numeric(cell))
            {
                let (cell, title, row) =
                    (shown(&labels.distinct[code]), self.title(column), labels.codes.firsts[code]);
                return Err(
                    self.fault(row, format!("{cell} in {title} is not a number; --var picks other columns"))
                );
            }
        }
        Ok(())
    }
}
