//! How many modes to keep: the singular values, and the errors against rank.

use ratatui::prelude::*;

use super::Tab;
use crate::analysis::{Fit, Role, Sweep, SweepPoint};
use crate::render::Scale;
use crate::text::{number, printable};
use crate::tui::scene::Scene;
use crate::tui::theme::{ACCENT, CHANNELS, DATA, HELD_OUT, MODEL, MUTED, WARNING};
use crate::tui::widgets::heatmap::{self, Panel};
use crate::tui::widgets::layers::{Layer, Pane};
use crate::tui::widgets::plot::{Chart, GUTTER, legend};
use crate::tui::widgets::{self, field, history, layout, placeholder};

pub const TAB: Tab = Tab {
    needs: |scene| scene.patch_job(scene.analysis).into_iter().chain([scene.sweep_job()]).collect(),
    hints: &["+ -", "a", "b", "r", "c", "v", "d D", "H F"],
    views: &["values", "energy"],
    ..Tab::new("Singular values", draw)
};

fn draw(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let area = area.inner(Margin::new(1, 0));
    let (upper, lower) = layout::top(area, area.height * if scene.fits().len() > 1 { 12 } else { 11 } / 20);
    let side = (area.width / 3).max(26).min(area.width / 2);
    let (spectra, side) = layout::left(upper, area.width.saturating_sub(side + 2));
    for (index, area) in scene.fits().zip(layout::rows(spectra, scene.fits().len())) {
        let several = scene.analysis.fits().len() > 1;
        spectrum(
            scene,
            &scene.analysis.fits()[index],
            if several { CHANNELS[index % CHANNELS.len()] } else { ACCENT },
            area,
            screen,
        );
    }
    summary(scene, side, screen);
    let (errors, cosines) = layout::left(lower, spectra.width.min(lower.width * 3 / 5));
    match scene.sweeps() {
        Some(sweeps) => {
            error_plot(scene, sweeps, errors, screen);
            cosine_plot(scene, sweeps, cosines, screen);
        }
        None => placeholder("errors against rank are on their way", lower, screen),
    }
}

/// A bar for each singular value. Where there are too many, each bar stands for several.
fn spectrum(scene: &Scene, fit: &Fit, color: Color, area: Rect, screen: &mut Buffer) {
    let (spectrum, rank, energy) =
        (&fit.resolved.singular_values, fit.rank(), scene.state.view() == "energy");
    let room = usize::from(area.width.saturating_sub(GUTTER)).max(1);
    // Values that are only rounding need no more than a glance.
    let count = spectrum.values.len().min(spectrum.numerical_rank * 3 / 2 + 3).max(1);
    let shown = count.min(room * count.min(rank + room / 8).div_ceil(room).max(1));
    let x = Scale::counting(0.5, 0.5 + shown as f64);

    let value = |index: usize| {
        if energy {
            100.0 * spectrum.energy(index + 1)
        } else {
            spectrum.values.get(index).copied().unwrap_or(0.0)
        }
    };
    let threshold = spectrum.threshold.filter(|_| !energy);
    let y = match energy {
        true => Scale::linear((value(0) - 0.1 * (100.0 - value(0))).max(0.0), 100.0),
        // The noise floor stands a row above the axis, so that its bars show under the threshold.
        false => {
            let mut y = Scale::logarithmic((0..shown).map(value).chain(threshold), 17.0).padded(0.02);
            y.from = y.value(-1.0 / f64::from(area.height.max(7) - 4));
            y
        }
    };
    let name = if scene.analysis.fits().len() > 1 {
        format!(" · {}", printable(&fit.variables().join(", ")))
    } else {
        String::new()
    };
    let cut = if spectrum.cut { format!(" · cut at {}", spectrum.values.len()) } else { String::new() };
    let title = Line::from(vec![
        if energy { "Cumulative energy (%)" } else { "Singular values" }.bold(),
        name.into(),
        cut.into(),
    ]);
    let entries = [Some(("kept", color)), threshold.map(|_| ("noise", WARNING))];
    let chart = Chart { title, legend: legend(entries.into_iter().flatten()), x, y, x_label: "index".into() };
    let Some(plot) = chart.draw(area, screen) else { return };
    let index_at = |column: usize| column * shown / usize::from(plot.area.width);
    let bar = |column: usize| {
        let (index, gap) = (index_at(column), room >= 3 * shown && index_at(column + 1) != index_at(column));
        (index < shown && !gap).then(|| (value(index), if index < rank { color } else { MUTED }))
    };
    plot.bars(bar, screen);
    if !scene.state.theme.has_color() {
        let dropped = plot.area.positions().filter(|cell| index_at((cell.x - plot.area.x).into()) >= rank);
        for cell in dropped {
            if screen[cell].symbol() != " " {
                screen[cell].set_char('·');
            }
        }
    }
    if let Some(threshold) = threshold {
        plot.horizontal(threshold, WARNING, screen);
        // It would be lost among the bars that reach into its row.
        let below = spectrum.above_noise().unwrap_or(0).max(rank)..shown;
        let columns = (0..plot.area.width).filter(|column| below.contains(&index_at((*column).into())));
        for cell in columns.filter_map(|column| Some((plot.area.x + column, plot.row(threshold)?))) {
            screen[cell].set_char('╌').set_fg(WARNING);
        }
    }
}

