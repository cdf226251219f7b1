//! Parses one block of lines. Blocks do not depend on each other, so threads can share a file.

use std::hash::Hash;

use super::blocks::{comment, first_line};
use super::cells::shown;
use super::codes::{Local, local};
use super::date::Stamp;
use super::dialect::Content;
use super::head::{self, Column, Head, Line};
use super::lines::Lines;
use super::{bare, names, number};
use crate::error::Error;
use crate::settings::Decimal;
use crate::text::{counted, number as show};

/// What is wrong with a line.
#[derive(Clone)]
pub struct Fault {
    /// From 0, within its block.
    pub line: usize,
    pub cause: String,
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::invalid(format!("line {}{}", fault.line, fault.cause))
    }
}

/// The cells of some rows, one row after another in each list.
#[derive(Default)]
pub struct Cells<'a> {
    /// Values as f64 in this machine's byte order.
    pub numbers: Vec<u8>,
    pub stamps: Vec<Stamp>,
    pub labels: Vec<&'a str>,
    /// The last date that was parsed. The rows of a long table repeat it.
    last_date: Option<(&'a str, Stamp)>,
}

impl<'a> Cells<'a> {
    /// Adds a date, if the cell is one.
    pub fn push_date(&mut self, cell: &'a str) -> Option<()> {
        let known = self.last_date.filter(|(last, _)| *last == cell);
        self.last_date = known.or_else(|| Some((cell, Stamp::parse(cell)?)));
        self.last_date.map(|(_, stamp)| self.stamps.push(stamp))
    }

    pub fn lengths(&self) -> [usize; 3] {
        [self.numbers.len(), self.stamps.len(), self.labels.len()]
    }

    /// Takes back a row that was left unfinished.
    pub fn truncate(&mut self, [numbers, stamps, labels]: [usize; 3]) {
        self.numbers.truncate(numbers);
        self.stamps.truncate(stamps);
        self.labels.truncate(labels);
    }
}

/// The rows of a block.
#[derive(Default)]
pub struct Rows {
    /// As in [`Cells`].
    pub numbers: Vec<u8>,
    /// One for each column of dates, and for each column of text.
    pub stamps: Vec<Local<Stamp>>,
    pub labels: Vec<Local<String>>,
    /// The line of each row, from 0.
    pub lines: Lines,
    pub line_count: usize,
    /// The first of some notes after the last row. They are a footer unless more rows follow.
    pub footer: Option<Fault>,
    pub fault: Option<Fault>,
}

impl Rows {
    /// With the cells of its lines.
    pub fn holding(self, Cells { mut numbers, stamps, labels, .. }: Cells, columns: &[Column]) -> Self {
        fn coded<K: Copy + Hash + Ord>(cells: &[K], count: usize) -> impl Iterator<Item = Local<K>> {
            (0..count).map(move |slot| local(cells.chunks_exact(count).map(|row| row[slot])))
        }
        let owned = |(keys, codes): Local<&str>| (keys.into_iter().map(Into::into).collect(), codes);
        let labels = coded(&labels, head::count(columns, Content::Text)).map(owned).collect();
        numbers.shrink_to_fit();
        Self {
            numbers,
            stamps: coded(&stamps, head::count(columns, Content::Date)).collect(),
            labels,
            ..self
        }
    }
}

/// Parses the lines of `text` after the first `skip`, up to the first fault.
pub fn parse(text: &str, skip: usize, head: &Head) -> Rows {
    let (mut rows, mut cells) =
        (Rows::default(), Cells { numbers: Vec::with_capacity(text.len()), ..Cells::default() });
    let (mut rest, mut quick) = (text, true);
    while !rest.is_empty() {
        if quick && rows.line_count >= skip && rows.footer.is_none() {
            let count;
            (count, rest) = bare::rows(rest, head, &mut cells);
            rows.lines.push(rows.line_count, count, 1);
            rows.line_count += count;
            // Where the quick way fails at once, trying it on every line would double the work.
            quick = count > 0;
        }
        let Some((line, after)) = first_line(rest) else { break };
        let index = rows.line_count;
        (rest, rows.line_count) = (after, index + 1);
        if index < skip || is_blank(line, head) {
            continue;
        }
        let lengths = cells.lengths();
        let Err(cause) = parse_row(line, head, &mut cells) else {
            rows.lines.push(index, 1, 1);
            rows.fault = rows.footer.take();
            if rows.fault.is_some() {
                break;
            }
            continue;
        };
        cells.truncate(lengths);
        // A logger that is restarted writes its header again.
        if head.preamble.iter().any(|above| above == line.trim_start_matches('\u{feff}')) {
            continue;
        }
        if !is_note(line, head) {
            rows.fault = Some(Fault { line: index, cause });
            break;
        }
        rows.footer.get_or_insert(Fault { line: index, cause });
    }
    rows.holding(cells, &head.columns)
}

