//! Optimized DMD (Askham and Kutz 2018).
//!
//! The rates ω and the shapes B minimise ‖Yᵀ − Φ(ω) B‖ over all frames at once, where Φ holds
//! exp(ωⱼ tᵢ). No frame is paired with the next, so noise adds no damping and the times may be uneven.
//! The search starts from exact DMD, and never ends with a larger error.

mod linear;
mod pauses;
mod projection;
mod record;
mod search;
mod uneven;
mod wave;

use serde_json::json;

pub use projection::Projection;
pub use record::Record;
pub use wave::{Wave, rank};

use self::projection::{Constraint, Solution};
use self::wave::Kind;
use super::exact::Step;
use super::{Method, Param, Problem, With, amplitudes};
use crate::error::Result;
use crate::linalg::{C64, CMatrix, CVector, Scalar, svd};
use crate::model::{Component, Course, Model, OwnRank, Term};
use crate::text::{counted, number};

pub const EIGENVALUES: Param = Param {
    name: "eigenvalues",
    default: "free",
    help: "free; stable, for no growth; or oscillating, for no decay either",
};
pub const ITERATIONS: Param =
    Param { name: "iterations", default: "200", help: "The most steps of the search" };
const REFUSES: &[(With, &str)] = &[
    (With::FirstAmplitudes, "it fits amplitudes and eigenvalues together, to all frames"),
    (With::ProjectedModes, "it fits its modes to all frames"),
];

/// A mode this many times as large as the data is there only to cancel another, or its conjugate.
const CANCELLING: f64 = 3.0;

pub const OPTIMIZED: Method = Method {
    name: "optimized",
    summary: "Fits all frames at once; for noise and uneven times",
    params: &[EIGENVALUES, ITERATIONS],
    automatic_delays: true,
    uneven_times: true,
    refuses: REFUSES,
    own_rank: true,
    real: fit,
    complex: fit,
    slow: true,
    ..Method::BASE
};

fn fit<T: Scalar>(problem: &Problem<T>) -> Result<Model> {
    let Problem { snapshots, pairs, recipe, progress } = *problem;
    let records = Record::all(snapshots);
    let projection = projection(problem, &records)?;
    let solution = solve(problem, &projection)?;
    let mut model = model(problem, &solution)?;
    model.sort();
    // Shapes that several runs share, or nearly parallel waves, can lose what the search gained.
    if projection.even
        && (projection.constraint == Constraint::Free
            || recipe.stabilize && EIGENVALUES.text(recipe) == "free")
    {
        let exact = Step::exact(pairs, recipe.rank).model(problem)?;
        if exact.misfit(snapshots, progress)? < model.misfit(snapshots, progress)? {
            model = exact;
        }
    }
    report(problem, &projection, &solution, &mut model);
    Ok(model)
}

pub fn projection<'a, T: Scalar>(
    problem: &Problem<'a, T>,
    records: &'a [Record<'a, T>],
) -> Result<Projection<'a, T>> {
    let Problem { snapshots, recipe, progress, .. } = *problem;
    let choices = [
        ("free", Constraint::Free),
        ("stable", Constraint::Stable),
        ("oscillating", Constraint::Oscillating),
    ];
    let constraint = match EIGENVALUES.choice(recipe, &choices)? {
        Constraint::Free if recipe.stabilize => Constraint::Stable,
        constraint => constraint,
    };
    let (even, iterations) =
        (snapshots.runs.iter().all(|run| run.steps.is_even()), ITERATIONS.count(recipe, 1..=100_000)?);
    Ok(Projection { records, center: snapshots.center, even, constraint, iterations, progress })
}

pub fn solve<T: Scalar>(problem: &Problem<T>, projection: &Projection<T>) -> Result<Solution<T>> {
    problem.progress.begin("Searching for the best rates", 0);
    if projection.even {
        search::descend(projection, &search::exact_waves(projection, problem.pairs, problem.recipe.rank)?)
    } else {
        uneven::solve(projection, problem)
    }
}

/// Says how the search went.
pub fn report<T: Scalar>(
    problem: &Problem<T>,
    projection: &Projection<T>,
    solution: &Solution<T>,
    model: &mut Model,
) {
    model.extras.insert("converged".into(), json!(solution.converged));
    model.extras.insert("iterations".into(), json!(solution.iterations));
    if !solution.converged {
        model.warnings.push(format!(
            "the search did not converge in {}, so this is the best fit found; --param iterations allows more",
            counted(projection.iterations, "iteration")
        ));
    }
    if let Some(largest) = model.components.first().filter(|first| first.contribution > CANCELLING) {
        model.warnings.push(format!(
            "some modes nearly cancel, and one is {} times as large as the data; the rank is probably too high",
            number(largest.contribution, 2)
        ));
    }
    if !projection.even {
        let why = "it gives the best balance of error and size".into();
        model.rank = Some(OwnRank { used: rank(&solution.waves), most: uneven::most(problem), why });
    }
}

/// The model of a solution, with its components in the order of the waves.
pub fn model<T: Scalar>(problem: &Problem<T>, solution: &Solution<T>) -> Result<Model> {
    let snapshots = problem.snapshots;
    let (ends, mut components, mut row) = (snapshots.ends(), Vec::new(), 0);
    let shape =
        |run: usize, row: usize| -> CVector { solution.parts[run].b.row(row).transpose().map(T::to_c64) };
    for wave in &solution.waves {
        let of_run = |run: usize| match wave.kind {
            Kind::Pair => (shape(run, row) - shape(run, row + 1) * C64::I).unscale(2.0),
            _ => shape(run, row),
        };
        let shapes = CMatrix::from_columns(&(0..ends.len()).map(of_run).collect::<Vec<_>>());
        // Each run has found its own shape, and they share the direction that is nearest to all.
        let shared = match wave.kind {
            _ if ends.len() == 1 => shapes.column(0).into(),
            Kind::Pair | Kind::Complex => svd(&shapes)?.u.column(0).into(),
            Kind::Real | Kind::Drift => svd(&shapes.map(T::from_c64))?.u.column(0).map(T::to_c64),
        };
        let terms =
            ends.iter().map(|end| Term { amplitude: C64::ONE, anchor: wave.anchor(*end), level: C64::ZERO });
        let course =
            (if wave.kind == Kind::Drift { Course::Drift } else { Course::Exponential })(terms.collect());
        let component = Component::new(shared, course, Some(wave.eigenvalue()));
        components.extend(if wave.kind == Kind::Pair {
            component.with_conjugate().into()
        } else {
            vec![component]
        });
        row += wave.width();
    }
    let offsets = match ends.len() {
        1 => Vec::from_iter(snapshots.center.then(|| shape(0, row))),
        _ => amplitudes::optimal(snapshots, &mut components, problem.progress)?,
    };
    let mut model = Model::in_order(snapshots, components);
    model.offsets = offsets;
    Ok(model)
}
