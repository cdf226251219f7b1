//! A table for each frame that is a picture of it, as thermal cameras export.

use super::dialect::Content;
use super::numbers::Frames;
use super::spacing::{is_counting, is_even, is_monotone};
use super::table::Table;
use crate::error::{Error, Result};
use crate::settings::Read;
use crate::source::frame::{Frame, Plane};
use crate::source::{Geometry, Grid, Layout, Variable};

/// Whether the first column only numbers or places the rows.
pub fn has_row_labels(table: &Table) -> Result<bool> {
    if table.numbers.width < 2 || table.columns[..2].iter().any(|column| column.content != Content::Number) {
        return Ok(false);
    }
    let (first, labelled) =
        (table.values(0)?, |column: usize| Content::of(&table.columns[column].name).is_value());
    let under_a_corner = table.is_named() && labelled(1) && !labelled(0) && is_monotone(&first);
    Ok(under_a_corner
        || (first.len() > 4 && is_counting(&first) && first[0] <= 1.0 && !is_even(&table.values(1)?)))
}

/// The numbers of a table, row by row, and their shape.
pub fn values(table: &Table, row_labels: bool) -> Result<(Vec<f64>, [usize; 2])> {
    table.check_text_columns()?;
    let slots = usize::from(row_labels)..table.numbers.width;
    if slots.is_empty() {
        return Err(Error::invalid("no column holds numbers"));
    }
    let shape = [table.rows(), slots.len()];
    let mut values = vec![0.0; shape[0] * shape[1]];
    table.numbers.copy(0..shape[0], slots, Frames::Rows, &mut values, shape[1])?;
    Ok((values, shape))
}

pub fn frame(table: &Table, row_labels: bool, read: &Read) -> Result<Frame> {
    let (values, shape) = values(table, row_labels)?;
    let geometry = match shape {
        _ if read.shape.is_some() || shape.contains(&1) => super::series::field(values.len(), None, read)?,
        _ => Geometry::Grid(Grid::row_major(&shape)),
    };
    let mut layout = Layout::new("text matrix", vec![Variable::real("data")], geometry, 1);
    layout.choices = table.choices.clone();
    layout.choices.extend(row_labels.then(|| "the first column labels the rows, and is not fitted".into()));
    Ok(Frame { layout, planes: vec![Plane::new(&values)] })
}
