//! Proper orthogonal decomposition, or the Karhunen–Loève expansion (Sirovich 1987).
//!
//! With Y = U Σ V* over all fitted frames, the modes are the columns of U and their coefficients the
//! rows of Σ V*. No model of the same rank has a smaller error, but this one has no dynamics.
//!
//! With delays, Y is the stack, and a mode is the first frame of a column of U.

use serde_json::json;

use super::{Method, Problem, With};
use crate::error::Result;
use crate::linalg::{CMatrix, Scalar, View, mul};
use crate::model::{Component, Course, Model};

const NO_DYNAMICS: &str = "it has no dynamics, and only describes the frames that it was given";

pub const POD: Method = Method {
    name: "pod",
    summary: "The orthogonal modes of most energy; no dynamics",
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

fn fit<T: Scalar>(problem: &Problem<T>) -> Result<Model> {
    let Problem { snapshots, pairs, recipe, .. } = problem;
    let (principal, k) = (pairs.principal(snapshots)?, snapshots.coordinates.nrows());
    let u = View::of(&principal.u).columns(0..recipe.rank);
    let coefficients = |run: usize| principal.coefficients(run, recipe.rank);

    let component = |j: usize| {
        let table = |run: usize| {
            let mut table: Vec<_> =
                coefficients(run).rows(j..j + 1).to_matrix().iter().map(|a| a.to_c64()).collect();
            table.resize(snapshots.runs[run].steps.count(), 0.0.into());
            table
        };
        let course = Course::Table((0..snapshots.runs.len()).map(table).collect());
        Component::new(principal.u.column(j).rows(0, k).map(T::to_c64), course, None)
    };
    let mut model = Model::new(snapshots, (0..recipe.rank).map(component).collect());
    if snapshots.center {
        model.offsets = vec![principal.mean.rows(0, k).map(T::to_c64); snapshots.runs.len()];
    }
    if recipe.delays > 1 {
        // The last frames start no stack, so they are read from the later blocks of the last one.
        let predict = |run: usize| {
            let stacks = mul(u, coefficients(run));
            CMatrix::from_fn(k, snapshots.runs[run].columns.len(), |i, frame| {
                let stack = frame.min(stacks.ncols() - 1);
                let row = (frame - stack) * k + i;
                (stacks[(row, stack)] + principal.mean[row]).to_c64()
            })
        };
        model.prediction = Some((0..snapshots.runs.len()).map(predict).collect());
    }
    let sigma: Vec<f64> = principal.sigma[..recipe.rank].iter().map(|sigma| sigma * snapshots.unit).collect();
    model.extras.insert("pod_singular_values".into(), json!(sigma));
    Ok(model)
}
