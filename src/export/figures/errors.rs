//! The error against rank, and against time.

use super::plot::{self, Key, Plot};
use super::sheet::{Align, BLUE, COLUMN, GRAY, INK, ORANGE, PAGE, SMALL, Sheet, WHITE};
use super::time::TimeAxis;
use crate::analysis::{Fit, SweepPoint};
use crate::render::Scale;
use crate::text::counted;

/// The rank gives way to the parameter that the method steps, if it has one.
pub fn against_rank(fit: &Fit, points: &[SweepPoint]) -> Sheet {
    let (rank, own) = (fit.size() as f64, fit.errors().relative);
    let series = |error: fn(&SweepPoint) -> Option<f64>| -> Vec<_> {
        points.iter().filter_map(|point| Some((point.rank as f64, error(point)?))).collect()
    };
    let (fitted, held_out) =
        (series(|point| Some(point.error.relative)), series(|point| point.error.holdout));
    let bound = series(|point| point.pod_bound);

    // The bound falls to rounding at full rank, and a failed forecast can be any size.
    let errors = || fitted.iter().chain(&held_out).map(|(_, error)| error.min(10.0)).chain([own]);
    let floor = errors().fold(f64::INFINITY, f64::min) / 30.0;
    let y = Scale::logarithmic(errors().chain(bound.iter().map(|(_, error)| error.max(floor))), 17.0)
        .padded(0.06);
    let x = Scale::counting(0.0, fitted.last().map_or(rank, |(last, _)| rank.max(*last)) + 1.0);
    let title = fit.resolved.method.stepped.map_or("Rank".into(), |name| format!("Number of {name}"));
    let (mut sheet, plot) = Plot::alone((COLUMN, 185.0), (x, &title), (y, "Relative error"));
    let mut keys = Vec::from_iter((!bound.is_empty()).then_some((Key::Line, GRAY, "POD bound")));
    plot.curve(&mut sheet, bound, 0.8, GRAY);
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
    let left_out = fit.model().components.iter().filter(|component| !component.included).count();
    // What a method's own parameter leaves out is missing from the curves too.
    let on_curve = fitted.iter().any(|(size, error)| *size == rank && (error - own).abs() <= 1e-6 * own);
    if left_out > 0 && !on_curve {
        let note = format!("This fit leaves out {}; the curves keep all.", counted(left_out, "mode"));
        sheet.text((plot.rect.center().0, sheet.height + 3.0), &note, SMALL, Align::Center, plot.rect.width);
        sheet.height += 11.0;
    }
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