/// What this rank keeps, and how its reconstruction looks.
fn summary(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let (fit, frames) = (scene.fit, scene.analysis.timeline.count(Role::Fitted));
    let (spectrum, points) = (&fit.resolved.singular_values, fit.group.points());
    let left_out = 1.0 - spectrum.energy(fit.rank());
    let digits = (2.0 - left_out.max(1e-9).log10()).max(3.0) as usize;
    let mut rows = vec![
        ("energy", format!("{}%", number(100.0 * spectrum.energy(fit.rank()), digits))),
        (
            "compression",
            format!(
                "{} : 1",
                number((points * frames) as f64 / (fit.rank().max(1) * (points + 2)) as f64, 3)
            ),
        ),
    ];
    rows.extend(
        spectrum.above_noise().map(|count| ("above noise", format!("{count} of {}", spectrum.count))),
    );
    let mut lines = widgets::facts(&rows, area.width.into());
    let reasons = fit
        .resolved
        .choices
        .iter()
        .flat_map(|(what, why)| widgets::wrapped(&format!("{what}: {why}"), area.width.into()));
    let reasons: Vec<Line> = reasons.map(Line::from).collect();
    if lines.len() + reasons.len() + 6 <= area.height.into() {
        lines.extend(reasons);
    }
    let room = layout::bottom(area, lines.len() as u16).0;
    let each =
        if scene.canvas.is_picture() { field::height(scene, room).min(room.height) } else { room.height };
    // A long picture leaves room for the original above it, and for their difference below.
    let count = (room.height / each.max(1)).clamp(1, 3);
    let (pictures, text) = layout::top(area, count * each);
    Text::from(lines).render(text, screen);

    if let Some(names) = scene.table() {
        history::channels(scene, names, true, pictures, screen);
    } else if scene.canvas.is_picture() {
        let (panes, aspect) =
            (Pane::usual(scene).into_iter().skip(usize::from(count == 1)), field::aspect(scene));
        for (mut pane, cell) in panes.zip(layout::rows(pictures, count.into())) {
            let size =
                layout::picture_size(aspect, cell.width, each.saturating_sub(heatmap::frame(cell.width).1));
            let (image, absent) = (pane.image(scene, size), pane.absent());
            let panel = Panel { title: pane.title, image, absent, ..Panel::default() };
            panel.draw(scene.state.theme, aspect, cell, screen);
        }
    } else if let [Some(original), Some(model)] =
        [Layer::Original, Layer::Model].map(|layer| layer.picture(scene, scene.channel))
    {
        let (title, lines) = ("Reconstruction".bold().into(), [(&original, DATA), (&model, MODEL)]);
        let shading = scene.state.surveys[scene.channel].full_shading();
        field::profiles(scene, title, Line::default(), &lines, &shading, pictures, screen);
    }
}

/// A name, a colour, and what to plot of a fit.
type Measure<'a> = (&'a str, Color, fn(&SweepPoint) -> Option<f64>);

