//! The search for the number of delays.

use super::{Choice, Trial, from_spectrum, trial};
use crate::analysis::subject::Subject;
use crate::error::Result;
use crate::progress::Progress;
use crate::text::percent;

/// Past four delays, a record of more frames than this is stacked to at most `USUAL_STACK` rows.
const LONG_RECORD: usize = 1200;
const USUAL_STACK: usize = 512;
/// A few tones in noise may go on to this many rows, and this many frames times rows squared.
const TALLEST_STACK: (usize, f64) = (2048, 2e11);
/// A field whose stacks pass this rank without gain is broadband. More delays would only let the
/// modes learn the record by heart, which lowers the error and spoils the forecast.
const BROADBAND_RANK: usize = 100;
/// The most frames, and the highest rank, for which every rank is tried when the rules fail.
const SEARCH: (usize, usize) = (400, 24);

pub fn search(subject: &dyn Subject, progress: &Progress) -> Result<Choice> {
    let plain = trial(subject, 1, progress)?;
    if plain.is_exact() || plain.g() < plain.p.min(plain.f / 4.0) {
        return Ok(Choice { why_delays: "one step explains the data without them".into(), ..plain.choice });
    }
    let (mut best, only_noise) = double(subject, &plain, progress)?;
    if !best.gains_on(&plain) || best.choice.only_noise {
        best = plain.clone();
    }
    if best.e > 0.9 * best.f && !only_noise && subject.shape().1 <= SEARCH.0 {
        best = try_every_rank(subject, best, progress)?;
    }
    let why_delays = match best.choice.delays {
        1 => "they did not improve the fit enough".into(),
        _ => format!(
            "a frame alone does not determine the next, and they lower the error from {}",
            percent(plain.e)
        ),
    };
    Ok(Choice { why_delays, only_noise: only_noise && best.e > 0.9 * best.f, ..best.choice })
}

impl Trial {
    fn gains_on(&self, plain: &Self) -> bool {
        self.e < plain.e && self.g() <= plain.g() / 2.0
    }
}

/// Whether a frame is a field, with about as many directions as there are frames.
fn is_tall((directions, frames): (usize, usize)) -> bool {
    directions >= frames / 2
}

/// Whether these delays cost little enough to be tried on any data of this shape.
fn is_usual(shape: (usize, usize), delays: usize) -> bool {
    delays <= 4 || shape.1 <= LONG_RECORD || is_tall(shape) || shape.0 * delays <= USUAL_STACK
}

/// 2, 4, 8, … as far as the data and the cost allow.
fn candidates((directions, frames): (usize, usize)) -> Vec<usize> {
    let allowed = |delays: &usize| {
        let rows = directions * delays;
        let affordable = rows <= TALLEST_STACK.0 && frames as f64 * (rows as f64).powi(2) <= TALLEST_STACK.1;
        *delays <= frames / 3 && (is_usual((directions, frames), *delays) || affordable)
    };
    let mut candidates: Vec<usize> = (1..usize::BITS).map(|power| 1 << power).take_while(allowed).collect();
    // In a short record, the last power of two may fall well short of a period.
    let last = candidates.last().copied().unwrap_or(1);
    candidates.extend(Some(frames / 3).filter(|longest| allowed(longest) && 4 * longest > 5 * last));
    candidates
}

/// The first candidate that convinces, or else the best; and whether the last one saw only noise.
fn double(subject: &dyn Subject, plain: &Trial, progress: &Progress) -> Result<(Trial, bool)> {
    let (shape, mut best, mut last) = (subject.shape(), plain.clone(), plain.choice.clone());
    let mut few_tones = false;
    for delays in candidates(shape) {
        if !is_usual(shape, delays) && !few_tones {
            break;
        }
        let stacked = trial(subject, delays, progress)?;
        let convincing = stacked.is_exact() || stacked.g() < stacked.p.min(stacked.f) / 4.0;
        // A fit that explains nothing also misses nothing, and more delays may yet find a signal.
        if convincing && stacked.e < 0.9 * stacked.f {
            let only_noise = stacked.choice.only_noise;
            return Ok((stacked, only_noise));
        }
        // The rank has stopped rising and its shapes hold the data, so only the rates are off.
        few_tones = stacked.choice.rank <= last.rank + 1 && stacked.p < stacked.e.min(best.e) / 4.0;
        last = stacked.choice.clone();
        if stacked.e < best.e {
            best = stacked;
        }
        subject.settle(best.choice.delays);
        if is_tall(shape) && last.rank > BROADBAND_RANK && !best.gains_on(plain) {
            break;
        }
    }
    Ok((best, last.only_noise))
}

/// A short record of few channels has too few singular values to show its noise. Where the rules
/// then give no more than the mean, the Bayesian information criterion weighs each rank's error
/// against the numbers that it takes: a mode costs one for each coordinate and one for its rate.
fn try_every_rank(subject: &dyn Subject, fallback: Trial, progress: &Progress) -> Result<Trial> {
    let (directions, frames) = subject.shape();
    let samples = (directions * frames) as f64;
    let cost = |error: f64, rank: usize| {
        samples * (error * error).ln() + (rank * (directions + 1)) as f64 * samples.ln()
    };
    let (mut lowest, mut best) = (cost(fallback.f, 1), fallback);
    for delays in [1].into_iter().chain(candidates(subject.shape())) {
        let spectrum = subject.singular_values(delays, progress)?;
        for rank in 1..=spectrum.numerical_rank.min((frames - delays) / 3).min(SEARCH.1) {
            let why_rank = "it gives the best balance of error and size".into();
            let trial = Trial::run(
                subject,
                &spectrum,
                Choice { rank, why_rank, ..from_spectrum(&spectrum, delays) },
                progress,
            )?;
            if cost(trial.e, rank) < lowest && trial.e < 0.9 * trial.f {
                (lowest, best) = (cost(trial.e, rank), trial);
            }
        }
    }
    Ok(best)
}
