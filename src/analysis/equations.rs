//! Sparse equations for the data, without the cost of a whole fit.

use std::sync::Arc;

use super::fit::{Resolved, recipe};
use super::study::{Subjects, highest_rank};
use super::{Role, Study, Timeline, repairs};
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::methods::{Equations, SINDY, Trial, discover, keeps_channels};
use crate::progress::Progress;
use crate::settings::{Auto, Rank, Settings};

pub struct Discovery {
    pub found: Equations,
    pub trial: Trial,
    /// The relative error of a simulation from the last fitted frame, on those held out.
    pub holdout: Option<f64>,
    pub timeline: Arc<Timeline>,
    /// What was chosen automatically, and why.
    pub choices: Vec<String>,
    pub warnings: Vec<String>,
}

impl Discovery {
    /// The unit of t in the equations, if they hold rates and the data names one.
    pub fn time_unit(&self) -> Option<&str> {
        self.timeline.named_unit().filter(|_| !self.found.discrete)
    }

    pub fn clock(&self) -> Clock {
        self.timeline.clock()
    }
}

impl Study {
    /// The equations of one of the separate fits, whatever method `settings` name.
    pub(crate) fn equations(
        &mut self,
        settings: &Settings,
        index: usize,
        progress: &Progress,
    ) -> Result<Discovery> {
        let mut settings = settings.clone();
        settings.fit.method = Auto(Some(SINDY.name.into()));
        let fit = &settings.fit;
        SINDY.check(&fit.params)?;
        let Subjects { dataset, timeline, all, .. } =
            self.subjects(&settings, highest_rank(fit), progress)?;
        let subject = all.get(index).ok_or_else(|| Error::invalid("the data is all zeros"))?;
        let snapshots =
            subject.real().ok_or_else(|| Error::invalid("equations need real data, and this is complex"))?;

        let (asked, delays) = (fit.rank.get(index), fit.delays.get(index).0.unwrap_or(1));
        // Channels that are kept as they are need no singular values, which would double the time.
        let recipe = if asked == Rank::Auto && keeps_channels(snapshots, delays) {
            recipe(fit, delays)
        } else {
            Resolved::new(&**subject, index, timeline, &settings, progress)?.recipe
        };
        SINDY.admit(snapshots, &recipe)?;
        let (found, trial) = discover(snapshots, &recipe, progress)?;
        let holdout = match timeline.count(Role::HeldOut) {
            0 => None,
            _ => subject.errors(&SINDY, &recipe, progress)?.holdout,
        };

        let layout = dataset.layout();
        let mut choices = [layout.choices.clone(), repairs(dataset)].concat();
        choices.extend(found.choices.iter().map(|(what, why)| format!("{what}, because {why}")));
        let warnings = [&layout.warnings[..], &found.warnings].concat();
        Ok(Discovery { found, trial, holdout, timeline: timeline.clone(), choices, warnings })
    }
}
