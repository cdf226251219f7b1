//! `--follow` in the explorer: the worker's watch, and what it does to the state.

use std::time::{Duration, Instant};

use super::state::State;
use crate::analysis::{Analysis, Role, Study};
use crate::progress::Progress;
use crate::text::{counted, printable};

/// The time between looks at the input.
const INTERVAL: Duration = Duration::from_millis(200);
/// The least rest before one. The view asks for its next job within it, so fast frames cannot starve it.
const REST: Duration = Duration::from_millis(30);
/// A file is often seen half written. Only one that stays so for this long is worth a word.
const STUCK: Duration = Duration::from_secs(1);

/// What the watch has seen.
pub enum News {
    Frames,
    /// Why the next file cannot be read, or that it now can.
    Stuck(Option<String>),
}

/// Looks at the input while the worker has nothing else to do.
pub struct Watch {
    looked: Instant,
    /// What is awaited and since when, and what the screen was last told of that.
    waiting: (Option<String>, Instant),
    told: Option<String>,
}

impl Watch {
    pub fn new() -> Self {
        Self { looked: Instant::now(), waiting: (None, Instant::now()), told: None }
    }

    /// How long to wait for a job before the next look.
    pub fn patience(&self) -> Duration {
        INTERVAL.saturating_sub(self.looked.elapsed()).max(REST)
    }

    pub fn look(&mut self, study: &mut Study, progress: &Progress) -> Vec<News> {
        let mut news = Vec::from_iter(study.poll(progress).is_ok_and(|new| new).then_some(News::Frames));
        self.looked = Instant::now();
        if study.waiting() != self.waiting.0.as_deref() {
            self.waiting = (study.waiting().map(Into::into), self.looked);
        }
        if self.told != self.waiting.0 && (self.waiting.0.is_none() || self.waiting.1.elapsed() > STUCK) {
            self.told.clone_from(&self.waiting.0);
            news.push(News::Stuck(self.told.clone()));
        }
        news
    }
}

/// The interface's side of the watch.
#[derive(Default)]
pub struct Follow {
    /// Frames have arrived that the analysis lacks.
    pub behind: bool,
    /// Why the frames so far cannot be fitted.
    pub refusal: Option<String>,
    stuck: Option<String>,
}

/// The position of the last recorded frame.
pub fn newest(analysis: &Analysis) -> usize {
    analysis.timeline.length() - 1 - analysis.timeline.count(Role::Forecast) / analysis.timeline.runs.len()
}

impl State {
    pub fn hear(&mut self, news: News) {
        match news {
            News::Frames => {
                self.follow.behind = true;
                self.forget_failures();
            }
            News::Stuck(cause) => {
                cause.iter().for_each(|cause| log::warn!("waiting: {cause}"));
                self.notice.take_if(|_| cause.is_some());
                self.follow.stuck = cause;
            }
        }
    }

    /// Moves the view on to the newest frame, unless the user has gone back from it.
    pub fn keep_up(&mut self, earlier: Option<&Analysis>, current: &Analysis) {
        let frame = &mut self.settings.view.frame;
        let ahead = match earlier {
            Some(earlier) => (*frame).min(earlier.timeline.length() - 1).checked_sub(newest(earlier)),
            None => (*frame == 0).then_some(0),
        };
        if let Some(ahead) = ahead.filter(|_| self.playing.is_none()) {
            *frame = newest(current) + ahead;
        }
    }

    /// The quiet sign that the input is followed.
    pub fn follow_sign(&self) -> Option<String> {
        let frames = self.analysis.as_ref().filter(|_| self.settings.read.follow)?.layout().frames;
        Some(format!("following {}", counted(frames, "frame")))
    }

    /// The notice for the footer. A warning about the fit gives way to what is awaited, and an
    /// answer to a key does not.
    pub fn foremost_notice(&self) -> Option<&String> {
        let is_warning = |notice| self.analysis.iter().any(|analysis| analysis.warnings().contains(notice));
        self.notice.as_ref().filter(|notice| self.awaited().is_none() || !is_warning(*notice))
    }

    /// What keeps the fit from the newest frames, without the name of their folder.
    pub fn awaited(&self) -> Option<String> {
        let cause = self.follow.stuck.as_ref().or(self.follow.refusal.as_ref());
        let (cause, input) =
            cause.zip(self.settings.read.inputs.first()).filter(|_| self.settings.read.follow)?;
        let folders = [Some(input.as_path()), input.parent()].into_iter().flatten();
        let short = folders
            .filter_map(|folder| cause.strip_prefix(&*folder.join("").to_string_lossy()))
            .find(|rest| !rest.starts_with(':'));
        Some(printable(short.unwrap_or(cause)))
    }
}
