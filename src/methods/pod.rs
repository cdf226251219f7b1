//! Proper orthogonal decomposition, or the Karhunen–Loève expansion (Sirovich 1987).
//!
//! With Y = U Σ V* over all fitted frames, the modes are the columns of U and their coefficients the
//! rows of Σ V*. No model of the same rank has a smaller error, but this one has no dynamics.
//!
//! With delays, Y is the stack, and a mode is the first frame of a column of U. The last frames start
//! no stack, so they take the coefficients that come nearest to the later blocks of the last one.

use nalgebra::DMatrix;
use serde_json::json;

use super::{Method, Problem, With};
use crate::error::Result;
use crate::linalg::{Scalar, View, least_squares, mul};
use crate::model::{Component, Course, Model};

const NO_DYNAMICS: &str = "it has no dynamics, and only describes the frames that it was given";

pub const POD: Method = Method {
    name: "pod",
    summary: "The orthogonal modes of most energy; no dynamics",
    uneven_times: true,
    refuses: &[
        (With::Holdout, NO_DYNAMICS),
        (With::Forecast, NO_DYNAMICS),
        (With::Stabilize, "it has no eigenvalues"),
        (With::FirstAmplitudes, "it has a coefficient for every frame"),
    ],
    real: fit,
    complex: fit,
    ..Method::BASE
};

/// Combinations of modes that are this much weaker in the first frame than the strongest are not used.
const DEPENDENT: f64 = 1e-8;

fn fit<T: Scalar>(problem: &Problem<T>) -> Result<Model> {
    let Problem { snapshots, pairs, recipe, .. } = problem;
    let (principal, k) = (pairs.principal(snapshots)?, snapshots.coordinates.nrows());
    let u = View::of(&principal.u).columns(0..recipe.rank);
    let last_frames = |run: usize| -> Result<DMatrix<T>> {
        let (stacks, later) = (principal.coefficients(run, recipe.rank), recipe.delays - 1);
        let last = stacks.columns(stacks.ncols() - 1..stacks.ncols()).to_matrix();
        if later == 0 {
            return Ok(DMatrix::zeros(recipe.rank, 0));
        }
        let stack = mul(u, &last) + &principal.mean;
        let changes = DMatrix::from_fn(k, later, |i, j| stack[(j + 1) * k + i] - stack[i]);
        let changes = least_squares(&u.rows(0..k).to_matrix(), &changes, DEPENDENT)?;
        Ok(changes.map_with_location(|i, _, change| last[i] + change))
    };
    let ends = (0..snapshots.runs.len()).map(last_frames).collect::<Result<Vec<_>>>()?;

    let component = |j: usize| {
        let table = |(run, end): (usize, &DMatrix<T>)| {
            let stacks = principal.coefficients(run, recipe.rank).rows(j..j + 1).to_matrix();
            stacks.iter().chain(&end.row(j)).map(|a| a.to_c64()).collect()
        };
        let course = Course::Table(ends.iter().enumerate().map(table).collect());
        Component::new(principal.u.column(j).rows(0, k).map(T::to_c64), course, None)
    };
    let mut model = Model::new(snapshots, (0..recipe.rank).map(component).collect());
    if snapshots.center {
        model.offsets = vec![principal.mean.rows(0, k).map(T::to_c64); snapshots.runs.len()];
    }
    let sigma: Vec<f64> = principal.sigma[..recipe.rank].iter().map(|sigma| sigma * snapshots.unit).collect();
    model.extras.insert("pod_singular_values".into(), json!(sigma));
    Ok(model)
}
