//! Actions that ask for another fit.

use std::collections::BTreeSet;

use super::bounded;
use crate::analysis::Fit;
use crate::settings::{Delays, DropModes, Holdout, PerChannel, Rank};
use crate::tui::job::Outcome;
use crate::tui::state::State;

impl State {
    /// A value for each fit, from its index, the fit, and whether the keys act on it.
    fn per_fit<T: Copy + PartialEq + Default>(
        &self,
        value: impl Fn(usize, &Fit, bool) -> T,
    ) -> Option<PerChannel<T>> {
        let scene = self.scene().filter(|_| !self.is_loading())?;
        let fits = scene.analysis.fits().iter().enumerate();
        Some(PerChannel::each(fits.map(|(index, fit)| value(index, fit, scene.fits().contains(&index)))))
    }

    /// Sets the ranks, and keeps the delays that were last chosen.
    pub(super) fn set_ranks(&mut self, ranks: PerChannel<Rank>) {
        let wanted = self.settings.fit.delays.clone();
        let delays = self
            .per_fit(|index, fit, _| Delays(wanted.get(index).0.or(Some(fit.delays()))))
            .unwrap_or(wanted.clone());
        if ranks != self.settings.fit.rank {
            self.delays_held |= delays != wanted;
            self.change(|settings| (settings.fit.rank, settings.fit.delays) = (ranks, delays));
        }
    }

    /// Steps from the rank that is wanted, which a held key keeps ahead of the one on the screen.
    pub(super) fn step_rank(&mut self, step: isize) {
        let stepped = |index: usize, fit: &Fit, chosen: bool| {
            let (wanted, most) = (self.settings.fit.rank.get(index), fit.highest_rank());
            let rank = if let Rank::Fixed(rank) = wanted { rank.min(most) } else { fit.rank() };
            let next = bounded(rank, step, most + 1).max(1);
            if chosen && next != rank { Rank::Fixed(next) } else { wanted }
        };
        match self.per_fit(stepped) {
            Some(ranks) if ranks != self.settings.fit.rank => self.set_ranks(ranks),
            Some(_) if step > 0 => {
                self.notice = Some("There are no more usable singular values; d adds delays".into())
            }
            _ => {}
        }
    }

    pub(super) fn automatic_rank(&mut self) {
        let wanted = &self.settings.fit.rank;
        let ranks = self
            .per_fit(|index, _, chosen| if chosen { Rank::Auto } else { wanted.get(index) })
            .unwrap_or_default();
        let release = ranks == PerChannel::default();
        self.delays_held &= !release;
        self.change(|settings| {
            settings.fit.rank = ranks;
            if release {
                settings.fit.delays = PerChannel::default();
            }
        });
    }

    pub(super) fn step_delays(&mut self, step: isize) {
        let frames = self
            .analysis
            .iter()
            .flat_map(|analysis| &analysis.timeline.runs)
            .map(|run| run.fitted)
            .min()
            .unwrap_or(0);
        let stepped = |index: usize, fit: &Fit, chosen: bool| {
            let delays = self.settings.fit.delays.get(index).0.unwrap_or(fit.delays());
            Delays(Some(if chosen { bounded(delays, step, frames).max(1) } else { delays }))
        };
        if let Some(delays) = self.per_fit(stepped) {
            self.delays_held = false;
            self.change(|settings| settings.fit.delays = delays);
        }
    }

    pub(super) fn seek_best_rank(&mut self) {
        if self.settings.fit.holdout.is_none_or(|holdout| holdout == Holdout::Frames(0)) {
            self.change(|settings| settings.fit.holdout = Some(Holdout::Percent(20.0)));
        }
        self.seeking_best = true;
        self.forget_failures();
        self.jump_to_best_rank();
    }

    /// Ends the search for the best rank, if its sweep has come.
    pub fn jump_to_best_rank(&mut self) {
        let Some(scene) = self.scene().filter(|_| self.seeking_best && self.is_current()) else { return };
        let Some(Outcome::Sweeps(sweeps)) = self.outcome(&scene.sweep_job()) else { return };
        let best = |index: usize, _: &Fit, chosen: bool| {
            sweeps[index]
                .best_rank()
                .filter(|_| chosen)
                .map_or(self.settings.fit.rank.get(index), Rank::Fixed)
        };
        let (held_out, tried) = (
            scene.analysis.timeline.count(crate::analysis::Role::HeldOut),
            sweeps[scene.fit_index].ranks.len(),
        );
        if let Some((name, size)) = self.stepped_param().zip(sweeps[scene.fit_index].best_rank()) {
            self.set_param(name, Some(size.to_string()));
            self.tell(format!(
                "The fewest {name} that predict the last {} within 1% of the best",
                crate::text::counted(held_out, "frame")
            ));
        } else if let Some(ranks) = self.per_fit(best) {
            self.set_ranks(ranks);
            self.tell(format!(
                "Of ranks 1 to {tried}, the lowest within 1% of the best on the last {}",
                crate::text::counted(held_out, "frame")
            ));
        }
        self.seeking_best = false;
    }

    /// Toggles the selected mode or, if `others`, all the rest.
    pub(super) fn leave_out(&mut self, others: bool) {
        let Some(scene) = self.scene() else { return };
        // The numbers on the screen must be those of the fit that is wanted.
        let drop_modes = self.settings.fit.drop_modes.clone();
        let same_modes =
            self.settings.fit == crate::settings::Fit { drop_modes, ..scene.analysis.settings.fit.clone() };
        let Some(selected) = scene.selected().filter(|_| same_modes && !self.is_loading()) else { return };
        let (model, index) = (scene.fit.model(), scene.fit_index);
        let mut sets: Vec<_> =
            (0..scene.analysis.fits().len()).map(|fit| self.settings.fit.drop_modes.get(fit)).collect();
        let dropped: BTreeSet<usize> = sets[index]
            .iter()
            .filter(|mode| **mode < model.components.len())
            .map(|mode| model.row_of(*mode))
            .collect();
        let rest: BTreeSet<usize> = model.rows().map(|(row, _)| row).filter(|row| *row != selected).collect();
        sets[index] = match others {
            true if dropped == rest => BTreeSet::new(),
            true => rest,
            false => &dropped ^ &BTreeSet::from([selected]),
        };
        let sets = if sets.iter().all(BTreeSet::is_empty) { Vec::new() } else { sets };
        self.change(|settings| settings.fit.drop_modes = DropModes(sets));
    }

    pub(super) fn pin(&mut self) {
        self.pinned = self.analysis.clone().filter(|_| self.pinned.is_none());
        let notice = match self.pinned {
            Some(_) => "Pinned. Change the fit, and compare on tabs 3 and 5; p unpins",
            None => "Unpinned",
        };
        self.notice = Some(notice.into());
    }
}
