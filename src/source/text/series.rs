//! One table with a frame in each row, or in each column.

use std::sync::Arc;

use super::clock::{self, Clock};
use super::date::{self, Stamp};
use super::dialect::Content;
use super::names::{self, Role};
use super::numbers::{Frames, Selection};
use super::places::Places;
use super::table::Table;
use super::{fields, inputs, number, spacing};
use crate::error::{Error, Result};
use crate::settings::{Decimal, Read, TimeAxis};
use crate::source::{Geometry, Grid, Layout, Source, Timing, Variable, shape_text};
use crate::text::{counted, printable};

/// More columns than this, with nothing but numbers to tell them apart, are a field.
const MOST_UNNAMED_CHANNELS: usize = 8;
const FORMAT: &str = "text table";

/// A row for each frame. `wanted` are the columns of `--var`.
pub fn by_rows(table: Table, clock: Clock, wanted: Vec<usize>, read: &Read) -> Result<Arc<dyn Source>> {
    let controls = inputs::control_columns(&table, read)?;
    let mut choices = table.choices.clone();
    choices.extend(clock.choice);
    let mut columns = wanted;
    if columns.is_empty() {
        table.check_text_columns()?;
        let ignored =
            table.those(|column| column.content == Content::Text || matches!(column.role, Role::Flag(_)));
        columns =
            table.those(|column| column.content == Content::Number && !matches!(column.role, Role::Flag(_)));
        columns.retain(|column| !clock.columns.contains(column) && !controls.contains(column));
        if read.time_column.0.as_deref() != Some("none") {
            let counts = |column| format!("{} counts the rows, and is not fitted", table.title(column));
            choices.extend(table.take_counters(&mut columns)?.into_iter().map(counts));
        }
        choices.extend(
            (!ignored.is_empty())
                .then(|| format!("columns left out as text or flags: {}", table.list(&ignored))),
        );
    }
    let Some(&first) = columns.first() else {
        return Err(Error::invalid("no column holds data besides time"));
    };
    if clock.timing.times.is_none() && read.time_axis == TimeAxis::Auto {
        choices.push("each row is a frame, as is usual in text (or else --time-axis last)".into());
    }
    let positions = label_numbers(&table, &columns);
    let unnamed = positions.is_some() || columns.iter().all(|column| table.columns[*column].name.is_empty());
    let geometry = match columns.len() {
        count if read.shape.is_some() || (unnamed && count > MOST_UNNAMED_CHANNELS) => {
            field(count, positions, read)?
        }
        _ => Geometry::Channels(columns.iter().map(|column| table.name(*column)).collect()),
    };
    let unit = &table.columns[first].unit;
    let unit = unit.clone().filter(|_| columns.iter().all(|column| table.columns[*column].unit == *unit));
    let mut layout =
        Layout::new(FORMAT, vec![Variable { unit, ..Variable::real("data") }], geometry, table.rows());
    layout.choices = choices;
    let reversed = set_times(&mut layout, clock.timing, read, |row| format!("line {}", table.lines.of(row)));
    layout.controls = inputs::controls(&table, &controls, reversed)?;
    let slots = columns.iter().map(|column| table.columns[*column].slot).collect();
    Ok(Arc::new(Selection { layout, numbers: table.numbers, slots, frames: Frames::Rows, reversed }))
}

/// Whether the header shows that time runs along it: its first column names places, and the rest are times.
pub fn has_time_across(table: &Table) -> bool {
    let [corner, rest @ ..] = &table.columns[..] else { return false };
    let rest = &rest[leading_coordinates(table).len().saturating_sub(1)..];
    let timed = rest.len() > 2 && rest.iter().all(|column| Content::of(&column.name).is_value());
    let placed = matches!(corner.role, Role::Coordinate(_) | Role::Location);
    let named = corner.content == Content::Text && corner.role != Role::Time && !corner.name.is_empty();
    timed && (placed || named || rest.iter().all(|column| Content::of(&column.name) == Content::Date))
}

/// The columns at the start that are named as x, y and z.
fn leading_coordinates(table: &Table) -> Vec<usize> {
    let mut columns = table.coordinates();
    let count = (0..columns.len()).take_while(|column| columns.contains(column)).count();
    columns.retain(|column| *column < count);
    columns
}

