//! Everything that the screen shows, and what it still needs.

use std::sync::Arc;
use std::time::Instant;

use super::follow::{self, Follow};
use super::job::{Job, Outcome, Same};
use super::popups::{self, Popup};
use super::scene::{Glimpse, Scene};
use super::tabs::{TABS, Tab};
use super::theme::Theme;
use crate::analysis::Analysis;
use crate::colormap::Colormap;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::reduce::Dataset;
use crate::render::Survey;
use crate::settings::{Count, Settings, View};

pub enum Exit {
    Quit,
    Signal(i32),
    Failed(Error),
}

/// What the arrow keys move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steering {
    Frames,
    Probe,
    Pan,
}

pub struct State {
    /// What is wanted. The analysis catches up with it.
    pub settings: Settings,
    pub analysis: Option<Arc<Analysis>>,
    /// One for each variable of the analysis.
    pub surveys: Vec<Survey>,
    pub glimpse: Option<Glimpse>,
    pub pinned: Option<Arc<Analysis>>,
    /// The fit to go on to, while the one that `--pin` describes is made first.
    pub after_pin: Option<crate::settings::Fit>,
    /// Earlier settings, the latest last.
    pub history: Vec<Settings>,
    /// The delays were chosen automatically, and are held only so that the rank keys keep them.
    pub delays_held: bool,
    /// The rank should jump to the best of the sweep, once there is one.
    pub seeking_best: bool,
    /// The export that is under way.
    pub export: Option<crate::export::Request>,
    pub follow: Follow,
    /// The latest outcome of each kind of job on each dataset; `None` if it failed.
    pub results: Vec<(Job, Option<Outcome>)>,

    pub theme: Theme,
    /// The view that each tab was left in.
    pub views: [usize; TABS.len()],
    /// The selected equation.
    pub equation: usize,
    pub steering: Steering,
    /// When the playback last moved.
    pub playing: Option<Instant>,
    /// Beats of playback, on a tab that plays something other than frames.
    pub beats: usize,
    pub popups: Vec<Box<dyn Popup>>,
    pub show_log: bool,
    /// A remark in the footer, until the next key.
    pub notice: Option<String>,
    pub activity: Option<Progress>,
    /// What the terminal is asked to do.
    pub suspend: bool,
    pub repaint: bool,
    pub exit: Option<Exit>,
}

/// Refuses a view that names a tab, a view of it or a colour map that does not exist.
pub fn check_view(view: &View) -> Result<()> {
    let unknown = |option: &str, given: &str, known: Vec<&str>| {
        Err(Error::invalid(format!("--{option} {given}: expected one of {}", known.join(", "))))
    };
    let index = view.tab.map_or(0, |tab| tab.0 - 1);
    let Some(tab) = TABS.get(index) else {
        return Err(Error::invalid(format!("--tab {}: there are {} tabs", index + 1, TABS.len())));
    };
    match (&view.view, &view.colormap.0) {
        (Some(name), _) if !tab.views.contains(&name.as_str()) => unknown("view", name, tab.views.to_vec()),
        (_, Some(name)) if Colormap::by_name(name).is_none() => {
            unknown("colormap", name, Colormap::ALL.map(Colormap::name).to_vec())
        }
        _ => Ok(()),
    }
}

impl State {
    pub fn new(mut settings: Settings, theme: Theme) -> Result<Self> {
        check_view(&settings.view)?;
        let after_pin = settings.pinned_fit()?.map(|pinned| std::mem::replace(&mut settings.fit, pinned));
        Ok(Self {
            settings,
            analysis: None,
            surveys: Vec::new(),
            glimpse: None,
            pinned: None,
            after_pin,
            history: Vec::new(),
            delays_held: false,
            seeking_best: false,
            export: None,
            follow: Follow::default(),
            results: Vec::new(),
            theme,
            views: [0; TABS.len()],
            equation: 0,
            steering: Steering::Frames,
            playing: None,
            beats: 0,
            popups: Vec::new(),
            show_log: false,
            notice: None,
            activity: None,
            suspend: false,
            repaint: false,
            exit: None,
        })
    }

