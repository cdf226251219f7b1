//! Actions that change a method's own parameters.

use std::collections::BTreeSet;

use crate::methods::LEVELS_LEFT_OUT;
use crate::tui::state::State;

impl State {
    /// `None` restores the default.
    pub(super) fn set_param(&mut self, name: &str, value: Option<String>) {
        self.change(|settings| match value {
            Some(value) => drop(settings.fit.params.0.insert(name.into(), value)),
            None => drop(settings.fit.params.0.remove(name)),
        });
    }

    /// The parameter that the rank keys step, if the method that is shown and wanted has one.
    pub(super) fn stepped_param(&self) -> Option<&'static str> {
        let scene = self.scene().filter(|_| !self.is_loading())?;
        scene
            .fit
            .resolved
            .method
            .stepped
            .filter(|_| scene.analysis.settings.fit.method == self.settings.fit.method)
    }

    /// Steps from the value that is wanted, which a held key keeps ahead of the one on the screen.
    pub(super) fn step_param(&mut self, name: &str, step: isize) {
        let Some(ladder) = self.scene().and_then(|scene| scene.fit.model().ladder.as_ref()) else { return };
        let wanted = self.settings.fit.params.0.get(name).and_then(|value| value.parse().ok());
        let from = wanted.unwrap_or(ladder.at).min(ladder.rungs.last().copied().unwrap_or(0));
        let mut rungs = ladder.rungs.iter().copied();
        match if step > 0 { rungs.find(|rung| *rung > from) } else { rungs.rfind(|rung| *rung < from) } {
            Some(next) => self.set_param(name, Some(next.to_string())),
            None if step > 0 => {
                self.notice = Some(format!("There are no more {name} at this rank; r sets another"))
            }
            None => {}
        }
    }

    /// Leaves out all windows on the level of the selected mode, or puts them back.
    pub(super) fn toggle_level(&mut self) {
        let Some(scene) = self.scene().filter(|_| self.is_current()) else { return };
        let window = scene.selected().and_then(|index| scene.fit.model().components[index].window.as_ref());
        let Some(level) = window.map(|window| window.level) else {
            self.notice = Some("Only multiresolution fits have levels; m chooses the method".into());
            return;
        };
        let listed =
            self.settings.fit.params.0.get(LEVELS_LEFT_OUT).into_iter().flat_map(|text| text.split(','));
        let levels: BTreeSet<usize> = listed.filter_map(|word| word.trim().parse().ok()).collect();
        let levels: Vec<String> = (&levels ^ &BTreeSet::from([level])).iter().map(usize::to_string).collect();
        self.set_param(LEVELS_LEFT_OUT, Some(levels.join(",")).filter(|text| !text.is_empty()));
    }
}
