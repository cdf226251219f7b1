//! Learns the form of a table from its first lines: where the rows start, and what each column holds.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::blocks::{comment, lines};
use super::cells::Separator;
use super::dialect::{self, Content};
use super::header;
use super::names::{self, Role};
use crate::error::{Error, Result};
use crate::settings::{Decimal, Header, Read};
use crate::text::{counted, grouped, printable};

/// The rows must start within this many lines.
const MOST_LINES: usize = 10_000;

/// How the lines of one file are read.
#[derive(Clone)]
pub struct Head {
    pub separator: Separator,
    pub decimal: Decimal,
    pub columns: Vec<Column>,
    /// The lines above the first row.
    pub preamble: Vec<String>,
    pub choices: Vec<String>,
}

#[derive(Clone)]
pub struct Column {
    /// Empty if the file gives none.
    pub name: String,
    pub unit: Option<String>,
    pub role: Role,
    /// `Number`, `Date` or `Text`.
    pub content: Content,
    /// Its place among the columns with the same content.
    pub slot: usize,
    /// The first rows leave it empty.
    pub starts_empty: bool,
}

/// How many columns have some content.
pub fn count(columns: &[Column], content: Content) -> usize {
    columns.iter().filter(|column| column.content == content).count()
}

/// A line that is neither blank nor a comment.
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub cells: Vec<&'a str>,
    pub contents: Vec<Content>,
}

impl<'a> Line<'a> {
    pub fn new(number: usize, cells: Vec<&'a str>) -> Self {
        Self { number, contents: cells.iter().map(|cell| Content::of(cell)).collect(), cells }
    }

    pub fn values(&self) -> usize {
        self.contents.iter().filter(|content| content.is_value()).count()
    }

    /// The number of cells up to the last that is not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether it is a row of a table with these columns, though perhaps a damaged one.
    fn is_row(&self, columns: &[Content]) -> bool {
        let texts = self.contents.iter().zip(columns).filter(|(a, b)| **a == Content::Text && a != b).count();
        let keyed = self.contents[0] == Content::Text && columns[0] != Content::Text;
        let dated = self.contents.last() == Some(&Content::Date) && columns.last() != Some(&Content::Date);
        let blank = || self.cells.iter().all(|cell| *cell != "-" && Content::of(cell) == Content::Missing);
        !keyed && !dated && 2 * self.cells.len() > columns.len() && (self.values() >= texts.max(1) || blank())
    }
}

/// The number of lines that show the form of a table, if `text` has that many.
pub fn enough_lines(text: &str) -> Option<usize> {
    let (mut bytes, mut longest) = (0, 0);
    let enough = |(index, line): (usize, &str)| {
        let digits = line.bytes().take(200).filter(u8::is_ascii_digit).count();
        if 10 * digits > line.len().min(200) && comment(line).is_none() {
            (bytes, longest) = (bytes + line.len(), longest.max(line.len()));
        }
        bytes > (4 * longest).max(12_000) || index + 1 == MOST_LINES
    };
    lines(text).enumerate().position(enough).map(|index| index + 1)
}

