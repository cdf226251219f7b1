//! Plots against time: the probe, named channels, a mode's course and the error of each frame.

use ratatui::prelude::*;

use super::layout::rows;
use super::plot::{Chart, Plot, legend};
use super::scrolled;
use crate::analysis::{Analysis, Role};
use crate::clock::Clock;
use crate::linalg::{C64, CMatrix, mul_mixed};
use crate::render::{Part, Scale};
use crate::text::{number, percent, printable};
use crate::tui::scene::Scene;
use crate::tui::theme::{ACCENT, DATA, FORECAST, HELD_OUT, MODEL, MUTED, PINNED};

/// The most points of a line.
const SAMPLES: usize = 2048;

/// A named line, with a value for each of the scene's sampled positions.
type Series = (&'static str, Color, Vec<C64>);

/// Several runs each have a clock of their own, so they are laid out by position.
pub fn time_of(scene: &Scene, position: usize) -> f64 {
    let timeline = &scene.analysis.timeline;
    if timeline.runs.len() > 1 { position as f64 } else { scene.clock.time(timeline.at(position).time) }
}

pub fn time_scale(scene: &Scene) -> (Scale, String) {
    let (window, timeline) = (scene.window(), &scene.analysis.timeline);
    let (from, to) = (time_of(scene, window.start), time_of(scene, window.end - 1));
    match timeline.runs.len() > 1 || timeline.unit == "frame" {
        true => (Scale::counting(from, to), "frame".into()),
        false => (Scale::of_time(from, to, &scene.clock), time_label(&scene.clock)),
    }
}

pub fn time_label(clock: &Clock) -> String {
    match clock.time_unit() {
        _ if clock.dates.is_some() => "date".into(),
        "" => "t".into(),
        unit => format!("t ({unit})"),
    }
}

/// `frame 12 · 2.4 s`, with its run and role where they matter.
pub fn moment(scene: &Scene) -> Vec<Span<'static>> {
    let (timeline, layout) = (&scene.analysis.timeline, scene.analysis.layout());
    let moment = timeline.at(scene.position);
    let frame = moment.frame.map(|frame| frame - layout.runs()[moment.run].start);
    let parts = [
        (timeline.runs.len() > 1).then(|| format!("run {}", moment.run).into()),
        frame.map(|frame| format!("frame {frame}").into()),
        (moment.role == Role::HeldOut).then(|| "held out".fg(HELD_OUT)),
        frame.is_none().then(|| {
            format!("forecast +{}", moment.index + 1 - timeline.runs[moment.run].recorded).fg(FORECAST)
        }),
        (timeline.unit != "frame").then(|| scene.clock.show_instant(moment.time).into()),
    ];
    parts
        .into_iter()
        .flatten()
        .map(|part: Span| Span::styled(format!(" · {}", part.content), part.style))
        .collect()
}

/// Marks the current frame, and where the fitted frames and the record end.
fn rules(scene: &Scene, plot: &Plot, screen: &mut Buffer) {
    plot.vertical(time_of(scene, scene.position), Color::Reset, screen);
    let mut start = 0;
    for run in &scene.analysis.timeline.runs {
        for (from, to, color) in
            [(run.fitted, run.recorded, HELD_OUT), (run.recorded, run.steps.count(), FORECAST)]
        {
            if from < to {
                plot.vertical(time_of(scene, start + from), color, screen);
            }
        }
        start += run.steps.count();
    }
}

/// Recorded data sets the scale. A model may widen it, but one that diverges is cut off.
fn draw(
    scene: &Scene,
    title: Line,
    part: Part,
    series: &[Series],
    area: Rect,
    screen: &mut Buffer,
) -> Option<Plot> {
    let ((x, x_label), positions) = (time_scale(scene), scene.positions(SAMPLES));
    let recorded = series.first()?.1 == DATA;
    let leading = series.iter().take(if recorded { 1 } else { series.len() }).flat_map(|(.., values)| values);
    let own = Scale::covering(leading.map(|value| part.of(*value))).padded(0.5);
    let values = series.iter().flat_map(|(.., values)| values).map(|value| part.of(*value));
    let y = Scale::covering(
        values.map(|value| if value.is_nan() { value } else { value.max(own.from).min(own.to) }),
    )
    .padded(0.03);
    let named = series
        .iter()
        .filter(|(name, ..)| series.len() > 1 && !name.is_empty())
        .map(|(name, color, _)| (*name, *color));
    let plot = Chart { title, legend: legend(named), x, y, x_label }.draw(area, screen)?;
    let timeline = &scene.analysis.timeline;
    for (index, (_, color, values)) in series.iter().enumerate() {
        let points: Vec<_> = positions
            .iter()
            .zip(values)
            .map(|(at, value)| (timeline.at(*at).run, (time_of(scene, *at), part.of(*value))))
            .collect();
        for run in points.chunk_by(|a, b| a.0 == b.0) {
            let points = run.iter().map(|(_, point)| *point);
            // Without colours, dots tell the data from the model.
            let dotted = index == 0 && recorded && series.len() > 1 && !scene.state.theme.has_color();
            if dotted { plot.dots(points, *color, screen) } else { plot.line(points, *color, screen) }
        }
    }
    rules(scene, &plot, screen);
    Some(plot)
}

