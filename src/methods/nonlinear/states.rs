//! The few variables that a nonlinear method works on: named channels, or leading POD coordinates.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use crate::error::{Error, Result};
use crate::linalg::{C64, CMatrix, Route, Spectrum, Summary, View, column, energy, mul, mul_mixed};
use crate::methods::Recipe;
use crate::model::{Eigenfunctions, Model, OwnRank, Snapshots, Steps};
use crate::progress::Progress;
use crate::settings::Rank;
use crate::text::counted;

/// More channels than this are treated as a field, unless the rank asks for all of them.
const MOST_NAMED: usize = 24;
/// The highest automatic rank, since dictionaries grow as a power of it.
const MOST_AUTOMATIC: usize = 10;
/// The most variables of any state.
const MOST_VARIABLES: usize = 200;
/// Frames that are enough for a statistic.
const SAMPLE: usize = 2000;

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

/// Whether the automatic state is the channels themselves.
pub fn keeps_channels(snapshots: &Snapshots<f64>, delays: usize) -> bool {
    snapshots.channels.as_ref().is_some_and(|channels| channels.len().saturating_mul(delays) <= MOST_NAMED)
}

/// At most `count` of the numbers below `total`, spread without a period that data could share.
pub fn spread(total: usize, count: usize) -> impl Iterator<Item = usize> + Clone {
    let place = move |i: usize| ((i as f64 * 0.618_033_988_749_895).fract() * total as f64) as usize;
    (0..total.min(count)).map(move |i| if total <= count { i } else { place(i) })
}

impl States {
    pub fn new(snapshots: &Snapshots<f64>, recipe: &Recipe, progress: &Progress) -> Result<Self> {
        let (delays, directions) = (recipe.delays, snapshots.coordinates.nrows());
        if delays >= snapshots.shortest() {
            let frames = counted(snapshots.shortest(), "fitted frame");
            return Err(Error::invalid(format!("--delays {delays} needs more than the {frames}")));
        }
        let all = directions * delays;
        let whole = match recipe.asked {
            Rank::Auto => keeps_channels(snapshots, delays),
            Rank::Fixed(rank) => rank >= all,
            Rank::Energy(_) => recipe.rank >= all,
            Rank::Full => true,
        };
        let mut states = match snapshots.channels.as_ref().filter(|_| whole && all <= MOST_VARIABLES) {
            Some(channels) => {
                let (values, runs) = stack(snapshots, &snapshots.coordinates, delays);
                let name = |j: usize| name_of(&channels[j % directions].name, j / directions);
                let why = "the variables are the channels themselves".into();
                Self {
                    values,
                    scales: (0..all).map(|j| channels[j % directions].scale).collect(),
                    names: (0..all).map(name).collect(),
                    named: true,
                    runs,
                    rank: OwnRank { used: all, most: all, why },
                    left_out: 0.0,
                    basis: DMatrix::identity(directions, all),
                    offset: DVector::zeros(directions),
                }
            }
            None => Self::leading(snapshots, recipe, progress)?,
        };
        let frames = states.values.nrows();
        for (j, values) in states.values.as_mut_slice().chunks_exact_mut(frames).enumerate() {
            let size = Some((energy(values) / frames as f64).sqrt()).filter(|size| size.is_normal());
            let (size, inverse) = size.map_or((1.0, 1.0), |size| (size, size.recip()));
            values.iter_mut().for_each(|value| *value *= inverse);
            states.basis.column_mut(j).scale_mut(size);
            states.scales[j] = Some(states.scales[j] * size).filter(|scale| *scale > 0.0).unwrap_or(1.0);
        }
        Ok(states)
    }

