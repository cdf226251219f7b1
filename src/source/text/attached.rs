//! The files of `--times`, `--control` and `--weights`, which go with any kind of input.

use std::path::Path;

use nalgebra::DMatrix;

use super::clock::{self, Clock};
use super::dialect::Content;
use super::names::Role;
use super::table::Table;
use super::{inputs, matrix, spacing};
use crate::error::{Error, Result};
use crate::settings::{Read, TimeAxis};
use crate::source::bytes::Room;
use crate::source::format::{self, Reader};
use crate::source::{Controls, Geometry, Layout, Request, Timing, in_file, open, shape_text};
use crate::text::{counted, grouped};

/// The content of one of these files.
enum Attached {
    Text(Box<Table>),
    /// Its shape, and its values with the last axis varying fastest.
    Array(Vec<usize>, Vec<f64>),
}

/// Gives `layout` the times, control inputs and weights that the options name.
pub fn apply(layout: &mut Layout, request: &Request) -> Result<()> {
    let read = request.read;
    if let Some(path) = &read.times {
        layout.timing = with(path, request, |file| times(file, layout, request))?;
        layout.bad_times = None;
        layout.choices.retain(|choice| !choice.starts_with("time is column"));
    }
    if let Some(path) = file_of("--control", read.control.as_deref(), layout.controls.is_some())? {
        layout.controls = Some(with(path, request, |file| controls(file, layout, read))?);
    }
    if let Some(path) = file_of("--weights", read.weights.as_deref(), layout.weights.is_some())? {
        layout.weights = Some(with(path, request, |file| weights(file, &layout.geometry))?);
    }
    Ok(())
}

/// How many times the file of `--times` holds, if there is one.
pub fn count_times(request: &Request) -> Result<Option<usize>> {
    let count = |file| {
        Ok(match file {
            Attached::Array(_, values) => values.len(),
            Attached::Text(table) if table.rows() == 1 => table.numbers.width.max(1),
            Attached::Text(table) => table.rows(),
        })
    };
    request.read.times.as_ref().map(|path| with(path, request, count)).transpose()
}

/// The file that an option names, unless the reader has `found` it as a variable of the data.
fn file_of<'a>(option: &str, value: Option<&'a str>, found: bool) -> Result<Option<&'a Path>> {
    match value {
        Some(value) if inputs::is_file_name(value) => Ok(Some(Path::new(value))),
        Some(value) if !found => Err(Error::invalid(format!(
            "{option} {value}: there is no such file, and no such variable in the data"
        ))),
        _ => Ok(None),
    }
}

fn with<T>(path: &Path, request: &Request, work: impl FnOnce(Attached) -> Result<T>) -> Result<T> {
    let Read { decimal, date_order, .. } = *request.read;
    let read = Read {
        inputs: vec![path.into()],
        time_axis: TimeAxis::First,
        decimal,
        date_order,
        ..Read::default()
    };
    if path.is_dir() {
        return Err(Error::file(path, "a file is needed here, not a folder"));
    }
    open::files(&read.inputs, &read)?;
    let request = Request { read: &read, progress: &request.progress.quiet(), ..*request };
    let file = match format::by_extension(path) {
        Some(Reader::Arrays(_)) => array(&request),
        _ => Table::read(path, &request).map(|table| Attached::Text(table.into())),
    };
    file.and_then(work).map_err(|error| in_file(path, error))
}

/// Reads an array whole, by opening it as if its first axis were time.
fn array(request: &Request) -> Result<Attached> {
    let room = &Room::new(request.read.memory.0);
    let source = open::open_run(
        &request.read.inputs,
        &Request { room, layout_only: false, follow: None, ..*request },
    )?;
    let Layout { geometry, frames, variables, .. } = source.layout();
    if variables.len() != 1 || variables[0].complex {
        return Err(Error::invalid("one array of real numbers is needed here"));
    }
    let points = geometry.points();
    let mut stored = vec![0.0; points * frames];
    source.read(0, 0..points, 0..*frames, &mut stored)?;
    let mut values = stored.clone();
    for (index, value) in stored.into_iter().enumerate() {
        values[index - index % points + row_major_index(geometry, index % points)] = value;
    }
    Ok(Attached::Array([vec![*frames], geometry.shape()].concat(), values))
}

