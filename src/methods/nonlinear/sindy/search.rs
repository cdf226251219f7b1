//! Chooses the dictionary, and fits any number of its terms.

use std::f64::consts::LN_2;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::super::contents::{self, Contents, DICTIONARY};
use super::super::dictionary::Dictionary;
use super::super::flow::Flow;
use super::super::regression::Regression;
use super::super::states::States;
use super::lasso;
use super::sizes::Candidates;
use super::subsets::{self, Terms};
use crate::error::Result;
use crate::linalg::least_squares;
use crate::methods::Recipe;
use crate::progress::Progress;
use crate::text::number;

/// The most terms of an automatic dictionary that goes beyond quadratic ones.
const MOST_AUTOMATIC: usize = 100;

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
pub struct Search {
    pub size: usize,
    /// The terms that the candidates count in.
    pub usable: Vec<usize>,
    pub equations: Vec<Candidates>,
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

/// A dictionary, the problem that it poses, and the candidates for each equation.
pub struct Posed {
    pub dictionary: Dictionary,
    pub regression: Regression,
    pub search: Search,
}

impl Posed {
    /// Equations are sparse about zero. But the powers of a variable with a large offset are too alike to
    /// choose from, so they are also tried about its level, and kept so if that fits clearly better.
    pub fn new(states: &States, recipe: &Recipe, l1: bool, progress: &Progress) -> Result<Self> {
        let (zero, levels) = (vec![0.0; states.count()], states.levels());
        let plain = Self::about(zero.clone(), states, recipe, l1, progress)?;
        if levels == zero {
            return Ok(plain);
        }
        let mut moved = Self::about(levels, states, recipe, l1, progress)?;
        let gain = |(plain, moved): (&Candidates, &Candidates)| plain.misfit() - moved.misfit();
        if plain.search.equations.iter().zip(&moved.search.equations).map(gain).sum::<f64>() < LN_2 {
            return Ok(plain);
        }
        let levels = moved.dictionary.origin().iter().enumerate().filter(|(_, level)| **level != 0.0);
        let levels = levels
            .map(|(j, level)| format!("{} = {}", states.names[j], number(level * states.scales[j], 12)));
        moved.regression.choices.push((
            format!("terms about {}", levels.collect::<Vec<_>>().join(", ")),
            "powers about zero are too alike; they are counted first, and then multiplied out".into(),
        ));
        Ok(moved)
    }

    fn about(
        origin: Vec<f64>,
        states: &States,
        recipe: &Recipe,
        l1: bool,
        progress: &Progress,
    ) -> Result<Self> {
        let tried = dictionaries(states, recipe)?;
        let dictionary = Dictionary::new(&tried[tried.len() - 1], states, origin, progress)?;
        let regression = Regression::new(states, &dictionary, recipe, progress)?;

        let within = |contents: &Contents| {
            Search::new(
                &regression,
                contents.size(states.count()).min(dictionary.size()),
                states,
                l1,
                progress,
            )
        };
        let mut search = within(&tried[0])?;
        for contents in &tried[1..] {
            // More terms to choose from always gain a little, by chance.
            search = Some(within(contents)?)
                .filter(|richer| richer.cost() < search.cost() - 0.25)
                .unwrap_or(search);
        }
        Ok(Self { dictionary, regression, search })
    }

    /// The number of terms that each equation keeps automatically.
    pub fn automatic(&self) -> Vec<usize> {
        self.search.equations.iter().map(Candidates::automatic).collect()
    }

    /// The terms of an equation of some size, the simplest first.
    pub fn kept(&self, variable: usize, size: usize) -> Vec<usize> {
        let set = &self.search.equations[variable].sets[size];
        let mut kept: Vec<usize> = set.terms.iter().map(|term| self.search.usable[*term]).collect();
        kept.sort_unstable();
        kept
    }

    /// The weights of equations of these sizes, a row for each, and their flow.
    pub fn solve(&self, sizes: &[usize], states: &States) -> Result<(DMatrix<f64>, Flow)> {
        let (columns, factors) = self.regression.table.unit_columns(self.search.size);
        let mut weights = DMatrix::zeros(sizes.len(), self.dictionary.size());
        for (i, size) in sizes.iter().enumerate() {
            let (kept, target) = (self.kept(i, *size), DMatrix::from_columns(&[self.regression.target(i)]));
            let solution = least_squares(&columns.select_columns(&kept), &target, 0.0)?;
            kept.iter().zip(&solution).for_each(|(term, value)| weights[(i, *term)] = value * factors[*term]);
        }
        let flow = Flow::new(&self.dictionary, &weights, &self.regression, states);
        Ok((weights, flow))
    }
}
