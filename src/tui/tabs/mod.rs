//! The tabs. A new one is a file and an entry in [`TABS`].

mod compare;
mod dataset;
mod eigenvalues;
mod equations;
mod modes;
mod singular;

use ratatui::prelude::*;

pub use dataset::facts;

use super::action::Action;
use super::job::Job;
use super::scene::Scene;
use super::state::State;

pub const TABS: [Tab; 6] =
    [dataset::TAB, singular::TAB, eigenvalues::TAB, modes::TAB, compare::TAB, equations::TAB];

/// What `z` magnifies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zoom {
    Field,
    Plane,
}

pub struct Tab {
    pub title: &'static str,
    pub draw: fn(&Scene, Rect, &mut Buffer),
    /// What it wants from the worker, the most urgent first.
    pub needs: fn(&Scene) -> Vec<Job>,
    /// The labels of the keys for the footer, the most useful first.
    pub hints: &'static [&'static str],
    pub views: &'static [&'static str],
    /// Whether a view has a meaning for this data.
    pub offers: fn(&Scene, &str) -> bool,
    pub zoom: Zoom,
    /// Playback moves through the frames, rather than only counting beats.
    pub plays_frames: bool,
    /// Handles an action in its own way, and says whether it did.
    pub intercept: Option<fn(&mut State, Action) -> bool>,
    /// Drawn in place of the status line, on a tab that does not show the current fit.
    pub status: Option<fn(&Scene, Rect, &mut Buffer)>,
}

impl Tab {
    /// What a tab is unless it says otherwise.
    const fn new(title: &'static str, draw: fn(&Scene, Rect, &mut Buffer)) -> Self {
        let needs = |scene: &Scene| scene.patch_job(scene.analysis).into_iter().collect();
        Self {
            title,
            draw,
            needs,
            hints: &[],
            views: &["plain"],
            offers: |_, _| true,
            zoom: Zoom::Field,
            plays_frames: true,
            intercept: None,
            status: None,
        }
    }
}
