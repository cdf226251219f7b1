//! The settings, and the properties of data, that a method may refuse.

use super::Recipe;
use crate::linalg::Scalar;
use crate::model::Snapshots;
use crate::settings::{Amplitudes, Modes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum With {
    Center,
    FirstAmplitudes,
    ProjectedModes,
    Stabilize,
    Holdout,
    Forecast,
    Complex,
    NoControl,
}

impl With {
    /// Those that are the case.
    pub fn found<T: Scalar>(snapshots: &Snapshots<T>, recipe: &Recipe) -> Vec<Self> {
        let all = [
            (Self::Center, snapshots.center),
            (Self::FirstAmplitudes, recipe.amplitudes == Amplitudes::First),
            (Self::ProjectedModes, recipe.modes == Modes::Projected),
            (Self::Stabilize, recipe.stabilize),
            (Self::Holdout, snapshots.held_out),
            (Self::Forecast, snapshots.forecast),
            (Self::Complex, T::COMPLEX),
            (Self::NoControl, snapshots.inputs.is_empty()),
        ];
        all.into_iter().filter_map(|(with, holds)| holds.then_some(with)).collect()
    }

    /// How a refusal names it, after `does not work`.
    pub fn words(self) -> &'static str {
        match self {
            Self::Center => "with --center",
            Self::FirstAmplitudes => "with --amplitudes first",
            Self::ProjectedModes => "with --modes projected",
            Self::Stabilize => "with --stabilize",
            Self::Holdout => "with --holdout",
            Self::Forecast => "with --forecast",
            Self::Complex => "on complex data",
            Self::NoControl => "without --control",
        }
    }
}
