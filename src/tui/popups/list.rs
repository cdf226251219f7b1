//! Choosing from a list, such as the variables of a file.

use crossterm::event::KeyEvent;
use ratatui::prelude::*;
use unicode_width::UnicodeWidthStr;

use super::{Popup, frame, inner_width, movement};
use crate::error::Error;
use crate::settings::{List, Settings};
use crate::text::printable;
use crate::tui::keymap;
use crate::tui::state::{Exit, State};
use crate::tui::theme::MUTED;
use crate::tui::update::bounded;
use crate::tui::widgets::{scrolled, shorten};

/// A row of a list.
pub struct Row {
    pub name: String,
    pub remark: String,
    /// Choosing it would not work.
    pub dimmed: bool,
}

/// The rows, scrolled to show the selected one.
pub fn rows(entries: &[Row], selected: usize, area: Rect, screen: &mut Buffer) {
    let room = usize::from(area.width);
    let remarked = entries.iter().filter(|row| !row.remark.is_empty());
    let indent = remarked.map(|row| row.name.width() + 2).max().unwrap_or(0).min(room * 2 / 3);
    for (index, row) in scrolled(selected, entries.len(), area.height.into()).zip(area.rows()) {
        let name = shorten(&printable(&entries[index].name), room);
        let gap = indent.saturating_sub(name.width()).max(1);
        let remark = shorten(&printable(&entries[index].remark), room.saturating_sub(name.width() + gap));
        let line = Line::from(vec![
            name.fg(if entries[index].dimmed { MUTED } else { Color::Reset }),
            " ".repeat(gap).into(),
            remark.fg(if index == selected { Color::Reset } else { MUTED }),
        ]);
        if index == selected { line.reversed() } else { line }.render(row, screen);
    }
}

struct Variables {
    /// The settings that met the choice, and how they failed.
    settings: Settings,
    error: Option<Error>,
    /// Each name with its shape, and whether it is marked.
    candidates: Vec<(String, String, bool)>,
    selected: usize,
}

pub fn variables(settings: Settings, error: Error) -> Box<dyn Popup> {
    let shapes = crate::source::variables(&settings.read, &Default::default()).unwrap_or_default();
    let shape = |name: &String| {
        shapes.iter().find(|(known, _)| known == name).map(|(_, shape)| crate::source::shape_text(shape))
    };
    let names = if let Error::AmbiguousVariable { candidates, .. } = &error { &candidates[..] } else { &[] };
    let candidates =
        names.iter().map(|name| (name.clone(), shape(name).unwrap_or_default(), false)).collect();
    Box::new(Variables { settings, error: Some(error), candidates, selected: 0 })
}

impl Popup for Variables {
    fn press(&mut self, key: KeyEvent, state: &mut State) -> bool {
        match keymap::name(key).as_str() {
            "Esc" | "q" => {
                state.exit = self.error.take().filter(|_| state.analysis.is_none()).map(Exit::Failed);
                return false;
            }
            "Space" => {
                self.candidates.get_mut(self.selected).into_iter().for_each(|candidate| candidate.2 ^= true)
            }
            "Enter" => {
                let any_marked = self.candidates.iter().any(|candidate| candidate.2);
                let chosen = self.candidates.iter().enumerate().filter(|(index, (.., marked))| {
                    if any_marked { *marked } else { *index == self.selected }
                });
                self.settings.read.variables = List(chosen.map(|(_, (name, ..))| name.clone()).collect());
                // The view that was asked for belongs to this very data.
                let view = self.settings.view.clone();
                state.change(|settings| *settings = self.settings.clone());
                state.settings.view = view;
                state.history.retain(|_| state.analysis.is_some());
                return false;
            }
            name => {
                self.selected = bounded(self.selected, movement(name).unwrap_or(0), self.candidates.len())
            }
        }
        true
    }

    fn draw(&self, _: &State, area: Rect, screen: &mut Buffer) {
        let entry = |(name, shape, marked): &(String, String, bool)| {
            let name = format!("[{}] {name}", if *marked { 'x' } else { ' ' });
            Row { name, remark: shape.clone(), dimmed: false }
        };
        let entries: Vec<_> = self.candidates.iter().map(entry).collect();
        let inside =
            frame("Which variables are the data?", (inner_width(area, 56), entries.len()), area, screen);
        rows(&entries, self.selected, inside, screen);
    }

    fn hints(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("↑↓", "select"),
            ("Space", "mark several, to fit as one state"),
            ("Enter", "open"),
            ("Esc", "cancel"),
        ]
    }
}
