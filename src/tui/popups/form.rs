//! Every setting in one list. A change takes effect at once, behind the form.

use crossterm::event::KeyEvent;
use ratatui::prelude::*;

use super::{Popup, ask, explain, frame, movement};
use crate::colormap::Colormap;
use crate::methods::METHODS;
use crate::settings::{Group, OPTIONS, Opt};
use crate::text::printable;
use crate::tui::keymap;
use crate::tui::state::State;
use crate::tui::theme::{ACCENT, MUTED};
use crate::tui::update::bounded;
use crate::tui::widgets::{layout, scrolled, shorten, wrapped};

const WIDTH: u16 = 38;

struct Form {
    selected: usize,
}

pub fn settings() -> Box<dyn Popup> {
    Box::new(Form { selected: 0 })
}

/// The values of an option that has only a few.
pub fn keywords(option: &Opt) -> Vec<&'static str> {
    match (option.name, option.value) {
        ("method", _) => ["auto"].into_iter().chain(METHODS.iter().map(|method| method.name)).collect(),
        ("colormap", _) => ["auto"].into_iter().chain(Colormap::ALL.map(Colormap::name)).collect(),
        (_, None) => vec!["off", "on"],
        (_, Some(value)) if value.contains(char::is_uppercase) => Vec::new(),
        (_, Some(value)) => value.split('|').collect(),
    }
}

/// The options that can change now. The place in the data has keys of its own.
fn options(state: &State) -> Vec<&'static Opt> {
    let is_sample =
        state.settings.read.inputs.iter().any(|input| input.to_string_lossy().starts_with("sample:"));
    let listed = |option: &&Opt| match option.group {
        Group::Sample => is_sample,
        Group::Machine => false,
        Group::View => ["sort", "filter", "colormap", "limits", "color", "ascii"].contains(&option.name),
        _ => true,
    };
    OPTIONS.iter().filter(listed).collect()
}

impl Popup for Form {
    fn press(&mut self, key: KeyEvent, state: &mut State) -> bool {
        let options = options(state);
        let option = options[self.selected.min(options.len() - 1)];
        match keymap::name(key).as_str() {
            "Esc" | "q" | "s" => return false,
            "Left" | "h" => state.cycle(option.name, -1),
            "Right" | "l" => state.cycle(option.name, 1),
            "Enter" | "Space" if keywords(option).is_empty() => {
                let prompt = ask(option.name, state);
                state.popups.extend(prompt);
            }
            "Enter" | "Space" => state.cycle(option.name, 1),
            "Backspace" | "Delete" => {
                state.set(option.name, "").unwrap_or_else(|error| state.complain(&error))
            }
            "u" => state.act(crate::tui::action::Action::Undo),
            name => self.selected = bounded(self.selected, movement(name).unwrap_or(0), options.len()),
        }
        true
    }

    /// It keeps to the right, so that most of the tab stays in sight.
    fn draw(&self, state: &State, area: Rect, screen: &mut Buffer) {
        let options = options(state);
        let selected = options[self.selected.min(options.len() - 1)];
        let (mut lines, mut cursor) = (Vec::new(), 0);
        for group in options.chunk_by(|a, b| a.group == b.group) {
            let reads = matches!(group[0].group, Group::Input | Group::Sample);
            lines.push(
                Line::from(format!(
                    "{}{}",
                    group[0].group.title(),
                    if reads { " (reads the data again)" } else { "" }
                ))
                .fg(MUTED)
                .bold(),
            );
            for option in group {
                let value = Some(printable(&(option.get)(&state.settings)))
                    .filter(|value| !value.is_empty())
                    .unwrap_or("-".into());
                let value = Span::from(shorten(&value, usize::from(WIDTH) - 15));
                let value =
                    if option.changed(&state.settings).is_some() { value.fg(ACCENT).bold() } else { value };
                let line = Line::from(vec![format!(" {:14}", option.name).into(), value]);
                cursor = if option.name == selected.name { lines.len() } else { cursor };
                lines.push(if option.name == selected.name { line.reversed() } else { line });
            }
        }
        let side = Rect { x: area.right().saturating_sub(WIDTH + 4).max(area.x), ..area }.intersection(area);
        let (list, help) =
            layout::bottom(frame("Settings", (WIDTH.into(), lines.len() + 4), side, screen), 4);
        let shown = scrolled(cursor, lines.len(), list.height.into());
        let more = if shown.end < lines.len() { " ↓ more " } else { "" };
        Text::from(lines[shown].to_vec()).render(list, screen);
        let notes = explain(selected, state);
        let notes = notes.lines().flat_map(|text| wrapped(text, help.width.max(1).into()));
        Text::from_iter([format!("{more:─>width$}", width = help.width.into())].into_iter().chain(notes))
            .fg(MUTED)
            .render(help, screen);
    }

    fn hints(&self) -> &'static [(&'static str, &'static str)] {
        &[("↑↓", "select"), ("Enter", "change"), ("Backspace", "default"), ("u", "undo"), ("Esc", "close")]
    }
}