fn row_major_index(geometry: &Geometry, point: usize) -> usize {
    match geometry {
        Geometry::Grid(grid) => {
            grid.axes.iter().fold(0, |index, axis| index * axis.length + axis.index(point))
        }
        _ => point,
    }
}

/// A shape without its axes of length one.
fn squeezed(shape: &[usize]) -> Vec<usize> {
    shape.iter().copied().filter(|length| *length != 1).collect()
}

fn times(file: Attached, layout: &Layout, request: &Request) -> Result<Timing> {
    let bare = |times| Timing::at(times, None);
    let (timing, lines) = match file {
        Attached::Array(shape, _) if squeezed(&shape).len() > 1 => {
            return Err(Error::invalid(format!(
                "times must be a list, not an array of {}",
                shape_text(&shape)
            )));
        }
        Attached::Array(_, values) => (bare(values), None),
        Attached::Text(table) if table.rows() == 1 && table.numbers.width > 1 => {
            (bare(matrix::values(&table, false)?.0), None)
        }
        Attached::Text(table) => (time_column(&table, request.read)?.timing, Some(table.lines)),
    };
    let place = |index: usize| {
        lines.as_ref().map_or(format!("value {}", index + 1), |lines| format!("line {}", lines.of(index)))
    };
    let (mut given, runs) = (timing.times.unwrap_or_default(), layout.runs());
    // The schedule of an experiment that is being followed may run ahead of its frames.
    if request.follow.is_some() {
        given.truncate(layout.frames);
    }
    if let Some(index) = given.iter().position(|time| !time.is_finite()) {
        return Err(Error::invalid(format!("{}: the time is missing", place(index))));
    }
    // Runs of one length can share their times.
    let shared = runs.iter().all(|run| run.len() == given.len());
    if !shared && given.len() != layout.frames {
        let (times, frames) = (counted(given.len(), "time"), counted(layout.frames, "frame"));
        return Err(Error::invalid(format!("the file holds {times}, but the data has {frames}")));
    }
    let times = if shared { given.repeat(runs.len()) } else { given };
    for run in runs {
        clock::check_order(&times[run.clone()], |index| place(run.start + index))?;
        if times[run.clone()].first() > times[run.clone()].last() {
            return Err(Error::invalid(format!(
                "{}: the times fall, but must rise with the frames",
                place(run.start + 1)
            )));
        }
    }
    Ok(Timing { times: Some(times), ..timing })
}

/// The column named as time, or the only one that is not a frame number.
fn time_column(table: &Table, read: &Read) -> Result<Clock> {
    if let Some(clock) = clock::by_name(table, read.date_order)? {
        return Ok(clock);
    }
    let column = match table.those(|column| column.content == Content::Number)[..] {
        [only] => only,
        [first, second] if spacing::is_counting(&table.values(first)?) => second,
        _ => {
            return Err(Error::invalid("one column of times is needed, or a header that names one \"time\""));
        }
    };
    clock::from_column(table, column, read.date_order)
}

