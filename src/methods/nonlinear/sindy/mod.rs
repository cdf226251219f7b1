//! Sparse identification of nonlinear dynamics (Brunton, Proctor and Kutz 2016): ẋ = Θ(x) Ξ, or
//! xₖ₊₁ = Θ(xₖ) Ξ, with few terms of the dictionary Θ in each equation.

mod equations;
mod lasso;
mod sizes;
mod subsets;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use serde_json::json;

pub use equations::{Equation, Equations, Trial};

use self::sizes::Candidates;
use self::subsets::Terms;
use super::NOT_FOR_SIMULATIONS;
use super::contents::{self, CENTERS, Contents, DEGREE, DICTIONARY, HARMONICS, WIDTH};
use super::dictionary::{About, Dictionary};
use super::flow::{ABOUT, Flow};
use super::regression::{DERIVATIVE, Regression, TIME, Time, WINDOW};
use super::simulation::blow_up;
use super::states::{States, unused_inputs};
use crate::error::Result;
use crate::linalg::least_squares;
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
    summary: "Sparse equations, as dmdx sindy finds them, with the modes of their linearisation",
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
    ..Method::BASE
};

/// The most terms of an automatic dictionary that goes beyond quadratic ones.
const MOST_AUTOMATIC: usize = 100;
/// An equation that leaves more than this unexplained is doubtful.
const POOR: f64 = 0.3;

fn fit(problem: &Problem<f64>) -> Result<Model> {
    let states = States::new(problem.snapshots, problem.recipe, problem.progress)?;
    let (found, flow) = identify(&states, problem.snapshots.dt, problem.recipe, problem.progress)?;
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
    let (mut found, flow) = identify(&states, snapshots.dt, recipe, progress)?;
    let trial = Trial::new(&flow, &states, progress)?;
    if !states.named && recipe.asked == crate::settings::Rank::Auto {
        found.choices.insert(0, (format!("rank {}", states.rank.used), states.rank.why.clone()));
    }
    found.warnings.extend(trial.blown().map(blow_up).into_iter().chain(unused_inputs(snapshots)));
    Ok((found, trial))
}

/// The dictionaries to try, each the start of the next.
fn dictionaries(states: &States, recipe: &Recipe) -> Result<Vec<Contents>> {
    let fits =
        |contents: &Contents, most: usize| contents.size(states.count()) <= most.min(states.pairs() / 3);
    let read = |degree: usize| Contents::read(recipe, states, degree);
    if let Some(degree) = contents::degree(recipe)? {
        return Ok(vec![read(degree)?]);
    }
    let mut tried = vec![read(1)?];
    for (degree, most) in [(2, 4 * MOST_AUTOMATIC), (3, MOST_AUTOMATIC)] {
        tried.extend(Some(read(degree)?).filter(|richer| richer.degree == degree && fits(richer, most)));
    }
    let richest = tried[tried.len() - 1];
    if DICTIONARY.text(recipe) != "auto" {
        return Ok(vec![richest]);
    }
    // POD coordinates are no angles.
    let waves = Contents { harmonics: 1, ..richest };
    tried.extend((states.named && fits(&waves, MOST_AUTOMATIC)).then_some(waves));
    Ok(tried)
}

/// The candidates for each equation within the first terms of a dictionary.
struct Search {
    size: usize,
    /// The terms that the candidates count in.
    usable: Vec<usize>,
    equations: Vec<Candidates>,
}

impl Search {
    fn new(
        regression: &Regression,
        size: usize,
        states: &States,
        l1: bool,
        progress: &Progress,
    ) -> Result<Self> {
        progress.begin("Choosing terms", states.count());
        let columns = regression.table.unit_columns(size).0;
        let usable = subsets::independent(&columns);
        let terms = Terms::new(columns.select_columns(&usable))?;
        let equation = |variable: usize| {
            let target: DVector<f64> = regression.target(variable).into();
            let sets = if l1 {
                lasso::path(&terms, &target, progress)
            } else {
                terms.thresholded(&target, progress)
            };
            progress.advance(1)?;
            // What the variables leave out drives them too, and terms that mimic it are seldom stable.
            let floor = regression.floor(variable) + states.left_out.min(0.01) * target.norm_squared();
            Ok(Candidates::new(sets?, floor, regression.table.rows))
        };
        Ok(Self {
            size,
            usable,
            equations: (0..states.count()).into_par_iter().map(equation).collect::<Result<_>>()?,
        })
    }

