//! One long table, with a row for each time and location.
//!
//! It is read block by block, so that only its times, its locations and a bit for each pair of
//! them have to be in memory.

pub mod find;
mod groups;
mod pivot;
mod rounds;

use std::path::Path;
use std::sync::Arc;

use nalgebra::DMatrix;

use self::find::{Key, Times};
use self::pivot::{Outcome, Pivot, Pivoted, Side};
use super::cells::shown;
use super::codes::Dictionary;
use super::dialect::Content;
use super::fields::{self, Flags};
use super::inputs;
use super::places::Places;
use super::spacing::{distinct, ranks};
use super::table::Table;
use crate::error::{Error, Result};
use crate::source::{Controls, Geometry, Layout, Request, Source, channels, list_text};
use crate::text::{counted, number, printable};

pub const FORMAT: &str = "long text table";

pub fn open(
    table: &Table,
    times: Times,
    key: &Key,
    path: &Path,
    request: &Request,
) -> Result<Arc<dyn Source>> {
    let read = request.read;
    let controls = inputs::control_columns(table, read)?;
    let columns =
        fields::choose(table, &[&times.clock.columns[..], &key.columns, &controls].concat(), path, read)?;
    let flags = Flags::new(table)?;
    let place = |Places { geometry, points, .. }: &Places| {
        let points = Side { codes: &key.groups.codes, places: points, count: geometry.points() };
        let pivot = Pivot { table, frames: times.side(), points, request };
        if pivot.cells() > 4 * table.rows() {
            let (times, places) = (counted(times.count, "time"), counted(points.count, "location"));
            let cause = format!("the table has {times} and {places}, but most pairs of them have no row");
            return Err(Error::invalid(cause));
        }
        pivot.place(&columns, &flags)
    };
    // `North` and `north.` are one location, unless they occur in one frame.
    let mut places = key.places(channels::plain)?;
    let mut outcome = place(&places)?;
    if matches!(outcome, Outcome::Clash(..)) && places.geometry.points() < key.groups.count() {
        places = key.places(str::to_owned)?;
        outcome = place(&places)?;
    }
    let (cells, counts) = match outcome {
        Outcome::Placed(cells, counts) => (cells, counts),
        Outcome::Clash(first, second) => {
            let cause = format!("the time and location repeat those of line {}", table.lines.of(first));
            return Err(table.fault(second, cause));
        }
    };

    let variables = columns.iter().map(|column| fields::variable(table, *column)).collect();
    let mut layout = Layout::new(FORMAT, variables, places.geometry, times.count);
    layout.choices = table.choices.iter().cloned().chain(times.clock.choice).chain(flags.sign).collect();
    layout
        .choices
        .push(format!("times repeat, so each row is one location, given by {}", table.list(&key.columns)));
    layout.warnings.extend(places.warning.or(rare_locations(&layout.geometry, &counts, times.count)));
    layout.warnings.extend(times.warning);
    layout.weights = inputs::weights(&key.groups.firsts, read, &places.points, counts.len())?;
    layout.controls = inputs::controls(&times.groups.firsts, &controls, false)?.map(|all| {
        let mut values = DMatrix::zeros(all.names.len(), times.count);
        for (group, frame) in times.frames.iter().enumerate() {
            values.set_column(*frame, &all.values.column(group));
        }
        Controls { values, ..all }
    });
    layout.timing = times.clock.timing;
    Ok(Arc::new(Pivoted { layout, cells }))
}

impl Key {
    /// The point of each group. Labels with the same `spelling` share one.
    fn places(&self, spelling: fn(&str) -> String) -> Result<Places> {
        let (table, column) = (&self.groups.firsts, self.columns[0]);
        if !self.is_label {
            return Ok(Places::new(&fields::coordinates(table, &self.columns)?));
        }
        let (names, points) = if table.columns[column].content == Content::Text {
            let (mut names, mut spellings) = (Vec::new(), Dictionary::default());
            let point = |label: &String| {
                let point = spellings.code(spelling(label));
                names.extend((point == names.len()).then(|| printable(label)));
                point
            };
            let points = table.labels[table.columns[column].slot].distinct.iter().map(point).collect();
            (names, points)
        } else {
            let values = table.complete(column)?;
            let levels = distinct(&values);
            (levels.iter().map(|level| number(*level, 12)).collect(), ranks(&values, &levels))
        };
        Ok(Places { geometry: Geometry::Channels(names), points, warning: None })
    }
}

/// Names the locations that lack most frames, since a misspelt name is the usual cause.
fn rare_locations(geometry: &Geometry, rows: &[usize], frames: usize) -> Option<String> {
    let Geometry::Channels(names) = geometry else { return None };
    let rare = names.iter().zip(rows).filter(|(_, rows)| 2 * **rows < frames).map(|(name, _)| shown(name));
    let rare = list_text(rare);
    (!rare.is_empty())
        .then(|| format!("these locations have no row at most times, and may be misspelt: {rare}"))
}
