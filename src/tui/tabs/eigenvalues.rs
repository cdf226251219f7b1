//! The eigenvalues, beside the mode table.

use std::f64::consts::TAU;

use ratatui::prelude::*;

use super::{Tab, Zoom};
use crate::analysis::Mode;
use crate::colormap::Colormap;
use crate::render::{Part, Pixel, Scale};
use crate::text::percent;
use crate::tui::scene::Scene;
use crate::tui::theme::{ACCENT, CHANNELS, MUTED, PINNED, WARNING};
use crate::tui::widgets::plot::{Chart, GUTTER, Plot, legend};
use crate::tui::widgets::{field, heatmap, history, layout, levels, table};

pub const TAB: Tab = Tab {
    hints: &["+ -", "↑ ↓", "x", "w", "v", "z Z", "c", "S", "f", "X", "p"],
    views: &["circle", "rates", "spectrum"],
    offers: |scene, _| has_eigenvalues(scene),
    zoom: Zoom::Plane,
    ..Tab::new("Eigenvalues", draw)
};

fn has_eigenvalues(scene: &Scene) -> bool {
    scene.fit.model().components.iter().any(|component| component.eigenvalue.is_some())
}

fn draw(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let (map, area) = match levels::count(scene) as u16 {
        0 => (Rect::ZERO, area),
        count => layout::top(area, ((area.height * 2 / 5 / count).max(1) * count + 2).min(area.height / 2)),
    };
    levels::draw(scene, map.inner(Margin::new(1, 0)), screen);
    let (area, (table_width, table_height)) =
        (Rect { x: area.x + 1, ..area }.intersection(area), table::size(scene));
    let square = 2 * area.height.saturating_sub(4) + GUTTER;
    let (plot, side) =
        layout::left(area, square.min(area.width.saturating_sub(table_width + 2)).max(area.width * 2 / 5));
    let side = Rect { x: side.x.saturating_sub(1).max(plot.right()), ..side };

    // The selected mode and its course go where a short table, or else a narrow plot, leaves room.
    let listed = match side.height {
        height if height >= table_height + 7 => table_height + 1,
        height if height > 30 => height - height / 3,
        height => height,
    };
    let (listing, under_table) = layout::top(side, listed);
    let under_table = under_table.inner(Margin::new(1, 0));
    let (shape, course) = layout::top(under_table, field::height(scene, under_table));
    let narrow = scene.state.view() == "circle" && has_eigenvalues(scene) && course.height < 5;
    let (plot, shape, course) = match layout::top(plot, plot.width.saturating_sub(GUTTER) / 2 + 4) {
        (plot, under) if narrow && shape.is_empty() && under.height >= 8 => (plot, under, Rect::ZERO),
        (plot, under) if narrow && under.height >= 4 => (plot, shape, under),
        _ => (plot, shape, if course.height < 4 { Rect::ZERO } else { course }),
    };
    if has_eigenvalues(scene) {
        scatter(scene, plot, screen)
    } else {
        contributions(scene, plot, screen)
    }
    table::draw(scene, listing, screen);

    let Some(mode) = scene.selected() else { return };
    let coordinates = scene.analysis.shape_coordinates(scene.fit, scene.channel, &[mode]);
    if let Some(picture) = scene.picture(scene.channel, &coordinates).filter(|_| shape.height >= 4) {
        field::draw(scene, super::modes::title(scene, mode), &picture, Part::Real, false, shape, screen);
    }
    history::course(scene, mode, course, screen);
}

/// What stands in for the scatter, where the modes have no eigenvalues.
fn contributions(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let points = || scene.listed.iter().map(|(index, mode)| (*index as f64, 100.0 * mode.contribution));
    let chart = Chart {
        title: Line::from(vec!["Contribution (%)".bold(), " · no eigenvalues".fg(MUTED)]),
        legend: Line::default(),
        x: Scale::counting(-0.5, scene.fit.model().components.len().max(1) as f64 - 0.5),
        y: Scale::logarithmic(points().map(|point| point.1), 12.0).padded(0.08),
        x_label: "mode".into(),
    };
    let Some(plot) = chart.draw(area, screen) else { return };
    points().for_each(|(x, y)| plot.line([(x, plot.y.from), (x, y)], MUTED, screen));
    for (point, (index, mode)) in points().zip(&scene.listed) {
        let style = if Some(*index) == scene.selected() {
            Style::new().fg(Color::Reset).bold().reversed()
        } else {
            ACCENT.into()
        };
        plot.mark(point, if mode.included { '●' } else { '×' }, style, screen);
    }
}

