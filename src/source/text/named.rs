//! The columns that say when or which a row is. They are found without holding any in memory.

use std::collections::HashSet;

use super::date::Stamp;
use super::dialect::Content;
use super::names::{self, Role};
use super::table::Table;
use crate::error::Result;
use crate::settings::Read;

/// This many different numbers in a row are no coincidence.
const ENOUGH_ROWS: usize = 1 << 16;

/// The columns that give the times, known by their names or contents or from the user.
pub enum Named {
    Column(usize),
    /// Such as year, month and day, each with its place in that order.
    Calendar(Vec<(usize, usize)>),
    /// The numbers of the frames.
    Counter(usize),
}

impl Named {
    /// That of `--time-column`, or else [`Self::find`].
    pub fn chosen(table: &Table, read: &Read, wanted: &[usize]) -> Result<Option<Self>> {
        match read.time_column.0.as_deref() {
            Some("none") => Ok(None),
            Some(name) => Ok(Some(Self::Column(table.find(name)?))),
            None => Self::find(table, wanted),
        }
    }

    /// A column of dates, one named as time, or a calendar spread over several columns.
    pub fn find(table: &Table, wanted: &[usize]) -> Result<Option<Self>> {
        let free = |columns: Vec<usize>| columns.into_iter().find(|column| !wanted.contains(column));
        let numbers =
            |role| free(table.those(|column| column.role == role && column.content == Content::Number));
        let dates = free(table.those(|column| column.content == Content::Date));
        let calendar = Vec::from_iter((0..6).filter_map(|part| Some((part, numbers(Role::Calendar(part))?))));
        let timed = table.those(|column| column.role == Role::Time && column.content == Content::Text);
        Ok(match (dates, numbers(Role::Time), &calendar[..]) {
            // Dates are often rounded to the second, beside an elapsed time that is not.
            (Some(_), Some(elapsed), _) if table.is_monotone(elapsed)? => Some(Self::Column(elapsed)),
            (Some(column), ..) | (_, Some(column), _) | (_, _, &[(_, column)]) => Some(Self::Column(column)),
            (_, _, [_, _, ..]) => Some(Self::Calendar(calendar)),
            _ => timed
                .into_iter()
                .chain(labelled_times(table)?)
                .find(|column| !wanted.contains(column))
                .map(Self::Column),
        })
    }

    /// A column that is named as the frame number, and is one.
    pub fn counter(table: &Table, wanted: &[usize]) -> Result<Option<Self>> {
        for column in
            table.those(|column| column.content == Content::Number && names::counts_frames(&column.name))
        {
            if !wanted.contains(&column) && is_index(table, column)? {
                return Ok(Some(Self::Counter(column)));
            }
        }
        Ok(None)
    }

    /// All columns that the times are read from.
    pub fn columns(&self, table: &Table) -> Vec<usize> {
        match self {
            Self::Column(column) => date_and_clock(table, *column).map_or(vec![*column], Into::into),
            Self::Calendar(parts) => parts.iter().map(|(_, column)| *column).collect(),
            Self::Counter(column) => vec![*column],
        }
    }
}

/// Rising columns with names such as `Time B`, which instruments put beside each of their channels.
pub fn labelled_times(table: &Table) -> Result<Vec<usize>> {
    let mut found = Vec::new();
    for column in
        table.those(|column| column.content == Content::Number && names::is_labelled_time(&column.name))
    {
        found.extend(table.all_steps(column, |step| step > 0.0)?.then_some(column));
    }
    Ok(found)
}

/// Whether a column that may count the rows does so, or counts the frames of a long table.
pub fn is_index(table: &Table, column: usize) -> Result<bool> {
    if table.numbers.width < 2 || !table.all(column, |value| value.fract() == 0.0)? {
        return Ok(false);
    }
    if !table.is_named() {
        return table.all_steps(column, |step| step == 1.0);
    }
    let (name, mut seen) = (&table.columns[column].name, HashSet::new());
    // The index of pandas has no name, and stays with its rows when they are sorted.
    if name.is_empty() || name.starts_with("Unnamed") {
        return table.all(column, |value| seen.len() == ENOUGH_ROWS || seen.insert(value as i64));
    }
    let is_one_of_two = |value: f64| !seen.insert(value as i64) || seen.len() <= 2;
    Ok(table.is_monotone(column)? || (names::counts_frames(name) && !table.all(column, is_one_of_two)?))
}

/// The column of days and the column of clock times, if `column` is one of such a pair.
pub fn date_and_clock(table: &Table, column: usize) -> Option<[usize; 2]> {
    let all = table.those(|column| column.content == Content::Date);
    let stamps = |column: usize| &table.stamps[table.columns[column].slot].distinct;
    let dated = stamps(*all.iter().find(|own| **own == column)?)[0].has_date();
    let other = all.into_iter().find(|other| stamps(*other)[0].has_date() != dated)?;
    let [days, clocks] = if dated { [column, other] } else { [other, column] };
    stamps(days).iter().all(Stamp::is_midnight).then_some([days, clocks])
}
