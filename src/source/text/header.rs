//! Finds the names and units of the columns among the lines above the rows.

use super::blocks::comment;
use super::cells::{Separator, shown};
use super::dialect::Content;
use super::head::Line;
use super::names::{self, Role};
use super::{number, programs, spacing};
use crate::error::{Error, Result};
use crate::settings::{Decimal, Header};
use crate::text::counted;

#[derive(Default)]
pub struct Found {
    /// One for each column, or none.
    pub titles: Vec<String>,
    pub units: Vec<String>,
    /// The number of the line where the rows start.
    pub first_row: usize,
    pub choice: Option<String>,
}

/// `all` are the first lines of the file, and `sample[start]` is the first that looks like a row.
pub fn find(
    all: &[&str],
    sample: &[Line],
    start: usize,
    contents: &[Content],
    separator: Separator,
    given: Header,
) -> Result<Found> {
    let (above, rows) = sample.split_at(start);
    let table = Shape { rows, contents, separator };
    let mut found = Found { first_row: rows[0].number, ..Found::default() };
    match given {
        Header::None => return Ok(found),
        Header::Line(number) => {
            let cause = format!("line {number} does not name {}", counted(contents.len(), "column"));
            found.titles = table.titles(all[number - 1]).ok_or_else(|| Error::invalid(cause))?;
            return Ok(found);
        }
        Header::Auto => {}
    }
    let preamble = &all[..found.first_row - 1];
    if let Some((titles, units)) = programs::titles(preamble, contents.len())? {
        return Ok(Found { titles, units, ..found });
    }

    let wordy = above.iter().rev().take(4).filter(|line| line.values() == 0 || names_time(line));
    let mut candidates: Vec<Vec<String>> =
        wordy.filter_map(|line| table.titles(all[line.number - 1])).collect();
    if let Some(last) = above.last().filter(|line| line.values() > 0 && !names_time(line)) {
        let full = last.filled() == contents.len() && !last.cells[0].ends_with([':', '=']);
        let labels = last.contents[1..].iter().all(|content| *content == Content::Date)
            || spacing::is_monotone(&numbers(&last.cells[1..]));
        let numeric = last.cells[0].contains(char::is_numeric)
            || (!labels && contents.len() > 3 && last.values() + 1 == contents.len());
        if full && (numeric || !candidates.is_empty()) && last.contents[0] == Content::Text {
            // A damaged first row, which must be reported rather than skipped.
            found.first_row = last.number;
        } else if full && labels && contents.len() > 2 {
            candidates = Vec::from_iter(table.titles(all[last.number - 1]));
        }
    }
    if candidates.is_empty() {
        if table.starts_with_labels()? {
            found.titles = rows[0].cells.iter().take(contents.len()).map(|cell| (*cell).into()).collect();
            found.choice =
                Some(format!("line {} labels the columns (or else --header none)", rows[0].number));
            return Ok(Found { first_row: rows[0].number + 1, ..found });
        }
        let comments = preamble.iter().rev().filter(|line| !line.trim().is_empty()).take(2);
        candidates =
            comments.filter(|line| comment(line).is_some()).filter_map(|line| table.titles(line)).collect();
        // Below a header only units may follow; any other comment is prose that happens to fit.
        let prose = |titles: &Vec<String>| !titles.iter().any(|title| names::role(title) != Role::Data);
        let last_fits = preamble.last().is_some_and(|line| table.titles(line).is_some());
        candidates.retain(|titles| last_fits || !prose(titles));
    }
    // They run upwards, so the lowest wins a tie.
    let Some(best) = (0..candidates.len()).rev().max_by_key(|index| merit(&candidates[*index])) else {
        return table.check_unnamed(above.last()).map(|()| found);
    };
    found.titles = candidates.swap_remove(best);
    if let Some(units) = best.checked_sub(1).map(|below| &candidates[below]) {
        found.units = units.iter().map(|unit| unit.trim_matches(['(', ')', '[', ']']).into()).collect();
    }
    Ok(found)
}

/// The rows that a header must suit.
struct Shape<'a> {
    rows: &'a [Line<'a>],
    contents: &'a [Content],
    separator: Separator,
}

