//! Exact DMD (Tu, Rowley, Luchtenburg, Brunton and Kutz 2014).
//!
//! With Y₁ ≈ U Σ V* at rank r: Ã = U* Y₂ V Σ⁻¹ and Ã W = W Λ. The modes are Φ = Y₂ V Σ⁻¹ W, or
//! projected, U W. A mode's residual is ‖Y₂ V Σ⁻¹ w − λ U w‖ for unit w, as in LAPACK's xGEDMD.

use nalgebra::DMatrix;

use super::amplitudes::{self, Eigenmodes};
use super::{Method, Problem};
use crate::error::Result;
use crate::linalg::{CMatrix, Scalar, View, eigen, mul, mul_mixed, scale_columns};
use crate::model::{Eigenvalue, Model, Pairs};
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
    Step::exact(problem.pairs, problem.recipe.rank).model(problem)
}

/// A linear step within the span of U.
pub struct Step<'a, T> {
    pub u: View<'a, T>,
    /// The size of the data along each column of U.
    pub sigma: &'a [f64],
    /// Where the data takes each column of U.
    pub image: View<'a, T>,
    /// Ã.
    pub operator: DMatrix<T>,
}

impl<'a, T: Scalar> Step<'a, T> {
    pub fn exact(pairs: &'a Pairs<T>, rank: usize) -> Self {
        Self {
            u: View::of(&pairs.svd.u).columns(0..rank),
            sigma: &pairs.svd.sigma[..rank],
            image: View::of(&pairs.image).columns(0..rank),
            operator: pairs.operator.view((0, 0), (rank, rank)).into_owned(),
        }
    }

    /// `floor` is the size below which the data is only rounding.
    pub fn eigenmodes(&self, kind: Modes, floor: f64) -> Result<Eigenmodes> {
        let Self { u, image, .. } = *self;
        let (values, w) = eigen(&self.operator)?;

        // The part of the image that Ã misses. Without any, residuals say nothing.
        let escaping = image.to_matrix() - mul(u, &self.operator);
        let closed = scale_columns(escaping.clone(), |j| T::from_real(self.sigma[j])).norm() <= 2.0 * floor;
        let residuals =
            (!closed).then(|| mul_mixed(&escaping, &w).column_iter().map(|column| column.norm()).collect());

        let mut modes: CMatrix = mul_mixed(if kind == Modes::Exact { image } else { u }, &w);
        for (j, value) in values.iter().enumerate() {
            if value.norm().min(modes.column(j).norm()) < VANISHING {
                modes.set_column(j, &mul_mixed(u, &w.columns(j, 1).into()).column(0));
            }
        }
        Ok(Eigenmodes { eigenvalues: values.into_iter().map(Eigenvalue::new).collect(), modes, residuals })
    }

    pub fn model(&self, problem: &Problem<T>) -> Result<Model> {
        let mut model =
            amplitudes::model(problem, self.eigenmodes(problem.recipe.modes, problem.pairs.floor)?)?;
        model.operator = Some(self.operator.map(T::to_c64));
        Ok(model)
    }
}