fn is_blank(line: &str, head: &Head) -> bool {
    if line.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return false;
    }
    // pandas writes a missing value of a single column as a pair of quotes.
    let quoted_gap = head.columns.len() == 1 && line == "\"\"";
    comment(line).is_some() || (!quoted_gap && head.separator.split(line).all(str::is_empty))
}

fn parse_row<'a>(line: &'a str, head: &Head, rows: &mut Cells<'a>) -> Result<(), String> {
    let mut cells = head.separator.split(line);
    let ragged = || {
        let count = head.separator.split(line).count();
        format!(": {}, but the other rows have {}", counted(count, "cell"), head.columns.len())
    };
    let plain = head.decimal == Decimal::Point;
    for (index, column) in head.columns.iter().enumerate() {
        if plain
            && column.content == Content::Number
            && let Some(value) = cells.plain_number()
        {
            rows.numbers.extend_from_slice(&value.to_ne_bytes());
            continue;
        }
        let cell = cells.next().ok_or_else(ragged)?;
        let place = |cause: String| match column.name.as_str() {
            "" => format!(", column {}: {} {cause}", index + 1, shown(cell)),
            name => format!(", column {}: {} {cause}", shown(name), shown(cell)),
        };
        match column.content {
            Content::Date => rows.push_date(cell).ok_or_else(|| place("is not a date or a time".into()))?,
            Content::Text if cell.starts_with('"') && cell.matches('"').count() % 2 == 1 => {
                return Err(place(
                    "opens a quote that does not close; a cell of a row cannot hold a line break".into(),
                ));
            }
            Content::Text => rows.labels.push(cell),
            _ => {
                // Loggers note rare events in columns of their own.
                let is_event = || column.starts_empty && cell.chars().all(|c| c.is_alphabetic() || c == ' ');
                let value = number::parse(cell, head.decimal)
                    .or_else(|| (number::is_missing(cell) || is_event()).then_some(f64::NAN));
                rows.numbers
                    .extend_from_slice(&value.ok_or_else(|| place(why_no_number(cell)))?.to_ne_bytes());
            }
        }
    }
    if cells.all(str::is_empty) { Ok(()) } else { Err(ragged()) }
}

fn why_no_number(cell: &str) -> String {
    match number::readings(cell) {
        [Some(point), Some(comma)] => {
            format!("is {} with --decimal point, and {} with --decimal comma", show(point, 9), show(comma, 9))
        }
        [Some(_), None] => "is a number only with --decimal point".into(),
        [None, Some(_)] => "is a number only with --decimal comma".into(),
        [None, None] => "is not a number".into(),
    }
}

/// Whether a line that is no row is a remark or a row of totals, rather than a damaged row.
fn is_note(line: &str, head: &Head) -> bool {
    let line = Line::new(0, head.separator.split(line).collect());
    let first = line.cells.iter().position(|cell| !cell.is_empty()).unwrap_or_default();
    let Some(key) = line.cells.get(first) else { return true };
    let worded = line.contents[first] == Content::Text && !key.starts_with(|c: char| c.is_ascii_digit());
    let worded = worded && (key.len() > 2 || key.starts_with(char::is_alphabetic));
    let other_width = line.filled() != head.columns.len() && head.columns[0].content != Content::Text;
    let undated = first > 0 && head.columns[0].content == Content::Date;
    undated
        || line.cells.iter().any(|cell| names::is_summary(cell))
        || worded && (key.ends_with(':') || other_width || !line.contents.contains(&Content::Number))
}
