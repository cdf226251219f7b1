//! The errors at other ranks. Which are tried depends on the fit alone, never on the machine's speed.

use std::collections::BTreeSet;

use crate::analysis::{Analysis, Fit, Study, SweepPoint};
use crate::error::Result;
use crate::progress::Progress;

/// The fewest ranks that are tried, the most, and the most for a slow method.
const FEWEST: usize = 3;
const MOST: usize = 48;
const MOST_IF_SLOW: usize = 8;
/// What a sweep may cost, in the units of [`cost`].
const BUDGET: f64 = 2e9;
/// Roughly how many direct fits a slow one is worth.
const SLOWER: f64 = 300.0;

/// The ranks, or the values of the method's stepped parameter, up to somewhat past the fit's own.
fn candidates(fit: &Fit) -> Vec<usize> {
    let reach = (fit.size() * 3 / 2).max(if fit.resolved.method.slow { fit.size() + 2 } else { 25 });
    match &fit.model().ladder {
        Some(ladder) => ladder.rungs.iter().copied().filter(|size| *size <= reach).collect(),
        None => (1..=reach.min(fit.highest_rank())).collect(),
    }
}

/// The order of the work of one fit: the amplitudes over all frames, and the eigenproblem.
fn cost(fit: &Fit, rank: usize, frames: usize) -> f64 {
    let direct = (rank as f64).powi(2) * (frames + 10 * rank) as f64;
    if fit.resolved.method.slow { SLOWER * direct } else { direct }
}

/// Evenly spread sizes, as many as the budget allows, and that of each fit.
fn sizes(analysis: &Analysis) -> BTreeSet<usize> {
    let (fits, frames) = (analysis.fits(), analysis.timeline.length());
    let all: BTreeSet<usize> = fits.iter().flat_map(candidates).collect();
    let each: f64 = fits.iter().map(|fit| cost(fit, all.last().copied().unwrap_or(1), frames)).sum();
    let most = if fits.iter().any(|fit| fit.resolved.method.slow) { MOST_IF_SLOW } else { MOST };
    let step = all.len().div_ceil(((BUDGET / each) as usize).clamp(FEWEST, most)).max(1);
    all.iter().step_by(step).chain(all.last()).copied().chain(fits.iter().map(Fit::size)).collect()
}

/// The errors of each fit at sizes around its own, rising.
pub fn sweep(study: &mut Study, analysis: &Analysis, progress: &Progress) -> Result<Vec<Vec<SweepPoint>>> {
    let (sizes, mut found) = (sizes(analysis), vec![Vec::new(); analysis.fits().len()]);
    progress.begin("Sweeping ranks", sizes.len());
    for size in sizes {
        // A rank at which the method fails has no point, and is no reason to lose the export.
        let sweeps = study.sweep(&analysis.settings, size..=size, &progress.quiet()).unwrap_or_default();
        found.iter_mut().zip(sweeps).for_each(|(points, sweep)| points.extend(sweep.ranks));
        progress.advance(1)?;
    }
    Ok(found)
}
