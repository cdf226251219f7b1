//! Text files: one table, one long table, or a matrix or a point table for each frame.
//!
//! [`builder`] reads any of them into typed columns, with the help of [`head`] and [`rows`]. This file
//! then tells the four kinds apart.

pub mod attached;
mod bare;
mod blocks;
mod builder;
mod cells;
mod clock;
mod codes;
pub mod date;
mod dialect;
mod fields;
mod growing;
mod head;
mod header;
mod inputs;
mod lines;
mod long;
mod matrix;
mod named;
mod names;
mod number;
mod numbers;
mod ordered;
mod places;
mod points;
mod programs;
mod rows;
mod series;
mod spacing;
mod table;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::dialect::Content;
use self::names::Role;
use self::points::Points;
use self::table::Table;
use super::bytes::Room;
use super::chain::{self, Link};
use super::{Layout, Request, Source, agreement, channels, in_file, relabel};
use crate::error::{Error, Result};
use crate::settings::{DateOrder, Read, TimeAxis};

pub use growing::is_cut_short;

pub const EXTENSIONS: &[&str] = &["csv", "tsv", "txt", "dat", "vec", "asc", "tab", "out"];

/// Opens one table, the parts of one table, or a table for each frame.
pub fn open(paths: &[PathBuf], request: &Request) -> Result<Arc<dyn Source>> {
    let (path, read) = (&paths[0], request.read);
    let opened = if paths.len() == 1 {
        Table::read_so_far(path, request).and_then(|table| one_table(table, paths, request))
    } else {
        let sample = |path: &Path| request.remember(path, || small_table(path, request));
        let (first, second) = (sample(path)?, sample(&paths[1])?);
        let keys = points::position_columns(&first, Some(&second));
        let times = |table: &Table| {
            Ok::<_, Error>(clock::by_name(table, read.date_order)?.and_then(|clock| clock.timing.times))
        };
        let spans_time =
            times(&first).is_ok_and(|times| times.is_some_and(|times| times.first() != times.last()));
        if spans_time {
            parts(paths, request)
        } else if keys.is_empty() {
            matrices(&first, paths, request)
        } else {
            point_tables(first, keys, paths, request)
        }
    };
    opened.map_err(|error| in_file(path, error))
}

/// Reads a table that is needed only briefly, and so takes none of the room for frames.
fn small_table(path: &Path, request: &Request) -> Result<Table> {
    Table::read(
        path,
        &Request { progress: &request.progress.quiet(), room: &Room::new(u64::MAX), ..*request },
    )
}

fn one_table(table: Table, paths: &[PathBuf], request: &Request) -> Result<Arc<dyn Source>> {
    let read = request.read;
    let automatic = read.time_axis == TimeAxis::Auto && read.time_column.0.is_none();
    if read.time_axis == TimeAxis::Last || (automatic && series::has_time_across(&table)) {
        return series::by_columns(table, read);
    }
    if automatic && let Some((times, key)) = long::find::unnamed(&table, request)? {
        return long::open(&table, times, &key, &paths[0], request);
    }
    if automatic && !is_timed(&table) {
        let keys = points::position_columns(&table, None);
        if !keys.is_empty() {
            return point_tables(table, keys, paths, request);
        }
    }
    let wanted = table.find_all(&read.variables.0)?;
    if let Some((times, key)) = long::find::named(&table, &wanted, request)? {
        return long::open(&table, times, &key, &paths[0], request);
    }
    let clock = clock::find(&table, read, &wanted)?;
    series::by_rows(table, clock, wanted, read)
}

/// Whether a column is named as time, or is an index that repeats as the frame number of a long table does.
fn is_timed(table: &Table) -> bool {
    table.columns.iter().any(|column| {
        matches!(column.role, Role::Time | Role::Calendar(_))
            || column.content == Content::Date
            || names::counts_frames(&column.name)
    })
}

/// Tables that follow each other in time, as a logger writes one for each day.
fn parts(paths: &[PathBuf], request: &Request) -> Result<Arc<dyn Source>> {
    let tables: Vec<Table> =
        paths.iter().map(|path| Table::read_so_far(path, request)).collect::<Result<_>>()?;
    let read = Read {
        date_order: shared_date_order(&tables, paths, request.read.date_order)?,
        ..request.read.clone()
    };
    let open = |(table, path): (Table, &PathBuf)| {
        one_table(table, std::slice::from_ref(path), &Request { read: &read, ..*request })
            .map_err(|error| in_file(path, error))
    };
    let mut sources: Vec<_> = tables.into_iter().zip(paths).map(open).collect::<Result<_>>()?;
    if sources.iter().all(|source| source.layout().format == long::FORMAT) {
        sources = channels::match_by_name(sources);
    }
    chain::join(sources, paths, Link::Continued)
}

/// The order of day and month in the parts of a log, which one day alone cannot show.
fn shared_date_order(tables: &[Table], paths: &[PathBuf], given: DateOrder) -> Result<DateOrder> {
    let first =
        |table: &Table| table.stamps.iter().map(|column| column.distinct[0]).find(date::Stamp::has_date);
    let firsts: Option<Vec<date::Stamp>> = tables.iter().map(first).collect();
    let Some(firsts) = firsts.filter(|_| given == DateOrder::Auto) else { return Ok(given) };
    let timing =
        |order| date::timing(&firsts, order, |part| format!("the first row of {}", paths[part].display()));
    let settled = timing(DateOrder::Auto)?;
    let mut orders = vec![DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];
    orders.retain(|order| timing(*order).is_ok_and(|timing| timing == settled));
    Ok(if let [only] = orders[..] { only } else { given })
}

fn matrices(first: &Table, paths: &[PathBuf], request: &Request) -> Result<Arc<dyn Source>> {
    if !request.read.variables.0.is_empty() {
        return Err(Error::invalid(
            "each file is one matrix, with no columns of positions, so --var picks nothing",
        ));
    }
    let row_labels = matrix::has_row_labels(first)?;
    super::series::open(paths, request, |path| {
        let table = small_table(path, request)?;
        let [this, first] = [&table, first]
            .map(|table| [table.rows(), table.numbers.width.saturating_sub(row_labels.into())]);
        if this[0] != first[0] && this[1] == first[1] {
            return Err(agreement::sizes_differ(&this, &first, true));
        }
        matrix::frame(&table, row_labels, request.read)
    })
}

fn point_tables(
    mut first: Table,
    keys: Vec<usize>,
    paths: &[PathBuf],
    request: &Request,
) -> Result<Arc<dyn Source>> {
    let points = Points::new(&mut first, keys, &paths[0], request.read)?;
    let source = super::series::open(paths, request, |path| {
        points.frame(&mut small_table(path, request)?, request.read)
    })?;
    let Layout { frames, timing, warnings, choices, .. } = source.layout().clone();
    let mut layout = Layout { frames, timing, ..points.layout().clone() };
    layout.warnings.extend(warnings);
    layout.choices.extend(choices);
    Ok(relabel(source, layout))
}
