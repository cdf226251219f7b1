//! The shapes of the modes.

use std::f64::consts::TAU;

use ratatui::prelude::*;

use super::Tab;
use crate::linalg::{C64, scale_columns};
use crate::model::Fields;
use crate::reduce::Picture;
use crate::render::Part;
use crate::text::{number, percent, printable};
use crate::tui::scene::Scene;
use crate::tui::theme::{ACCENT, MUTED};
use crate::tui::widgets::heatmap::{self, AXES_FRAME};
use crate::tui::widgets::{eigenfunction, field, history, layout, placeholder, table};

pub const TAB: Tab = Tab {
    hints: &["+ -", "↑ ↓", "v", "Space", "x", "w", "c", "[ ]", "z Z", "X", "S"],
    views: &["gallery", "real", "imaginary", "magnitude", "phase", "eigenfunction"],
    offers: |scene, view| view != "eigenfunction" || scene.fit.model().eigenfunctions.is_some(),
    needs: |scene| match scene.state.view() {
        "eigenfunction" => eigenfunction::job(scene).into_iter().collect(),
        _ => scene.patch_job(scene.analysis).into_iter().collect(),
    },
    plays_frames: false,
    ..Tab::new("Modes", draw)
};

/// Beats of playback in one cycle of a mode.
const CYCLE: usize = 32;

fn draw(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let area = area.inner(Margin::new(1, 0));
    let Some(selected) = scene.selected() else { return placeholder("no modes", area, screen) };
    match scene.state.view() {
        "gallery" => gallery(scene, selected, area, screen),
        "eigenfunction" => eigenfunction::draw(scene, title(scene, selected), area, screen),
        "real" => single(scene, selected, Part::Real, area, screen),
        "imaginary" => single(scene, selected, Part::Imaginary, area, screen),
        "magnitude" => single(scene, selected, Part::Magnitude, area, screen),
        _ => single(scene, selected, Part::Phase, area, screen),
    }
}

/// `#3 0.388 Hz · 0.57%`: its number, what it does, and its contribution.
pub fn title(scene: &Scene, index: usize) -> Line<'static> {
    let Some((_, mode)) = scene.listed.iter().find(|(listed, _)| *listed == index) else {
        return Line::default();
    };
    let duration = scene.analysis.timeline.dt * scene.analysis.timeline.length() as f64;
    let behaviour = match mode.growth_rate {
        _ if mode.eigenvalue.is_none() => String::new(),
        _ if mode.drift => " drift".into(),
        _ if (mode.frequency * duration).abs() > 1e-6 => match scene.clock.frequency_unit().as_str() {
            "1/day" | "1/year" | "1/h" | "1/min" => {
                format!(" period {}", scene.clock.show_time(1.0 / mode.frequency.abs()))
            }
            _ => format!(" {}", scene.clock.show_frequency(mode.frequency)),
        },
        growth if (growth * duration).abs() < 0.05 => " steady".into(),
        f64::NEG_INFINITY => " vanishes".into(),
        growth => format!(" growth {}", number(scene.clock.rate(growth), 3)),
    };
    let level = mode.window.map(|window| format!(" · level {}", window.level).into());
    let channel = if scene.in_color { format!("{} ", scene.variable_name()) } else { String::new() };
    let name =
        Span::from(format!("{}{channel}#{index}{behaviour}", if mode.included { "" } else { "× " })).bold();
    let name = if mode.included { name } else { name.fg(MUTED).crossed_out() };
    [name, format!(" · {}", percent(mode.contribution)).into()].into_iter().chain(level).collect()
}

/// The modes as they stand at the current frame, turned on by the playback.
fn pictures(scene: &Scene, modes: &[usize]) -> Vec<Picture> {
    let moment = scene.analysis.timeline.at(scene.position);
    let step = scene.analysis.timeline.runs[moment.run].steps.at(moment.index);
    let turn = |j: usize| {
        let rate =
            scene.fit.model().components[modes[j]].eigenvalue.map_or(0.0, |eigenvalue| eigenvalue.rate.im);
        let played = if rate.abs() > 1e-9 {
            rate.signum() * TAU * (scene.state.beats % CYCLE) as f64 / CYCLE as f64
        } else {
            0.0
        };
        C64::cis(rate * step + played)
    };
    let shapes = scene.analysis.shape_coordinates(scene.fit, scene.channel, modes);
    scene.pictures(scene.channel, &scale_columns(shapes, turn))
}

/// The shapes that are not modes, such as the effect of each control input.
fn other_fields(scene: &Scene) -> Vec<(Line<'static>, Picture)> {
    let of_set = |set: &Fields| {
        let title =
            |label: &String| Line::from(vec![set.name.bold(), format!(" · {}", printable(label)).into()]);
        let own = scene.fit.group.unstacked(&set.shapes, scene.channel);
        let pictures = scene.pictures(scene.channel, &own);
        set.labels.iter().map(title).zip(pictures).collect::<Vec<_>>()
    };
    scene.fit.model().fields.iter().flat_map(of_set).collect()
}

