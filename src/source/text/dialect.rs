//! Finds the separator and the decimal mark from the first lines of a file.

use super::cells::{Separator, shown};
use super::date::Stamp;
use super::number::{self, readings};
use crate::error::{Error, Result};
use crate::settings::Decimal;

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Number,
    Date,
    Missing,
    Text,
}

impl Content {
    pub fn of(cell: &str) -> Self {
        if [Decimal::Point, Decimal::Comma].into_iter().any(|mark| number::parse(cell, mark).is_some()) {
            Self::Number
        } else if number::is_missing(cell) {
            Self::Missing
        } else if Stamp::parse(cell).is_some() {
            Self::Date
        } else {
            Self::Text
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Number | Self::Date)
    }
}

/// The separator that leaves the least of these numbered lines unexplained.
pub fn separator(lines: &[(usize, &str)], decimal: Decimal) -> Result<Separator> {
    let mut votes = [0; Separator::ALL.len()];
    // From the end, where the data is.
    for (_, line) in lines.iter().rev().step_by(lines.len() / 32 + 1) {
        let ballots = Separator::ALL.iter().enumerate().filter_map(|(i, separator)| {
            let (cost, values) = judge(line, *separator, decimal)?;
            Some((cost, i, values))
        });
        if let Some((_, i, values)) = ballots.min() {
            votes[i] += values;
        }
    }
    let best = (0..votes.len()).rev().max_by_key(|i| votes[*i]).unwrap_or_default();
    match Separator::ALL[best] {
        Separator::COMMA if decimal == Decimal::Auto => lone_comma(lines),
        separator => Ok(separator),
    }
}

/// The bytes that are left as text, and the number of values, near the start of a line.
fn judge(line: &str, separator: Separator, decimal: Decimal) -> Option<(usize, usize)> {
    let line = &line[..line.floor_char_boundary(400)];
    let absent = matches!(separator, Separator::Byte(byte) if !line.as_bytes().contains(&byte));
    if absent || (separator == Separator::COMMA && decimal == Decimal::Comma && !line.contains('"')) {
        return None;
    }
    let (mut cost, mut values) = (0, 0);
    for cell in separator.split(line).take(12) {
        match Content::of(cell) {
            Content::Text => cost += cell.len(),
            content => values += usize::from(content.is_value()),
        }
    }
    // Spaces also occur inside labels such as `Site 1`, and would make numbers of their parts.
    (values > 0).then_some((if separator == Separator::Blanks { 2 * cost } else { cost }, values))
}

/// Lines such as `0,5` are either two columns of whole numbers or one column with a decimal comma.
fn lone_comma(lines: &[(usize, &str)]) -> Result<Separator> {
    let numeric = |line: &str| Separator::COMMA.split(line).all(|cell| Content::of(cell) != Content::Text);
    let start = lines.iter().position(|(_, line)| numeric(line)).unwrap_or(lines.len());
    let rows: Vec<_> = lines[start..].iter().filter(|(_, line)| numeric(line)).collect();
    let single = |line: &str| !line.contains(['.', ' ']) && number::parse(line, Decimal::Comma).is_some();
    let Some((number, example)) = rows.iter().find(|(_, line)| line.contains(',')) else {
        return Ok(Separator::COMMA);
    };
    if !rows.iter().all(|(_, line)| single(line.trim())) {
        return Ok(Separator::COMMA);
    }
    let one_column =
        |line: &str| line.split_once(',').is_none_or(|(_, end)| end.len() > 1 && end.starts_with('0'));
    match lines[..start].last() {
        Some((_, header)) if header.contains(',') => Ok(Separator::COMMA),
        Some(_) => Ok(Separator::Blanks),
        None if rows.iter().any(|(_, line)| one_column(line.trim())) => Ok(Separator::Blanks),
        None => Err(Error::invalid(format!(
            "line {number}: {} is one number (--decimal comma) or two (--decimal point)",
            shown(example)
        ))),
    }
}

/// The decimal mark of these cells. It stays [`Decimal::Auto`] where each must speak for itself.
pub fn decimal<'a>(cells: impl Iterator<Item = &'a str>, separator: Separator) -> Decimal {
    let (mut point, mut comma, mut doubtful_point, mut doubtful_comma) = (false, false, false, false);
    for cell in cells {
        // Only `1.234` and `1,234` can be read both ways, so most cells need not be parsed.
        let fraction = cell.rsplit_once('.').map(|(_, fraction)| fraction);
        if !cell.contains(',') && fraction.is_none_or(|fraction| point && fraction.len() != 3) {
            continue;
        }
        match readings(cell) {
            [Some(_), None] => point = true,
            [None, Some(_)] => comma = true,
            [Some(a), Some(b)] if a != b && cell.contains(',') => doubtful_comma = true,
            [Some(a), Some(b)] if a != b => doubtful_point = true,
            _ => {}
        }
    }
    // Spreadsheets separate with semicolons where the comma is the decimal mark.
    let semicolons = separator == Separator::SEMICOLON;
    match (point, comma) {
        (true, false) => Decimal::Point,
        (false, true) => Decimal::Comma,
        (false, false) if semicolons && doubtful_comma && !doubtful_point => Decimal::Comma,
        (false, false) if !semicolons && !doubtful_comma => Decimal::Point,
        _ => Decimal::Auto,
    }
}