/// The pinned and the current fit if they are `wanted`, each with its coordinates at the sampled positions.
fn models<'a>(scene: &Scene<'a>, wanted: bool) -> Vec<(&'static str, Color, &'a Analysis, CMatrix)> {
    if !wanted {
        return Vec::new();
    }
    let (positions, current) = (scene.positions(SAMPLES), &**scene.analysis);
    let pinned = scene.pinned(scene.channel, &positions).map(|(of, y)| ("pinned", PINNED, of, y));
    pinned
        .into_iter()
        .chain([("model", MODEL, current, current.predicted(scene.channel, &positions))])
        .collect()
}

/// Puts the edges of the 95% band behind the last series, which is the model, if that has a band.
fn add_band(scene: &Scene, series: &mut Vec<Series>, value: impl Fn(&CMatrix) -> CMatrix) {
    // Its width changes slowly, and each position costs a prediction by every trial.
    let positions = scene.positions(SAMPLES);
    let stride = positions.len().div_ceil(128);
    let some: Vec<usize> = positions.into_iter().step_by(stride).collect();
    let Some(widths) = scene.analysis.band(scene.channel, &some, value) else { return };
    let (last, magnitude) = (series.len() - 1, scene.shading().part == Part::Magnitude);
    for (name, side) in [("95%", 1.0), ("", -1.0)] {
        let edge = |(j, value): (usize, &C64)| match side * widths[j / stride] {
            shift if magnitude => C64::from((value.norm() + shift).max(0.0)),
            shift => value + shift,
        };
        let values = series[series.len() - 1].2.iter().enumerate().map(edge).collect();
        series.insert(last, (name, MUTED, values));
    }
}

/// The values at the probe, and what the model makes of them.
pub fn probe(scene: &Scene, with_model: bool, area: Rect, screen: &mut Buffer) {
    let Some((values, row)) = scene.probed(scene.analysis) else { return };
    let recorded = |position| {
        scene.analysis.timeline.at(position).frame.map_or(C64::from(f64::NAN), |frame| values[frame])
    };
    let recorded: Vec<C64> = scene.positions(SAMPLES).into_iter().map(recorded).collect();
    let place = scene
        .canvas
        .position(scene.probe[0], scene.probe[1])
        .into_iter()
        .rev()
        .take(1 + usize::from(scene.canvas.is_picture()));
    let place: Vec<String> =
        place.map(|(axis, at)| format!("{} {}", printable(axis), number(at, 4))).collect();
    let masked = if recorded.iter().all(|value| value.is_nan()) { " · masked" } else { "" };
    let channel = if scene.analysis.layout().variables.len() > 1 {
        format!(" · {}", printable(scene.variable_name()))
    } else {
        String::new()
    };
    let title = Line::from(vec![
        "Probe".bold(),
        format!(" {}", place.join(", ")).into(),
        channel.into(),
        masked.into(),
    ]);
    let models = models(scene, with_model).into_iter().filter_map(|(name, color, of, y)| {
        Some((name, color, mul_mixed(&scene.probed(of)?.1, &y).as_slice().to_vec()))
    });
    let mut series: Vec<Series> = [("data", DATA, recorded)].into_iter().chain(models).collect();
    if with_model {
        add_band(scene, &mut series, |y| mul_mixed(row, y));
    }
    draw(scene, title, scene.shading().part, &series, area, screen);
}

