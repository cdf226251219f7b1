//! Control inputs and weights that are columns of a table.

use std::path::Path;

use nalgebra::DMatrix;

use super::table::Table;
use crate::error::Result;
use crate::settings::Read;
use crate::source::Controls;

/// The columns that `--control` names, unless it names a file.
pub fn control_columns(table: &Table, read: &Read) -> Result<Vec<usize>> {
    match read.control.as_deref().filter(|name| !is_file_name(name)) {
        Some(names) => table.find_all(&names.split(',').collect::<Vec<_>>()),
        None => Ok(Vec::new()),
    }
}

/// Whether the value of an option means a file, even one that is not there.
pub fn is_file_name(value: &str) -> bool {
    Path::new(value).is_file() || crate::source::format::by_extension(Path::new(value)).is_some()
}

pub fn controls(table: &Table, columns: &[usize], reversed: bool) -> Result<Option<Controls>> {
    let mut values = Vec::new();
    for column in columns {
        let mut input = table.complete(*column)?;
        if reversed {
            input.reverse();
        }
        values.extend(input);
    }
    let names = columns.iter().map(|column| table.name(*column)).collect();
    let values = DMatrix::from_row_slice(columns.len(), table.rows(), &values);
    Ok((!columns.is_empty()).then_some(Controls { names, values }))
}

/// The weights of `count` points, if `--weights` names a column. `points` gives the point of each row.
pub fn weights(table: &Table, read: &Read, points: &[usize], count: usize) -> Result<Option<Vec<f64>>> {
    let Some(name) = read.weights.as_deref().filter(|name| !is_file_name(name)) else { return Ok(None) };
    let mut weights = vec![0.0; count];
    for (row, weight) in table.complete(table.find_all(&[name])?[0])?.into_iter().enumerate() {
        if weight < 0.0 {
            return Err(table.fault(row, "the weight is negative"));
        }
        weights[points[row]] = weight;
    }
    Ok(Some(weights))
}
