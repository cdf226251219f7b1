//! Linear and nonlinear disambiguation optimization (Baddoo, Herrmann, McKeon and Brunton 2022).
//!
//! The dynamics are a kernel model, f(x) = Σ wⱼ k(x̃ⱼ, x), over a sparse dictionary of frames x̃.
//! About a base state x̄, f(x̄ + x) = c + L x + N(x), and the eigenpairs of L are the modes.

use nalgebra::DMatrix;

use super::NOT_FOR_SIMULATIONS;
use super::contents::{self, CENTERS, Contents, DEGREE, TOLERANCE, WIDTH};
use super::dictionary::Dictionary;
use super::flow::{ABOUT, Flow};
use super::regression::{DERIVATIVE, Regression, TIME, WINDOW};
use super::simulation::Bounds;
use super::states::States;
use super::timing::in_better_time;
use crate::error::Result;
use crate::linalg::{least_squares, scale_columns};
use crate::methods::{Method, Param, Problem, Recipe};
use crate::model::Model;
use crate::progress::Progress;
use crate::text::number;

const KERNEL: Param = Param { name: "kernel", default: "polynomial", help: "polynomial or gaussian" };
const CUTOFF: Param = Param {
    name: "cutoff",
    default: "auto",
    help: "Share of the largest singular value below which the fit ignores one",
};

pub const LANDO: Method = Method {
    name: "lando",
    summary: "A nonlinear kernel model, with its linearised modes",
    params: &[KERNEL, DEGREE, WIDTH, CENTERS, TOLERANCE, CUTOFF, ABOUT, TIME, DERIVATIVE, WINDOW],
    uneven_times: true,
    refuses: NOT_FOR_SIMULATIONS,
    own_rank: true,
    adds_mean: true,
    real: fit,
    slow: true,
    ..Method::BASE
};

/// Data that stays on one orbit says nothing about leaving it, and the weakest directions of the fit
/// then make the orbit unstable. These cutoffs are tried in turn.
const CUTOFFS: [f64; 6] = [1e-10, 1e-7, 1e-5, 1e-4, 1e-3, 1e-2];
/// A simulation within this many deviations of the data is good enough.
const FOLLOWS: f64 = 1e-3;
/// A higher cutoff, or a linear model, must cut the distance from the data to this share.
const BETTER: f64 = 0.5;

fn fit(problem: &Problem<f64>) -> Result<Model> {
    let Problem { snapshots, recipe, progress, .. } = *problem;
    let states = States::new(snapshots, recipe, progress)?;
    let ((Posed { dictionary, regression }, cutoff), flow, time) =
        in_better_time(&states, recipe, progress, |recipe| learn(&states, recipe, progress))?;
    let mut model = flow.model(problem, &states)?;
    model.notes.extend([("dictionary", dictionary.describe()), ("fitted to", regression.targets)]);
    model.choices.extend(time.into_iter().chain(regression.choices));
    if CUTOFF.text(recipe) == "auto" && cutoff > CUTOFFS[0] {
        model
            .choices
            .push((format!("cutoff {}", number(cutoff, 1)), "the simulation strays with a lower one".into()));
    }
    model.extras.insert("terms".into(), dictionary.size().into());
    model.extras.insert("cutoff".into(), cutoff.into());
    Ok(model)
}

