//! The frames that a search fits. They are borrowed, so a part or a subset costs no copy.

use std::ops::Range;
use std::sync::Arc;

use crate::linalg::{Scalar, View};
use crate::model::Snapshots;

/// Some frames of one run.
#[derive(Clone)]
pub struct Record<'a, T> {
    pub steps: Arc<[f64]>,
    /// A column for each step.
    pub frames: View<'a, T>,
    /// Whether each frame counts.
    pub kept: Vec<bool>,
    energies: &'a [f64],
}

impl<'a, T: Scalar> Record<'a, T> {
    /// The fitted frames of each run.
    pub fn all(snapshots: &'a Snapshots<T>) -> Vec<Self> {
        let record = |run: &crate::model::Run| Self {
            steps: (0..run.columns.len()).map(|frame| run.steps.at(frame)).collect(),
            frames: View::of(&snapshots.coordinates).columns(run.columns.clone()),
            kept: vec![true; run.columns.len()],
            energies: &snapshots.energies[run.columns.clone()],
        };
        snapshots.runs.iter().map(record).collect()
    }

    pub fn part(&self, frames: Range<usize>) -> Self {
        Self {
            steps: self.steps[frames.clone()].into(),
            frames: self.frames.columns(frames.clone()),
            kept: self.kept[frames.clone()].into(),
            energies: &self.energies[frames],
        }
    }

    /// The same record, in which only these frames count.
    pub fn subset(&self, frames: impl IntoIterator<Item = usize>) -> Self {
        let mut kept = vec![false; self.kept.len()];
        frames.into_iter().for_each(|frame| kept[frame] = true);
        Self { steps: self.steps.clone(), kept, ..*self }
    }

    /// The last step.
    pub fn end(&self) -> f64 {
        self.steps[self.steps.len() - 1]
    }

    /// ‖Y‖² over the frames that count.
    pub fn energy(&self) -> f64 {
        self.energies.iter().zip(&self.kept).map(|(energy, kept)| energy * f64::from(*kept)).sum()
    }
}
