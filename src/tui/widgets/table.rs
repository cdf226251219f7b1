//! The mode table.

use ratatui::prelude::*;
use unicode_width::UnicodeWidthStr;

use super::{layout, placeholder, scrolled};
use crate::report::{Column, mode_columns};
use crate::settings::{Sort, Value};
use crate::tui::scene::Scene;
use crate::tui::theme::{ACCENT, MUTED};

/// The columns that go, in turn, where the table is too wide.
const EXPENDABLE: [&str; 7] = ["|λ|", "period", "Strouhal", "resid.", "to", "growth", "from"];
/// The titles that are cut short before that.
const SHORT: [(&str, &str); 2] = [("contribution", "contrib."), ("residual", "resid.")];

fn width(column: &Column) -> usize {
    column
        .cells
        .iter()
        .chain([&column.unit])
        .map(|cell| cell.width())
        .chain([column.title.width()])
        .max()
        .unwrap_or(0)
}

/// The width of some columns with a gap before each.
fn total(columns: &[Column], gap: usize) -> usize {
    columns.iter().map(|column| width(column) + gap).sum()
}

fn shorten_titles(columns: &mut [Column]) {
    for column in columns {
        column.title =
            SHORT.iter().find(|(long, _)| *long == column.title).map_or(column.title, |(_, short)| short);
    }
}

/// The columns and rows that the whole table needs.
pub fn size(scene: &Scene) -> (u16, u16) {
    let mut columns = mode_columns(scene.analysis, &scene.listed);
    shorten_titles(&mut columns);
    (
        total(&columns, 1) as u16,
        scene.listed.len().clamp(1, 1000) as u16 + 2 + u16::from(note(scene).is_some()),
    )
}

/// Says that some modes are not listed.
fn note(scene: &Scene) -> Option<String> {
    let all = scene.fit.model().rows().count();
    let filtered = format!("{} of {all} with {}; f changes it", scene.listed.len(), scene.view.filter.show());
    let channel = || format!("{}; c changes it", crate::text::printable(&scene.fit.variables().join(", ")));
    let counts_modes = scene.fit.resolved.method.stepped == Some("modes") && all < scene.fit.size();
    let pairs = || format!("{} modes kept; a ± pair is two", scene.fit.size());
    let note = (!scene.view.filter.0.is_empty()).then_some(filtered);
    note.or_else(|| (scene.fits().len() > 1).then(channel)).or_else(|| counts_modes.then(pairs))
}

pub fn draw(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let room = usize::from(area.width);
    let mut columns = mode_columns(scene.analysis, &scene.listed);
    if total(&columns, 1) > room {
        shorten_titles(&mut columns);
    }
    for title in EXPENDABLE {
        if total(&columns, 1) > room {
            columns.retain(|column| column.title != title);
        }
    }
    // An interval goes with the column that it belongs to.
    columns.dedup_by_key(|column| column.title);
    let gap = (room.saturating_sub(total(&columns, 0)) / columns.len().max(1)).clamp(1, 4);
    let pad = |column: &Column, text: &str| " ".repeat(width(column) + gap - text.width()) + text;

    let (head, mut body) = layout::top(area, 2);
    let sorted = |column: &Column| {
        column.title.len() > 4 && scene.view.sort.show().starts_with(column.title.trim_end_matches('.'))
    };
    let style = |column: &Column| {
        if sorted(column) && scene.view.sort != Sort::default() {
            Style::new().fg(ACCENT).bold()
        } else {
            Style::new().bold()
        }
    };
    let titles: Line =
        columns.iter().map(|column| Span::styled(pad(column, column.title), style(column))).collect();
    let units: Line = columns.iter().map(|column| pad(column, &column.unit).fg(MUTED)).collect();
    Text::from(vec![titles, units]).render(head, screen);

    let selected = scene.listed.iter().position(|(index, _)| Some(*index) == scene.selected()).unwrap_or(0);
    let overflows = scene.listed.len() > body.height.into();
    if let Some(note) =
        note(scene).or(overflows.then(|| format!("{} of {}", selected + 1, scene.listed.len())))
    {
        let last;
        (body, last) =
            layout::top(body, body.height.saturating_sub(1).min(scene.listed.len().clamp(1, 1000) as u16));
        Line::from(note)
            .fg(MUTED)
            .right_aligned()
            .render(Rect { width: area.width.min(total(&columns, gap).max(30) as u16), ..last }, screen);
    }
    if scene.listed.is_empty() {
        placeholder("no modes", body, screen);
    }
    for (row, area) in scrolled(selected, scene.listed.len(), body.height.into()).zip(body.rows()) {
        let mut text: String = columns.iter().map(|column| pad(column, &column.cells[row])).collect();
        let mut style = if row == selected { Style::new().reversed() } else { Style::new() };
        if !scene.listed[row].1.included {
            text.replace_range(..1, "×");
            style = style.fg(MUTED).crossed_out();
        }
        Span::styled(text, style).render(area, screen);
    }
}
