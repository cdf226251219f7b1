//! The few variables that a nonlinear method works on: named channels, or leading POD coordinates.

mod choice;

use std::ops::Range;
use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

pub use choice::keeps_channels;

use crate::linalg::{C64, CMatrix, column, mul, mul_mixed};
use crate::model::{Eigenfunctions, Model, OwnRank, Steps};

/// Frames that are enough for a statistic.
const SAMPLE: usize = 2000;
/// A mean this many deviations from zero makes the powers of a variable much alike.
const FAR: f64 = 5.0;

/// One run: its rows of [`States::values`], and the times of those and of the frames to predict.
pub struct Span {
    pub rows: Range<usize>,
    pub steps: Steps,
}

pub struct States {
    /// A column for each variable, with a root mean square of 1, and a row for each fitted frame.
    pub values: DMatrix<f64>,
    /// A variable, in the unit of the data, is its value times this.
    pub scales: Vec<f64>,
    pub names: Vec<String>,
    /// The variables are the data's own channels.
    pub named: bool,
    pub runs: Vec<Span>,
    pub rank: OwnRank,
    /// The share of the variance that the variables leave out.
    pub left_out: f64,
    /// The coordinates of a frame are `offset` + `basis` × state.
    basis: DMatrix<f64>,
    offset: DVector<f64>,
}

impl States {
    /// The number of variables.
    pub fn count(&self) -> usize {
        self.values.ncols()
    }

    /// The number of frames that have a successor.
    pub fn pairs(&self) -> usize {
        self.values.nrows() - self.runs.len()
    }

    pub fn state(&self, row: usize) -> Vec<f64> {
        self.values.row(row).iter().copied().collect()
    }

    /// Some rows of each variable.
    pub fn slices(&self, rows: Range<usize>) -> Vec<&[f64]> {
        (0..self.count()).map(|j| &column(&self.values, j)[rows.clone()]).collect()
    }

    /// Rows scattered over all runs, each followed by at least `ahead` more in its run. They follow the
    /// golden ratio, since an even spacing could share a period with the data.
    pub fn sample(&self, ahead: usize) -> impl Iterator<Item = usize> + Clone {
        let total = self.values.nrows();
        let place = move |i: usize| ((i as f64 * 0.618_033_988_749_895).fract() * total as f64) as usize;
        let rows = (0..total.min(SAMPLE)).map(move |i| if total <= SAMPLE { i } else { place(i) });
        rows.filter(move |row| row + ahead < self.run_of(*row).rows.end)
    }

    pub fn run_of(&self, row: usize) -> &Span {
        &self.runs[self.runs.partition_point(|run| run.rows.end <= row)]
    }

    /// The mean and the standard deviation of each variable; 1 for one that does not vary.
    pub fn moments(&self) -> (Vec<f64>, Vec<f64>) {
        let sample = self.values.select_rows(&self.sample(0).collect::<Vec<_>>());
        let deviation = |variance: f64| if variance > 1e-26 { variance.sqrt() } else { 1.0 };
        sample.column_iter().map(|values| (values.mean(), deviation(values.variance()))).unzip()
    }

    /// The squared distance between two states, in which the data has a variance of 1. Channels count
    /// alike, whatever their units, and POD coordinates count as they do in the field.
    pub fn metric(&self) -> impl Fn(&[f64], &[f64]) -> f64 + use<> {
        let (deviations, largest) = (self.moments().1, self.scales.iter().copied().fold(0.0, f64::max));
        let weight = |j: usize| if self.named { deviations[j].recip() } else { self.scales[j] / largest };
        let weights: Vec<f64> = (0..self.count()).map(weight).collect();
        let variance: f64 =
            deviations.iter().zip(&weights).map(|(deviation, w)| (deviation * w).powi(2)).sum();
        move |a, b| {
            a.iter().zip(b).zip(&weights).map(|((a, b), w)| ((a - b) * w).powi(2)).sum::<f64>() / variance
        }
    }

    /// For each variable, a round value near its mean if that is far from zero, and otherwise zero.
    pub fn levels(&self) -> Vec<f64> {
        let (mean, deviations) = self.moments();
        let level = |j: usize| {
            let unit = 10f64.powf((deviations[j] * self.scales[j]).log10().floor()) / self.scales[j];
            if mean[j].abs() > FAR * deviations[j] { (mean[j] / unit).round() * unit } else { 0.0 }
        };
        (0..self.count()).map(level).collect()
    }

    /// The mean square change over `lag` frames, in variances: 2 for frames that are unrelated.
    pub fn change(&self, deviations: &[f64], lag: usize) -> f64 {
        let rows: Vec<usize> = self.sample(lag).collect();
        let of = |(x, deviation): (&[f64], &f64)| {
            rows.iter().map(|row| (x[row + lag] - x[*row]).powi(2)).sum::<f64>() / deviation.powi(2)
        };
        let sum: f64 = self.slices(0..self.values.nrows()).into_iter().zip(deviations).map(of).sum();
        sum / (rows.len() * self.count()).max(1) as f64
    }

    /// The frames over which the state changes markedly: about a ninth of a period.
    pub fn time_scale(&self) -> usize {
        let deviations = self.moments().1;
        let longest = self.runs.iter().map(|run| run.rows.len()).max().unwrap_or(0);
        // Noise adds the same at every lag.
        let (noise, mut lag) = (self.change(&deviations, 1), 1);
        while lag < longest / 4 && self.change(&deviations, lag) - noise < 0.5 {
            lag += lag.div_ceil(5);
        }
        lag
    }

    /// The coordinates of the snapshots for changes of the state, a column for each.
    pub fn shapes(&self, changes: &CMatrix) -> CMatrix {
        mul_mixed(&self.basis, changes)
    }

    /// The coordinates of the snapshots for states, a column for each.
    pub fn frames(&self, states: &DMatrix<f64>) -> CMatrix {
        let mut frames = mul(&self.basis, states);
        frames.column_iter_mut().for_each(|mut frame| frame += &self.offset);
        frames.map(C64::from)
    }

    /// A model's eigenfunctions over the plane of the first two variables, the others at their mean.
    /// `evaluate` gives a column for each eigenvalue, from a row for each state.
    pub fn eigenfunctions(
        &self,
        eigenvalues: Vec<C64>,
        evaluate: impl Fn(&DMatrix<f64>, usize) -> Vec<C64> + Send + Sync + 'static,
    ) -> Option<Arc<Eigenfunctions>> {
        let ([first, second, ..], mean, scales) = (&self.names[..], self.moments().0, self.scales.clone())
        else {
            return None;
        };
        let at = move |index: usize, points: &[[f64; 2]]| {
            let value = |i: usize, j: usize| points[i].get(j).map_or(mean[j], |value| value / scales[j]);
            evaluate(&DMatrix::from_fn(points.len(), mean.len(), value), index)
        };
        Some(Arc::new(Eigenfunctions {
            names: [first.clone(), second.clone()],
            sliced: self.count() > 2,
            visited: self
                .sample(0)
                .map(|row| [0, 1].map(|j| self.values[(row, j)] * self.scales[j]))
                .collect(),
            eigenvalues,
            at: Box::new(at),
        }))
    }

    /// Adds to a model what every method says about its variables.
    pub fn describe(&self, model: &mut Model) {
        model.rank = Some(self.rank.clone());
        model.extras.insert("state".into(), self.names.clone().into());
    }
}