fn controls(file: Attached, layout: &mut Layout, read: &Read) -> Result<Controls> {
    let numbered = |values: DMatrix<f64>| Controls {
        names: (1..=values.nrows()).map(|n| format!("u{n}")).collect(),
        values,
    };
    let from_rows = |rows: usize, values: &[f64]| {
        let matrix = DMatrix::from_row_slice(rows, values.len() / rows.max(1), values);
        // A row for each input is the other usual way to store them.
        numbered(if rows < layout.frames && rows < matrix.ncols() { matrix } else { matrix.transpose() })
    };
    let controls = match file {
        Attached::Array(shape, _) if shape.len() > 2 => {
            return Err(Error::invalid(format!(
                "control inputs must be a table, not an array of {}",
                shape_text(&shape)
            )));
        }
        Attached::Array(shape, values) => from_rows(shape[0], &values),
        Attached::Text(table)
            if table.rows() + 1 < layout.frames && table.numbers.width + 1 >= layout.frames =>
        {
            from_rows(table.rows(), &matrix::values(&table, false)?.0)
        }
        Attached::Text(table) => match control_table(&table, layout, read)? {
            controls if table.is_named() => controls,
            controls => numbered(controls.values),
        },
    };
    if let Some(index) = controls.values.iter().position(|value| !value.is_finite()) {
        return Err(Error::invalid(format!(
            "the input for frame {} is missing",
            index / controls.names.len()
        )));
    }
    let (count, values) = (controls.values.ncols(), controls.values);
    let values = match count {
        _ if count >= layout.frames => values,
        // The last frame's input acts only on a forecast, so it is often left out.
        1.. if count + 1 == layout.frames && layout.breaks.is_empty() => {
            layout
                .choices
                .push("there is no control input for the last frame, so the one before is held".into());
            DMatrix::from_fn(values.nrows(), count + 1, |input, frame| values[(input, frame.min(count - 1))])
        }
        _ => {
            let (rows, frames) = (counted(count, "row"), counted(layout.frames, "frame"));
            return Err(Error::invalid(format!(
                "the file holds {rows} of control inputs, but the data has {frames}"
            )));
        }
    };
    Ok(Controls { names: controls.names, values })
}

/// The columns of a table besides its time, which must be that of the frames.
fn control_table(table: &Table, layout: &mut Layout, read: &Read) -> Result<Controls> {
    table.check_text_columns()?;
    let read = Read { date_order: read.date_order, ..Read::default() };
    let clock = match clock::by_name(table, read.date_order)? {
        Some(_) => clock::find(table, &read, &[])?,
        // Without names, a column that is not plainly time is an input.
        None => clock::find(table, &read, &[]).unwrap_or_default(),
    };
    let mut columns = table.those(|column| column.content == Content::Number);
    columns.retain(|column| !clock.columns.contains(column));
    if !clock.columns.is_empty() {
        layout.choices.push(format!(
            "in the control file, these columns are not inputs: {}",
            table.list(&clock.columns)
        ));
    }
    let mut own = clock.timing.times.unwrap_or_default();
    let reversed = spacing::is_monotone(&own) && own[0] > own[1];
    if reversed {
        own.reverse();
    }
    let timed = clock.columns.first().is_some_and(|column| table.columns[*column].role == Role::Time);
    if let Some(times @ [start, next, ..]) =
        layout.timing.times.as_deref().filter(|_| timed && clock.timing.unit == layout.timing.unit)
    {
        let apart = |(a, b): (&f64, &f64)| ((a - own[0]) - (b - start)).abs() > (next - start).abs() / 2.0;
        if let Some(frame) = own.iter().zip(&times[layout.runs()[0].clone()]).position(apart) {
            let row = if reversed { table.rows() - 1 - frame } else { frame };
            return Err(table.fault(
                row,
                format!("the time is not that of frame {frame}; a row is needed for each frame"),
            ));
        }
    }
    inputs::controls(table, &columns, reversed)?
        .ok_or_else(|| Error::invalid("no column holds an input besides time"))
}

fn weights(file: Attached, geometry: &Geometry) -> Result<Vec<f64>> {
    let (shape, values) = match file {
        Attached::Array(shape, values) => (shape, values),
        Attached::Text(table) => {
            let data = table.those(|column| column.content == Content::Number && column.role == Role::Data);
            match data[..] {
                [column] if table.is_named() => (vec![table.rows()], table.values(column)?),
                _ => matrix::values(&table, matrix::has_row_labels(&table)?)
                    .map(|(values, shape)| (shape.into(), values))?,
            }
        }
    };
    let (points, frame) = (geometry.points(), geometry.shape());
    let weights: Vec<f64> = match squeezed(&shape) {
        own if own == squeezed(&frame) => {
            (0..points).map(|point| values[row_major_index(geometry, point)]).collect()
        }
        own if own == [points] => values,
        _ => {
            let (own, frame, points) = (shape_text(&squeezed(&shape)), shape_text(&frame), grouped(points));
            return Err(Error::invalid(format!(
                "the weights ({own}) match neither a frame ({frame}) nor a list of its {points} points"
            )));
        }
    };
    crate::source::weights::checked(weights)
}
