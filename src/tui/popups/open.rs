//! The picker for samples and files.

use std::path::{Path, PathBuf};

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::prelude::*;

use super::prompt::{Editor, typed_path};
use super::{Popup, frame, inner_width, list, movement};
use crate::settings::{Read, Settings};
use crate::source::looks_openable;
use crate::source::samples::SAMPLES;
use crate::text::{bytes, printable};
use crate::tui::keymap;
use crate::tui::state::State;
use crate::tui::theme::MUTED;
use crate::tui::update::bounded;
use crate::tui::widgets::{layout, shorten};

/// A folder of frames is opened whole, so listing all of its files would only take time.
const MOST_ENTRIES: usize = 2000;

#[derive(Clone)]
struct Entry {
    name: String,
    remark: String,
    path: PathBuf,
    /// It is entered rather than opened.
    folder: bool,
}

struct Picker {
    /// Empty for the working directory.
    folder: PathBuf,
    entries: Vec<Entry>,
    filter: Editor,
    selected: usize,
}

pub fn open() -> Box<dyn Popup> {
    Box::new(Picker::at(PathBuf::new()))
}

impl Picker {
    fn at(folder: PathBuf) -> Self {
        let here = if folder.as_os_str().is_empty() { Path::new(".") } else { &folder };
        let entry = |name: &str, remark: &str, path: PathBuf, folder| Entry {
            name: name.into(),
            remark: remark.into(),
            path,
            folder,
        };
        let listed = |file: std::fs::DirEntry| {
            let (name, path) =
                (file.file_name().to_string_lossy().into_owned(), folder.join(file.file_name()));
            match path.metadata().ok().filter(|_| !name.starts_with('.'))? {
                found if found.is_dir() => Some(entry(&format!("{name}/"), "", path, true)),
                found => looks_openable(&path).then(|| entry(&name, &bytes(found.len()), path, false)),
            }
        };
        let mut files: Vec<Entry> = std::fs::read_dir(here)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(listed)
            .take(MOST_ENTRIES)
            .collect();
        files.sort_by_cached_key(|file| (!file.folder, file.name.to_lowercase()));

        let samples = SAMPLES.iter().filter(|_| folder.as_os_str().is_empty()).map(|sample| {
            let name = format!("sample:{}", sample.name);
            entry(&name, sample.description, name.as_str().into(), false)
        });
        let whole = looks_openable(here)
            .then(|| entry("./", "Open this folder, a file to a frame", here.into(), false));
        let parent = if folder.file_name().is_some() {
            folder.parent().unwrap_or(here).into()
        } else {
            folder.join("..")
        };
        let entries = samples.chain(whole).chain([entry("../", "", parent, true)]).chain(files).collect();
        Self { folder, entries, filter: Editor::default(), selected: 0 }
    }

    /// The entries that match what is typed, after the path itself if that exists.
    fn matches(&self) -> Vec<Entry> {
        let (text, typed) = (self.filter.text(), self.folder.join(typed_path(self.filter.text())));
        let named =
            self.entries.iter().filter(|entry| entry.name.to_lowercase().contains(&text.to_lowercase()));
        let exact = (!text.is_empty() && typed.exists()).then(|| Entry {
            name: text.into(),
            remark: String::new(),
            folder: typed.is_dir(),
            path: typed.clone(),
        });
        let named: Vec<Entry> =
            named.filter(|entry| exact.is_none() || entry.path != typed).cloned().collect();
        // Opening what matches nothing says what is wrong with it.
        let unknown =
            || Entry { name: text.into(), remark: "no such file".into(), path: typed.clone(), folder: false };
        exact.or_else(|| named.is_empty().then(unknown)).into_iter().chain(named).collect()
    }
}

impl Popup for Picker {
    fn press(&mut self, key: KeyEvent, state: &mut State) -> bool {
        let matches = self.matches();
        let step = movement(&keymap::name(key)).filter(|_| !matches!(key.code, KeyCode::Char(_)));
        match (key.code, matches.get(self.selected), step) {
            (KeyCode::Esc, ..) => return false,
            (KeyCode::Enter, Some(entry), _) if entry.folder => *self = Self::at(entry.path.clone()),
            (KeyCode::Enter, Some(entry), _) => {
                // Only the limits of the machine and the look of the screen carry over to other data.
                let Settings { read: Read { memory, threads, .. }, view, .. } = state.settings.clone();
                let read = Read { inputs: vec![entry.path.clone()], memory, threads, ..Read::default() };
                state.change(|settings| *settings = Settings { read, view, ..Settings::default() });
                state.delays_held = false;
                return false;
            }
            (.., Some(step)) => self.selected = bounded(self.selected, step, matches.len()),
            _ => {
                self.filter.press(key);
                self.selected = 0;
            }
        }
        true
    }

    fn draw(&self, _: &State, area: Rect, screen: &mut Buffer) {
        let width = inner_width(area, 80);
        let title =
            shorten(&format!("Open {}", printable(&self.folder.to_string_lossy())), width.saturating_sub(2));
        let (typing, rows) = layout::top(frame(title.trim_end(), (width, 25), area, screen), 1);
        let mut line = self.filter.line(width);
        line.spans.extend(self.filter.text().is_empty().then(|| "type a path, or part of a name".fg(MUTED)));
        line.render(typing, screen);
        let row = |Entry { name, remark, .. }| list::Row { name, remark, dimmed: false };
        let entries: Vec<_> = self.matches().into_iter().map(row).collect();
        list::rows(&entries, self.selected, rows, screen);
    }

    fn hints(&self) -> &'static [(&'static str, &'static str)] {
        &[("↑↓", "select"), ("Enter", "open"), ("Esc", "cancel")]
    }
}
