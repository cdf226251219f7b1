//! The time of each row.

use super::date::{self, Form, Stamp};
use super::dialect::Content;
use super::named::{Named, date_and_clock, is_index, labelled_times};
use super::names::{self, Role};
use super::spacing::{is_even, is_monotone};
use super::table::Table;
use crate::clock::{DAY, Stated};
use crate::error::{Error, Result};
use crate::settings::{DateOrder, Read};
use crate::source::Timing;
use crate::text::number;

#[derive(Default)]
pub struct Clock {
    /// The times are in the order of the rows.
    pub timing: Timing,
    /// The columns that are not data, the one that gave the times first.
    pub columns: Vec<usize>,
    pub choice: Option<String>,
}

impl Named {
    pub fn read(&self, table: &Table, order: DateOrder) -> Result<Clock> {
        match self {
            Self::Column(column) => from_column(table, *column, order),
            Self::Calendar(parts) => from_calendar(table, parts),
            Self::Counter(column) => Ok(Clock {
                timing: Timing::at(table.values(*column)?, Some("frame".into())),
                columns: vec![*column],
                choice: Some(format!("time is {}", table.title(*column))),
            }),
        }
    }
}

/// `wanted` are columns that the user asked for as data.
pub fn find(table: &Table, read: &Read, wanted: &[usize]) -> Result<Clock> {
    let clock = match Named::chosen(table, read, wanted)? {
        Some(named) => named.read(table, read.date_order)?,
        None if read.time_column.0.is_some() => Clock::default(),
        None => by_values(table, wanted)?,
    };
    complete(clock, table, read, wanted)
}

/// Adds the other columns that keep time, and drops the reason for what the user chose.
pub fn complete(mut clock: Clock, table: &Table, read: &Read, wanted: &[usize]) -> Result<Clock> {
    clock.choice.take_if(|_| read.time_column.0.is_some());
    let mut others = labelled_times(table)?;
    others.retain(|column| !wanted.contains(column) && !clock.columns.contains(column));
    clock.columns.extend(others);
    let free = table.those(|column| column.role != Role::Data && !column.name.is_empty() || column.slot == 0);
    for index in free.into_iter().filter(|index| !wanted.contains(index)) {
        let column = &table.columns[index];
        let keeps_time = match (column.content, column.role) {
            (Content::Number, Role::Time | Role::Calendar(_)) => true,
            (Content::Number, Role::Index) => is_index(table, index)?,
            _ => false,
        };
        if keeps_time && !clock.columns.contains(&index) {
            clock.columns.push(index);
        }
    }
    Ok(clock)
}

/// The times of the columns that [`Named::find`] finds.
pub fn by_name(table: &Table, order: DateOrder) -> Result<Option<Clock>> {
    Named::find(table, &[])?.map(|named| named.read(table, order)).transpose()
}

/// A first column that steps evenly is time, whatever it is called.
fn by_values(table: &Table, wanted: &[usize]) -> Result<Clock> {
    let numbers = table.those(|column| column.content == Content::Number);
    let mut index = Named::counter(table, wanted)?.map(|counter| counter.columns(table)[0]);
    let named = numbers.iter().skip(2).filter(|column| table.columns[**column].name == "T");
    for (place, &column) in numbers.iter().take(2).chain(named).enumerate() {
        let (values, name) = (table.values(column)?, &table.columns[column].name);
        let is_last_data = numbers.len() == 1 + usize::from(index.is_some());
        // In a field that drifts as a whole, the next column looks the same.
        let alone = |test: fn(&[f64]) -> bool| -> Result<bool> {
            Ok(!numbers
                .get(place + 1)
                .map(|next| table.values(*next))
                .transpose()?
                .is_some_and(|next| test(&next)))
        };
        let leads = place == usize::from(index == numbers.first().copied());
        if wanted.contains(&column) || index == Some(column) || is_last_data || !(leads || name == "T") {
            continue;
        }
        if leads && table.columns[column].role == Role::Index && is_index(table, column)? && index.is_none() {
            index = Some(column);
        } else if is_monotone(&values)
            && is_even(&values)
            && (values[0] < values[1] || name == "T")
            && alone(is_even)?
        {
            let mut clock = from_column(table, column, DateOrder::Auto)?;
            clock.choice = Some(format!(
                "time is {}, which steps evenly (or else --time-column none)",
                table.title(column)
            ));
            return Ok(clock);
        } else if name.is_empty() && index.is_none() && looks_like_times(&values) && alone(is_monotone)? {
            let cause = format!(
                "rises unevenly, so it could be time (--time-column {}) or data (--time-column none)",
                column + 1
            );
            return Err(Error::invalid(format!("{} {cause}", table.title(column))));
        }
    }
    let Some(column) = index else { return Ok(Clock::default()) };
    if !table.all_steps(column, |step| step == 1.0)? {
        return Named::Counter(column).read(table, DateOrder::Auto);
    }
    let choice = Some(format!("{} counts the rows, and is not fitted", table.title(column)));
    Ok(Clock { timing: Timing::default(), columns: vec![column], choice })
}