    /// The leading POD coordinates of the frames without their mean.
    fn leading(snapshots: &Snapshots<f64>, recipe: &Recipe, progress: &Progress) -> Result<Self> {
        let (pairs, frames) = (snapshots.pairs(1, progress)?, snapshots.coordinates.ncols());
        let quadratic_fits = |rank: &usize| (rank + 1) * (rank + 2) / 2 <= frames / 4;
        let automatic = (2..=MOST_AUTOMATIC).take_while(quadratic_fits).last().unwrap_or(2);
        let limit = if recipe.asked == Rank::Auto { automatic } else { MOST_VARIABLES };
        let wanted = recipe.rank.clamp(1, limit);

        // One more direction holds the mean, and another shows the next singular value.
        let u = View::of(&pairs.svd.u).columns(0..pairs.numerical_rank().min(wanted + 2));
        let (mut stacked, runs) =
            stack(snapshots, &mul(u.transpose(), &*snapshots.coordinates), recipe.delays);
        stacked.column_iter_mut().for_each(|mut values| values.add_scalar_mut(-values.mean()));
        let Spectrum { sigma, v } = Spectrum::either_way(Route::Qr, |route| {
            let mut summary = Summary::new(route, stacked.ncols());
            summary.add(View::of(&stacked));
            Ok(summary)
        })?;
        let mut used = sigma.iter().take(wanted).take_while(|sigma| **sigma > pairs.floor).count();
        if used == 0 {
            return Err(Error::invalid("the frames do not change, so there are no dynamics to fit"));
        }
        let capped = recipe.asked == Rank::Auto && recipe.rank > used && used == limit;
        // The two coordinates of a travelling wave are equally strong, and make sense only together.
        if capped
            && used > 2
            && sigma.get(used).is_some_and(|next| sigma[used - 1].powi(2) < sigma[used - 2] * next)
        {
            used -= 1;
        }
        let why = match capped {
            true => "more POD coordinates would need too many nonlinear terms",
            false => "the other POD coordinates hold only the mean, noise or rounding",
        };
        let most = if used < wanted && !capped { used } else { pairs.numerical_rank() * recipe.delays };
        let beyond = energy(&pairs.svd.sigma[u.ncols()..]) + snapshots.outside;
        let rest = energy(&sigma[used..]) + beyond * recipe.delays as f64;
        let v = View::of(&v).columns(0..used);
        let firsts = runs
            .iter()
            .zip(&snapshots.runs)
            .flat_map(|(span, run)| run.columns.clone().take(span.rows.len()));
        Ok(Self {
            values: mul(&stacked, v),
            scales: vec![snapshots.unit; used],
            names: (1..=used).map(|j| format!("a{j}")).collect(),
            named: false,
            offset: snapshots.mean(firsts),
            runs,
            rank: OwnRank { used, most: most.min(MOST_VARIABLES), why: why.into() },
            left_out: rest / (rest + energy(&sigma[..used])),
            basis: mul(u, v.rows(0..u.ncols())),
        })
    }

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

    /// Rows spread over all runs, each followed by at least `ahead` more in its run.
    pub fn sample(&self, ahead: usize) -> impl Iterator<Item = usize> + Clone {
        spread(self.values.nrows(), SAMPLE).filter(move |row| row + ahead < self.run_of(*row).rows.end)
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
    pub fn describe(&self, snapshots: &Snapshots<f64>, model: &mut Model) {
        model.rank = Some(self.rank.clone());
        model.extras.insert("state".into(), self.names.clone().into());
        model.warnings.extend(unused_inputs(snapshots));
    }
}

pub fn unused_inputs(snapshots: &Snapshots<f64>) -> Option<String> {
    (!snapshots.inputs.is_empty())
        .then(|| "the control inputs are not used; --method control uses them".into())
}

/// A channel's name as it can stand in a formula.
fn name_of(channel: &str, ahead: usize) -> String {
    let name = match channel {
        _ if channel.bytes().all(|byte| byte.is_ascii_digit()) => format!("x{channel}"),
        _ if channel.contains(['*', '^', '+', '-', '/']) || channel.parse::<f64>().is_ok() => {
            format!("[{channel}]")
        }
        _ => channel.into(),
    };
    if ahead == 0 { name } else { format!("{name}[+{ahead}]") }
}

/// A row for each frame: its column of `y`, then those of the next `delays` − 1 frames.
fn stack(snapshots: &Snapshots<f64>, y: &DMatrix<f64>, delays: usize) -> (DMatrix<f64>, Vec<Span>) {
    let (k, mut end) = (y.nrows(), 0);
    let mut values = Vec::with_capacity(y.len() * delays);
    for j in 0..k * delays {
        for run in &snapshots.runs {
            let frames = y.as_slice()[run.columns.start * k + j..].iter().step_by(k);
            values.extend(frames.take(run.columns.len() + 1 - delays));
        }
    }
    let span = |run: &crate::model::Run| {
        let start = end;
        end += run.columns.len() + 1 - delays;
        Span { rows: start..end, steps: run.steps.clone() }
    };
    let runs = snapshots.runs.iter().map(span).collect();
    (DMatrix::from_vec(end, k * delays, values), runs)
}
