//! The explorer.
//!
//! Keys become [`action::Action`]s, which change the [`state::State`]. The state says which
//! [`job::Job`] it lacks, the worker runs that, and the screen is drawn from the state alone.

mod action;
mod chrome;
mod follow;
mod job;
mod keymap;
mod loading;
mod logging;
mod needs;
mod popups;
mod scene;
mod state;
mod tabs;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod update;
mod widgets;
mod worker;

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crossterm::event::KeyEvent;
use ratatui::buffer::Buffer;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGTSTP};

use self::job::{Job, Outcome};
use self::state::{Exit, State};
use self::terminal::Terminal;
use self::theme::Theme;
use self::worker::Worker;
use crate::error::{Error, Result};
use crate::settings::Settings;

/// A fit that arrives within this time is drawn together with the key that asked for it.
const PATIENCE: Duration = Duration::from_millis(40);
/// How often progress is redrawn.
const PULSE: Duration = Duration::from_millis(100);

/// What wakes the explorer.
enum Event {
    Key(KeyEvent),
    Resize,
    /// The first frame of data that is still being read.
    Glimpse(Box<scene::Glimpse>),
    Done(Job, Result<Outcome>),
    /// From the watch on a followed input.
    Watched(follow::News),
    Signal(i32),
}

/// How the explorer ended.
pub struct Ending {
    /// What restores it, if any data was open.
    pub settings: Option<Settings>,
    /// The signal that ended it.
    pub signal: Option<i32>,
    /// A panic of the worker, to report.
    pub fault: Option<String>,
}

/// Runs the explorer until the user leaves. The terminal is restored however that happens.
pub fn explore(settings: Settings) -> Result<Ending> {
    let theme = Theme::detect(&settings.view, |name| std::env::var(name).ok());
    if settings.read.follow {
        crate::source::Follower::check(&settings.read)?;
    }
    let mut state = State::new(settings, theme)?;
    let (sender, events) = mpsc::channel();
    logging::install();
    let worker = Worker::start(sender.clone());
    let mut terminal = Terminal::open(sender, worker.canceller())?;
    worker.run(state.next_job());
    let exit = run(&mut state, &mut terminal, &worker, &events);
    drop(terminal);
    worker.stop();
    crate::export::abandon(|| ());
    let settings = state.analysis.is_some().then(|| state.replay());
    let fault = terminal::fault();
    match exit {
        Exit::Quit => Ok(Ending { settings, signal: None, fault }),
        Exit::Signal(signal) => Ok(Ending { settings, signal: Some(signal), fault }),
        Exit::Failed(error) => {
            Err(fault.map_or(error, |fault| Error::invalid(format!("dmdx has a fault: {fault}"))))
        }
    }
}

fn run(state: &mut State, terminal: &mut Terminal, worker: &Worker, events: &Receiver<Event>) -> Exit {
    let mut draw_at = Some(Instant::now() + PATIENCE);
    let soonest = |a: Option<Instant>, b: Option<Instant>| a.into_iter().chain(b).min();
    loop {
        // While a frame is still going out, playback waits, and so skips what the link cannot carry.
        let wake = soonest(draw_at, terminal.resume_at().or(state.next_tick()));
        let first = match wake {
            Some(wake) => events.recv_timeout(wake.saturating_duration_since(Instant::now())).ok(),
            None => events.recv().ok(),
        };
        let mut changed = terminal.resume_at().is_none() && state.tick(Instant::now());
        let (mut arrived, mut pressed) = (false, changed);
        for event in first.into_iter().chain(events.try_iter().take(256)) {
            changed = true;
            match event {
                Event::Key(key) => {
                    pressed = true;
                    terminal.key_arrived();
                    state.press(key);
                }
                Event::Watched(news) => state.hear(news),
                Event::Resize => state.repaint = true,
                Event::Glimpse(glimpse) => state.glimpse = Some(*glimpse),
                Event::Done(job, outcome) => {
                    arrived |= matches!(job, Job::Analyse { .. });
                    worker.acknowledge(&job);
                    state.receive(job, outcome);
                }
                Event::Signal(SIGTSTP) => state.suspend = true,
                Event::Signal(SIGCONT) => terminal.continued(),
                Event::Signal(signal) => return Exit::Signal(signal),
            }
            if let Some(exit) = state.exit.take() {
                return exit;
            }
        }
        if std::mem::take(&mut state.repaint) {
            terminal.forget();
        }
        if std::mem::take(&mut state.suspend) {
            if terminal.suspend() {
                // SIGCONT follows, and repaints.
                continue;
            }
            state.notice = Some("There is no shell here to come back from; q quits".into());
        }
        let job = state.next_job();
        let fitting = matches!(job, Some(Job::Analyse { .. }));
        let started = worker.run(job);
        let now = Instant::now();
        if changed || started {
            // New frames void the probe and the sweep, which would blink if drawn before they are back.
            let waits = (fitting && !arrived) || (state.settings.read.follow && !pressed);
            draw_at = soonest(draw_at, Some(if started && waits { now + PATIENCE } else { now }));
        }
        if draw_at.is_some_and(|at| at <= now) {
            let mut screen = Buffer::empty(terminal.area());
            state.activity = worker.activity();
            chrome::draw(state, &mut screen);
            terminal.show(screen);
            draw_at = worker.is_busy().then(|| now + PULSE);
        }
        if terminal.send().is_err() {
            return Exit::Signal(SIGHUP);
        }
    }
}
