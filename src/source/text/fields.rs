//! What point tables and long tables share: picking their variables, and heeding their flags.

use std::ops::Range;
use std::path::Path;

use super::dialect::Content;
use super::names::{self, Flag, Role};
use super::places::Coordinate;
use super::programs;
use super::table::Table;
use crate::error::{Error, Result};
use crate::settings::Read;
use crate::source::Variable;

/// The columns of `--var`; or else the one that is left besides `keys`, or the components of one vector.
pub fn choose(table: &Table, keys: &[usize], path: &Path, read: &Read) -> Result<Vec<usize>> {
    if !read.variables.0.is_empty() {
        return table.find_all(&read.variables.0);
    }
    let mut columns =
        table.those(|column| column.content == Content::Number && !matches!(column.role, Role::Flag(_)));
    let weights = read.weights.as_ref().and_then(|name| table.find(name).ok());
    columns.retain(|column| !keys.contains(column) && weights != Some(*column));
    table.take_counters(&mut columns)?;
    let vector = |column: &usize| names::vector(&table.columns[*column].name);
    match &columns[..] {
        [] => table
            .check_text_columns()
            .and(Err(Error::invalid("no column holds values besides the positions"))),
        [first, rest @ ..]
            if rest.iter().all(|other| vector(other).is_some() && vector(other) == vector(first)) =>
        {
            Ok(columns)
        }
        _ => {
            let candidates = columns.iter().map(|column| table.name(*column)).collect();
            Err(Error::AmbiguousVariable { path: path.into(), candidates })
        }
    }
}

pub fn variable(table: &Table, column: usize) -> Variable {
    Variable { unit: table.columns[column].unit.clone(), ..Variable::real(table.name(column)) }
}

pub fn coordinates(table: &Table, columns: &[usize]) -> Result<Vec<Coordinate>> {
    let coordinate = |(column, axis): (&usize, &str)| {
        let name = match table.columns[*column].role {
            Role::Coordinate(axis) => ["x", "y", "z"][axis],
            _ => axis,
        };
        Ok(Coordinate { name: name.into(), values: table.complete(*column)? })
    };
    columns.iter().zip(["x", "y", "z"]).map(coordinate).collect()
}

/// How the file itself marks rows as invalid.
#[derive(Default)]
pub struct Flags {
    /// A row is invalid if all of some columns fail a test.
    tests: Vec<(Vec<usize>, Fails)>,
    /// The same in words.
    pub sign: Option<String>,
}

type Fails = fn(f64) -> bool;

impl Flags {
    pub fn new(table: &Table) -> Result<Self> {
        let mut flags = Self::default();
        for column in table.those(|column| column.content == Content::Number) {
            let (fails, words): (Fails, _) = match table.columns[column].role {
                Role::Flag(Flag::ValidIfPositive) => (|flag| flag <= 0.0, "is not positive"),
                // A mask that hides everything has the opposite sense, or none.
                Role::Flag(Flag::ValidIfZero) if !table.all(column, |flag| flag != 0.0)? => {
                    (|flag| flag != 0.0, "is set")
                }
                _ => continue,
            };
            flags.tests.push((vec![column], fails));
            flags.sign = Some(format!("values count as missing where {} {words}", table.title(column)));
        }
        if programs::is_davis(&table.preamble) && table.is_named() {
            flags.tests.push((table.find_all(&["u", "v"])?, |value| value == 0.0));
            flags.sign =
                Some("vectors of exactly zero count as missing, since DaVis writes disabled ones so".into());
        }
        Ok(flags)
    }

    /// Which of some rows are invalid.
    pub fn invalid(&self, table: &Table, rows: &Range<usize>) -> Result<Vec<bool>> {
        let mut invalid = vec![false; rows.len()];
        for (columns, fails) in &self.tests {
            let values =
                columns.iter().map(|column| table.numbers.column(table.columns[*column].slot, rows.clone()));
            let values: Vec<Vec<f64>> = values.collect::<Result<_>>()?;
            for (row, invalid) in invalid.iter_mut().enumerate() {
                *invalid |= values.iter().all(|column| fails(column[row]));
            }
        }
        Ok(invalid)
    }
}

/// A column's values, each at the place of its row among `count`. The rest are missing.
pub fn spread(
    table: &Table,
    column: usize,
    places: &[usize],
    invalid: &[bool],
    count: usize,
) -> Result<Vec<f64>> {
    let values = table.values(column)?;
    // Rows are usually whole and in order, which spares a copy.
    if places.iter().copied().eq(0..count) && !invalid.contains(&true) {
        return Ok(values);
    }
    let mut spread = vec![f64::NAN; count];
    for ((value, place), _) in values.into_iter().zip(places).zip(invalid).filter(|(_, invalid)| !**invalid) {
        spread[*place] = value;
    }
    Ok(spread)
}
