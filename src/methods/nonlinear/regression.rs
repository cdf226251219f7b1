//! The least-squares problem Θ(x) Ξ ≈ ẋ, or Θ(xₖ) Ξ ≈ xₖ₊₁, that SINDy and LANDO share.
//!
//! The weak form (Messenger and Bortz 2021) averages both sides over smooth windows. That leaves the
//! equation true, moves the derivative onto the window, and so removes most of the noise.

use std::ops::Range;

use nalgebra::DVectorView;

use super::derivative::{self, Stencil};
use super::dictionary::Dictionary;
use super::states::States;
use super::summary::{OVERLAP, Table, summarise};
use super::variation;
use crate::error::{Error, Result};
use crate::linalg::column;
use crate::methods::{Param, Recipe};
use crate::progress::Progress;
use crate::text::counted;

pub const TIME: Param = Param {
    name: "time",
    default: "auto",
    help: "continuous, for rates of change, or discrete, for the next frame",
};
pub const DERIVATIVE: Param = Param {
    name: "derivative",
    default: "weak",
    help: "weak, finite-difference, savitzky-golay or total-variation",
};
pub const WINDOW: Param = Param {
    name: "window",
    default: "auto",
    help: "Frames that the weak form or Savitzky–Golay smooths over",
};

/// The square of a target that is only rounding, for each row.
pub const ROUNDING: f64 = 1e-26;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Time {
    Continuous,
    Discrete,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Derivative {
    Weak,
    Differences,
    SavitzkyGolay,
    TotalVariation,
}

pub struct Regression {
    /// The terms, then a target for each variable, then the doubt about each target.
    pub table: Table,
    pub time: Time,
    /// See [`States::time_scale`].
    pub time_scale: usize,
    /// How the targets were made, for people.
    pub targets: String,
    pub choices: Vec<(String, String)>,
    terms: usize,
    /// The square of each target. That of a next frame is taken about its mean, which any model fits.
    sizes: Vec<f64>,
}

impl Regression {
    pub fn new(
        states: &States,
        dictionary: &Dictionary,
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<Self> {
        let (terms, time_scale) = (dictionary.size(), states.time_scale());
        let derivative = DERIVATIVE.choice(
            recipe,
            &[
                ("weak", Derivative::Weak),
                ("finite-difference", Derivative::Differences),
                ("savitzky-golay", Derivative::SavitzkyGolay),
                ("total-variation", Derivative::TotalVariation),
            ],
        )?;
        let window = WINDOW.unless_auto(recipe, |param| param.count(recipe, 3..=10_001))?;
        let (time, choices) = choose_time(states, recipe)?;
        let (table, targets) = match time {
            Time::Discrete => (next_frames(states, dictionary, progress)?, "the next frame".into()),
            Time::Continuous => {
                Rates { states, dictionary, derivative, window, time_scale }.table(progress)?
            }
        };
        if table.rows < terms {
            return Err(Error::invalid(format!(
                "the dictionary has {}, but the data gives only {} to fit them to; ask for fewer, or a shorter window",
                counted(terms, "term"),
                counted(table.rows, "rate")
            )));
        }
        let size = |(j, deviation): (usize, f64)| match time {
            Time::Continuous => table.r.column(terms + j).norm_squared(),
            Time::Discrete => deviation.powi(2) * table.rows as f64,
        };
        let sizes = states.moments().1.into_iter().enumerate().map(size).collect();
        Ok(Self { table, time, time_scale, targets, choices, terms, sizes })
    }

    pub fn target(&self, variable: usize) -> DVectorView<'_, f64> {
        self.table.r.column(self.terms + variable)
    }

    /// The largest share of any target that lies outside the span of all terms.
    pub fn least_residual(&self) -> f64 {
        let outside = |j: usize| self.target(j).rows_range(self.terms..).norm_squared();
        (0..self.sizes.len()).map(|j| outside(j) / (self.sizes[j] + self.floor(j))).fold(0.0, f64::max).sqrt()
    }

    /// The squared misfit that the derivative's own error, or rounding, could cause.
    pub fn floor(&self, variable: usize) -> f64 {
        let doubt = self.table.r.column(self.terms + self.sizes.len() + variable).norm_squared();
        0.01 * doubt + 1e-12 * self.sizes[variable] + ROUNDING * self.table.rows as f64
    }
}

fn choose_time(states: &States, recipe: &Recipe) -> Result<(Time, Vec<(String, String)>)> {
    let words = [("auto", None), ("continuous", Some(Time::Continuous)), ("discrete", Some(Time::Discrete))];
    let even = states.runs.iter().all(|run| run.steps.is_even());
    let short = states.runs.iter().all(|run| run.rows.len() < 4);
    // An oscillation changes this much when it has six frames to a period.
    let jumps = || states.change(&states.moments().1, 1) > 1.0;
    match TIME.choice(recipe, &words)? {
        Some(Time::Discrete) if !even => {
            Err(Error::invalid("--param time=discrete needs even time steps, and these times are uneven"))
        }
        Some(time) => Ok((time, Vec::new())),
        None if even && (short || jumps()) => {
            let why = "the frames are too few or too far apart to show rates of change";
            Ok((Time::Discrete, vec![("discrete time".into(), why.into())]))
        }
        None => Ok((Time::Continuous, Vec::new())),
    }
}

fn next_frames(states: &States, dictionary: &Dictionary, progress: &Progress) -> Result<Table> {
    let spans = states.runs.iter().map(|run| run.rows.start..run.rows.end - 1);
    summarise(spans, dictionary.size() + 2 * states.count(), None, progress, |rows, out| {
        let (terms, rest) = out.split_at_mut(dictionary.size() * rows.len());
        dictionary.fill(&states.slices(rows.clone()), terms);
        rest.fill(0.0);
        let next = states.slices(rows.start + 1..rows.end + 1);
        rest.chunks_exact_mut(rows.len()).zip(next).for_each(|(out, next)| out.copy_from_slice(next));
    })
}

struct Rates<'a> {
    states: &'a States,
    dictionary: &'a Dictionary,
    derivative: Derivative,
    window: Option<usize>,
    time_scale: usize,
}

