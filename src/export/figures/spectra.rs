//! The singular values and the eigenvalues.

use std::f64::consts::TAU;

use super::axis::{Axis, BELOW, titled};
use super::plot::{self, ABOVE, BAR, Key, Plot};
use super::sheet::{Align, BLUE, COLUMN, GRAY, ORANGE, PAGE, PALE, Point, Rect, SMALL, Sheet, WHITE};
use crate::analysis::{Analysis, Fit, Mode};
use crate::colormap::Colormap;
use crate::model::Pairing;
use crate::render::Scale;

/// The side of the complex plane.
const SIDE: f64 = 180.0;
/// The modes that are numbered in the spectrum, where there is room.
const NUMBERED: usize = 9;

pub fn singular_values(fit: &Fit) -> Sheet {
    let (spectrum, rank) = (&fit.resolved.singular_values, fit.rank());
    let values = &spectrum.values;
    let x = Scale::counting(0.0, values.len() as f64 + 1.0).padded(0.01);
    let y = Scale::logarithmic(values.iter().copied().chain(spectrum.threshold), 18.0).padded(0.05);
    let (mut sheet, plot) = Plot::alone((COLUMN, 185.0), (x, "Index"), (y, "Singular value σ"));
    let radius = |count: usize| (50.0 / count as f64).clamp(1.0, 2.0);
    for (index, value) in values.iter().enumerate().rev() {
        let (radius, color) = if index < rank { (radius(rank), BLUE) } else { (radius(values.len()), GRAY) };
        sheet.dot(plot.at((index as f64 + 1.0, *value)), radius, color);
    }
    let kept = format!("kept ({})", rank.min(values.len()));
    let mut keys = vec![(Key::Dot, BLUE, kept.as_str())];
    keys.extend((values.len() > rank).then_some((Key::Dot, GRAY, "discarded")));
    if let Some(threshold) = spectrum.threshold {
        plot.level(&mut sheet, threshold, ORANGE);
        keys.push((Key::Dashes, ORANGE, "noise threshold"));
    }
    plot::legend(&mut sheet, (plot.rect.left - 5.0, 8.0), &keys);
    sheet
}

/// The complex plane beside the contribution at each frequency, if the model has eigenvalues.
pub fn eigenvalues(analysis: &Analysis, fit: &Fit) -> Option<Sheet> {
    let modes: Vec<(usize, Mode)> =
        analysis.modes(fit).into_iter().enumerate().filter(|(_, mode)| mode.eigenvalue.is_some()).collect();
    let largest = modes.iter().filter_map(|(_, mode)| Some(mode.eigenvalue?.norm())).reduce(f64::max)?;
    let mut sheet = Sheet::new(PAGE, ABOVE + SIDE + BELOW);
    let shares = Scale::logarithmic(modes.iter().map(|(_, mode)| mode.contribution), 10.0).padded(0.08);
    // A mode that is left out is hollow.
    let mark = |sheet: &mut Sheet, at: Point, mode: &Mode| {
        let color = Colormap::Viridis.rgb(shares.fraction(mode.contribution));
        sheet.ringed(at, if mode.included { color } else { WHITE });
    };

    let reach = 1.12 * largest.max(1.0);
    let scale = Scale::linear(-reach, reach);
    let side = Axis::new(scale, "Im λ", SIDE);
    let plane = Plot {
        rect: Rect { left: side.margin(), top: ABOVE, width: SIDE, height: SIDE },
        x: scale,
        y: scale,
    };
    sheet.line(&[(-reach, 0.0), (reach, 0.0)].map(|point| plane.at(point)), 0.5, PALE);
    sheet.line(&[(0.0, -reach), (0.0, reach)].map(|point| plane.at(point)), 0.5, PALE);
    sheet.line(
        &Vec::from_iter((0..=180).map(|i| plane.at((TAU * f64::from(i) / 180.0).sin_cos()))),
        0.7,
        GRAY,
    );
    for (value, mode) in modes.iter().rev().filter_map(|(_, mode)| Some((mode.eigenvalue?, mode))) {
        mark(&mut sheet, plane.at((value.re, value.im)), mode);
    }
    plot::frame(&mut sheet, plane.rect, &Axis::new(scale, "Re λ", SIDE), &side);
    let mut keys = vec![(Key::Line, GRAY, "unit circle")];
    keys.extend(modes.iter().any(|(_, mode)| !mode.included).then_some((Key::Ring, WHITE, "left out")));
    plot::legend(&mut sheet, (plane.rect.left, 8.0), &keys);

    // The colour bar is also the vertical axis of the spectrum.
    let (clock, side) = (analysis.clock(), Axis::new(shares, "Contribution", SIDE));
    let bar = Rect { left: PAGE - side.margin() - BAR, width: BAR, ..plane.rect };
    plot::color_bar(&mut sheet, bar, Colormap::Viridis, &side);
    let rows = || modes.iter().filter(|(_, mode)| mode.pairing != Pairing::Second);
    let left = plane.rect.right() + 18.0;
    let highest = rows().map(|(_, mode)| mode.frequency.abs()).fold(0.0, f64::max);
    let nyquist = (highest * analysis.timeline.dt < 1e-12).then_some(0.5 / analysis.timeline.dt);
    let frequencies = rows().map(|(_, mode)| mode.frequency).chain([0.0]).chain(nyquist);
    let x = Scale::covering(frequencies.map(|frequency| clock.rate(frequency))).padded(0.05);
    let spectrum = Plot { rect: Rect { left, width: bar.left - 4.0 - left, ..plane.rect }, x, y: shares };
    let tip = |mode: &Mode| spectrum.at((clock.rate(mode.frequency), mode.contribution));
    rows().for_each(|(_, mode)| sheet.line(&[tip(mode), (tip(mode).0, spectrum.rect.bottom())], 0.6, GRAY));
    rows().rev().for_each(|(_, mode)| mark(&mut sheet, tip(mode), mode));
    for (index, mode) in rows().take(NUMBERED) {
        let at = (tip(mode).0, tip(mode).1 - 7.0);
        let hidden = |other: Point| (other.0 - at.0).abs() < 8.0 && other.1 < tip(mode).1;
        if !rows().any(|(_, other)| hidden(tip(other))) {
            sheet.text(at, &index.to_string(), SMALL, Align::Center, f64::INFINITY);
        }
    }
    let below = Axis::new(x, &titled("Frequency", &clock.frequency_unit()), spectrum.rect.width);
    plot::frame(&mut sheet, spectrum.rect, &below, &Axis::default());
    Some(sheet)
}