fn looks_like_times(values: &[f64]) -> bool {
    let falls = values.is_sorted_by(|a, b| a > b) && is_even(values);
    values.len() > 4 && values[0] != values[values.len() - 1] && (values.is_sorted() || falls)
}

/// The times that one column gives.
pub fn from_column(table: &Table, index: usize, order: DateOrder) -> Result<Clock> {
    let column = &table.columns[index];
    let timing = match column.content {
        Content::Date => {
            let stamps = match date_and_clock(table, index) {
                Some([days, clocks]) => table
                    .dates(days)?
                    .iter()
                    .zip(table.dates(clocks)?)
                    .map(|(day, clock)| day.at(clock))
                    .collect(),
                None => table.dates(index)?,
            };
            date::timing(&stamps, order, |row| format!("line {}", table.lines.of(row)))?
        }
        Content::Text => {
            let labels = &table.labels[column.slot];
            let cell = super::cells::shown(&labels.distinct[0]);
            let cause =
                format!("{cell} is not a number, a date or a time; to count rows, pass --time-column none");
            return Err(table.fault(0, cause));
        }
        _ => {
            let times = table.complete(index)?;
            let dated = column.name.to_lowercase().starts_with("dat");
            let compact =
                |day: &f64| Stamp::new(*day as i32 / 10_000, *day as i32 / 100 % 100, *day as i32 % 100, 0.0);
            let days =
                times.iter().map(|day| compact(day).filter(|_| dated && *day > 1e7 && day.fract() == 0.0));
            match days.collect::<Option<Vec<_>>>() {
                Some(stamps) => date::timing(&stamps, order, |_| String::new())?,
                None => {
                    let stated = column.unit.as_deref().map(|unit| names::time_unit(unit).unwrap_or(unit));
                    // Spreadsheets count days from 1900.
                    let serial = (dated && (1e4..1e5).contains(&times[0])).then_some("days");
                    let unit = stated.or(names::time_unit_in(&column.name)).or(serial).map(Into::into);
                    Timing::at(times, unit)
                }
            }
        }
    };
    let mut choice = format!("time is {}", table.title(index));
    if table.stamps.iter().flat_map(|stamps| &stamps.distinct).all(|stamp| stamp.form == Form::ShortClock)
        && column.content == Content::Date
    {
        let smaller = if timing.unit.as_deref() == Some("minutes") { "s" } else { "minutes" };
        choice += &format!(", read as hours:minutes (for minutes:seconds, pass --time-unit {smaller})");
    }
    Ok(Clock { timing, columns: vec![index], choice: Some(choice) })
}

/// Times from columns such as year, month and day, given with their place in that order.
fn from_calendar(table: &Table, parts: &[(usize, usize)]) -> Result<Clock> {
    let mut fields = vec![[2000.0, 1.0, 1.0, 0.0, 0.0, 0.0]; table.rows()];
    for (part, column) in parts {
        fields.iter_mut().zip(table.complete(*column)?).for_each(|(field, value)| field[*part] = value);
    }
    let monthly = parts.iter().any(|(part, _)| *part == 1);
    let stamp = |(row, &[year, month, day, hour, minute, second]): (usize, &[f64; 6])| {
        // Without a month, the day is that of the year.
        let (day, later) = if monthly { (day, 0.0) } else { (1.0, (day - 1.0) * DAY) };
        Stamp::new(year as i32, month as i32, day as i32, later + 3600.0 * hour + 60.0 * minute + second)
            .ok_or_else(|| table.fault(row, "there is no such date"))
    };
    let stamps = fields.iter().enumerate().map(stamp).collect::<Result<Vec<_>>>()?;
    let columns: Vec<usize> = parts.iter().map(|(_, column)| *column).collect();
    let choice = Some(format!("time is made of the columns {}", table.list(&columns)));
    let mut timing = date::timing(&stamps, DateOrder::Auto, |_| String::new())?;
    if let Some(epoch) = timing.epoch.as_mut().filter(|_| parts[0].0 != 0) {
        epoch.stated = Stated::Partly;
    }
    Ok(Clock { timing, columns, choice })
}

/// Fails unless the times rise, or else fall throughout. `place` says where each stands.
pub fn check_order(times: &[f64], place: impl Fn(usize) -> String) -> Result<()> {
    let falling = 2 * times.windows(2).filter(|pair| pair[1] < pair[0]).count() >= times.len();
    let Some(at) = times.windows(2).position(|pair| pair[0] == pair[1] || (pair[1] < pair[0]) != falling)
    else {
        return Ok(());
    };
    let (time, before) = (number(times[at + 1], 12), place(at));
    Err(Error::invalid(match times[at] == times[at + 1] {
        true => format!("{}: the time ({time}) repeats that of {before}", place(at + 1)),
        false => format!(
            "{}: the time ({time}) is out of order after {before} ({})",
            place(at + 1),
            number(times[at], 12)
        ),
    }))
}
