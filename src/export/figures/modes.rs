//! The leading modes: heatmaps of a picture, curves of a line, and bars of a few channels.

use super::axis::{Axis, typeset};
use super::plot::{self, BAR, Key, Panels, Plot};
use super::sheet::{BLUE, GRAY, ORANGE, PAGE, Rect, Sheet};
use super::variable::Variable;
use crate::analysis::Mode;
use crate::error::Result;
use crate::linalg::CMatrix;
use crate::model::Pairing;
use crate::reduce::Picture;
use crate::render::{Part, Scale, Shading, Survey};
use crate::report::brief_date;
use crate::settings::View;
use crate::text::{number, percent};

const SHOWN: usize = 8;
/// More channels than this are drawn as a curve.
const BARS: usize = 10;

/// A shape to draw.
struct Shape {
    title: String,
    picture: Picture,
}

/// The leading modes, one of each pair; none if the model has no components.
pub fn modes(variable: &Variable) -> Result<Option<Sheet>> {
    let (analysis, fit) = (variable.job.analysis, variable.job.fit);
    let listed = analysis.listed(fit, &analysis.settings.view);
    let listed = &listed[..listed.len().min(SHOWN)];
    let shapes: Vec<_> =
        listed.iter().map(|(index, _)| fit.model().components[*index].shape.clone()).collect();
    if shapes.is_empty() {
        return Ok(None);
    }
    let titles = listed.iter().map(|(index, mode)| title(variable, *index, mode));
    gallery(variable, &CMatrix::from_columns(&shapes), fit.group.unit, titles, "φ").map(Some)
}