impl Rates<'_> {
    /// The length of the run that a typical frame lies in. Much shorter runs must not set the windows.
    fn length(&self) -> usize {
        let squares: usize = self.states.runs.iter().map(|run| run.rows.len().pow(2)).sum();
        squares / self.states.values.nrows()
    }

    fn stencil(&self) -> Stencil {
        let plain = Stencil::differences(((self.length() - 1) / 3).clamp(1, 3));
        match (self.derivative, self.window) {
            (Derivative::SavitzkyGolay, Some(window)) => Stencil::smoothing(window / 2),
            (Derivative::SavitzkyGolay, None) => {
                let longest = (self.length() / 8).clamp(plain.reach, 1000);
                Stencil::for_noise(self.states, self.time_scale, plain.reach..=longest)
            }
            _ => plain,
        }
    }

    /// Windows follow the time scale of the data, but leave several times more rows than terms.
    fn hop(&self) -> Option<usize> {
        let (pairs, terms) = (self.states.pairs(), self.dictionary.size());
        // The shortest window costs only three rows of each run. POD coordinates are smooth without it.
        let shortest = usize::from(self.states.named && pairs >= 2 * terms + 8 * self.states.runs.len());
        let most = (pairs / (6 * terms)).max(shortest).min(self.length() / 12);
        let hop =
            self.window.map_or((self.time_scale * 3 / 5).max(1).min(most), |window| window.div_ceil(OVERLAP));
        (self.derivative == Derivative::Weak && hop > 0).then_some(hop)
    }

    fn table(&self, progress: &Progress) -> Result<(Table, String)> {
        let (states, stencil, hop) = (self.states, self.stencil(), self.hop());
        let mut smoothed = (self.derivative == Derivative::TotalVariation).then(|| states.values.clone());
        if let Some(smoothed) = &mut smoothed {
            progress.begin("Smoothing", states.count());
            for (mut x, noise) in smoothed.column_iter_mut().zip(derivative::noise(states)) {
                for run in &states.runs {
                    variation::smooth(&mut x.as_mut_slice()[run.rows.clone()], &run.steps, noise, progress)?;
                }
                progress.advance(1)?;
            }
        }
        let values = smoothed.as_ref().unwrap_or(&states.values);
        let variables: Vec<&[f64]> = (0..states.count()).map(|j| column(values, j)).collect();

        let fill = |rows: Range<usize>, out: &mut [f64]| {
            let (terms, rest) = out.split_at_mut(self.dictionary.size() * rows.len());
            let (slopes, doubts) = rest.split_at_mut(states.count() * rows.len());
            let mut smooth = vec![0.0; if stencil.smooths() { slopes.len() } else { 0 }];
            stencil.apply(&variables, states.run_of(rows.start), rows.clone(), [slopes, doubts, &mut smooth]);
            let at: Vec<&[f64]> = match stencil.smooths() {
                true => smooth.chunks_exact(rows.len()).collect(),
                false => variables.iter().map(|x| &x[rows.clone()]).collect(),
            };
            self.dictionary.fill(&at, terms);
        };
        let spans = states
            .runs
            .iter()
            .map(|run| run.rows.start + stencil.reach..run.rows.end.saturating_sub(stencil.reach));
        let table = summarise(spans, self.dictionary.size() + 2 * states.count(), hop, progress, fill)?;
        let frames = counted(hop.map_or(2 * stencil.reach + 1, |hop| OVERLAP * hop), "frame");
        let targets = match self.derivative {
            Derivative::Weak if hop.is_some() => format!("rates in the weak form, over {frames}"),
            Derivative::Weak | Derivative::Differences => {
                format!("rates by finite differences, over {frames}")
            }
            Derivative::SavitzkyGolay => format!("rates by Savitzky–Golay, over {frames}"),
            Derivative::TotalVariation => "rates of least total variation".into(),
        };
        Ok((table, targets))
    }
}