    fn cost(&self) -> f64 {
        self.equations.iter().map(|equation| equation.cost(equation.automatic())).sum()
    }
}

fn identify(states: &States, dt: f64, recipe: &Recipe, progress: &Progress) -> Result<(Equations, Flow)> {
    let l1 = SOLVER.choice(recipe, &[("threshold", false), ("l1", true)])?;
    let total = TERMS.unless_auto(recipe, |param| param.count(recipe, 0..=1_000_000))?;
    let threshold = THRESHOLD.unless_auto(recipe, |param| param.number(recipe, 0.0..=1.0))?;
    let tried = dictionaries(states, recipe)?;
    let dictionary = Dictionary::new(&tried[tried.len() - 1], states, About::Origin, progress)?;
    let regression = Regression::new(states, &dictionary, recipe, progress)?;

    let within = |contents: &Contents| {
        Search::new(&regression, contents.size(states.count()).min(dictionary.size()), states, l1, progress)
    };
    let mut search = within(&tried[0])?;
    for contents in &tried[1..] {
        // More terms to choose from always gain a little, by chance.
        search =
            Some(within(contents)?).filter(|richer| richer.cost() < search.cost() - 0.25).unwrap_or(search);
    }
    let size =
        |equation: &Candidates| threshold.map_or(equation.automatic(), |threshold| equation.above(threshold));
    let mut sizes: Vec<usize> = search.equations.iter().map(size).collect();
    total.into_iter().for_each(|total| sizes::resize(&search.equations, &mut sizes, total));

    let discrete = regression.time == Time::Discrete;
    let (columns, factors) = regression.table.unit_columns(search.size);
    let (mut weights, mut equations) = (DMatrix::zeros(states.count(), dictionary.size()), Vec::new());
    for (i, (candidates, size)) in search.equations.iter().zip(&sizes).enumerate() {
        let mut kept: Vec<usize> =
            candidates.sets[*size].terms.iter().map(|term| search.usable[*term]).collect();
        kept.sort_unstable();
        let target = DMatrix::from_columns(&[regression.target(i)]);
        let solution = least_squares(&columns.select_columns(&kept), &target, 0.0)?;
        kept.iter().zip(&solution).for_each(|(term, value)| weights[(i, *term)] = value * factors[*term]);
        let unit = states.scales[i] / if discrete { 1.0 } else { dt };
        let term = |term: &usize| {
            (dictionary.name(*term, &states.names), dictionary.in_units(*term, weights[(i, *term)] * unit))
        };
        let (variable, residual) = (states.names[i].clone(), candidates.residual(*size));
        equations.push(Equation { variable, terms: kept.iter().map(term).collect(), residual });
    }

    let (kept, most) = (sizes.iter().sum::<usize>(), states.count() * search.usable.len());
    let mut choices = regression.choices.clone();
    if total.is_none() && threshold.is_none() {
        choices.push((
            counted(kept, "term"),
            "each lowers the misfit of its equation clearly, and no other does".into(),
        ));
    }
    let poor = equations.iter().filter(|equation| equation.residual > POOR && total.is_none());
    let mut warnings: Vec<String> = (poor.max_by(|a, b| a.residual.total_cmp(&b.residual)).into_iter())
        .map(|Equation { variable, residual, .. }| {
            format!("the equation for {variable} leaves {} unexplained; a variable or a term may be missing, or noise may hide it", percent(*residual))
        })
        .collect();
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
        discrete,
        named: states.named,
        ladder: Ladder { at: kept, rungs: (1..=most).collect() },
        threshold: shares.fold(f64::NAN, f64::min),
        dictionary: dictionary.select(&(0..search.size).collect::<Vec<_>>()).describe(),
        targets: regression.targets.clone(),
        radial: gaussians
            .map(|(term, center, widths)| {
                (dictionary.name(term, &states.names), json!({ "center": center, "widths": widths }))
            })
            .collect(),
        choices,
        warnings,
    };
    Ok((found, Flow::new(&dictionary, &weights, &regression, states)))
}
