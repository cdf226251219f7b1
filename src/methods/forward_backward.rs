//! Forward–backward DMD (Dawson, Hemati, Williams and Rowley 2016).
//!
//! Noise shrinks the forward step F = X₂ X₁⁺ and the backward step B = X₁ X₂⁺ alike, so their
//! geometric mean Ã = (F B⁻¹)^½ is free of that bias. Both act in one basis: Xᵢ = U* Yᵢ.
//!
//! Each eigenvalue of F B⁻¹ has two roots, and λ and −λ share a square, which mixes their modes. So
//! the mean is taken as Ã = F (B F)^−½. The eigenvalues of B F are real and between 0 and 1, and its
//! positive root leaves each λ on the side of the forward eigenvalue.
//!
//! With X₁ = Σ V*, X₂ = U₂ Σ₂ V₂* and V₂* V = P C Q*, this is Ã = U₂ Σ₂ P Q* Σ⁻¹.

use super::exact::Step;
use super::{Method, Problem};
use crate::error::Result;
use crate::linalg::{Scalar, View, mul, scale_columns, svd};
use crate::model::Model;

pub const FORWARD_BACKWARD: Method = Method {
    name: "forward-backward",
    summary: "Undoes the damping by noise, by also stepping back",
    automatic_delays: true,
    real: fit,
    complex: fit,
    ..Method::BASE
};

fn fit<T: Scalar>(problem: &Problem<T>) -> Result<Model> {
    let (pairs, rank) = (problem.pairs, problem.recipe.rank);
    let forward = Step::exact(pairs, rank);
    let x2 = svd(&mul(forward.u.adjoint(), &pairs.after))?;
    problem.progress.check()?;
    let overlap = svd(&mul(View::of(&x2.v).adjoint(), View::of(&pairs.svd.v).columns(0..rank)))?;
    let rotation = mul(&overlap.u, View::of(&overlap.v).adjoint());
    let stretched = mul(&scale_columns(x2.u, |j| T::from_real(x2.sigma[j])), &rotation);
    let operator = scale_columns(stretched, |j| T::from_real(1.0 / forward.sigma[j]));
    Step { operator, ..forward }.model(problem)
}
