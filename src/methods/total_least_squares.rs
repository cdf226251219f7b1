//! Total-least-squares DMD (Hemati, Rowley, Deem and Cattafesta 2017).
//!
//! Exact DMD puts all the noise in Y₂. Here both sides are first projected on the r leading right
//! singular vectors Z of [Y₁; Y₂]. With Y₁ Z = U Σ V*, Ã = U* Y₂ Z V Σ⁻¹.

use super::exact::Step;
use super::{Method, Problem};
use crate::error::Result;
use crate::linalg::{Scalar, Svd, View, mul, scale_columns, svd};
use crate::model::Model;

pub const TOTAL_LEAST_SQUARES: Method = Method {
    name: "total-least-squares",
    summary: "Undoes the damping by noise, allowing it in all frames",
    automatic_delays: true,
    real: fit,
    complex: fit,
    ..Method::BASE
};

fn fit<T: Scalar>(problem: &Problem<T>) -> Result<Model> {
    let pairs = problem.pairs;
    let z = View::of(pairs.joint_directions()?).columns(0..problem.recipe.rank);
    problem.progress.check()?;
    let Svd { u, sigma, v } = svd(&mul(&pairs.before, z))?;
    let rank = sigma.iter().take_while(|sigma| **sigma > pairs.floor).count();
    let inverse = scale_columns(v.columns(0, rank).into(), |j| T::from_real(1.0 / sigma[j]));
    let (u, image) = (View::of(&u).columns(0..rank), mul(&mul(&pairs.after, z), &inverse));
    Step { u, sigma: &sigma[..rank], image: View::of(&image), operator: mul(u.adjoint(), &image) }
        .model(problem)
}
