//! The automatic rank and delays. docs/defaults.md explains the rules.
//!
//! Three relative errors decide: e of an exact DMD fit, p of the best approximation of the same
//! rank, and f of the temporal mean. g = √(e² − p²) is the part that the dynamics miss.

mod delays;

use super::SingularValues;
use super::subject::Subject;
use crate::error::Result;
use crate::methods::{EXACT, Recipe};
use crate::progress::Progress;

/// Data of a higher numerical rank is not tried for an exact fit.
const LARGEST_EXACT_RANK: usize = 150;
/// A singular value this many times the next may end the signal, if the error then falls as much.
const CLIFF: f64 = 5.0;

/// A rank and a number of delays, each with its reason.
#[derive(Clone, Debug)]
pub struct Choice {
    pub rank: usize,
    pub delays: usize,
    pub why_rank: String,
    pub why_delays: String,
    /// No singular value rises above the noise, and the fit is about as poor as the mean.
    pub only_noise: bool,
}

/// An exact DMD fit, as the rules see it.
#[derive(Clone)]
struct Trial {
    choice: Choice,
    e: f64,
    p: f64,
    f: f64,
}

impl Trial {
    fn run(
        subject: &dyn Subject,
        spectrum: &SingularValues,
        mut choice: Choice,
        progress: &Progress,
    ) -> Result<Self> {
        let recipe = Recipe { rank: choice.rank, delays: choice.delays, ..Recipe::default() };
        let errors = subject.fit(&EXACT, &recipe, progress)?.errors;
        let (e, f) = (errors.relative, errors.mean_baseline);
        choice.only_noise = spectrum.above_noise() == Some(0) && spectrum.numerical_rank > 0 && e > 0.9 * f;
        Ok(Self { e, p: spectrum.projection_error(choice.rank), f, choice })
    }

    fn g(&self) -> f64 {
        (self.e * self.e - self.p * self.p).max(0.0).sqrt()
    }

    /// An error below this counts as none.
    fn negligible(&self) -> f64 {
        (1e-4 * self.f).max(1e-12)
    }

    fn is_exact(&self) -> bool {
        self.g() < self.negligible()
    }
}

/// The rank that the singular values suggest by themselves.
fn from_spectrum(spectrum: &SingularValues, delays: usize) -> Choice {
    let (rank, why_rank) = match spectrum.above_noise() {
        _ if spectrum.numerical_rank == 0 => (0, "nothing varies once the mean is removed".into()),
        None => (
            spectrum.numerical_rank,
            "there are too few singular values to tell noise, so all above rounding are kept".into(),
        ),
        Some(0) => (1, "no singular value rises above the noise".into()),
        Some(rank) if rank < spectrum.numerical_rank => {
            (rank, "the other singular values are at the level of the noise".into())
        }
        Some(rank) if spectrum.capped && spectrum.projection_error(rank) > 1e-6 => {
            (rank, "the spectrum is cut there; --rank can ask for more".into())
        }
        Some(rank) => (rank, "the other singular values are only rounding".into()),
    };
    Choice { rank, delays, why_rank, why_delays: String::new(), only_noise: false }
}

/// The automatic rank for a given number of delays, with its fit.
fn trial(subject: &dyn Subject, delays: usize, progress: &Progress) -> Result<Trial> {
    let spectrum = subject.singular_values(delays, progress)?;
    let usual = Trial::run(subject, &spectrum, from_spectrum(&spectrum, delays), progress)?;
    // Where modes fill over half of the singular values, their median is not the noise. A higher
    // rank must prove itself in a fit, and must not be one that could fit any frames at all.
    let higher = usual.choice.rank + 1..(subject.shape().1 - delays).min(LARGEST_EXACT_RANK);
    let at = |rank, why: &str| {
        Trial::run(
            subject,
            &spectrum,
            Choice { rank, why_rank: why.into(), ..usual.choice.clone() },
            progress,
        )
    };
    let full = spectrum.numerical_rank;
    if higher.contains(&full) && subject.step_error(delays, progress)? < 100.0 * usual.negligible() {
        let exact = at(full, "the data is free of noise, and this rank fits it exactly")?;
        if exact.e < exact.negligible() {
            return Ok(exact);
        }
    }
    let drop = |rank: &usize| spectrum.values[rank - 1] / spectrum.values[*rank];
    let cliff = higher.filter(|rank| *rank < full).max_by(|a, b| drop(a).total_cmp(&drop(b)));
    if let Some(rank) = cliff.filter(|rank| drop(rank) > CLIFF) {
        let sharp = at(rank, "the singular values drop sharply there")?;
        if sharp.e < usual.e / CLIFF {
            return Ok(sharp);
        }
    }
    Ok(usual)
}

/// The automatic rank where the delays are given.
pub fn rank(subject: &dyn Subject, delays: usize, progress: &Progress) -> Result<Choice> {
    match subject.choice().get() {
        Some(choice) if choice.delays == delays => Ok(choice.clone()),
        _ => Ok(trial(subject, delays, progress)?.choice),
    }
}

/// Whether `rank` is more than the data offers without delays.
pub fn needs_delays(subject: &dyn Subject, rank: usize, progress: &Progress) -> Result<bool> {
    let suggested = from_spectrum(&subject.singular_values(1, progress)?, 1).rank;
    Ok(rank > suggested && rank > trial(subject, 1, progress)?.choice.rank)
}

/// Whether a share of the energy asks for less than the data offers without delays.
pub fn leaves_some_out(subject: &dyn Subject, share: f64, progress: &Progress) -> Result<bool> {
    let rank = subject.singular_values(1, progress)?.rank_for(share);
    needs_delays(subject, rank + 1, progress).map(|needs| !needs)
}

/// The automatic delays for a given rank, with their reason: those of the automatic rank, unless
/// they make this fit worse.
pub fn delays_at(subject: &dyn Subject, rank: usize, progress: &Progress) -> Result<(usize, String)> {
    let Choice { delays, why_delays, .. } = both(subject, progress)?;
    let error = |delays| -> Result<f64> {
        let rank = rank.min(subject.singular_values(delays, progress)?.numerical_rank);
        Ok(subject.fit(&EXACT, &Recipe { rank, delays, ..Recipe::default() }, progress)?.errors.relative)
    };
    let worse = delays > 1 && error(delays)? >= error(1)?;
    Ok(if worse { (1, "they did not improve the fit at this rank".into()) } else { (delays, why_delays) })
}

/// The automatic rank and delays.
pub fn both(subject: &dyn Subject, progress: &Progress) -> Result<Choice> {
    if let Some(choice) = subject.choice().get() {
        return Ok(choice.clone());
    }
    let choice = delays::search(subject, progress)?;
    subject.settle(choice.delays);
    Ok(subject.choice().get_or_init(|| choice).clone())
}