/// Where a mode lies in the current view.
fn place(scene: &Scene, mode: &Mode) -> (f64, f64) {
    match scene.state.view() {
        "circle" => mode.eigenvalue.map_or((f64::NAN, f64::NAN), |value| (value.re, value.im)),
        "rates" => (scene.clock.rate(mode.growth_rate), scene.clock.rate(mode.frequency)),
        _ => (scene.clock.rate(mode.frequency), mode.contribution),
    }
}

/// The scales that show all the modes, or the surroundings of the selected one.
fn scales(scene: &Scene, modes: &[Mode], area: Rect) -> (Scale, Scale) {
    let nyquist = scene.clock.rate(0.5 / scene.analysis.timeline.dt);
    let places = || modes.iter().map(|mode| place(scene, mode));
    let (x, y) = match scene.state.view() {
        "circle" => {
            let reach = 1.08 * places().map(|(re, im)| re.abs().max(im.abs())).fold(1.0, f64::max).min(4.0);
            // A cell is twice as high as it is wide, and the circle must be round.
            let shape = f64::from(area.width.saturating_sub(GUTTER).max(1))
                / f64::from(2 * area.height.saturating_sub(Chart::frame(area.height)).max(1));
            let (across, up) = (reach * shape.max(1.0), reach / shape.min(1.0));
            (Scale::linear(-across, across), Scale::linear(-up, up))
        }
        "rates" => {
            let least = 0.01 * nyquist / scene.analysis.timeline.length() as f64;
            (
                Scale::covering(places().map(|place| place.0).chain([-least, least])).padded(0.06),
                Scale::linear(-nyquist, nyquist).padded(0.04),
            )
        }
        _ => {
            let lowest = if scene.fit.model().real { 0.0 } else { -nyquist };
            (
                Scale::linear(lowest, nyquist).padded(0.03),
                Scale::logarithmic(places().map(|place| place.1), 12.0).padded(0.08),
            )
        }
    };
    let selected = scene.listed.iter().find(|(index, _)| Some(*index) == scene.selected());
    let Some(centre) = selected.map(|(_, mode)| place(scene, mode)).filter(|_| scene.view.magnify > 0) else {
        return (x, y);
    };
    let closer = |scale: Scale, centre: f64| {
        let half = (scale.to - scale.from) * 0.5f64.powi(scene.view.magnify.min(30) as i32 + 1);
        if centre.is_finite() { Scale::linear(centre - half, centre + half) } else { scale }
    };
    (closer(x, centre.0), if scene.state.view() == "spectrum" { y } else { closer(y, centre.1) })
}

/// The unit circle, or the lines of no growth and of the Nyquist frequency.
fn guides(scene: &Scene, plot: &Plot, screen: &mut Buffer) {
    let nyquist = scene.clock.rate(0.5 / scene.analysis.timeline.dt);
    match scene.state.view() {
        "circle" => {
            // Only the arc near the view, so that it stays smooth at any zoom.
            let (x, y) = (plot.x.value(0.5), plot.y.value(0.5));
            let arc = (3.0 * (plot.x.to - plot.x.from).max(plot.y.to - plot.y.from)).min(TAU);
            let angles = (0..=360).map(|step| y.atan2(x) + arc * (f64::from(step) / 360.0 - 0.5));
            plot.line(angles.map(|angle| (angle.cos(), angle.sin())), MUTED, screen);
            plot.mark((0.0, 0.0), '+', MUTED, screen);
        }
        "rates" => {
            plot.vertical(0.0, MUTED, screen);
            [-nyquist, nyquist].into_iter().for_each(|limit| plot.horizontal(limit, WARNING, screen));
        }
        _ => [-nyquist, nyquist].into_iter().for_each(|limit| plot.vertical(limit, WARNING, screen)),
    }
}

/// The listed modes as each trial of a fit's ensemble found them, with the fit's own contributions.
fn cloud(scene: &Scene, index: usize) -> Vec<(usize, Mode)> {
    let (analysis, fit) = (scene.analysis, &scene.analysis.fits()[index]);
    let (model, rows) = (fit.model(), analysis.listed(fit, scene.view));
    let trials = model.ensemble.iter().flat_map(|ensemble| &ensemble.trials);
    trials
        .flat_map(|trial| analysis.modes_of(fit, trial).into_iter().enumerate())
        .filter(|(number, _)| rows.iter().any(|(row, _)| *row == model.row_of(*number)))
        .map(|(number, mode)| (index, Mode { contribution: model.components[number].contribution, ..mode }))
        .collect()
}