impl Head {
    /// Studies `text`, the start of a file.
    pub fn new(text: &str, read: &Read) -> Result<Self> {
        let joined = join_quoted(lines(text).take(enough_lines(text).unwrap_or(usize::MAX)));
        let all: Vec<&str> = joined.iter().map(AsRef::as_ref).collect();
        let skipped = if let Header::Line(number) = read.header { number } else { 0 };
        let mut plain: Vec<(usize, &str)> = (1..).zip(all.iter().copied()).skip(skipped).collect();
        plain.retain(|(_, line)| !line.trim().is_empty() && comment(line).is_none());
        let separator = dialect::separator(&plain, read.decimal)?;
        let split = plain.iter().map(|(number, line)| Line::new(*number, separator.split(line).collect()));
        let sample: Vec<Line> = split.filter(|line| line.filled() > 0).collect();

        let mut contents = column_contents(&sample);
        let start = first_row(&sample, &contents).ok_or_else(|| match all.len() {
            MOST_LINES => {
                Error::invalid(format!("no row of numbers in its first {} lines", grouped(MOST_LINES)))
            }
            _ => Error::invalid("the file holds no rows of numbers"),
        })?;
        // A separator at the end of each row leaves a column that is not one.
        let (width, filled) = (contents.len(), sample[start..].iter().map(Line::filled).max().unwrap_or(0));
        let header =
            header::find(&all, &sample, start, &contents[..filled.min(width)], separator, read.header)?;
        contents.truncate(filled.max(header.titles.len()));

        let rows = sample.iter().filter(|line| line.number >= header.first_row);
        let decimal = match read.decimal {
            Decimal::Auto => dialect::decimal(rows.flat_map(|line| line.cells.iter().copied()), separator),
            given => given,
        };
        let mut slots = [0; 4];
        let column = |(index, content): (usize, &Content)| {
            let (name, unit) = names::split_unit(header.titles.get(index).map_or("", String::as_str));
            let unit =
                unit.or(header.units.get(index).map(String::as_str)).filter(|unit| !["", "-"].contains(unit));
            let slot = slots[*content as usize];
            slots[*content as usize] += 1;
            Column {
                name: printable(name),
                unit: unit.map(printable),
                role: names::role(name),
                content: *content,
                slot,
                starts_empty: sample[start..]
                    .iter()
                    .all(|row| !row.contents.get(index).is_some_and(|cell| cell.is_value())),
            }
        };
        let columns = contents.iter().enumerate().map(column).collect();
        let preamble: Vec<String> =
            all.iter().take(header.first_row - 1).map(|line| (*line).into()).collect();
        let mut choices = Vec::from_iter(header.choice);
        if header.titles.is_empty() && !preamble.is_empty() {
            choices.push(format!("skipped {} above the numbers", counted(preamble.len(), "line")));
        }
        if decimal == Decimal::Comma && read.decimal == Decimal::Auto {
            choices.push("the comma is the decimal mark".into());
        }
        Ok(Self { separator, decimal, columns, preamble, choices })
    }
}

/// Mends titles that hold a line break inside their quotes. Blank lines keep the numbering.
fn join_quoted<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Cow<'a, str>> {
    let mut lines: Vec<Cow<str>> = lines.map(Cow::from).collect();
    let unbalanced = |line: &str| memchr::memchr_iter(b'"', line.as_bytes()).count() % 2 == 1;
    let opens_title = |line: &str| {
        let Some((before, title)) = line.rsplit_once('"') else { return false };
        (before.is_empty() || before.ends_with([',', ';', '\t'])) && title.starts_with(char::is_alphabetic)
    };
    for index in 1..lines.len().min(200) {
        if unbalanced(&lines[index - 1]) && opens_title(&lines[index - 1]) && lines[index].contains('"') {
            let start = std::mem::take(&mut lines[index - 1]);
            lines[index] = format!("{start} {}", lines[index]).into();
        }
    }
    lines
}

/// What most rows hold in each column.
fn column_contents(sample: &[Line]) -> Vec<Content> {
    let mut weights = BTreeMap::new();
    for line in sample {
        *weights.entry(line.cells.len()).or_insert(0) += line.values();
    }
    let width = weights.into_iter().max_by_key(|(_, weight)| *weight).map_or(0, |(width, _)| width);
    let rows: Vec<(&Line, usize)> =
        sample.iter().filter(|line| line.cells.len() == width).map(|line| (line, line.values())).collect();
    let most = rows.iter().map(|(_, values)| *values).max().unwrap_or(0);
    let content = |column: usize| {
        let mut counts = [0; 4];
        for (line, _) in rows.iter().filter(|(_, values)| 2 * values > most) {
            counts[line.contents[column] as usize] += 1;
        }
        let choices = [Content::Text, Content::Date, Content::Number];
        choices.into_iter().max_by_key(|content| counts[*content as usize]).unwrap_or(Content::Number)
    };
    (0..width).map(content).collect()
}

/// The index of the first row. Metadata can look like one, but then a header follows it.
fn first_row(sample: &[Line], contents: &[Content]) -> Option<usize> {
    let rows: Vec<bool> = sample.iter().map(|line| line.is_row(contents)).collect();
    let run = rows.windows(3).position(|three| three == [true; 3]).or(rows.iter().rposition(|row| *row))?;
    let is_header =
        |line: &Line| line.values() == 0 && !line.is_row(contents) && 2 * line.filled() > contents.len();
    let header = sample[..run].iter().rposition(is_header).unwrap_or(0);
    // A logger that was restarted early has written the same header before.
    let header = sample.iter().position(|line| line.cells == sample[header].cells).unwrap_or(header);
    (header..=run).find(|index| rows[*index])
}