impl Shape<'_> {
    /// The cells of a line, if there is one for each column.
    fn titles(&self, line: &str) -> Option<Vec<String>> {
        let width = self.contents.len();
        let fitted = |separator: Separator| {
            let mut titles = split_titles(comment(line).unwrap_or(line), separator);
            // LabVIEW names a column for comments, which its rows leave off.
            while titles.len() > width
                && titles.last().is_some_and(|last| last.is_empty() || last == "Comment")
            {
                titles.pop();
            }
            // R gives no title to its row names, and a date with its clock time may share one.
            let keyed = || self.contents[0] != Content::Number || self.rises(0);
            if titles.len() + 1 == width && titles.iter().all(|title| !title.is_empty()) && keyed() {
                let time_first = titles.first().is_some_and(|title| names::role(title) == Role::Time);
                if self.contents[0] != Content::Number || !time_first || self.rises(1) {
                    titles.insert(0, String::new());
                }
            }
            let named = titles.iter().filter(|title| !title.is_empty()).count();
            let fits = (width..=self.rows[0].cells.len().max(width)).contains(&titles.len());
            (fits && (2 * named > width || named + 1 == width && titles[0].is_empty())).then_some(titles)
        };
        // NumPy's savetxt writes its header as typed, whatever separates the numbers.
        let others = [Separator::COMMA, Separator::Blanks].into_iter().filter(|_| comment(line).is_some());
        [self.separator].into_iter().chain(others).find_map(fitted)
    }

    /// The first few values of a column, starting at row `from`.
    fn column(&self, column: usize, from: usize) -> Vec<f64> {
        let cells: Vec<&str> =
            self.rows[from..].iter().take(20).filter_map(|row| row.cells.get(column).copied()).collect();
        numbers(&cells)
    }

    fn rises(&self, column: usize) -> bool {
        self.column(column, 0).is_sorted_by(|a, b| a < b)
    }

    /// Whether the first row only labels the columns with numbers, as pandas does.
    fn starts_with_labels(&self) -> Result<bool> {
        let width = self.contents.len();
        let [first, second, ..] = self.rows else { return Ok(false) };
        let (Some(cells), Some(next)) = (first.cells.get(..width), second.cells.get(1..width)) else {
            return Ok(false);
        };
        let counts =
            |cells: &[&str], from: usize| cells.iter().zip(from..).all(|(cell, n)| cell.parse() == Ok(n));
        let (labels, next_is_even) = (numbers(&cells[1..]), spacing::is_even(&numbers(next)));
        let even = width > 4 && spacing::is_even(&labels) && !next_is_even;
        let fractions = next.iter().all(|cell| cell.contains(['.', ',']));
        if first.contents[0] != Content::Number || cells[0].eq_ignore_ascii_case("nan") {
            let corner = first.contents[0] != self.contents[0] || cells[0].eq_ignore_ascii_case("nan");
            // A field whose corner is masked can have a monotone first row too.
            let steps_evenly = |column| spacing::is_even(&self.column(column, 1));
            let positions =
                corner && width > 3 && spacing::is_monotone(&labels) && steps_evenly(0) && !steps_evenly(1);
            let numbered = cells[0].is_empty() && width > 1 && counts(&cells[1..], 0);
            return Ok(numbered || positions || (even && first.contents[0] != Content::Date));
        }
        if width > 4 && (counts(cells, 0) || counts(cells, 1)) && !next_is_even {
            return Ok(true);
        }
        if even || (width > 1 && counts(cells, 0) && fractions && !self.rises(0)) {
            let (line, start) = (first.number, shown(&cells[..width.min(5)].join(" ")));
            let cause =
                format!("line {line}: {start} could be labels (--header {line}) or data (--header none)");
            return Err(Error::invalid(cause));
        }
        Ok(false)
    }

    /// Fails where the line above the rows is a header of another width, since one of them is wrong.
    fn check_unnamed(&self, above: Option<&Line>) -> Result<()> {
        let width = self.contents.len();
        let is_header = |line: &&Line| {
            let words = line.contents[..line.filled()].iter().all(|content| *content == Content::Text);
            let comparable = line.filled() > 1 && 2 * line.filled() >= width && !line.cells[0].ends_with(':');
            let timed = line.cells.iter().any(|cell| names::role(cell) == Role::Time);
            let adjacent = line.number + 1 == self.rows[0].number;
            words && comparable && adjacent && (self.separator != Separator::Blanks || timed)
        };
        above.filter(is_header).map_or(Ok(()), |line| {
            Err(Error::invalid(format!(
                "line {} names {}, but the rows have {width}; if it is no header, pass --header none",
                line.number,
                counted(line.filled(), "column"),
            )))
        })
    }
}

fn numbers(cells: &[&str]) -> Vec<f64> {
    let either = |cell: &&str| number::parse(&cell.replace(',', "."), Decimal::Point).unwrap_or(f64::NAN);
    cells.iter().map(either).collect()
}

/// Whether a line starts with the name of a time column, unlike the metadata `Time:`.
fn names_time(line: &Line) -> bool {
    let named = names::role(names::split_unit(line.cells[0]).0) == Role::Time;
    named && !line.cells[0].ends_with([':', '=']) && !line.contents.contains(&Content::Date)
}

/// Where spaces separate, a unit in brackets still belongs to the name before it.
fn split_titles(line: &str, separator: Separator) -> Vec<String> {
    let mut titles: Vec<String> = Vec::new();
    let bracketed = |cell: &str| cell.starts_with(['(', '[']);
    for cell in separator.split(line) {
        match titles.last_mut() {
            Some(last) if separator == Separator::Blanks && bracketed(cell) && !bracketed(last) => {
                *last += cell
            }
            _ => titles.push(cell.replace("\"\"", "\"")),
        }
    }
    titles
}

/// Names differ from each other, which units and group titles seldom do, and one is often time.
fn merit(titles: &[String]) -> (usize, bool) {
    let names = titles
        .iter()
        .filter(|title| !title.is_empty() && !names::is_unit(names::split_unit(title).0) && *title != "-");
    let timed =
        |title: &String| matches!(names::role(names::split_unit(title).0), Role::Time | Role::Calendar(_));
    (names.clone().collect::<std::collections::BTreeSet<_>>().len(), names.into_iter().any(timed))
}
