//! A line to type on.

use std::path::PathBuf;

use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::prelude::*;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;
use unicode_width::UnicodeWidthStr;

use super::{Popup, explain, frame, inner_width};
use crate::error::{Error, Result};
use crate::export::{Existing, Request, check, would_replace};
use crate::settings::OPTIONS;
use crate::text::printable;
use crate::tui::state::State;
use crate::tui::theme::{MUTED, WARNING};
use crate::tui::widgets::wrapped;

/// Text being edited. It starts selected, so that typing replaces it.
#[derive(Default)]
pub struct Editor {
    input: Input,
    untouched: bool,
}

impl Editor {
    pub fn new(text: String) -> Self {
        Self { input: Input::new(text), untouched: true }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn press(&mut self, key: KeyEvent) {
        if std::mem::take(&mut self.untouched) && matches!(key.code, KeyCode::Char(_) | KeyCode::Backspace) {
            self.input.reset();
        }
        self.input.handle_event(&Event::Key(key));
    }

    /// The text with its cursor, without what would push that past `room` columns.
    pub fn line(&self, room: usize) -> Line<'static> {
        let text: Vec<char> = printable(self.text()).chars().chain([' ']).collect();
        let cursor = self.input.cursor().min(text.len() - 1);
        let mut before: String = text[cursor.saturating_sub(room)..cursor].iter().collect();
        while before.width() >= room && !before.is_empty() {
            before.remove(0);
        }
        let before = if self.untouched { before.underlined() } else { before.into() };
        Line::from(vec![
            before,
            text[cursor].to_string().reversed(),
            text[cursor + 1..].iter().collect::<String>().into(),
        ])
    }
}

/// Takes the text, and the state of the switch.
type Accept = Box<dyn FnMut(&mut State, &str, bool) -> Result<()>>;

struct Prompt {
    title: String,
    help: String,
    editor: Editor,
    /// Something to tick with Tab, and whether it is ticked.
    switch: Option<(&'static str, bool)>,
    accept: Accept,
    refusal: Option<String>,
}

impl Popup for Prompt {
    fn press(&mut self, key: KeyEvent, state: &mut State) -> bool {
        self.refusal = None;
        match key.code {
            KeyCode::Esc => return false,
            KeyCode::Tab => self.switch = self.switch.map(|(label, on)| (label, !on)),
            KeyCode::Enter => {
                match (self.accept)(state, self.editor.text(), self.switch.is_some_and(|(_, on)| on)) {
                    Ok(()) => return false,
                    Err(error) => self.refusal = Some(error.to_string()),
                }
            }
            _ => self.editor.press(key),
        }
        true
    }

    fn draw(&self, _: &State, area: Rect, screen: &mut Buffer) {
        let width = inner_width(area, 60);
        let (text, color) = self.refusal.as_ref().map_or((&self.help, MUTED), |refusal| (refusal, WARNING));
        // A refusal may quote the user's text, whose line breaks are not to be obeyed.
        let paragraphs = text.split(|c| c == '\n' && self.refusal.is_none());
        let notes = paragraphs.flat_map(|text| wrapped(text, width)).map(|line| Line::from(line).fg(color));
        let switch = self
            .switch
            .map(|(label, on)| Line::from(format!("[{}] {label} (Tab)", if on { 'x' } else { ' ' })));
        let text = Text::from_iter([self.editor.line(width)].into_iter().chain(switch).chain(notes));
        let inside = frame(&self.title, (width, text.height()), area, screen);
        text.render(inside, screen);
    }

    fn hints(&self) -> &'static [(&'static str, &'static str)] {
        &[("Enter", "apply"), ("Esc", "cancel")]
    }
}

/// Asks for the value of an option.
pub fn ask(name: &str, state: &State) -> Option<Box<dyn Popup>> {
    let option = OPTIONS.iter().find(|option| option.name == name)?;
    let example = match name {
        "param" => ".\nType KEY=VALUE, with spaces between several".into(),
        _ => format!(". For example {}", option.example),
    };
    Some(Box::new(Prompt {
        title: option.name.into(),
        help: format!("{}{example}; empty for the default.", explain(option, state)),
        editor: Editor::new((option.get)(&state.settings)),
        switch: None,
        accept: Box::new(|state, text, _| state.set(option.name, text)),
        refusal: None,
    }))
}

/// A path as a shell would read it.
pub fn typed_path(text: &str) -> PathBuf {
    let in_home = text.strip_prefix("~/").or((text == "~").then_some("")).zip(std::env::home_dir());
    in_home.map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}

/// Asks for a folder, and once more before it replaces an earlier export.
pub fn export() -> Box<dyn Popup> {
    let mut confirmed: Option<PathBuf> = None;
    let accept = move |state: &mut State, text: &str, reconstruction: bool| {
        let folder = typed_path(text.trim());
        if text.trim().is_empty() {
            return Err(Error::invalid("Type the name of a folder."));
        }
        let replaces = would_replace(&folder);
        let existing = if replaces { Existing::Replace } else { Existing::Keep };
        let request = Request { folder: folder.clone(), reconstruction, existing };
        check(&state.settings, &request)?;
        if replaces && confirmed.replace(folder.clone()) != Some(folder) {
            return Err(Error::invalid("This folder holds an earlier export. Enter replaces it."));
        }
        state.export = Some(request);
        Ok(())
    };
    let help = "A folder for result.json, the mode table, the arrays and the figures.".into();
    Box::new(Prompt {
        title: "Export to".into(),
        help,
        editor: Editor::new("dmdx-results".into()),
        switch: Some(("Also every reconstructed frame", false)),
        accept: Box::new(accept),
        refusal: None,
    })
}