/// A named curve against rank, and the fit whose rank it marks.
struct Curve<'a> {
    name: &'a str,
    color: Color,
    points: Vec<(f64, f64)>,
    marks: Option<usize>,
    /// Without colours, only the main curve is a line.
    dotted: bool,
}

/// One curve for each fit that is shown, and for a single fit some further ones.
fn curves<'a>(scene: &'a Scene, sweeps: &[Sweep], measures: &[Measure<'a>]) -> Vec<Curve<'a>> {
    let curve = |index: usize, (name, color, measure): Measure<'a>, marked: bool| Curve {
        name,
        color,
        points: sweeps[index]
            .ranks
            .iter()
            .filter_map(|point| Some((point.rank as f64, measure(point)?)))
            .collect(),
        dotted: !marked && !scene.state.theme.has_color(),
        marks: marked.then(|| scene.analysis.fits()[index].size()),
    };
    let fits = scene.analysis.fits();
    let curves: Vec<Curve> = match scene.fits() {
        one if one.len() == 1 => {
            measures.iter().enumerate().map(|(i, measure)| curve(one.start, *measure, i == 0)).collect()
        }
        all => all
            .map(|index| {
                curve(
                    index,
                    (&fits[index].variables()[0], CHANNELS[index % CHANNELS.len()], measures[0].2),
                    true,
                )
            })
            .collect(),
    };
    curves.into_iter().filter(|curve| !curve.points.is_empty()).collect()
}

fn draw_curves(scene: &Scene, title: &str, curves: &[Curve], y: Scale, area: Rect, screen: &mut Buffer) {
    let last = curves.iter().filter_map(|curve| curve.points.last()).map(|point| point.0).fold(2.0, f64::max);
    let legend = legend(curves.iter().map(|curve| (curve.name, curve.color)));
    let chart = Chart {
        title: title.bold().into(),
        legend,
        x: Scale::counting(0.5, last + 0.5),
        y,
        x_label: scene.fit.resolved.method.stepped.unwrap_or("rank").into(),
    };
    let Some(plot) = chart.draw(area, screen) else { return };
    for curve in curves.iter().rev() {
        let points = curve.points.iter().copied();
        if curve.dotted {
            plot.dots(points, curve.color, screen)
        } else {
            plot.line(points, curve.color, screen)
        }
    }
    for curve in curves {
        if let Some(point) = curve.points.iter().find(|point| Some(point.0 as usize) == curve.marks) {
            plot.vertical(point.0, MUTED, screen);
            plot.mark(*point, '●', curve.color, screen);
        }
    }
}

fn error_plot(scene: &Scene, sweeps: &[Sweep], area: Rect, screen: &mut Buffer) {
    let measures: [Measure; 3] = [
        ("fit", MODEL, |point| Some(point.error.relative)),
        ("hold-out", HELD_OUT, |point| point.error.holdout),
        ("POD", MUTED, |point| point.pod_bound.filter(|bound| *bound > 1e-14)),
    ];
    let curves = curves(scene, sweeps, &measures);
    // A forecast that diverges would flatten all the rest.
    // So would the drop to rounding at full rank.
    let floor = 1e-3 * scene.fit.errors().relative;
    let values = curves
        .iter()
        .flat_map(|curve| &curve.points)
        .map(|point| point.1.min(10.0))
        .filter(|error| *error > floor);
    draw_curves(
        scene,
        if area.width < 44 { "Error" } else { "Relative error" },
        &curves,
        Scale::logarithmic(values, 17.0).padded(0.05),
        area,
        screen,
    );
}

fn cosine_plot(scene: &Scene, sweeps: &[Sweep], area: Rect, screen: &mut Buffer) {
    let curves = curves(
        scene,
        sweeps,
        &[
            ("all", MODEL, |point| Some(point.error.cosine)),
            ("less mean", DATA, |point| Some(point.error.centered_cosine)),
        ],
    );
    let lowest = curves.iter().flat_map(|curve| &curve.points).map(|point| point.1).fold(0.999, f64::min);
    draw_curves(scene, "Cosine", &curves, Scale::linear(lowest, 1.0).padded(0.04), area, screen);
}
