//! Recognises a long table, and the columns that say when and where each row was measured.

use super::super::clock::{self, Clock};
use super::super::dialect::Content;
use super::super::named::Named;
use super::super::names::Role;
use super::super::spacing::{distinct, ranks};
use super::super::table::Table;
use super::super::{date, fields, places};
use super::groups::Groups;
use super::pivot::{Pivot, Side};
use super::rounds;
use crate::error::Result;
use crate::settings::TimeAxis;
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
    pub warning: Option<String>,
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

/// The column of times, if it holds times of day and no dates.
pub fn clock_column(table: &Table, named: &Named) -> Option<usize> {
    let [column] = named.columns(table)[..] else { return None };
    let own = &table.columns[column];
    (own.content == Content::Date && date::are_clock_times(&table.stamps[own.slot].distinct))
        .then_some(column)
}

impl Times {
    /// `None` if there would be more than `most` frames.
    pub fn new(table: &Table, named: &Named, most: usize, request: &Request) -> Result<Option<Self>> {
        let columns = named.columns(table);
        if most < table.rows() && table.codes(columns[0]).is_none() && table.is_monotone(columns[0])? {
            return Ok(None);
        }
        let Some(mut groups) = Groups::new(table, &columns, most, request)? else { return Ok(None) };
        // A time of day comes again on the next day, so only its neighbours belong with a row.
        if clock_column(table, named).is_some() {
            groups = groups.in_runs(table, request)?;
        }
        let clock = named.read(&groups.firsts, request.read.date_order)?;
        Ok(Some(Self::of(groups, clock)).filter(|times| times.count <= most))
    }

    /// With each time of day as one frame, wherever its rows are.
    fn of_one_day(table: &Table, column: usize, request: &Request) -> Result<Option<Self>> {
        let Some(groups) = Groups::new(table, &[column], recurring(table), request)? else { return Ok(None) };
        let mut clock = clock::from_column(&groups.firsts, column, request.read.date_order)?;
        clock.timing = date::within_a_day(&groups.firsts.dates(column)?)?;
        Ok(Some(Self::of(groups, clock)))
    }

    /// `clock` has the time of each group.
    fn of(groups: Groups, mut clock: Clock) -> Self {
        let own = clock.timing.times.take().unwrap_or_default();
        let times = distinct(&own);
        let (frames, count) = (ranks(&own, &times), times.len());
        clock.timing.times = Some(times);
        Self { groups, clock, frames, count, warning: None }
    }

    pub fn side(&self) -> Side<'_> {
        Side { codes: &self.groups.codes, places: &self.frames, count: self.count }
    }
}

/// Whether no two rows have the same frame and are in the same of `groups`.
pub fn tell_apart(table: &Table, frames: Side, groups: &Groups, request: &Request) -> Result<bool> {
    let places = Vec::from_iter(0..groups.count());
    let points = Side { codes: &groups.codes, places: &places, count: places.len() };
    Pivot { table, frames, points, request }.is_unique()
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
    let Some(times) =
        Times::new(table, &Named::Column(0), recurring(table), request)?.filter(|times| times.count > 1)
    else {
        return Ok(None);
    };
    // Two such columns before several values are the x and y of a single vector field.
    let columns = if width == 3 { vec![1] } else { vec![1, 2] };
    let Some(groups) = Groups::new(table, &columns, table.rows() / times.count, request)? else {
        return Ok(None);
    };
    let is_long = groups.count() * times.count == table.rows()
        && fields::coordinates(&groups.firsts, &columns).is_ok_and(|axes| places::fill_a_grid(&axes))
        && tell_apart(table, times.side(), &groups, request)?;
    Ok(is_long.then_some((times, Key { columns, is_label: false, groups })))
}

/// With a column that is known as time. `wanted` are columns that the user asked for as data.
pub fn named(table: &Table, wanted: &[usize], request: &Request) -> Result<Option<(Times, Key)>> {
    let named = match Named::chosen(table, request.read, wanted)? {
        None if request.read.time_column.0.is_none() => Named::counter(table, wanted)?,
        named => named,
    };
    let Some(named) = named else { return Ok(None) };
    let located = |times: Option<Times>| -> Result<_> {
        let Some(mut times) = times else { return Ok(None) };
        times.clock = clock::complete(times.clock, table, request.read, wanted)?;
        Ok(key(table, &times, request)?.map(|key| (times, key)))
    };
    let (times, may_guess) =
        (Times::new(table, &named, recurring(table), request)?, request.read.time_axis == TimeAxis::Auto);
    // Only rows in the order of time can show where midnight passes.
    let is_in_order = times.as_ref().is_some_and(|times| times.groups.count() == times.count);
    if let Some(column) =
        clock_column(table, &named).filter(|_| !is_in_order && (may_guess || times.is_some()))
        && let Some((times, key)) = located(Times::of_one_day(table, column, request)?)?
        && (!key.is_label && table.coordinates() == key.columns
            || rounds::could_name_places(table, key.columns[0]))
        && times.count.saturating_mul(key.groups.count()) <= 2 * table.rows()
        && tell_apart(table, times.side(), &key.groups, request)?
    {
        return Ok(Some((times, key)));
    }
    match located(times)? {
        Some((mut times, key)) => {
            rounds::merge(table, &mut times, &key.groups, request).map(|_| Some((times, key)))
        }
        None if may_guess => rounds::find(table, &named, wanted, request),
        None => Ok(None),
    }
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
            && tell_apart(table, times.side(), &key.groups, request)?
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