/// The flow, with the problem and the cutoff that it comes from.
fn learn(states: &States, recipe: &Recipe, progress: &Progress) -> Result<((Posed, f64), Flow)> {
    let cutoff = CUTOFF.unless_auto(recipe, |param| param.number(recipe, 1e-15..=0.5))?;
    let cutoffs = cutoff.map_or(CUTOFFS.to_vec(), |cutoff| vec![cutoff]);
    let (mut posed, degree) = choose(states, recipe, progress)?;
    let mut best = posed.solve(cutoffs[0], states, progress)?;
    for cutoff in &cutoffs[1..] {
        if best.miss < FOLLOWS {
            break;
        }
        let other = posed.solve(*cutoff, states, progress)?;
        best = Some(other).filter(|other| other.miss < BETTER * best.miss).unwrap_or(best);
    }
    if let Some(degree) = degree {
        let mut choice = contents::chosen_degree(degree);
        // Nonlinear terms in many variables, or in some that are noise, can fit each step and still stray.
        if best.miss >= FOLLOWS {
            let linear = Posed::new(&Contents::polynomial(1), states, recipe, progress)?;
            let other = linear.solve(cutoffs[0], states, progress)?;
            // A chaotic simulation strays too, but no linear one follows such data.
            if other.miss < BETTER * best.miss.min(1.0) {
                (posed, best) = (linear, other);
                choice = ("degree 1".into(), "the simulation strays with nonlinear terms".into());
            }
        }
        posed.regression.choices.push(choice);
    }
    Ok(((posed, best.cutoff), best.flow))
}

/// The kernel that is asked for, and its degree if that was left open. It then rises from 2 while that
/// fits far better.
fn choose(states: &States, recipe: &Recipe, progress: &Progress) -> Result<(Posed, Option<usize>)> {
    let pose = |degree| Posed::new(&Contents::of_kernel(recipe, states, degree)?, states, recipe, progress);
    let (polynomial, asked) =
        (KERNEL.choice(recipe, &[("polynomial", true), ("gaussian", false)])?, contents::degree(recipe)?);
    if !polynomial || asked.is_some() {
        return Ok((pose(asked.filter(|_| polynomial))?, None));
    }
    let (mut best, mut degree) = (pose(Some(2))?, 2);
    for higher in contents::higher_degrees(states, 8) {
        if best.regression.least_residual() < 1e-4 || higher > degree + 2 {
            break;
        }
        let other = pose(Some(higher))?;
        if other.regression.least_residual() < best.regression.least_residual() / 3.0 {
            (best, degree) = (other, higher);
        }
    }
    Ok((best, Some(degree)))
}

/// A dictionary, and the problem that it poses.
struct Posed {
    dictionary: Dictionary,
    regression: Regression,
}

struct Solved {
    flow: Flow,
    cutoff: f64,
    /// The root mean square distance from the data, in deviations, over some periods of the longest run.
    miss: f64,
}

impl Posed {
    fn new(contents: &Contents, states: &States, recipe: &Recipe, progress: &Progress) -> Result<Self> {
        let dictionary = Dictionary::new(contents, states, states.moments().0, progress)?;
        Ok(Self { regression: Regression::new(states, &dictionary, recipe, progress)?, dictionary })
    }

    fn solve(&self, cutoff: f64, states: &States, progress: &Progress) -> Result<Solved> {
        let (Self { dictionary, regression }, count) = (self, states.count());
        let (terms, factors) = regression.table.unit_columns(dictionary.size());
        let targets: DMatrix<f64> = regression.table.r.columns(dictionary.size(), count).into();
        let weights = scale_columns(least_squares(&terms, &targets, cutoff)?.transpose(), |j| factors[j]);
        let flow = Flow::new(dictionary, &weights, regression, states);

        let run =
            states.runs.iter().fold(&states.runs[0], |a, b| if b.rows.len() > a.rows.len() { b } else { a });
        let (first, frames) = (run.rows.start, run.rows.len().min(100 * regression.time_scale).min(5000));
        progress.begin("Trying a simulation", frames - 1);
        let path =
            flow.simulate(&states.state(first), &run.steps, 0..frames, Bounds::of(states), progress)?;
        let (mut simulated, distance) = (path.chunks_exact(count), states.metric());
        let squares = (first..first + frames)
            .map(|row| simulated.next().map_or(1e4, |x| distance(x, &states.state(row))));
        Ok(Solved { flow, cutoff, miss: (squares.sum::<f64>() / frames as f64).sqrt() })
    }
}
