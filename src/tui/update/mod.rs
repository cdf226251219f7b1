//! What each action does to the state.

mod fit;
mod outcome;
mod params;
mod playback;
mod view;

use std::time::Instant;

use crossterm::event::KeyEvent;

use super::action::Action;
use super::state::{Exit, State, Steering, check_view};
use super::theme::Theme;
use super::{keymap, popups};
use crate::error::Result;
use crate::settings::{self, OPTIONS, Settings};

/// The most changes that can be undone.
const UNDO_DEPTH: usize = 500;

impl State {
    pub fn press(&mut self, key: KeyEvent) {
        self.notice = None;
        let action = keymap::action(key);
        let always = keymap::name(key).starts_with("Ctrl-") && action.is_some();
        if !always && let Some(mut popup) = self.popups.pop() {
            let depth = self.popups.len();
            if popup.press(key, self) {
                self.popups.insert(depth, popup);
            }
        } else if let Some(action) = action {
            self.act(action);
        }
    }

    pub fn act(&mut self, action: Action) {
        if self.tab().intercept.is_some_and(|intercept| intercept(self, action)) {
            return;
        }
        match action {
            Action::Tab(index) => self.open_tab(index),
            Action::NextTab(step) => self.open_tab(wrap(self.tab_index(), step, self.views.len())),
            Action::NextView => self.next_view(),
            Action::Rank(step) => match self.stepped_param() {
                Some(name) => self.step_param(name, step),
                None => self.step_rank(step),
            },
            Action::AutomaticRank => {
                match self.stepped_param().filter(|name| self.settings.fit.params.0.contains_key(*name)) {
                    Some(name) => self.set_param(name, None),
                    None => self.automatic_rank(),
                }
            }
            Action::BestRank => self.seek_best_rank(),
            Action::Delays(step) => self.step_delays(step),
            Action::Ask(option) => {
                let prompt = popups::ask(option, self);
                self.popups.extend(prompt);
            }
            Action::Cycle(option) => self.cycle(option, 1),
            Action::Across(step) if self.steering == Steering::Frames => self.step_frame(step),
            Action::Down(step) if self.steering == Steering::Frames => self.step_mode(step),
            Action::Across(step) => self.steer([0, step]),
            Action::Down(step) => self.steer([step, 0]),
            Action::Leap(tenths) => {
                let length = self.analysis.as_ref().map_or(0, |analysis| analysis.timeline.length());
                self.step_frame(tenths * length.div_ceil(10) as isize);
            }
            Action::Play => {
                self.playing = (self.playing.is_none() && self.analysis.is_some()).then(Instant::now)
            }
            Action::Steer => self.next_steering(),
            Action::Zoom(step) => self.zoom(step),
            Action::Slice(step) => self.step_slice(step),
            Action::ToggleMode => self.leave_out(false),
            Action::SoloMode => self.leave_out(true),
            Action::ToggleLevel => self.toggle_level(),
            Action::Pin => self.pin(),
            Action::Channel => self.next_channel(),
            Action::Method => self.popups.push(popups::methods(self)),
            Action::Settings => self.popups.push(popups::settings()),
            Action::Open => self.popups.push(popups::open()),
            Action::Export => self.popups.extend(self.analysis.is_some().then(popups::export)),
            Action::Undo => self.undo(),
            Action::Details => self.popups.push(popups::details()),
            Action::Log => self.show_log = !self.show_log,
            Action::Help => self.popups.push(popups::help()),
            Action::Back => self.back(),
            Action::Suspend => self.suspend = true,
            Action::Repaint => self.repaint = true,
            Action::Quit => self.exit = Some(Exit::Quit),
        }
    }

    fn back(&mut self) {
        if self.export.take().is_some() {
            self.tell("Export cancelled".into());
        } else if self.analysis.is_some()
            && (!self.is_current() || self.seeking_best)
            && self.activity.is_some()
        {
            self.revert();
            self.tell("Cancelled".into());
        } else if self.steering != Steering::Frames {
            self.steering = Steering::Frames;
        } else {
            (self.show_log, self.playing) = (false, None);
        }
    }

    fn undo(&mut self) {
        self.seeking_best = false;
        match self.history.pop() {
            Some(earlier) => self.restore(earlier),
            None => self.notice = Some("There is nothing to undo".into()),
        }
    }

    /// Changes the settings, so that the change can be undone.
    pub fn change(&mut self, edit: impl FnOnce(&mut Settings)) {
        let earlier = self.settings.clone();
        edit(&mut self.settings);
        let (old, new) = (&earlier.fit, &self.settings.fit);
        let reads = earlier.read != self.settings.read;
        if !reads && old == new {
            return;
        }
        // Other modes will have these numbers.
        let settings::Fit { dt, forecast, strouhal, .. } = *old;
        let (time_unit, drop_modes) = (old.time_unit.clone(), old.drop_modes.clone());
        if reads || *old != (settings::Fit { dt, forecast, strouhal, time_unit, drop_modes, ..new.clone() }) {
            self.settings.fit.drop_modes = Default::default();
        }
        if reads {
            (self.settings.view, self.steering) = (self.settings.view.carried_over(), Steering::Frames);
        }
        self.seeking_best = false;
        self.forget_failures();
        self.history.drain(..self.history.len().saturating_sub(UNDO_DEPTH));
        self.history.push(earlier);
    }

    /// Sets an option from its text.
    pub fn set(&mut self, option: &str, value: &str) -> Result<()> {
        let mut settings = self.settings.clone();
        if option == "tab" {
            settings.view.view = None;
        }
        settings.set(option, value)?;
        check_view(&settings.view)?;
        match option {
            "rank" if value.trim().is_empty() || value.trim() == "auto" => self.automatic_rank(),
            "rank" => self.set_ranks(settings.fit.rank),
            _ if settings == self.settings => {}
            _ => {
                let regroups = ["channels", "color-space", "palette", "var"].contains(&option);
                if option == "method" {
                    settings.fit.params = Default::default();
                }
                if regroups && settings.fit.rank.count() > 1 {
                    settings.fit.rank = Default::default();
                }
                // Held delays were chosen for other frames or another method.
                let released = regroups || ["method", "frames", "center"].contains(&option);
                if released && (self.delays_held || settings.fit.delays.count() > 1) {
                    settings.fit.delays = Default::default();
                }
                self.delays_held &= !released && option != "delays";
                self.change(|current| *current = settings);
            }
        }
        if ["color", "ascii"].contains(&option) {
            self.theme = Theme::detect(&self.settings.view, |name| std::env::var(name).ok());
        }
        Ok(())
    }

    /// Gives an option the next, or the previous, of its keywords.
    pub fn cycle(&mut self, name: &str, step: isize) {
        let Some(option) = OPTIONS.iter().find(|option| option.name == name) else { return };
        let (words, current) = (popups::keywords(option), (option.get)(&self.settings));
        if !words.is_empty() {
            let word =
                words[wrap(words.iter().position(|word| *word == current).unwrap_or(0), step, words.len())];
            match self.set(name, word) {
                Ok(()) => self.notice = Some(format!("{name}: {word}")),
                Err(error) => self.complain(&error),
            }
        }
    }
}

/// `index + step`, going round a list of `length`.
pub fn wrap(index: usize, step: isize, length: usize) -> usize {
    (index as isize + step).rem_euclid(length.max(1) as isize) as usize
}

/// `index + step`, stopping at the ends of a list of `length`.
pub fn bounded(index: usize, step: isize, length: usize) -> usize {
    index.saturating_add_signed(step).min(length.saturating_sub(1))
}
