//! Methods for dynamics that no linear step can hold, and what they share: the state variables,
//! the dictionaries of functions, and the regression of rates on those.

mod autoencoder;
mod contents;
mod derivative;
mod dictionary;
mod extended;
mod flow;
mod kernel;
mod lando;
mod regression;
mod simulation;
mod sindy;
mod states;
mod summary;
#[cfg(test)]
mod tests;
mod timing;
mod variation;

pub use autoencoder::AUTOENCODER;
pub use extended::EXTENDED;
pub use lando::LANDO;
pub use sindy::{Equations, SINDY, Trial, discover};
pub use states::keeps_channels;

use super::With;

const COMPLEX: (With, &str) = (With::Complex, "its functions take real numbers");
const CENTER: (With, &str) = (With::Center, "it fits a constant already");
const PROJECTED: (With, &str) = (With::ProjectedModes, "it has one kind of mode");

/// What a method refuses if it predicts by simulation.
const NOT_FOR_SIMULATIONS: &[(With, &str)] = &[
    COMPLEX,
    CENTER,
    PROJECTED,
    (With::FirstAmplitudes, "it simulates, and has no amplitudes"),
    (With::Stabilize, "its prediction does not come from fixed eigenvalues"),
];
