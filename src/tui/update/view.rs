//! Actions that need only a redraw.

use std::ops::Range;

use super::{bounded, wrap};
use crate::reduce::Region;
use crate::settings::{Count, List};
use crate::source::Geometry;
use crate::tui::state::{State, Steering};
use crate::tui::tabs::{TABS, Zoom};

/// A zoom ends at this many pixels across.
const CLOSEST: usize = 4;
/// The probe crosses the view in about this many steps.
const STEPS: usize = 60;

/// `length` pixels around `centre`, moved to lie within `0..all`.
fn around(centre: usize, length: usize, all: usize) -> Range<usize> {
    let start = centre.saturating_sub(length / 2).min(all - length);
    start..start + length
}

impl State {
    pub(super) fn open_tab(&mut self, index: usize) {
        if index < TABS.len() {
            let left = self.tab_index();
            self.views[left] = self.tab().views.iter().position(|name| *name == self.view()).unwrap_or(0);
            self.settings.view.tab = Some(Count(index + 1)).filter(|_| index > 0);
            self.show_view(self.views[index]);
            (self.steering, self.beats) = (Steering::Frames, 0);
        }
    }

    fn show_view(&mut self, index: usize) {
        self.settings.view.view = (index > 0).then(|| self.tab().views[index].into());
    }

    pub(super) fn next_view(&mut self) {
        let Some(scene) = self.scene() else { return };
        let tab = self.tab();
        let current = tab.views.iter().position(|name| *name == self.view()).unwrap_or(0);
        let mut others = (1..=tab.views.len()).map(|step| (current + step) % tab.views.len());
        self.show_view(others.find(|index| (tab.offers)(&scene, tab.views[*index])).unwrap_or(0));
    }

    pub(super) fn step_frame(&mut self, step: isize) {
        if let Some(scene) = self.scene() {
            self.settings.view.frame = bounded(scene.position, step, scene.analysis.timeline.length());
            (self.playing, self.beats) = (None, 0);
        }
    }

    pub(super) fn step_mode(&mut self, step: isize) {
        let Some(scene) = self.scene() else { return };
        let row = scene.listed.iter().position(|(index, _)| Some(*index) == scene.selected());
        let next = scene.listed.get(bounded(row.unwrap_or(0), step, scene.listed.len()));
        self.settings.view.mode = next.map(|(index, _)| *index);
    }

    pub(super) fn next_channel(&mut self) {
        let Some(scene) = self.scene() else { return };
        let names = scene.channel_names();
        let current = names.iter().position(|name| *name == self.settings.view.channel).unwrap_or(0);
        self.settings.view.channel = names[wrap(current, 1, names.len())].clone();
        self.settings.view.mode = self
            .settings
            .view
            .mode
            .filter(|_| self.analysis.as_ref().is_some_and(|all| all.fits().len() == 1));
        if names.len() == 1 {
            self.notice = Some("There is only one channel".into());
        }
    }

    pub(super) fn step_slice(&mut self, step: isize) {
        if let Some(scene) = self.scene().filter(|scene| scene.canvas.depth > 1) {
            self.settings.view.slice = Some(bounded(scene.region.slice, step, scene.canvas.depth));
        }
    }

    pub(super) fn next_steering(&mut self) {
        let Some(scene) = self.scene() else { return };
        let steerable =
            self.tab().zoom == Zoom::Field && !matches!(scene.canvas.geometry, Geometry::Channels(_));
        self.steering = match self.steering {
            Steering::Frames if steerable => Steering::Probe,
            Steering::Probe if scene.is_zoomed() => Steering::Pan,
            _ => Steering::Frames,
        };
    }

    /// Moves the probe, which the view follows, or the view, which takes the probe along.
    pub(super) fn steer(&mut self, [down, across]: [isize; 2]) {
        let Some(scene) = self.scene() else { return };
        let (canvas, Region { rows, columns, .. }) = (scene.canvas, scene.region.clone());
        let (flip_rows, flip_columns) = canvas.flips();
        let signed = |step: isize, flip| if flip { -step } else { step };
        // A line is drawn upright in its space-time picture and lying in its plot.
        let steps = if canvas.is_picture() {
            [signed(down, flip_rows), signed(across, flip_columns)]
        } else {
            [0, across - down]
        };
        let along = |axis: usize, shown: Range<usize>, all: usize| {
            let (probe, length) = (scene.probe[axis], shown.len());
            if self.steering == Steering::Pan {
                let start = bounded(shown.start, steps[axis] * length.div_ceil(8) as isize, all - length + 1);
                return ((probe + start).saturating_sub(shown.start).min(all - 1), start..start + length);
            }
            let longest = scene.region.rows.len().max(scene.region.columns.len());
            let probe = bounded(probe, steps[axis] * longest.div_ceil(STEPS) as isize, all);
            (probe, if shown.contains(&probe) { shown } else { around(probe, length, all) })
        };
        let ((row, rows), (column, columns)) =
            (along(0, rows, canvas.height), along(1, columns, canvas.width));
        let whole = canvas.whole();
        self.settings.view.probe = Some(List(vec![row, column]));
        self.show_region(rows, columns, &whole);
    }

    fn show_region(&mut self, rows: Range<usize>, columns: Range<usize>, whole: &Region) {
        let zoomed = rows != whole.rows || columns != whole.columns;
        self.settings.view.zoom = zoomed.then(|| List(vec![rows.into(), columns.into()]));
        if !zoomed && self.steering == Steering::Pan {
            self.steering = Steering::Probe;
        }
    }

    /// Halves or doubles the view, about the probe or the selected eigenvalue or frame.
    pub(super) fn zoom(&mut self, step: isize) {
        let Some(scene) = self.scene() else { return };
        let (canvas, region, probe) = (scene.canvas, scene.region.clone(), scene.probe);
        if self.tab().zoom == Zoom::Plane {
            self.settings.view.magnify = bounded(self.settings.view.magnify, step, 31);
        } else if matches!(canvas.geometry, Geometry::Channels(_)) {
            let most = (scene.analysis.timeline.length() / CLOSEST).max(1).ilog2() as usize;
            self.settings.view.stretch = bounded(self.settings.view.stretch, step, most + 1);
        } else {
            // The short side keeps at least half the long one, so that a strip is not cut to a thread.
            let longest = canvas.height.max(canvas.width);
            let level =
                (longest as f64 / region.rows.len().max(region.columns.len()) as f64).log2().round() as usize;
            let level = bounded(level, step, (longest / CLOSEST).max(1).ilog2() as usize + 1);
            let side = |all: usize| all.div_ceil(1 << level).max(longest.div_ceil(2 << level)).min(all);
            let (rows, columns) = (
                around(probe[0], side(canvas.height), canvas.height),
                around(probe[1], side(canvas.width), canvas.width),
            );
            let whole = canvas.whole();
            self.show_region(rows, columns, &whole);
        }
    }
}