/// A column for each frame.
pub fn by_columns(table: Table, read: &Read) -> Result<Arc<dyn Source>> {
    if !read.variables.0.is_empty() {
        return Err(Error::invalid("each column is a frame, so --var picks nothing; use --frames or --crop"));
    }
    table.check_text_columns()?;
    let mut columns = table.those(|column| column.content == Content::Number);
    let mut choices = table.choices.clone();
    let mut positions = None;
    let keys = Some(leading_coordinates(&table)).filter(|keys| keys.len() > 1).unwrap_or_default();
    if !keys.is_empty() {
        choices.push(format!("each row is a point, at {}", table.list(&keys)));
        columns.drain(..keys.len());
    } else if let [first, second, ..] = columns[..] {
        let (values, column) = (table.values(first)?, &table.columns[first]);
        let named = column.role != Role::Data && table.is_named();
        if named || (spacing::is_even(&values) && !spacing::is_even(&table.values(second)?)) {
            choices.push(format!("{} gives the positions", table.title(first)));
            positions = Some(values);
            columns.remove(0);
        }
    }
    if columns.is_empty() {
        return Err(Error::invalid("no column holds numbers"));
    }
    let geometry = match table.labels.first() {
        _ if !keys.is_empty() && read.shape.is_none() => {
            Places::of_rows(&fields::coordinates(&table, &keys)?).geometry
        }
        Some(labels) if read.shape.is_none() => {
            let codes = table.values(table.those(|column| column.content == Content::Text)[0])?;
            Geometry::Channels(codes.iter().map(|code| printable(&labels.distinct[*code as usize])).collect())
        }
        _ => field(table.rows(), positions, read)?,
    };
    if read.time_axis == TimeAxis::Auto {
        choices.push(
            "each column is a frame, because the header lists times (or else --time-axis first)".into(),
        );
    }
    let place = |frame: usize| format!("column {}", columns[frame] + 1);
    let stamps: Option<Vec<Stamp>> =
        columns.iter().map(|column| Stamp::parse(&table.columns[*column].name)).collect();
    let timing = match stamps {
        Some(stamps) => date::timing(&stamps, read.date_order, place)?,
        None => {
            let times = label_numbers(&table, &columns)
                .filter(|times| !(spacing::is_counting(times) && times[0] <= 1.0));
            let unit =
                columns.first().and_then(|column| names::time_unit(table.columns[*column].unit.as_ref()?));
            Timing { times, unit: unit.map(Into::into), ..Timing::default() }
        }
    };
    let mut layout = Layout::new(FORMAT, vec![Variable::real("data")], geometry, columns.len());
    layout.choices = choices;
    let reversed = set_times(&mut layout, timing, read, place);
    let slots = columns.iter().map(|column| table.columns[*column].slot).collect();
    Ok(Arc::new(Selection { layout, numbers: table.numbers, slots, frames: Frames::Columns, reversed }))
}

/// The numbers that label columns, alone or after a common start such as `x=`.
fn label_numbers(table: &Table, columns: &[usize]) -> Option<Vec<f64>> {
    let first = &table.columns[*columns.first()?].name;
    let prefix = &first[..first.find(|c: char| c.is_ascii_digit() || c == '-')?];
    let parse = |column: &usize| {
        let label = table.columns[*column].name.strip_prefix(prefix)?;
        number::parse(&label.replace(',', "."), Decimal::Point).filter(|value| value.is_finite())
    };
    columns.iter().map(parse).collect()
}

/// A line of points, or the grid of `--shape`.
pub fn field(points: usize, positions: Option<Vec<f64>>, read: &Read) -> Result<Geometry> {
    let mut grid = Grid::row_major(&[points]);
    grid.axes[0].coordinates = positions.filter(|positions| spacing::is_monotone(positions));
    match &read.shape {
        None => Ok(Geometry::Grid(grid)),
        Some(shape)
            if shape.0.iter().try_fold(1usize, |n, length| n.checked_mul(*length)) == Some(points) =>
        {
            Ok(Geometry::Grid(Grid::row_major(&shape.0)))
        }
        Some(shape) => Err(Error::invalid(format!(
            "--shape {} does not fit a frame of {}",
            shape_text(&shape.0),
            counted(points, "value")
        ))),
    }
}

/// Gives the layout rising times, and says whether that takes the frames in reverse.
fn set_times(layout: &mut Layout, mut timing: Timing, read: &Read, place: impl Fn(usize) -> String) -> bool {
    let Some(times) = timing.times.as_mut().filter(|_| read.times.is_none()) else { return false };
    if let Err(error) = clock::check_order(times, place) {
        layout.bad_times = Some(error.to_string());
        return false;
    }
    let reversed = times.first() > times.last();
    if reversed {
        times.reverse();
        layout.choices.push("the table lists its newest frame first, and is read backwards".into());
    }
    layout.timing = timing;
    reversed
}
