//! What point tables and long tables share: picking their variables, and heeding their flags.

use std::path::Path;

use super::dialect::Content;
use super::header;
use super::names::{self, Flag, Role};
use super::places::Coordinate;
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

/// Which rows the file itself marks as invalid, and the sign that it uses.
pub fn invalid_rows(table: &Table) -> Result<(Vec<bool>, Option<String>)> {
    let mut invalid = vec![false; table.rows()];
    let mut sign = None;
    for column in table.those(|column| column.content == Content::Number) {
        let (fails, words): (fn(f64) -> bool, _) = match table.columns[column].role {
            Role::Flag(Flag::ValidIfPositive) => (|flag| flag <= 0.0, "is not positive"),
            Role::Flag(Flag::ValidIfZero) => (|flag| flag != 0.0, "is set"),
            _ => continue,
        };
        let flags = table.values(column)?;
        // A mask that hides everything has the opposite sense, or none.
        if !flags.iter().all(|flag| fails(*flag)) || words != "is set" {
            invalid.iter_mut().zip(flags).for_each(|(invalid, flag)| *invalid |= fails(flag));
            sign = Some(format!("values count as missing where {} {words}", table.title(column)));
        }
    }
    if header::is_davis(&table.preamble) && table.is_named() {
        let (u, v) = (table.values(table.find("u")?)?, table.values(table.find("v")?)?);
        invalid
            .iter_mut()
            .zip(u.iter().zip(v))
            .for_each(|(invalid, (u, v))| *invalid |= *u == 0.0 && v == 0.0);
        sign = Some("vectors of exactly zero count as missing, since DaVis writes disabled ones so".into());
    }
    Ok((invalid, sign))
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
