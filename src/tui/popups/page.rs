//! Text to read: the help, the details of a fit, and messages.

use std::cell::Cell;

use crossterm::event::KeyEvent;
use ratatui::prelude::*;

use super::{Popup, frame, inner_width, movement};
use crate::tui::keymap::{self, SECTIONS};
use crate::tui::state::State;
use crate::tui::theme::{ACCENT, MUTED};
use crate::tui::{tabs, widgets};

type Content = Box<dyn Fn(&State, usize) -> Vec<Line<'static>>>;

struct Page {
    title: &'static str,
    width: usize,
    /// The lines, for a width.
    content: Content,
    /// Drawing keeps it within the text, since only drawing knows the size.
    scroll: Cell<usize>,
}

fn page(
    title: &'static str,
    width: usize,
    content: impl Fn(&State, usize) -> Vec<Line<'static>> + 'static,
) -> Box<dyn Popup> {
    Box::new(Page { title, width, content: Box::new(content), scroll: Cell::new(0) })
}

impl Popup for Page {
    fn press(&mut self, key: KeyEvent, _: &mut State) -> bool {
        movement(&keymap::name(key))
            .map(|step| self.scroll.set(self.scroll.get().saturating_add_signed(step)))
            .is_some()
    }

    fn draw(&self, state: &State, area: Rect, screen: &mut Buffer) {
        let lines = (self.content)(state, inner_width(area, self.width));
        let width = lines.iter().map(Line::width).max().unwrap_or(0).max(self.title.len() + 2);
        let inside = frame(self.title, (inner_width(area, width), lines.len()), area, screen);
        let hidden = lines.len().saturating_sub(inside.height.into());
        self.scroll.set(self.scroll.get().min(hidden));
        Text::from_iter(lines.into_iter().skip(self.scroll.get())).render(inside, screen);
        if self.scroll.get() < hidden && inside.height > 0 {
            Line::from(" ↓ more ".fg(ACCENT))
                .right_aligned()
                .render(Rect { y: inside.bottom(), height: 1, ..inside }, screen);
        }
    }

    fn hints(&self) -> &'static [(&'static str, &'static str)] {
        &[("Esc", "close"), ("↑↓", "scroll")]
    }
}

pub fn message(title: &'static str, text: String) -> Box<dyn Popup> {
    page(title, 70, move |_, width| widgets::wrapped(&text, width).into_iter().map(Line::from).collect())
}

/// The key map, in as many columns as fit.
pub fn help() -> Box<dyn Popup> {
    const COLUMN: usize = 37;
    page("Keys", 3 * COLUMN + 2, |_, width| {
        let section = |(title, bindings): &(&'static str, &'static [keymap::Binding])| {
            let indent = bindings.iter().map(|binding| binding.label.chars().count() + 1).max().unwrap_or(0);
            let rows = bindings.iter().map(|binding| {
                vec![format!("{:indent$}", binding.label).fg(ACCENT).bold(), binding.help.into()]
            });
            [vec![Span::from(*title).fg(MUTED).bold()]].into_iter().chain(rows).collect::<Vec<_>>()
        };
        let mut columns: Vec<Vec<Vec<Span>>> = vec![Vec::new(); (width / COLUMN).max(1)];
        for rows in SECTIONS.iter().map(section) {
            columns
                .iter_mut()
                .min_by_key(|column| column.len())
                .into_iter()
                .for_each(|column| column.extend(rows.clone()));
        }
        let line = |row: usize| {
            let mut line = Line::default();
            for (index, column) in columns.iter().enumerate() {
                line.push_span(" ".repeat((index * (COLUMN + 1)).saturating_sub(line.width())));
                line.spans.extend(column.get(row).cloned().unwrap_or_default());
            }
            line
        };
        (0..columns.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
    })
}

/// All the facts and reasons, and the command that restores this screen.
pub fn details() -> Box<dyn Popup> {
    page("Details", 100, |state, width| {
        let mut rows = vec![("replay", state.replay().command_line(None))];
        if let Some(scene) = state.scene() {
            rows.extend(crate::report::error_rows(scene.fit));
            rows.extend(tabs::facts(&scene));
        }
        widgets::facts(&rows, width)
    })
}
