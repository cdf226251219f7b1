//! The error against rank, and against time.

use std::time::{Duration, Instant};

use super::plot::{self, Key, Plot};
use super::sheet::{BLUE, COLUMN, GRAY, INK, ORANGE, PAGE, Sheet, WHITE};
use super::time::TimeAxis;
use crate::analysis::{Analysis, Fit, Study, SweepPoint};
use crate::error::Result;
use crate::progress::Progress;
use crate::render::Scale;

/// The most ranks that are tried, and the time after which a slow method tries no more.
const RANKS: usize = 48;
const PATIENCE: Duration = Duration::from_secs(2);

/// The errors of each fit at ranks around its own.
pub fn sweep(study: &mut Study, analysis: &Analysis, progress: &Progress) -> Result<Vec<Vec<SweepPoint>>> {
    let reach = |fit: &Fit| (fit.rank() * 3 / 2).max(25).min(fit.resolved.singular_values.numerical_rank);
    let highest = analysis.fits().iter().map(reach).max().unwrap_or(1);
    let mut ranks: Vec<(usize, usize)> =
        (1..=highest).step_by(highest.div_ceil(RANKS).max(1)).enumerate().collect();
    // Coarse to fine, so that a sweep that is cut short still spans the range.
    ranks.sort_by_key(|(index, _)| std::cmp::Reverse(index.trailing_zeros()));
    let (mut found, start) = (vec![Vec::new(); analysis.fits().len()], Instant::now());
    progress.begin("Sweeping ranks", ranks.len());
    for (_, rank) in ranks.into_iter().take_while(|_| start.elapsed() < PATIENCE) {
        // A rank at which the method fails has no point, and is no reason to lose the export.
        let sweeps = study.sweep(&analysis.settings, rank..=rank, &progress.quiet()).unwrap_or_default();
        found.iter_mut().zip(sweeps).for_each(|(points, sweep)| points.extend(sweep.ranks));
        progress.advance(1)?;
    }
    found.iter_mut().for_each(|points| points.sort_by_key(|point: &SweepPoint| point.rank));
    Ok(found)
}

pub fn against_rank(fit: &Fit, points: &[SweepPoint]) -> Sheet {
    let (rank, own) = (fit.rank() as f64, fit.errors().relative);
    let series = |error: fn(&SweepPoint) -> Option<f64>| -> Vec<_> {
        points.iter().filter_map(|point| Some((point.rank as f64, error(point)?))).collect()
    };
    let (fitted, held_out) =
        (series(|point| Some(point.error.relative)), series(|point| point.error.holdout));
    let bound = series(|point| Some(point.pod_bound));

    // The bound falls to rounding at full rank, and a failed forecast can be any size.
    let errors = || fitted.iter().chain(&held_out).map(|(_, error)| error.min(10.0)).chain([own]);
    let floor = errors().fold(f64::INFINITY, f64::min) / 30.0;
    let y = Scale::logarithmic(errors().chain(bound.iter().map(|(_, error)| error.max(floor))), 17.0)
        .padded(0.06);
    let x = Scale::counting(0.0, fitted.last().map_or(rank, |(last, _)| rank.max(*last)) + 1.0);
    let (mut sheet, plot) = Plot::alone((COLUMN, 185.0), (x, "Rank"), (y, "Relative error"));
    plot.curve(&mut sheet, bound, 0.8, GRAY);
    let mut keys = vec![(Key::Line, GRAY, "POD bound")];
    for (series, color, name) in [(&held_out, ORANGE, "held out"), (&fitted, BLUE, "fitted")] {
        plot.curve(&mut sheet, series.iter().copied(), 1.0, color);
        series
            .iter()
            .filter(|(_, error)| *error < y.to)
            .for_each(|point| sheet.dot(plot.at(*point), 1.5, color));
        keys.extend((!series.is_empty()).then_some((Key::Line, color, name)));
    }
    sheet.dot(plot.at((rank, own)), 3.4, WHITE);
    sheet.dot(plot.at((rank, own)), 2.6, INK);
    keys.push((Key::Dot, INK, "this fit"));
    keys.reverse();
    plot::legend(&mut sheet, (plot.rect.left - if held_out.is_empty() { 5.0 } else { 22.0 }, 8.0), &keys);
    sheet
}

pub fn against_time(fit: &Fit, time: &TimeAxis) -> Sheet {
    let errors = &fit.scored.frame_errors;
    let y = Scale::logarithmic(errors.iter().copied(), 17.0).padded(0.08);
    let x = time.scale(0..time.values.len());
    let (mut sheet, plot) = Plot::alone((PAGE, 140.0), (x, &time.title), (y, "Relative error"));
    time.shade(&mut sheet, &plot);
    plot.curve(&mut sheet, time.values.iter().copied().zip(errors.iter().copied()), 1.0, BLUE);
    let keys = [vec![(Key::Line, BLUE, "error of each frame")], time.keys()].concat();
    plot::legend(&mut sheet, (plot.rect.left, 8.0), &keys);
    sheet
}
