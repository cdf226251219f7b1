//! One long table, with a row for each time and location.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::cells::shown;
use super::clock::{self, Clock};
use super::dialect::Content;
use super::names::Role;
use super::places::{self, Places};
use super::spacing::{distinct, ranks};
use super::table::{Labels, Table};
use super::{fields, inputs};
use crate::error::{Error, Result};
use crate::settings::{DateOrder, Read};
use crate::source::{Controls, Geometry, InMemory, Layout, Source, Timing, list_text};
use crate::text::{counted, number, printable};

/// The columns of a long table that say where each row was measured.
pub enum Key {
    Coordinates(Vec<usize>),
    Label(usize),
}

impl Key {
    /// The key of a table whose times repeat, if it has one.
    pub fn find(table: &Table, clock: &Clock) -> Result<Option<Self>> {
        let Some(times) = clock.timing.times.as_ref().filter(|times| !super::spacing::is_monotone(times))
        else {
            return Ok(None);
        };
        let levels = distinct(times);
        if 3 * levels.len() > 2 * table.rows() {
            return Ok(None);
        }

        // Data named x and y, with times that were rounded, takes a new value in nearly every row.
        let recurs =
            |column: usize| Ok::<_, Error>(3 * distinct(&table.values(column)?).len() <= 2 * table.rows());
        let coordinates = table.coordinates();
        if !coordinates.is_empty() && recurs(coordinates[0])? {
            return Ok(Some(Self::Coordinates(coordinates)));
        }
        let mut columns = table.those(|column| column.content != Content::Date);
        columns.retain(|column| !clock.columns.contains(column));
        columns.sort_by_key(|column| {
            (table.columns[*column].role != Role::Location, table.columns[*column].content != Content::Text)
        });
        if let Some(&column) = columns.first()
            && (table.columns[column].role, table.columns[column].content) == (Role::Location, Content::Text)
        {
            return Ok(Some(Self::Label(column)));
        }
        let (frames, mut named) = (ranks(times, &levels), None);
        for column in columns.into_iter().take(8) {
            let values = table.values(column)?;
            let places = distinct(&values);
            let cells = places.len().saturating_mul(levels.len());
            if cells <= 2 * table.rows() && values.iter().all(|value| value.is_finite()) {
                let cell = |(place, frame): (usize, &usize)| frame * places.len() + place;
                let filled: Vec<usize> = ranks(&values, &places).into_iter().zip(&frames).map(cell).collect();
                if places::repeated(&filled, cells).is_none() {
                    let is_label = table.columns[column].content == Content::Text || places.len() <= 8;
                    return Ok(Some(if is_label {
                        Self::Label(column)
                    } else {
                        Self::Coordinates(vec![column])
                    }));
                }
            }
            // Reading by it will point to the rows that clash.
            named = named.or((table.columns[column].role == Role::Location).then_some(Self::Label(column)));
        }
        Ok(named)
    }

    /// Without a header: time and then coordinates, which fill a grid, and then values.
    pub fn unnamed(table: &Table) -> Result<Option<(Clock, Self)>> {
        let width = table.columns.len();
        if table.is_named() || table.numbers.width != width || width > 8 {
            return Ok(None);
        }
        // Two such columns before several values are the x and y of a single vector field.
        for keys in [3, 2].into_iter().filter(|keys| *keys < width && (*keys == 3 || width == 3)) {
            let columns: Vec<usize> = (0..keys).collect();
            if fields::coordinates(table, &columns).is_ok_and(|columns| places::fill_a_grid(&columns)) {
                return Ok(Some((
                    clock::from_column(table, 0, DateOrder::Auto)?,
                    Self::Coordinates(columns[1..].into()),
                )));
            }
        }
        Ok(None)
    }

    fn columns(&self) -> &[usize] {
        match self {
            Self::Coordinates(columns) => columns,
            Self::Label(column) => std::slice::from_ref(column),
        }
    }

    /// `frames` gives the frame of each row.
    fn places(&self, table: &Table, frames: &[usize]) -> Result<Places> {
        let column = match self {
            Self::Coordinates(columns) => return Ok(Places::new(&fields::coordinates(table, columns)?)),
            Self::Label(column) => *column,
        };
        let (names, points) = if table.columns[column].content == Content::Text {
            merge_spellings(&table.labels[table.columns[column].slot], frames)
        } else {
            let values = table.complete(column)?;
            let levels = distinct(&values);
            (levels.iter().map(|level| number(*level, 12)).collect(), ranks(&values, &levels))
        };
        Ok(Places { geometry: Geometry::Channels(names), points, warning: None })
    }
}

