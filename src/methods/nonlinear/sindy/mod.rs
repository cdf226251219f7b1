//! Sparse identification of nonlinear dynamics (Brunton, Proctor and Kutz 2016): ẋ = Θ(x) Ξ, or
//! xₖ₊₁ = Θ(xₖ) Ξ, with few terms of the dictionary Θ in each equation.

mod equations;
mod lasso;
mod search;
mod sizes;
mod subsets;
mod trial;

use serde_json::json;

pub use equations::Equations;
pub use trial::Trial;

use self::equations::Equation;
use self::search::Posed;
use self::sizes::Candidates;
use super::NOT_FOR_SIMULATIONS;
use super::contents::{CENTERS, DEGREE, DICTIONARY, HARMONICS, WIDTH};
use super::flow::{ABOUT, Flow};
use super::regression::{DERIVATIVE, TIME, WINDOW};
use super::simulation::blow_up;
use super::states::States;
use super::timing::in_better_time;
use crate::error::Result;
use crate::methods::{Method, Param, Problem, Recipe};
use crate::model::{Ladder, Model, Snapshots};
use crate::progress::Progress;
use crate::text::{counted, percent};

const TERMS: Param = Param { name: "terms", default: "auto", help: "Terms to keep, over all equations" };
const THRESHOLD: Param = Param {
    name: "threshold",
    default: "auto",
    help: "Drop terms that account for less than this share of their equation; 0 keeps all",
};
const SOLVER: Param =
    Param { name: "solver", default: "threshold", help: "threshold, for thresholded least squares, or l1" };

pub const SINDY: Method = Method {
    name: "sindy",
    summary: "Sparse equations, with their linearised modes",
    params: &[
        DICTIONARY, DEGREE, HARMONICS, CENTERS, WIDTH, TERMS, THRESHOLD, SOLVER, TIME, DERIVATIVE, WINDOW,
        ABOUT,
    ],
    uneven_times: true,
    refuses: NOT_FOR_SIMULATIONS,
    stepped: Some(TERMS.name),
    own_rank: true,
    adds_mean: true,
    real: fit,
    slow: true,
    has_pod_bound: false,
    ..Method::BASE
};

/// An equation that leaves more than this unexplained is doubtful.
const POOR: f64 = 0.3;

fn fit(problem: &Problem<f64>) -> Result<Model> {
    let states = States::new(problem.snapshots, problem.recipe, problem.progress)?;
    let (found, flow, _) = identify(&states, problem.snapshots.dt, problem.recipe, problem.progress)?;
    let mut model = flow.model(problem, &states)?;
    model.notes.extend(found.equations.iter().map(|equation| ("equation", found.line(equation))));
    model.extras.extend(found.json());
    model.choices.extend(found.choices);
    model.warnings.extend(found.warnings);
    model.ladder = Some(found.ladder);
    Ok(model)
}

/// The equations and a short simulation, without the cost of a whole model.
pub fn discover(
    snapshots: &Snapshots<f64>,
    recipe: &Recipe,
    progress: &Progress,
) -> Result<(Equations, Trial)> {
    let states = States::new(snapshots, recipe, progress)?;
    let (mut found, _, trial) = identify(&states, snapshots.dt, recipe, progress)?;
    if !states.named && recipe.asked == crate::settings::Rank::Auto {
        found.choices.insert(0, (format!("rank {}", states.rank.used), states.rank.why.clone()));
    }
    found.warnings.extend(trial.blown().map(blow_up).into_iter().chain(SINDY.unused_inputs(snapshots)));
    Ok((found, trial))
}

/// A warning of the equation that fits worst, if it fits badly.
fn doubt(equations: &[Equation]) -> Option<String> {
    let worst = equations.iter().max_by(|a, b| a.residual.total_cmp(&b.residual));
    let Equation { variable, residual, .. } = worst.filter(|worst| worst.residual > POOR)?;
    let cause = match equations.len() {
        1 => "one variable is seldom the whole state, and --delays 2 or more adds later frames to it",
        _ => "a variable or a term may be missing, or noise may hide it",
    };
    Some(format!("the equation for {variable} leaves {} unexplained; {cause}", percent(*residual)))
}

