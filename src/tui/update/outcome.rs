//! What the outcome of a job does to the state.

use std::sync::Arc;

use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::render::Survey;
use crate::settings::Settings;
use crate::tui::job::{Job, Outcome};
use crate::tui::popups;
use crate::tui::state::{Exit, State};

impl State {
    pub fn receive(&mut self, job: Job, outcome: Result<Outcome>) {
        self.follow.behind &= !matches!(job, Job::Analyse { .. });
        match (&job, outcome) {
            (Job::Analyse { settings, .. }, _) if settings.read != self.settings.read => {}
            (_, Ok(Outcome::Analysis(analysis, pinned))) => {
                self.keep_pin(&analysis, pinned);
                self.adopt(analysis);
            }
            (Job::Analyse { settings, .. }, Err(error)) => {
                if settings.fit == self.settings.fit {
                    self.refuse(job, error);
                }
            }
            (_, Ok(Outcome::Exported(summary))) => {
                self.export = None;
                self.tell(summary);
            }
            (Job::Export(..), Err(error)) => {
                self.export = None;
                self.complain(&error);
            }
            (_, outcome) => {
                let outcome = outcome.inspect_err(|error| self.complain(error)).ok();
                self.seeking_best &= outcome.is_some();
                self.results.retain(|(done, _)| !job.replaces(done));
                self.results.push((job, outcome));
            }
        }
        self.jump_to_best_rank();
    }

    /// A pin lasts while the frames are the same, or while it can be fitted `again` to those that follow.
    fn keep_pin(&mut self, current: &Analysis, again: Option<Arc<Analysis>>) {
        let Some(pinned) = self.pinned.take() else { return };
        let same_frames = |fit: &Arc<Analysis>| Arc::ptr_eq(&fit.dataset.source, &current.dataset.source);
        self.pinned = [pinned].into_iter().chain(again).find(same_frames);
        if self.pinned.is_none() {
            self.tell("Unpinned, since that fit was of other frames".into());
        }
    }

    fn adopt(&mut self, analysis: Arc<Analysis>) {
        let earlier = self.analysis.replace(analysis.clone());
        let followed = earlier.as_deref().filter(|earlier| earlier.settings.read == analysis.settings.read);
        if analysis.settings.read.follow {
            self.follow.refusal = None;
            self.keep_up(followed, &analysis);
        }
        if earlier.as_ref().is_none_or(|earlier| !Arc::ptr_eq(&earlier.dataset, &analysis.dataset)) {
            let probe = self.surveys.first().map(|survey| survey.liveliest).filter(|_| followed.is_some());
            let previews = analysis
                .dataset
                .channels
                .iter()
                .enumerate()
                .filter_map(|(i, channel)| Some((i, channel.preview.as_ref()?)));
            self.surveys = previews.map(|(channel, patch)| Survey::new(&analysis, channel, patch)).collect();
            // The probe stays where it was while the same input gains frames.
            self.surveys.iter_mut().zip(probe).for_each(|(survey, probe)| survey.liveliest = probe);
            (self.glimpse, self.results) = (None, Vec::new());
        }
        // The mode that was asked for together with a pin is one of the second fit.
        if let Some(earlier) = followed.filter(|_| std::mem::take(&mut self.settings.view.pin).0.is_empty()) {
            self.follow_mode(earlier, &analysis);
        }
        if let Some(fit) = self.after_pin.take() {
            (self.pinned, self.settings.fit) = (Some(analysis.clone()), fit);
        }
        let (before, now) = (earlier.iter().flat_map(|earlier| earlier.warnings()), analysis.warnings());
        let mended: Vec<String> = before.filter(|warning| !now.contains(warning)).collect();
        self.notice.take_if(|notice| mended.contains(notice));
        let known =
            earlier.map(|earlier| [earlier.choices(), earlier.warnings()].concat()).unwrap_or_default();
        analysis
            .choices()
            .iter()
            .filter(|choice| !known.contains(choice))
            .for_each(|choice| log::info!("{choice}"));
        let warnings = now.into_iter().filter(|warning| !known.contains(warning));
        for warning in warnings {
            log::warn!("{warning}");
            // Doubts have their own place in the status line.
            if !analysis
                .fits()
                .iter()
                .flat_map(|fit| &fit.doubts)
                .any(|doubt| warning.ends_with(doubt.text()))
            {
                self.notice = Some(warning);
            }
        }
    }

    /// Keeps the selection on the same dynamics when a new fit numbers its modes differently.
    fn follow_mode(&mut self, earlier: &Analysis, current: &Analysis) {
        let fit = self.scene().map_or(0, |scene| scene.fit_index);
        let rate = |analysis: &Analysis, index: usize| {
            Some(
                analysis.fits().get(fit)?.model().components.get(index)?.eigenvalue?.rate
                    / analysis.timeline.dt,
            )
        };
        let Some(selected) = self.settings.view.mode.and_then(|index| rate(earlier, index)) else { return };
        let distances = current.fits()[fit]
            .model()
            .rows()
            .filter_map(|(index, _)| Some((index, (rate(current, index)? - selected).norm())));
        self.settings.view.mode = distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index);
    }

    /// Goes back to the settings that worked, and says why.
    fn refuse(&mut self, job: Job, error: Error) {
        // Too few frames, or a hole among them, may be mended by the next to arrive.
        if self.settings.read.follow && (self.analysis.is_none() || self.is_current()) {
            self.follow.refusal = Some(error.to_string());
            return self.results.extend(self.analysis.is_none().then_some((job, None)));
        }
        let attempted = self.settings.clone();
        self.revert();
        if matches!(error, Error::AmbiguousVariable { .. }) {
            self.results.extend(self.analysis.is_none().then_some((job, None)));
            self.popups.push(popups::variables(attempted, error));
        } else if self.analysis.is_none() {
            self.exit = Some(Exit::Failed(error));
        } else {
            self.complain(&error);
        }
    }

    /// Drops the settings that have no analysis yet.
    pub fn revert(&mut self) {
        (self.seeking_best, self.glimpse) = (false, None);
        // The worker must turn back to the input that it was watching.
        self.follow.behind |=
            self.is_loading() && self.analysis.as_ref().is_some_and(|old| old.settings.read.follow);
        while self.analysis.is_some() && !self.is_current() {
            let earlier = self.history.pop().unwrap_or_else(|| self.replay());
            self.restore(earlier);
        }
    }

    /// Takes up earlier settings. The view stays, unless it belongs to other data.
    pub fn restore(&mut self, earlier: Settings) {
        let view = if earlier.read == self.settings.read {
            self.settings.view.clone()
        } else {
            self.settings.view.carried_over()
        };
        self.settings = Settings { view, ..earlier };
    }
}