    pub fn tab_index(&self) -> usize {
        self.settings.view.tab.map_or(0, |Count(number)| number - 1)
    }

    pub fn tab(&self) -> &'static Tab {
        &TABS[self.tab_index()]
    }

    /// The name of the tab's current view.
    pub fn view(&self) -> &str {
        self.settings.view.view.as_deref().unwrap_or(self.tab().views[0])
    }

    pub fn scene(&self) -> Option<Scene<'_>> {
        Some(Scene::new(self, self.analysis.as_ref()?))
    }

    /// Whether other data than that of the analysis is wanted.
    pub fn is_loading(&self) -> bool {
        self.analysis.as_ref().is_none_or(|analysis| analysis.settings.read != self.settings.read)
    }

    /// Whether the analysis is the one that the settings describe.
    pub fn is_current(&self) -> bool {
        !self.is_loading()
            && self.analysis.as_ref().is_some_and(|analysis| analysis.settings.fit == self.settings.fit)
    }

    /// The settings that restore what is on the screen.
    pub fn replay(&self) -> Settings {
        let shown = self.analysis.as_ref().map_or(&self.settings, |analysis| &analysis.settings);
        let mut view = self.settings.view.clone();
        view.frame = self.scene().map_or(view.frame, |scene| scene.position);
        view.pin = self.pinned.as_ref().map(|pinned| pinned.settings.as_pin()).unwrap_or_default();
        if shown.read.follow && self.analysis.as_deref().map(follow::newest) == Some(view.frame) {
            view.frame = 0;
        }
        Settings { view, ..shown.clone() }
    }

    /// The most urgent work that is not done.
    pub fn next_job(&self) -> Option<Job> {
        if let Some((request, analysis)) = self.export.clone().zip(self.analysis.clone()) {
            return Some(Job::Export(Same(analysis), request));
        }
        if !self.is_current() || self.follow.behind {
            let settings = Box::new(Settings { view: View::default(), ..self.settings.clone() });
            let waiting_for_a_choice =
                self.analysis.is_none() && self.results.iter().any(|(_, outcome)| outcome.is_none());
            let pinned =
                self.pinned.clone().filter(|_| self.settings.read.follow && !self.is_loading()).map(Same);
            return (!waiting_for_a_choice).then(|| Job::Analyse {
                settings,
                reads: self.is_loading(),
                pinned,
            });
        }
        let scene = self.scene()?;
        let jobs = self.seeking_best.then(|| scene.sweep_job()).into_iter().chain((self.tab().needs)(&scene));
        let jobs = self.popups.iter().filter_map(|popup| popup.needs()).chain(jobs);
        jobs.into_iter().find(|job| self.results.iter().all(|(done, _)| done != job))
    }

    /// The outcome of this very job.
    pub fn outcome(&self, job: &Job) -> Option<&Outcome> {
        self.results.iter().find(|(done, _)| done == job)?.1.as_ref()
    }

    /// The latest outcome of each kind.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Job, &Outcome)> {
        self.results.iter().filter_map(|(job, outcome)| Some((job, outcome.as_ref()?)))
    }

    /// The latest outcomes of the jobs that read one dataset.
    pub fn read_from(&self, dataset: &Arc<Dataset>) -> impl Iterator<Item = &Outcome> + use<'_> {
        let wanted = Same(dataset.clone());
        self.outcomes().filter(move |(job, _)| job.dataset() == Some(&wanted)).map(|(_, outcome)| outcome)
    }

    /// Lets failed jobs be tried again.
    pub fn forget_failures(&mut self) {
        self.results.retain(|(_, outcome)| outcome.is_some());
    }

    pub fn tell(&mut self, notice: String) {
        log::info!("{notice}");
        self.notice = Some(notice);
    }

    pub fn complain(&mut self, error: &Error) {
        log::error!("{error}");
        self.popups.push(popups::message("That did not work", error.to_string()));
    }
}