/// Room for as many modes as stay large enough to read, and whether it allows for axes.
fn tiling(scene: &Scene, count: usize, area: Rect) -> (layout::Tiling, bool) {
    if scene.table().is_some() {
        let (across, height) =
            ((area.width / 36).clamp(1, count as u16), field::height(scene, area).min(area.height).max(1));
        let down = (count as u16).div_ceil(across).min(area.height.saturating_sub(6) / height).max(1);
        let (cells, rest) = layout::grid(area, (across, down), height);
        return (layout::Tiling { cells, rest, picture: (0, 0) }, false);
    }
    let aspect = field::aspect(scene);
    let least = (f64::from(area.width) * 4.4 * aspect).sqrt().clamp(14.0, 72.0) as u16;
    let legible = |count: &usize| layout::tile(area, aspect, *count, heatmap::frame).picture.0 >= least;
    let count = (1..=count).rfind(legible).unwrap_or(1);
    match scene.canvas.is_picture() {
        true => heatmap::tile(area, aspect, count),
        false => (layout::tile(area, aspect, count, heatmap::frame), false),
    }
}

/// A page of modes, with the time course of the selected one where there is room.
fn gallery(scene: &Scene, selected: usize, area: Rect, screen: &mut Buffer) {
    let mut shown = other_fields(scene);
    let (others, all) = (shown.len(), shown.len() + scene.listed.len());
    let (tiling, axes) = tiling(scene, all.min(24), area);
    let row = scene.listed.iter().position(|(index, _)| *index == selected).unwrap_or(0);
    let page = tiling.cells.len().min(all).max(1);
    // They come before the modes, so the first page must hold as many as it can beside the first mode.
    let first = if row == 0 {
        (others + 1).saturating_sub(page)
    } else {
        ((others + row) / page * page).min(all - page)
    };
    let rows = &scene.listed[first.saturating_sub(others)..(first + page).saturating_sub(others)];
    let modes: Vec<usize> = rows.iter().map(|(index, _)| *index).collect();
    shown.drain(..first.min(others));
    for (index, picture) in modes.iter().zip(pictures(scene, &modes)) {
        let mut title = title(scene, *index);
        if let Some(name) = title.spans.first_mut().filter(|_| *index == selected) {
            name.style = name.style.fg(ACCENT).reversed();
        }
        shown.push((title, picture));
    }

    // A few spare rows go between the pictures, and more go to the time course.
    let mut tops: Vec<u16> = tiling.cells.iter().map(|cell| cell.y).collect();
    tops.dedup();
    let spare = if tiling.rest.height < 5 { tiling.rest.height } else { 0 };
    let mut cells = tiling.cells.iter().map(|cell| Rect {
        y: cell.y + spare * tops.partition_point(|top| *top <= cell.y) as u16 / (tops.len() as u16 + 1),
        ..*cell
    });
    for ((title, picture), cell) in shown.into_iter().zip(cells.clone()) {
        field::draw(scene, title, &picture, Part::Real, axes, cell, screen);
    }
    let room = if spare == 0 && !tiling.rest.is_empty() { Some(tiling.rest) } else { cells.nth(page) };
    history::course(scene, selected, room.unwrap_or_default(), screen);
}

fn single(scene: &Scene, mode: usize, part: Part, area: Rect, screen: &mut Buffer) {
    let (main, rest) = match scene.table() {
        Some(names) => layout::top(area, (names.len() as u16).saturating_add(2).min(area.height / 2)),
        None if scene.canvas.is_picture() => layout::beside(
            area,
            field::aspect(scene),
            AXES_FRAME,
            (28.max(area.width / 4), 5.max(area.height / 5)),
        ),
        None => layout::top(area, area.height * 3 / 5),
    };
    let mut title = title(scene, mode);
    title.spans.insert(1.min(title.spans.len()), format!(" · {}", scene.state.view()).into());
    if scene.analysis.layout().variables.len() > 1 && !scene.in_color {
        title.push_span(format!(" · {}", printable(scene.variable_name())));
    }
    if let Some(picture) = pictures(scene, &[mode]).pop() {
        field::draw(scene, title, &picture, part, true, main, screen);
    }
    let (table_width, table_height) = table::size(scene);
    let (listing, course) = match rest {
        _ if rest.height >= 16 => layout::top(rest, (table_height + 1).min(rest.height / 2)),
        _ if rest.width >= table_width + 50 => layout::left(rest, table_width + 8),
        _ => (Rect::ZERO, rest),
    };
    table::draw(scene, listing, screen);
    history::course(scene, mode, course, screen);
}
