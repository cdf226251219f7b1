//! The explorer without a terminal: keys in, jobs run at once, cells out.

mod follow;
mod keys;
mod methods;
mod screens;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::prelude::*;

use super::state::State;
use super::theme::Theme;
use crate::analysis::Study;
use crate::progress::Progress;
use crate::settings::{ColorDepth, Settings};
use crate::testing::{Data, sample, settings};

pub struct Explorer {
    pub state: State,
    study: Study,
}

pub struct Screen(pub Buffer);

impl Explorer {
    pub fn sample(name: &str, options: &str) -> Self {
        Self::start(sample(name, options), Study::default())
    }

    pub fn of(data: &Data, options: &str) -> Self {
        Self::start(settings(options), data.study(options).0)
    }

    fn start(settings: Settings, study: Study) -> Self {
        let depth =
            if settings.view.color == ColorDepth::Auto { ColorDepth::Truecolor } else { settings.view.color };
        let theme = Theme { depth, ascii: settings.view.ascii };
        let mut explorer = Self { state: State::new(settings, theme).unwrap(), study: study.with_preview() };
        explorer.work();
        explorer
    }

    /// Runs jobs until none is wanted, and counts them.
    pub fn work(&mut self) -> usize {
        let mut count = 0;
        while let Some(job) = self.state.next_job().filter(|_| self.state.exit.is_none()) {
            let outcome = job.run(&mut self.study, &Progress::default(), |_| {});
            self.state.receive(job, outcome);
            count += 1;
            assert!(count < 20, "the jobs never end");
        }
        count
    }

    /// Presses keys without giving the worker a turn. A word that names no key is typed.
    pub fn rush(&mut self, keys: &str) {
        use KeyCode::*;
        let named = [Enter, Esc, Up, Down, Left, Right, Home, End, Tab, Backspace, PageDown];
        for word in keys.split_whitespace() {
            let code = named
                .into_iter()
                .find(|code| format!("{code:?}") == word)
                .or((word == "Space").then_some(Char(' ')));
            code.map_or_else(|| word.chars().map(Char).collect(), |code| vec![code])
                .into_iter()
                .for_each(|code| self.state.press(KeyEvent::from(code)));
        }
    }

    /// Presses keys, and gives the screen at 80 × 24.
    pub fn press(&mut self, keys: &str) -> Screen {
        for word in keys.split_whitespace() {
            self.rush(word);
            self.work();
        }
        self.screen(80, 24)
    }

    pub fn screen(&self, width: u16, height: u16) -> Screen {
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
        super::chrome::draw(&self.state, &mut buffer);
        Screen(buffer)
    }
}

impl Screen {
    pub fn lines(&self) -> Vec<String> {
        self.0
            .content
            .chunks(self.0.area.width.into())
            .map(|row| row.iter().map(|cell| cell.symbol()).collect())
            .collect()
    }

    pub fn has(&self, text: &str) -> bool {
        self.lines().iter().any(|line| line.contains(text))
    }

    #[track_caller]
    pub fn shows(&self, texts: &[&str]) -> &Self {
        texts.iter().for_each(|text| assert!(self.has(text), "no {text:?} in\n{}", self.lines().join("\n")));
        self
    }

    /// The smallest area that holds all the cells that `wanted` accepts.
    pub fn bounds(&self, wanted: impl Fn(Position, &ratatui::buffer::Cell) -> bool) -> Rect {
        let cells = self.0.area.positions().filter(|at| wanted(*at, &self.0[*at]));
        cells.map(|at| Rect::new(at.x, at.y, 1, 1)).reduce(Rect::union).unwrap()
    }
}