/// A plot for each named channel, or for as many around the selected one as fit.
pub fn channels(scene: &Scene, names: &[String], with_model: bool, area: Rect, screen: &mut Buffer) {
    let recorded = scene.analysis.recorded(scene.channel, &scene.positions(SAMPLES), false);
    let lines: Vec<_> = [("data", DATA, &**scene.analysis, recorded)]
        .into_iter()
        .chain(models(scene, with_model))
        .map(|(name, color, of, y)| (name, color, scene.pictures_in(of, scene.channel, &y)))
        .collect();
    let shown = scrolled(scene.column, names.len(), usize::from(area.height / 5).max(1));
    for (column, area) in shown.clone().zip(rows(area, shown.len())) {
        let of = |pictures: &[crate::reduce::Picture]| {
            pictures.iter().map(|picture| picture.values[column * picture.width / names.len()]).collect()
        };
        let mut series: Vec<Series> =
            lines.iter().map(|(name, color, pictures)| (*name, *color, of(pictures))).collect();
        if with_model {
            add_band(scene, &mut series, |y| {
                CMatrix::from_vec(1, y.ncols(), of(&scene.pictures(scene.channel, y)))
            });
        }
        let marked = column == scene.column && (shown.len() < names.len() || scene.analysis.fits().len() > 1);
        let mut title =
            Line::from(printable(&names[column]).bold().fg(if marked { ACCENT } else { Color::Reset }));
        if shown.len() < names.len() {
            title.push_span(format!(" ({} of {})", column + 1, names.len()).fg(MUTED));
        }
        title.spans.extend(moment(scene).into_iter().filter(|_| column == shown.start && !with_model));
        draw(scene, title, scene.shading().part, &series, area, screen);
    }
}

/// The time course of one mode.
pub fn course(scene: &Scene, mode: usize, area: Rect, screen: &mut Buffer) {
    let moments: Vec<_> =
        scene.positions(SAMPLES).into_iter().map(|position| scene.analysis.timeline.at(position)).collect();
    let of_run = |run: &[crate::analysis::Moment]| {
        scene.fit.model().course(mode, run[0].run, &run.iter().map(|moment| moment.index).collect::<Vec<_>>())
    };
    let values: Vec<C64> = moments
        .chunk_by(|a, b| a.run == b.run)
        .flat_map(of_run)
        .map(|value| value * scene.fit.group.unit)
        .collect();
    let mut series = vec![("real part", MODEL, values.clone())];
    if values.iter().any(|value| value.im.abs() > 1e-9 * value.re.abs()) {
        series.insert(0, ("envelope", MUTED, values.iter().map(|value| C64::from(value.norm())).collect()));
    }
    draw(scene, "Time course".bold().into(), Part::Real, &series, area, screen);
}

/// The time line: each frame's error, coloured by what the fit knew of it.
pub fn errors(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let (timeline, window, (x, x_label)) = (&scene.analysis.timeline, scene.window(), time_scale(scene));
    let fits = &scene.analysis.fits()[scene.fits()];
    let error = |position: usize| {
        (fits.iter().map(|fit| fit.scored.frame_errors[position].powi(2)).sum::<f64>() / fits.len() as f64)
            .sqrt()
    };
    let largest = window.clone().map(error).fold(0.0, f64::max).min(10.0);
    let factor = if largest > 1e-5 { 100.0 } else { 1.0 };

    let mut title = Line::from(if factor > 1.0 { "Error (%)" } else { "Error" }.bold());
    title.spans.extend(moment(scene));
    title.spans.extend(
        Some(error(scene.position))
            .filter(|error| !error.is_nan())
            .map(|error| format!(" · {}", percent(error)).into()),
    );
    let roles = [
        (Role::Fitted, "fitted", ACCENT),
        (Role::HeldOut, "held out", HELD_OUT),
        (Role::Forecast, "forecast", FORECAST),
    ];
    let present = roles
        .iter()
        .filter(|(role, ..)| timeline.count(*role) > 0 && timeline.count(Role::Fitted) < timeline.length());
    let chart = Chart {
        title,
        legend: legend(present.map(|(_, name, color)| (*name, *color))),
        x,
        y: Scale::linear(0.0, factor * largest.max(1e-16)),
        x_label,
    };
    let Some(plot) = chart.draw(area, screen) else { return };

    // Each column shows the worst of its frames, or the last frame before it.
    let mut worst: Vec<Option<usize>> = vec![None; plot.area.width.into()];
    for position in window {
        let Some(column) = plot.column(time_of(scene, position)) else { continue };
        let slot = &mut worst[usize::from(column - plot.area.x)];
        *slot = slot
            .filter(|other| {
                *other == scene.position || (position != scene.position && error(*other) > error(position))
            })
            .or(Some(position));
    }
    let bar = |column: usize| {
        let position = *worst[..=column].iter().flatten().next_back()?;
        let role = roles.iter().find(|(role, ..)| *role == timeline.at(position).role)?;
        Some((factor * error(position).max(0.0), if position == scene.position { MODEL } else { role.2 }))
    };
    plot.bars(bar, screen);
    rules(scene, &plot, screen);
}
