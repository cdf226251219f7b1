//! Long tables whose locations are read one after another, or whose times were rounded in several ways.

use super::super::dialect::Content;
use super::super::named::Named;
use super::super::names::Role;
use super::super::table::Table;
use super::super::{clock, date};
use super::find::{Key, Times, clock_column, tell_apart};
use super::groups::Groups;
use super::pivot::Side;
use crate::clock::{Clock, seconds_in};
use crate::error::{Error, Result};
use crate::source::Request;

/// Times that differ by less than this share of a step differ by rounding.
const ROUNDING: f64 = 1e-3;

/// Whether a column is named as the location, or holds words that are not parts of a date.
pub fn could_name_places(table: &Table, column: usize) -> bool {
    let own = &table.columns[column];
    let is_calendar = || {
        let name = own.name.to_lowercase();
        ["day", "week", "month", "season", "quarter"].iter().any(|word| name.contains(word))
            || table.labels[own.slot].distinct.iter().all(|label| date::is_calendar_word(label))
    };
    match own.content {
        Content::Text => own.role == Role::Location || (own.role == Role::Data && !is_calendar()),
        content => content == Content::Number && own.role == Role::Location,
    }
}

/// A long table whose times do not repeat. Fails if its locations take turns, but not in rounds.
pub fn find(
    table: &Table,
    named: &Named,
    wanted: &[usize],
    request: &Request,
) -> Result<Option<(Times, Key)>> {
    let mut refusal = None;
    for column in (0..table.columns.len())
        .filter(|column| could_name_places(table, *column) && !wanted.contains(column))
    {
        let groups = Groups::new(table, &[column], table.rows() / 3, request)?;
        let Some(groups) =
            groups.filter(|groups| groups.count() > 1 && groups.firsts.complete(column).is_ok())
        else {
            continue;
        };
        let (is_location, is_text) =
            (table.columns[column].role == Role::Location, table.columns[column].content == Content::Text);
        let (changes, turns) = changes(table, &groups)?;
        let cycles = 5 * turns >= 4 * table.rows() || (is_location && 2 * changes >= table.rows());
        if !cycles && !is_location {
            continue;
        }
        let Some(mut times) = Times::new(table, named, usize::MAX, request)? else { continue };
        if merge(table, &mut times, &groups, request)? && 2 * times.count * groups.count() <= 3 * table.rows()
        {
            times.clock = clock::complete(times.clock, table, request.read, wanted)?;
            return Ok(Some((times, Key { columns: vec![column], is_label: true, groups })));
        }
        // Without dates, one location after another looks like one day after another.
        let starts_again = clock_column(table, named)
            .is_some_and(|clock| table.codes(clock).is_some_and(|codes| codes.firsts.len() < times.count));
        refusal = refusal.or((is_text && (cycles || starts_again)).then_some((column, groups.count())));
    }
    let Some((column, count)) = refusal else { return Ok(None) };
    Err(Error::invalid(format!(
        "{} goes through {count} names as locations do, but they share no times; give the rows of a frame one \
         date and time, or pass --time-axis first to take each row as a frame",
        table.title(column)
    )))
}

/// How often the group changes from row to row, and how often to the next in a fixed cycle.
fn changes(table: &Table, groups: &Groups) -> Result<(usize, usize)> {
    let (mut changes, mut turns, mut last) = (0, 0, 0);
    for (block, span) in table.spans().enumerate() {
        for code in groups.codes.block(block)?[..span.len()].iter().map(|code| *code as usize) {
            changes += usize::from(code != last);
            turns += usize::from(code == (last + 1) % groups.count());
            last = code;
        }
    }
    Ok((changes, turns))
}

/// Makes one frame of times that lie close together, if no location then has two rows in it.
pub fn merge(table: &Table, times: &mut Times, locations: &Groups, request: &Request) -> Result<bool> {
    let (all, rounds) =
        (times.clock.timing.times.as_deref().unwrap_or_default(), table.rows().div_ceil(locations.count()));
    if all.len() <= rounds || rounds < 2 {
        return Ok(false);
    }
    // The longest gaps are those between rounds, and this is the middle one of them.
    let mut gaps = Vec::from_iter(all.windows(2).map(|pair| pair[1] - pair[0]));
    let pause = *gaps.select_nth_unstable_by((rounds - 2) / 2, |a, b| b.total_cmp(a)).1;
    let (mut starts, mut frame_of, mut spread) = (Vec::new(), Vec::new(), 0.0f64);
    for round in all.chunk_by(|a, b| b - a < pause / 4.0) {
        frame_of.resize(frame_of.len() + round.len(), starts.len());
        starts.push(round[0]);
        spread = spread.max(round[round.len() - 1] - round[0]);
    }
    let count = starts.len();
    if count == all.len() || spread > pause || count.saturating_mul(locations.count()) > 2 * table.rows() {
        return Ok(false);
    }
    let frames = Vec::from_iter(times.frames.iter().map(|frame| frame_of[*frame]));
    if !tell_apart(table, Side { codes: &times.groups.codes, places: &frames, count }, locations, request)? {
        return Ok(false);
    }
    let timing = &mut times.clock.timing;
    let shown = Clock::new(timing.unit.as_deref().unwrap_or("time unit"), spread).show_time(spread);
    // Dates count in a unit that suits their step, which is now that of the rounds.
    if let Some(seconds) = timing.epoch.and(timing.unit.as_deref()).and_then(seconds_in) {
        let (unit, size) = date::unit_for(pause * seconds);
        starts.iter_mut().for_each(|time| *time = *time * seconds / size);
        timing.unit = Some(unit.into());
    }
    let warning =
        format!("the rows of one frame are up to {shown} apart, and are all given the time of the first");
    times.warning = (spread > ROUNDING * pause).then_some(warning);
    (times.frames, times.count, times.clock.timing.times) = (frames, count, Some(starts));
    Ok(true)
}
