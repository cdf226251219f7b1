//! A Koopman autoencoder (Lusch, Kutz and Brunton 2018): networks map the state to coordinates in
//! which it only turns and grows, and back. A third network lets the rates depend on the radii.

#[cfg(feature = "neural")]
mod model;
#[cfg(feature = "neural")]
mod network;
#[cfg(feature = "neural")]
mod training;

#[cfg(feature = "neural")]
use model::fit;

use super::NOT_FOR_SIMULATIONS;
use crate::methods::{Method, Param};

const EIGENVALUES: Param = Param {
    name: "eigenvalues",
    default: "varying",
    help: "varying, so that they depend on the state, or fixed",
};
const LATENT: Param = Param {
    name: "latent",
    default: "auto",
    help: "Latent coordinates, at least as many as there are variables",
};
const HIDDEN: Param = Param { name: "hidden", default: "32", help: "Units in each of the two hidden layers" };
const STEPS: Param = Param { name: "steps", default: "2000", help: "Steps of training" };
const LEARNING_RATE: Param =
    Param { name: "learning-rate", default: "0.01", help: "Highest learning rate, from which it falls to 0" };
const SEED: Param =
    Param { name: "seed", default: "0", help: "Seed of the first weights and of the batches" };

pub const AUTOENCODER: Method = Method {
    name: "autoencoder",
    summary: "Neural networks that make the dynamics linear",
    params: &[EIGENVALUES, LATENT, HIDDEN, STEPS, LEARNING_RATE, SEED],
    refuses: NOT_FOR_SIMULATIONS,
    needs: |_| (!cfg!(feature = "neural")).then_some("a build with --features neural"),
    own_rank: true,
    adds_mean: true,
    real: fit,
    slow: true,
    ..Method::BASE
};

#[cfg(not(feature = "neural"))]
fn fit(_: &crate::methods::Problem<f64>) -> crate::Result<crate::model::Model> {
    Err(crate::Error::invalid(
        "this build has no autoencoder; in the folder of dmdx's source, run: cargo install --path . --locked --features neural",
    ))
}
