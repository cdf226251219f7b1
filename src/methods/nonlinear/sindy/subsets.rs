//! For each number of terms, the terms that fit one target best.
//!
//! Thresholded least squares drops, one at a time, the term whose loss raises the misfit least.
//! That measure depends on no unit. Where terms are nearly dependent it can drop the wrong one early,
//! so the sparsest sets are also sought from below, and improved by exchanging terms.

use nalgebra::{DMatrix, DVector};

use crate::error::Result;
use crate::linalg::{column, dot, energy, least_squares};
use crate::progress::Progress;

/// A unit column with less than this left of its square depends on those taken.
const DEPENDENT: f64 = 1e-19;
/// Sets up to this size are sought from below too.
const SEARCHED: usize = 8;
/// The products that such a search may take for each term that it starts from, over all of those.
const EFFORT: usize = 4_000_000;

/// Some terms, and the squared misfit of their least-squares fit.
#[derive(Clone, Debug)]
pub struct Subset {
    pub terms: Vec<usize>,
    pub misfit: f64,
}

/// The terms and, in the last column, the target, without their parts along the terms taken.
#[derive(Clone)]
pub struct Remainder {
    columns: DMatrix<f64>,
    taken: Vec<usize>,
}

impl Remainder {
    pub fn new(terms: &DMatrix<f64>, target: &DVector<f64>) -> Self {
        let mut columns = terms.clone().insert_column(terms.ncols(), 0.0);
        columns.set_column(terms.ncols(), target);
        Self { columns, taken: Vec::new() }
    }

    fn target(&self) -> &[f64] {
        column(&self.columns, self.columns.ncols() - 1)
    }

    /// Takes a term, unless it depends on those taken.
    pub fn take(&mut self, term: usize) {
        let direction = column(&self.columns, term).to_vec();
        let square = energy(&direction);
        if square > DEPENDENT {
            self.columns
                .as_mut_slice()
                .chunks_exact_mut(direction.len())
                .for_each(|other| remove(other, &direction, square));
            self.taken.push(term);
        }
    }

    pub fn with(&self, terms: impl IntoIterator<Item = usize>) -> Self {
        let mut remainder = self.clone();
        terms.into_iter().for_each(|term| remainder.take(term));
        remainder
    }

    /// Takes the term that lowers the misfit most.
    fn take_best(&mut self) {
        let gain = |term: usize| {
            let (values, square) = (column(&self.columns, term), energy(column(&self.columns, term)));
            if square > DEPENDENT { dot(values, self.target()).powi(2) / square } else { -1.0 }
        };
        let gains = (0..self.columns.ncols() - 1).map(|term| (term, gain(term)));
        gains.max_by(|a, b| a.1.total_cmp(&b.1)).into_iter().for_each(|(term, _)| self.take(term));
    }

    pub fn subset(&self) -> Subset {
        Subset { terms: self.taken.clone(), misfit: energy(self.target()) }
    }
}

/// Removes from `values` their part along `direction`, whose squared norm is `square`.
fn remove(values: &mut [f64], direction: &[f64], square: f64) {
    let factor = dot(values, direction) / square;
    values.iter_mut().zip(direction).for_each(|(value, along)| *value -= factor * along);
}

/// The columns that do not depend on earlier, and so simpler, ones.
pub fn independent(terms: &DMatrix<f64>) -> Vec<usize> {
    Remainder::new(terms, &DVector::zeros(terms.nrows())).with(0..terms.ncols()).taken
}

/// Keeps `other` if it is the best of its size so far.
pub fn offer(best: &mut Vec<Subset>, other: Subset) {
    match best.get_mut(other.terms.len()) {
        Some(kept) if other.misfit < kept.misfit * (1.0 - 1e-9) => *kept = other,
        Some(_) => {}
        None => best.push(other),
    }
}

/// Independent terms of unit norm, with the transpose of their pseudo-inverse.
pub struct Terms {
    pub columns: DMatrix<f64>,
    pub duals: DMatrix<f64>,
}

impl Terms {
    pub fn new(columns: DMatrix<f64>) -> Result<Self> {
        let duals =
            least_squares(&columns, &DMatrix::identity(columns.nrows(), columns.nrows()), 0.0)?.transpose();
        Ok(Self { columns, duals })
    }

    /// The best sets of 0, 1, 2, … terms.
    pub fn thresholded(&self, target: &DVector<f64>, progress: &Progress) -> Result<Vec<Subset>> {
        let (count, whole) = (self.columns.ncols(), Remainder::new(&self.columns, target));
        let mut best = self.eliminate(target, whole.with(0..count).subset().misfit, progress)?;
        let most = SEARCHED.min(count.saturating_sub(1));
        for first in (0..count).take((EFFORT / self.columns.len().max(1)).max(1)) {
            progress.check()?;
            let mut remainder = whole.with([first]);
            for _ in 0..most {
                offer(&mut best, remainder.subset());
                remainder.take_best();
            }
        }
        for size in (2..=most).rev() {
            progress.check()?;
            for out in 0..=size {
                let larger = &best[size + 1].terms;
                let rest = whole.with(larger.iter().copied().filter(|term| *term != larger[out]));
                offer(&mut best, rest.subset());
            }
            for out in best[size].terms.clone() {
                let mut rest = whole.with(best[size].terms.iter().copied().filter(|term| *term != out));
                rest.take_best();
                offer(&mut best, rest.subset());
            }
        }
        Ok(best)
    }

    /// A term's coefficient is its dual times the target, and losing it adds that squared over the
    /// dual's square to the misfit. The other duals then lose their part along it.
    fn eliminate(&self, target: &DVector<f64>, mut misfit: f64, progress: &Progress) -> Result<Vec<Subset>> {
        let (mut duals, mut terms) = (self.duals.clone(), (0..self.columns.ncols()).collect::<Vec<_>>());
        let mut sets = vec![Subset { terms: terms.clone(), misfit }];
        loop {
            progress.check()?;
            let loss = |term: usize| {
                dot(column(&duals, term), target.as_slice()).powi(2) / energy(column(&duals, term))
            };
            let weakest = terms.iter().map(|term| (*term, loss(*term))).min_by(|a, b| a.1.total_cmp(&b.1));
            let Some((weakest, loss)) = weakest else { break };
            terms.retain(|term| *term != weakest);
            let direction = column(&duals, weakest).to_vec();
            let square = energy(&direction);
            terms.iter().for_each(|term| remove(duals.column_mut(*term).as_mut_slice(), &direction, square));
            misfit += loss;
            sets.push(Subset { terms: terms.clone(), misfit });
        }
        sets.reverse();
        sets[0].misfit = target.norm_squared();
        Ok(sets)
    }
}
