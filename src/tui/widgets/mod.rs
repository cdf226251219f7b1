//! The parts that tabs are made of. Each draws within its area, however small that is.

pub mod eigenfunction;
pub mod field;
pub mod heatmap;
pub mod history;
pub mod layers;
pub mod layout;
pub mod levels;
pub mod phase;
pub mod plot;
pub mod table;
pub mod training;

use ratatui::prelude::*;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::theme::{ACCENT, MUTED};
use crate::progress::Progress;

/// The text, ending in `…` if it is wider than `room`.
pub fn shorten(text: &str, room: usize) -> String {
    if text.width() <= room {
        return text.into();
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= room
    };
    text.chars().take_while(fits).chain((room > 0).then_some('…')).collect()
}

/// As many of the leading items as fit whole.
pub fn fit_spans<'a>(
    items: impl IntoIterator<Item = Vec<Span<'a>>>,
    separator: &'a str,
    room: usize,
) -> Line<'a> {
    let mut line = Line::default();
    for item in items {
        let gap = (!line.spans.is_empty()).then(|| separator.fg(MUTED));
        if line.width() + gap.iter().chain(&item).map(Span::width).sum::<usize>() > room {
            break;
        }
        line.spans.extend(gap.into_iter().chain(item));
    }
    line
}

/// Breaks text into lines at spaces, and within a word only where that is too long itself.
pub fn wrapped(text: &str, room: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in crate::text::printable(text).split_inclusive(' ') {
        let full = |lines: &[String], more: usize| {
            lines.last().is_some_and(|line| !line.is_empty() && line.width() + more > room)
        };
        if full(&lines, word.trim_end().width()) && word.trim_end().width() <= room {
            lines.push(String::new());
        }
        for c in word.chars() {
            if c != ' ' && full(&lines, c.width().unwrap_or(0)) {
                lines.push(String::new());
            }
            lines.last_mut().into_iter().for_each(|line| line.push(c));
        }
    }
    lines
}

/// Labelled values, with each value wrapped beside its label.
pub fn facts(rows: &[(&str, String)], room: usize) -> Vec<Line<'static>> {
    let indent = rows.iter().map(|(label, _)| label.width() + 1).max().unwrap_or(0);
    let lines = |(label, value): &(&str, String)| {
        let labels = [*label].into_iter().chain(std::iter::repeat(""));
        let line = |(text, label): (String, &str)| {
            Line::from(vec![format!("{label:indent$}").fg(MUTED), text.into()])
        };
        wrapped(value, room.saturating_sub(indent).max(1))
            .into_iter()
            .zip(labels)
            .map(line)
            .collect::<Vec<_>>()
    };
    rows.iter().flat_map(lines).collect()
}

/// The stage of some work, with a bar of `width` cells if its length is known.
pub fn progress_line(progress: &Progress, width: usize) -> Line<'static> {
    let (label, fraction) = progress.status();
    let label = crate::text::printable(if label.is_empty() { "Working" } else { &label });
    let Some(fraction) = fraction else { return Line::from(label + "…") };
    let done = (fraction * width as f64) as usize;
    Line::from(vec![
        (label + " ").into(),
        "█".repeat(done).fg(ACCENT),
        "─".repeat(width - done).fg(MUTED),
        format!(" {:3.0}%", 100.0 * fraction).into(),
    ])
}

/// A remark in the middle of an area that has nothing to show.
pub fn placeholder(text: &str, area: Rect, screen: &mut Buffer) {
    Line::from(text).fg(MUTED).centered().render(area.centered_vertically(Constraint::Length(1)), screen);
}

/// The rows to show of a list that has room for `room`, so that `selected` is among them.
pub fn scrolled(selected: usize, length: usize, room: usize) -> std::ops::Range<usize> {
    let start = selected.saturating_sub(room / 2).min(length.saturating_sub(room));
    start..length.min(start + room)
}
