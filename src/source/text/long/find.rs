//! Recognises a long table, and the columns that say when and where each row was measured.

use super::super::clock::{self, Clock};
use super::super::dialect::Content;
use super::super::named::Named;
use super::super::names::Role;
use super::super::spacing::{distinct, ranks};
use super::super::table::Table;
use super::super::{fields, places};
use super::groups::Groups;
use super::pivot::{Pivot, Side};
use crate::error::Result;
use crate::source::Request;

/// A numbered location with at most this many values is a channel, and with more a position.
const MOST_CHANNELS: usize = 8;

/// The frames of a table whose times repeat.
pub struct Times {
    pub groups: Groups,
    /// Its times are those of the frames.
    pub clock: Clock,
    /// The frame of each group.
    pub frames: Vec<usize>,
    pub count: usize,
}

/// The locations.
pub struct Key {
    pub columns: Vec<usize>,
    /// The column names each location, and does not place it.
    pub is_label: bool,
    pub groups: Groups,
}

/// What a table has at most of anything that recurs.
fn recurring(table: &Table) -> usize {
    2 * table.rows() / 3
}

impl Times {
    fn new(table: &Table, named: &Named, request: &Request) -> Result<Option<Self>> {
        let columns = named.columns(table);
        if table.codes(columns[0]).is_none() && table.is_monotone(columns[0])? {
            return Ok(None);
        }
        let Some(groups) = Groups::new(table, &columns, recurring(table), request)? else { return Ok(None) };
        let mut clock = named.read(&groups.firsts, request.read.date_order)?;
        let own = clock.timing.times.take().unwrap_or_default();
        let times = distinct(&own);
        let (frames, count) = (ranks(&own, &times), times.len());
        clock.timing.times = Some(times);
        Ok((count <= recurring(table)).then_some(Self { groups, clock, frames, count }))
    }

    pub fn side(&self) -> Side<'_> {
        Side { codes: &self.groups.codes, places: &self.frames, count: self.count }
    }

    /// Whether no two rows have the same time and are in the same of `groups`.
    fn tell_apart(&self, table: &Table, groups: &Groups, request: &Request) -> Result<bool> {
        let places = Vec::from_iter(0..groups.count());
        let points = Side { codes: &groups.codes, places: &places, count: places.len() };
        Pivot { table, frames: self.side(), points, request }.is_unique()
    }
}

/// Without a header: time and then coordinates, which fill a grid, and then values.
pub fn unnamed(table: &Table, request: &Request) -> Result<Option<(Times, Key)>> {
    let width = table.columns.len();
    if table.is_named() || table.numbers.width != width || !(3..=8).contains(&width) {
        return Ok(None);
    }
    if !table.all(0, f64::is_finite)? {
        return Ok(None);
    }
    let Some(times) = Times::new(table, &Named::Column(0), request)?.filter(|times| times.count > 1) else {
        return Ok(None);
    };
    // Two such columns before several values are the x and y of a single vector field.
    let columns = if width == 3 { vec![1] } else { vec![1, 2] };
    let Some(groups) = Groups::new(table, &columns, table.rows() / times.count, request)? else {
        return Ok(None);
    };
    let is_long = groups.count() * times.count == table.rows()
        && fields::coordinates(&groups.firsts, &columns).is_ok_and(|axes| places::fill_a_grid(&axes))
        && times.tell_apart(table, &groups, request)?;
    Ok(is_long.then_some((times, Key { columns, is_label: false, groups })))
}

/// With a column that is known as time. `wanted` are columns that the user asked for as data.
pub fn named(table: &Table, wanted: &[usize], request: &Request) -> Result<Option<(Times, Key)>> {
    let named = match Named::chosen(table, request.read, wanted)? {
        None if request.read.time_column.0.is_none() => Named::counter(table, wanted)?,
        named => named,
    };
    let Some(mut times) = named.map_or(Ok(None), |named| Times::new(table, &named, request))? else {
        return Ok(None);
    };
    times.clock = clock::complete(times.clock, table, request.read, wanted)?;
    Ok(key(table, &times, request)?.map(|key| (times, key)))
}

fn key(table: &Table, times: &Times, request: &Request) -> Result<Option<Key>> {
    let by = |columns: &[usize], is_label: bool, most: usize| {
        let groups = Groups::new(table, columns, most, request)?;
        Ok(groups.map(|groups| Key { columns: columns.into(), is_label, groups }))
    };
    // Data named x and y, with times that were rounded, takes a new value in nearly every row.
    if let Some(key) = by(&table.coordinates(), false, recurring(table))? {
        return Ok(Some(key));
    }
    let mut columns = table.those(|column| column.content != Content::Date);
    columns.retain(|column| !times.clock.columns.contains(column));
    let doubts = |column: &usize| {
        let column = &table.columns[*column];
        (column.role != Role::Location, column.content != Content::Text)
    };
    columns.sort_by_key(doubts);
    for column in columns.iter().take(8).take_while(|_| doubts(&columns[0]) != (false, false)) {
        if let Some(key) = by(&[*column], true, 2 * table.rows() / times.count)?
            && key.groups.firsts.complete(*column).is_ok()
            && times.tell_apart(table, &key.groups, request)?
        {
            let is_label =
                table.columns[*column].content == Content::Text || key.groups.count() <= MOST_CHANNELS;
            return Ok(Some(Key { is_label, ..key }));
        }
    }
    // A column that is named as the location is it, and any rows that clash will be pointed out.
    match columns.first().filter(|column| table.columns[**column].role == Role::Location) {
        Some(column) => by(&[*column], true, usize::MAX),
        None => Ok(None),
    }
}
