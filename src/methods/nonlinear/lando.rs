//! Linear and nonlinear disambiguation optimization (Baddoo, Herrmann, McKeon and Brunton 2022).
//!
//! The dynamics are a kernel model, f(x) = Σ wⱼ k(x̃ⱼ, x), over a sparse dictionary of frames x̃.
//! About a base state x̄, f(x̄ + x) = c + L x + N(x), and the eigenpairs of L are the modes.

use nalgebra::DMatrix;

use super::NOT_FOR_SIMULATIONS;
use super::contents::{self, CENTERS, Contents, DEGREE, TOLERANCE, WIDTH};
use super::dictionary::{About, Dictionary};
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

fn fit(problem: &Problem<f64>) -> Result<Model> {
    let Problem { snapshots, recipe, progress, .. } = *problem;
    let states = States::new(snapshots, recipe, progress)?;
    let (Learnt { dictionary, regression, cutoff }, flow, time) =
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

/// What a flow was fitted with.
struct Learnt {
    dictionary: Dictionary,
    regression: Regression,
    cutoff: f64,
}

fn learn(states: &States, recipe: &Recipe, progress: &Progress) -> Result<(Learnt, Flow)> {
    let asked = CUTOFF.unless_auto(recipe, |param| param.number(recipe, 1e-15..=0.5))?;
    let Posed { dictionary, regression, .. } = choose(states, recipe, progress)?;

    let (terms, factors) = regression.table.unit_columns(dictionary.size());
    let targets: DMatrix<f64> = regression.table.r.columns(dictionary.size(), states.count()).into();
    let attempt = |cutoff: f64| -> Result<(Flow, f64, f64)> {
        let weights = scale_columns(least_squares(&terms, &targets, cutoff)?.transpose(), |j| factors[j]);
        let flow = Flow::new(&dictionary, &weights, &regression, states);
        let miss = miss(&flow, states, regression.time_scale, progress)?;
        Ok((flow, cutoff, miss))
    };
    let mut best = attempt(asked.unwrap_or(CUTOFFS[0]))?;
    for cutoff in CUTOFFS.into_iter().skip(1).filter(|_| asked.is_none()) {
        if best.2 < 1e-3 {
            break;
        }
        best = Some(attempt(cutoff)?).filter(|other| other.2 < 0.5 * best.2).unwrap_or(best);
    }

    let (flow, cutoff, _) = best;
    Ok((Learnt { dictionary, regression, cutoff }, flow))
}

/// A kernel's dictionary, the problem that it poses, and the share of the targets that it cannot fit.
struct Posed {
    dictionary: Dictionary,
    regression: Regression,
    residual: f64,
}

/// The kernel that is asked for. An automatic degree rises from 2 while that fits far better.
fn choose(states: &States, recipe: &Recipe, progress: &Progress) -> Result<Posed> {
    let pose = |degree: Option<usize>| -> Result<Posed> {
        let dictionary =
            Dictionary::new(&Contents::of_kernel(recipe, states, degree)?, states, About::Mean, progress)?;
        let regression = Regression::new(states, &dictionary, recipe, progress)?;
        let residual =
            (0..states.count()).map(|variable| regression.least_residual(variable)).fold(0.0, f64::max);
        Ok(Posed { dictionary, regression, residual })
    };
    let (polynomial, asked) =
        (KERNEL.choice(recipe, &[("polynomial", true), ("gaussian", false)])?, contents::degree(recipe)?);
    let (mut best, mut degree) = (pose(polynomial.then(|| asked.unwrap_or(2)))?, 2);
    if polynomial && asked.is_none() {
        for higher in contents::higher_degrees(states, 8) {
            if best.residual < 1e-4 || higher > degree + 2 {
                break;
            }
            let other = pose(Some(higher))?;
            if other.residual < best.residual / 3.0 {
                (best, degree) = (other, higher);
            }
        }
        best.regression.choices.push(contents::chosen_degree(degree));
    }
    Ok(best)
}

/// The root mean square distance from the data, in deviations, over some periods of the longest run.
fn miss(flow: &Flow, states: &States, time_scale: usize, progress: &Progress) -> Result<f64> {
    let run =
        states.runs.iter().fold(&states.runs[0], |a, b| if b.rows.len() > a.rows.len() { b } else { a });
    let (frames, count, deviations) =
        (run.rows.len().min(100 * time_scale).min(5000), states.count(), states.moments().1);
    let path =
        flow.simulate(&states.state(run.rows.start), &run.steps, 0..frames, Bounds::of(states), progress)?;
    let squared = |i: usize| {
        let recorded = states.values[(run.rows.start + i / count, i % count)];
        path.get(i).map_or(1e4, |x| ((x - recorded) / deviations[i % count]).powi(2))
    };
    Ok(((0..frames * count).map(squared).sum::<f64>() / (frames * count) as f64).sqrt())
}
