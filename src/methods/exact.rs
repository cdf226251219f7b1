//! Exact DMD (Tu, Rowley, Luchtenburg, Brunton and Kutz 2014).
//!
//! With Y₁ ≈ U Σ V* at rank r: Ã = U* Y₂ V Σ⁻¹ and Ã W = W Λ. The modes are Φ = Y₂ V Σ⁻¹ W, or
//! projected, U W. A mode's residual is ‖Y₂ V Σ⁻¹ w − λ U w‖ for unit w, as in LAPACK's xGEDMD.

use super::amplitudes::{self, Eigenmodes};
use super::{Method, Problem};
use crate::error::Result;
use crate::linalg::{CMatrix, Scalar, View, eigen, mul, mul_mixed, scale_columns};
use crate::model::{Eigenvalue, Model};
use crate::settings::Modes;

pub const EXACT: Method = Method {
    name: "exact",
    summary: "The best linear step from each frame to the next",
    automatic_delays: true,
    real: fit,
    complex: fit,
    ..Method::BASE
};

/// Below this |λ| an exact mode is only rounding, and the projected one stands in.
const VANISHING: f64 = 1e-10;

fn fit<T: Scalar>(problem: &Problem<T>) -> Result<Model> {
    let (pairs, rank) = (problem.pairs, problem.recipe.rank);
    let operator = pairs.operator.view((0, 0), (rank, rank)).into_owned();
    let (u, image) = (View::of(&pairs.svd.u).columns(0..rank), View::of(&pairs.image).columns(0..rank));
    let (values, w) = eigen(&operator)?;

    // The part of the image that leaves the span of U. Without any, residuals say nothing.
    let escaping = image.to_matrix() - mul(u, &operator);
    let closed =
        scale_columns(escaping.clone(), |j| T::from_real(pairs.svd.sigma[j])).norm() <= 2.0 * pairs.floor;
    let residuals =
        (!closed).then(|| mul_mixed(&escaping, &w).column_iter().map(|column| column.norm()).collect());

    let mut modes: CMatrix = mul_mixed(if problem.recipe.modes == Modes::Exact { image } else { u }, &w);
    for j in (0..rank).filter(|j| values[*j].norm() < VANISHING) {
        modes.set_column(j, &mul_mixed(u, &w.columns(j, 1).into()).column(0));
    }
    let eigenvalues = values.into_iter().map(Eigenvalue::new).collect();
    let mut model = amplitudes::model(problem, Eigenmodes { eigenvalues, modes, residuals })?;
    model.operator = Some(operator.map(T::to_c64));
    Ok(model)
}