fn title(variable: &Variable, index: usize, mode: &Mode) -> String {
    let clock = variable.job.analysis.clock();
    let frequency = mode.eigenvalue.map(|value| match value.arg().abs() < 1e-12 {
        true => "0".into(),
        false => typeset(&number(clock.rate(mode.frequency), 3)),
    });
    let (sign, unit) = (if mode.pairing == Pairing::First { "±" } else { "" }, clock.frequency_unit());
    let frequency =
        frequency.map(|number| format!("{sign}{number} {}", unit.strip_prefix('1').unwrap_or(&unit)));
    let time = |time: f64| typeset(&number(clock.time(time), 4));
    let date = |time: f64| brief_date(&variable.job.analysis.timeline, time);
    let window = mode.window.map(|window| match date(window.start).zip(date(window.end)) {
        Some((start, end)) => format!("{start} to {end}"),
        None => format!("t = {} to {}", time(window.start), time(window.end)),
    });
    let parts = [
        frequency,
        window,
        Some(typeset(&percent(mode.contribution))),
        (!mode.included).then(|| "left out".into()),
    ];
    format!("Mode {index}: {}", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// A panel for each title and column of `stacked`, whose values are divided by `unit`.
pub fn gallery(
    variable: &Variable,
    stacked: &CMatrix,
    unit: f64,
    titles: impl Iterator<Item = String>,
    symbol: &str,
) -> Result<Sheet> {
    let side = match variable.channels() {
        Some(_) => usize::MAX,
        None if variable.canvas.is_picture() => super::side(variable, 640),
        None => 2048,
    };
    let pictures =
        variable.pictures(&stacked.columns_range(..stacked.ncols().min(SHOWN)).into(), &[], side)?;
    let mut shapes: Vec<Shape> =
        titles.zip(pictures).map(|(title, picture)| Shape { title, picture }).collect();
    shapes.iter_mut().flat_map(|shape| &mut shape.picture.values).for_each(|value| *value /= unit);
    Ok(if variable.canvas.is_picture() {
        heatmaps(variable, &shapes, symbol)
    } else {
        lines(variable, &shapes, symbol)
    })
}

fn is_complex(shape: &Shape) -> bool {
    shape.picture.values.iter().any(|value| value.im.abs() > 0.0)
}

fn heatmaps(variable: &Variable, shapes: &[Shape], symbol: &str) -> Sheet {
    let view = View { limits: variable.job.analysis.settings.view.limits, ..View::default() };
    // A real shape, such as the mean, may be of one sign, which diverging colours would wash out.
    let shading = |shape: &Shape| {
        let values = || shape.picture.values.iter().copied();
        match is_complex(shape)
            || (values().any(|value| value.re < 0.0) && values().any(|value| value.re > 0.0))
        {
            true => Shading::about_zero(Part::Real, values(), view.limits),
            false => Survey::of(std::slice::from_ref(&shape.picture), Part::Real).shading(&view),
        }
    };
    let shadings: Vec<Shading> = shapes.iter().map(shading).collect();
    let aspect = variable.canvas.aspect(&variable.region);
    let columns = match shapes.len() {
        _ if aspect > 4.5 => 1,
        count if aspect > 1.3 || count == 4 => count.min(2),
        count => count.min(3),
    };
    let mut panels = Panels {
        count: shapes.len(),
        columns,
        top: 0.0,
        left: 30.0,
        gap: 55.0,
        right: 55.0,
        size: (0.0, 0.0),
    };
    // A thin strip gets a bar taller than itself.
    let tall = panels.shaped(aspect, PAGE, 170.0).size.1.max(22.0);
    let bars: Vec<Axis> =
        shadings.iter().map(|s| Axis::new(Scale::linear(s.low, s.high), "", tall.min(110.0))).collect();
    panels.right = bars.iter().map(Axis::margin).fold(0.0, f64::max) + BAR + 4.0;
    panels.gap = panels.right + 8.0;
    let (mut panels, axes) = variable.framed(panels, 170.0);
    let size = panels.size;
    // Each panel keeps the room for its title and its bar, whatever its own shape.
    (panels.size, panels.top) = ((size.0.max(90.0), size.1.max(22.0)), 13.0);

    let mut sheet = panels.sheet(0.0);
    let part = if shapes.iter().any(is_complex) { "Re " } else { "" };
    let heading = format!("{part}{symbol} of {}{}", variable.name(), variable.slice());
    plot::title(&mut sheet, Rect { top: 15.0, ..panels.rect(0) }, &heading, 100.0);
    for (index, shape) in shapes.iter().enumerate() {
        let rect = Rect { width: size.0, height: size.1, ..panels.rect(index) };
        sheet.heatmaps.push((rect, variable.heatmap(&shape.picture, shadings[index])));
        panels.frame(&mut sheet, index, rect, &axes);
        plot::title(&mut sheet, panels.rect(index), &shape.title, panels.right);
        let bar = Rect { left: rect.right() + 4.0, width: BAR, ..panels.rect(index) };
        plot::color_bar(&mut sheet, bar, shadings[index].map, &bars[index]);
    }
    sheet
}

fn lines(variable: &Variable, shapes: &[Shape], symbol: &str) -> Sheet {
    let cells = if variable.channels().is_some() {
        variable.fields.points.clone()
    } else {
        0..shapes[0].picture.width
    };
    let names = variable.channels().filter(|names| names.len() <= BARS);
    let (title, positions) = variable.line(shapes[0].picture.width);
    let scale = |shape: &Shape| {
        let parts = shape.picture.values[cells.clone()].iter().flat_map(|value| [value.re, value.im]);
        Scale::covering(parts.chain([0.0])).padded(0.08)
    };
    let sides: Vec<Axis> = shapes.iter().map(|shape| Axis::new(scale(shape), "", 90.0)).collect();
    let left = sides.iter().map(Axis::margin).fold(0.0, f64::max);
    let columns = shapes.len().min(2);
    let mut panels = Panels {
        count: shapes.len(),
        columns,
        top: 13.0,
        left,
        gap: left + 8.0,
        right: 8.0,
        size: (0.0, 0.0),
    };
    panels.size = (panels.room(PAGE * columns as f64 / 2.0), 72.0);
    let x = Scale::covering(positions.iter().copied());
    let below = names
        .as_deref()
        .map_or_else(|| Axis::new(x, &title, panels.size.0), |names| Axis::of_names(names, panels.size.0));

    let mut sheet = panels.sheet(0.0);
    for (index, shape) in shapes.iter().enumerate() {
        let (plot, values) =
            (Plot { rect: panels.rect(index), x, y: scale(shape) }, &shape.picture.values[cells.clone()]);
        let zero = plot.at((x.from, 0.0)).1;
        let parts = [(Part::Real, BLUE), (Part::Imaginary, ORANGE)];
        let parts = &parts[..1 + usize::from(is_complex(shape))];
        sheet.line(&[(plot.rect.left, zero), (plot.rect.right(), zero)], 0.4, GRAY);
        for (place, (part, color)) in parts.iter().enumerate().rev() {
            let values = values.iter().map(|value| part.of(*value));
            if names.is_none() {
                plot.curve(&mut sheet, positions.iter().copied().zip(values), 1.0, *color);
                continue;
            }
            let (slot, before) =
                (plot.rect.width / cells.len() as f64, place as f64 - parts.len() as f64 / 2.0);
            for (cell, value) in values.enumerate().filter(|(_, value)| value.is_finite()) {
                let (width, tip) = ((0.35 * slot).min(16.0), plot.at((x.from, value)).1);
                let left = plot.rect.left + (cell as f64 + 0.5) * slot + before * width;
                sheet.fill(Rect { left, top: tip.min(zero), width, height: (tip - zero).abs() }, *color);
            }
        }
        plot::frame(&mut sheet, plot.rect, &below.bare_unless(panels.is_lowest(index)), &sides[index]);
        plot::title(&mut sheet, plot.rect, &shape.title, 6.0);
    }
    let key = if names.is_some() { Key::Patch } else { Key::Line };
    let [real, imaginary] = ["Re", "Im"].map(|part| format!("{part} {symbol}"));
    let keys = [(key, BLUE, real.as_str()), (key, ORANGE, imaginary.as_str())];
    plot::legend(&mut sheet, (left, 8.0), &keys[..1 + usize::from(shapes.iter().any(is_complex))]);
    sheet
}