fn scatter(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let (theme, analysis, view) = (scene.state.theme, scene.analysis, scene.state.view());
    // An odd number of rows puts the real axis in the middle of one, and conjugates at equal distances.
    let even = area.height.saturating_sub(1 + Chart::frame(area.height.saturating_sub(1))).is_multiple_of(2);
    let (area, key) = layout::bottom(area, 1 + u16::from(even && area.height > 11));
    let key = layout::top(key, 1).0;
    let listed = |index: usize| {
        let (fit, rows) = (&analysis.fits()[index], analysis.listed(&analysis.fits()[index], scene.view));
        let modes = analysis.modes(fit).into_iter().enumerate();
        modes
            .filter(move |(mode, _)| rows.iter().any(|(row, _)| *row == fit.model().row_of(*mode)))
            .map(move |(_, mode)| (index, mode))
    };
    let mut modes: Vec<(usize, Mode)> = scene.fits().flat_map(listed).collect();
    modes.sort_by(|a, b| a.1.contribution.total_cmp(&b.1.contribution));
    let pinned = scene
        .state
        .pinned
        .iter()
        .flat_map(|pinned| pinned.fits().get(scene.fit_index).map(|fit| pinned.modes(fit)))
        .flatten();
    let pinned: Vec<Mode> = pinned.collect();

    let frequency = format!("frequency ({})", scene.clock.frequency_unit());
    let (title, x_label) = match view {
        "circle" => ("Im λ".into(), "Re λ".into()),
        "rates" => (frequency, format!("growth ({})", scene.clock.growth_unit())),
        _ => ("contribution".into(), frequency),
    };
    let zoom =
        (scene.view.magnify > 0).then(|| format!(" · zoom {}×", 1u64 << scene.view.magnify.min(30)).into());
    let title = Line::from_iter([Span::bold(title.into())].into_iter().chain(zoom));
    let mut entries = legend((view != "circle").then_some(("Nyquist", WARNING)));
    entries
        .spans
        .extend((!pinned.is_empty()).then(|| ["  ○ ".fg(PINNED), "pinned".into()]).into_iter().flatten());
    let trials: Vec<(usize, Mode)> = scene.fits().flat_map(|fit| cloud(scene, fit)).collect();
    entries.spans.extend((!trials.is_empty()).then(|| "  ⠪ trials".into()));
    let all: Vec<Mode> =
        modes.iter().chain(&trials).map(|(_, mode)| *mode).chain(pinned.iter().copied()).collect();
    let (x, y) = scales(scene, &all, area);
    let Some(plot) = (Chart { title, legend: entries, x, y, x_label }).draw(area, screen) else { return };
    guides(scene, &plot, screen);

    // The middle of the map shows on dark and on light backgrounds.
    let strength = Scale::logarithmic(modes.iter().map(|(_, mode)| mode.contribution), 6.0);
    let pixel = |t: f64| Pixel::Mapped(Colormap::Turbo, 0.12 + 0.78 * t.clamp(0.0, 1.0));
    let color = |fit: usize, mode: &Mode| match scene.fits().len() {
        1 => theme.color(pixel(strength.fraction(mode.contribution))),
        _ => CHANNELS[fit % CHANNELS.len()],
    };
    for (fit, mode) in modes.iter().filter(|_| view == "spectrum") {
        let (x, y) = place(scene, mode);
        plot.line([(x, plot.y.from), (x, y)], color(*fit, mode), screen);
    }
    trials.iter().for_each(|(fit, mode)| plot.dots([place(scene, mode)], color(*fit, mode), screen));
    pinned.iter().for_each(|mode| plot.mark(place(scene, mode), '○', PINNED, screen));
    for (fit, mode) in &modes {
        plot.mark(place(scene, mode), if mode.included { '●' } else { '×' }, color(*fit, mode), screen);
    }
    if let Some((_, mode)) = scene.listed.iter().find(|(index, _)| Some(*index) == scene.selected()) {
        plot.mark(
            place(scene, mode),
            if mode.included { '◉' } else { '×' },
            Style::new().fg(Color::Reset).bold().reversed(),
            screen,
        );
    }

    let key_line = if scene.fits().len() > 1 {
        let entry = |fit: usize| {
            [" ● ".fg(CHANNELS[fit % CHANNELS.len()]), analysis.fits()[fit].variables().join(", ").into()]
        };
        scene.fits().flat_map(entry).collect()
    } else if theme.has_color() && scene.listed.len() > 1 {
        let room = usize::from(key.width).saturating_sub(14).min(32);
        let ramp = heatmap::labelled_ramp(&percent(strength.from), &percent(strength.to), theme, room, pixel);
        ["contribution ".fg(MUTED)].into_iter().chain(ramp).collect()
    } else {
        Line::default()
    };
    key_line.right_aligned().render(key, screen);
}