fn identify(
    states: &States,
    dt: f64,
    recipe: &Recipe,
    progress: &Progress,
) -> Result<(Equations, Flow, Trial)> {
    let l1 = SOLVER.choice(recipe, &[("threshold", false), ("l1", true)])?;
    let total = TERMS.unless_auto(recipe, |param| param.count(recipe, 0..=1_000_000))?;
    let threshold = THRESHOLD.unless_auto(recipe, |param| param.number(recipe, 0.0..=1.0))?;
    let (posed, _, time) = in_better_time(states, recipe, progress, |recipe| {
        let posed = Posed::new(states, recipe, l1, progress)?;
        let flow = posed.solve(&posed.automatic(), states)?.1;
        Ok((posed, flow))
    })?;
    let Posed { dictionary, regression, search } = &posed;
    let size =
        |equation: &Candidates| threshold.map_or(equation.automatic(), |threshold| equation.above(threshold));
    let mut sizes: Vec<usize> = search.equations.iter().map(size).collect();
    total.into_iter().for_each(|total| sizes::resize(&search.equations, &mut sizes, total));

    let (mut weights, mut flow) = posed.solve(&sizes, states)?;
    let mut trial = Trial::new(&flow, states, progress)?;

    let mut choices: Vec<_> = time.into_iter().chain(regression.choices.clone()).collect();
    if total.is_none() && threshold.is_none() {
        let (clear, mut denser) = (sizes.iter().sum::<usize>(), sizes.clone());
        let mut why = match clear {
            0 => "none lowers the misfit clearly",
            1 => "it lowers the misfit of its equation clearly, and no other does",
            _ => "each lowers the misfit of its equation clearly, and no other does",
        };
        // Noise can hide a small term that keeps the system bounded.
        for more in 1..=2 {
            if trial.blown().is_none() {
                break;
            }
            sizes::resize(&search.equations, &mut denser, clear + more);
            let other = posed.solve(&denser, states)?;
            let tried = Trial::new(&other.1, states, progress)?;
            if tried.blown().is_none() && tried.followed >= trial.followed {
                (weights, flow) = other;
                (sizes, trial, why) = (denser.clone(), tried, "the simulation blows up with fewer");
            }
        }
        choices.push((counted(sizes.iter().sum(), "term"), why.into()));
    }

    let equation = |(i, size): (usize, &usize)| {
        Equation::new(&posed, i, *size, weights.row(i).transpose().as_slice(), states, dt)
    };
    let equations: Vec<Equation> = sizes.iter().enumerate().map(equation).collect();

    let (kept, most) = (sizes.iter().sum::<usize>(), states.count() * search.usable.len());
    let mut warnings = Vec::from_iter(doubt(&equations).filter(|_| total.is_none()));
    warnings.extend(total.filter(|total| *total > kept).map(|total| {
        format!(
            "{kept} terms are used instead of {total}, because the dictionary has no more independent ones"
        )
    }));
    let shares = search
        .equations
        .iter()
        .zip(&sizes)
        .filter(|(_, size)| **size > 0)
        .map(|(equation, size)| equation.share(*size));
    let gaussians =
        dictionary.gaussians().filter(|(term, ..)| weights.column(*term).iter().any(|weight| *weight != 0.0));
    let found = Equations {
        equations,
        discrete: flow.is_discrete(),
        named: states.named,
        ladder: Ladder { at: kept, rungs: (1..=most).collect() },
        threshold: shares.fold(f64::NAN, f64::min),
        dictionary: dictionary.select(&(0..search.size).collect::<Vec<_>>()).describe(),
        targets: regression.targets.clone(),
        radial: gaussians
            .map(|(term, [center, widths])| {
                (dictionary.name(term, &states.names), json!({ "center": center, "widths": widths }))
            })
            .collect(),
        choices,
        warnings,
    };
    Ok((found, flow, trial))
}