/// The names of the locations, and that of each row. `North` and `north.` are one location, unless
/// they occur in one frame.
fn merge_spellings(labels: &Labels, frames: &[usize]) -> (Vec<String>, Vec<usize>) {
    let numbered = |key: fn(&str) -> String| {
        let (mut numbers, mut names) = (HashMap::new(), Vec::new());
        let number = |label: &String| {
            *numbers.entry(key(label)).or_insert_with(|| {
                names.push(printable(label));
                names.len() - 1
            })
        };
        // A row of totals leaves a last label that no row has.
        let used = labels.codes.iter().max().map_or(0, |last| *last as usize + 1);
        let points: Vec<usize> = labels.distinct[..used].iter().map(number).collect();
        (names, Vec::from_iter(labels.codes.iter().map(|code| points[*code as usize])))
    };
    let (names, points) = numbered(|label| label.trim_end_matches('.').to_lowercase());
    let mut seen = HashSet::new();
    let clash =
        names.len() < labels.distinct.len() && !points.iter().zip(frames).all(|cell| seen.insert(cell));
    if clash { numbered(str::to_owned) } else { (names, points) }
}

/// Names the locations that lack most frames, since a misspelt name is the usual cause.
fn rare_locations(geometry: &Geometry, points: &[usize], frames: usize) -> Option<String> {
    let Geometry::Channels(names) = geometry else { return None };
    let mut rows = vec![0; names.len()];
    points.iter().for_each(|point| rows[*point] += 1);
    let rare = names.iter().zip(rows).filter(|(_, rows)| 2 * rows < frames).map(|(name, _)| shown(name));
    let rare = list_text(rare);
    (!rare.is_empty())
        .then(|| format!("these locations have no row at most times, and may be misspelt: {rare}"))
}

pub fn open(table: &Table, clock: Clock, key: &Key, path: &Path, read: &Read) -> Result<Arc<dyn Source>> {
    let row_times = clock.timing.times.unwrap_or_default();
    let times = distinct(&row_times);
    let frames = ranks(row_times, &times);
    let Places { geometry, points, warning } = key.places(table, &frames)?;
    let (count, warning) = (geometry.points(), warning.or(rare_locations(&geometry, &points, times.len())));
    let cells = count.saturating_mul(times.len());
    if cells > 4 * table.rows() {
        let (times, places) = (counted(times.len(), "time"), counted(count, "location"));
        return Err(Error::invalid(format!(
            "the table has {times} and {places}, but most pairs of them have no row"
        )));
    }
    let places: Vec<usize> =
        frames.into_iter().zip(&points).map(|(frame, point)| frame * count + point).collect();
    if let Some((first, second)) = places::repeated(&places, cells) {
        return Err(table
            .fault(second, format!("the time and location repeat those of line {}", table.lines.of(first))));
    }

    let controls = inputs::control_columns(table, read)?;
    let columns = fields::choose(table, &[&clock.columns, key.columns(), &controls].concat(), path, read)?;
    let variables = columns.iter().map(|column| fields::variable(table, *column)).collect();
    let mut layout = Layout::new("long text table", variables, geometry, times.len());
    let (invalid, sign) = fields::invalid_rows(table)?;
    layout.choices = table.choices.iter().cloned().chain(clock.choice).chain(sign).collect();
    layout
        .choices
        .push(format!("times repeat, so each row is one location, given by {}", table.list(key.columns())));
    layout.warnings.extend(warning);
    layout.weights = inputs::weights(table, read, &points, count)?;
    layout.controls = inputs::controls(table, &controls, false)?.map(|all| {
        let mut values = DMatrix::zeros(all.names.len(), times.len());
        places
            .iter()
            .enumerate()
            .for_each(|(row, place)| values.set_column(place / count, &all.values.column(row)));
        Controls { values, ..all }
    });
    let matrix = |column: &usize| {
        Ok(DMatrix::from_vec(count, times.len(), fields::spread(table, *column, &places, &invalid, cells)?))
    };
    let values = columns.iter().map(matrix).collect::<Result<_>>()?;
    layout.timing = Timing { times: Some(times), ..clock.timing };
    Ok(Arc::new(InMemory { layout, values }))
}
