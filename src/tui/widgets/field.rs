//! One field in the form that suits its geometry: a picture, a line, or a bar for each channel.

use ratatui::prelude::*;
use unicode_width::UnicodeWidthStr;

use super::heatmap::Panel;
use super::plot::{Chart, heading};
use super::{layout, scrolled, shorten};
use crate::linalg::C64;
use crate::reduce::Picture;
use crate::render::{Image, Part, Raster, Scale, Shading};
use crate::text::{number, printable};
use crate::tui::scene::Scene;
use crate::tui::theme::{DATA, MODEL, MUTED};

/// A picture that is narrower than this would be a single row of cells, so it is stretched.
const SLIVER: f64 = 8.0;

/// The shape of the room that a field likes, as width over height.
pub fn aspect(scene: &Scene) -> f64 {
    if scene.canvas.is_picture() {
        scene.canvas.aspect(&scene.region).clamp(1.0 / SLIVER, SLIVER)
    } else {
        2.5
    }
}

/// The rows that a field can use of an area.
pub fn height(scene: &Scene, area: Rect) -> u16 {
    match scene.table() {
        Some(names) => names.len().min(area.height.into()) as u16 + 2,
        None => {
            layout::picture_size(aspect(scene), area.width, area.height).1
                + super::heatmap::frame(area.width).1
        }
    }
}

/// The scales of the region along its columns and its rows, from left to right and bottom to top,
/// each with its name.
pub fn scales(scene: &Scene) -> [(Scale, String); 2] {
    let (region, (flip_rows, flip_columns)) = (&scene.region, scene.canvas.flips());
    let first = scene.canvas.position(region.rows.start, region.columns.start);
    let last = scene.canvas.position(region.rows.end - 1, region.columns.end - 1);
    let scale = |axis: usize, pixels: usize, reverse: bool| {
        let (from, to) = if reverse { (last[axis].1, first[axis].1) } else { (first[axis].1, last[axis].1) };
        let half = (to - from) / (2 * (pixels - 1).max(1)) as f64;
        if (2.0 * half).abs() == 1.0 {
            Scale::counting(from - half, to + half)
        } else {
            Scale::linear(from - half, to + half)
        }
    };
    [
        (scale(1, region.columns.len(), flip_columns), printable(first[1].0)),
        (scale(0, region.rows.len(), !flip_rows), printable(first[0].0)),
    ]
}

/// Where the probe lies in the region, as fractions from the top left.
pub fn cross(scene: &Scene) -> (f64, f64) {
    let (flip_rows, flip_columns) = scene.canvas.flips();
    let along = |pixel: usize, shown: &std::ops::Range<usize>, flip: bool| {
        let fraction = (pixel as f64 + 0.5 - shown.start as f64) / shown.len() as f64;
        if flip { 1.0 - fraction } else { fraction }
    };
    (
        along(scene.probe[1], &scene.region.columns, flip_columns),
        along(scene.probe[0], &scene.region.rows, flip_rows),
    )
}

/// A field on a scale of its own, as a mode is. `axes` is for a large picture.
pub fn draw(
    scene: &Scene,
    title: Line,
    picture: &Picture,
    part: Part,
    axes: bool,
    area: Rect,
    screen: &mut Buffer,
) {
    let raster = scene.raster(picture);
    let shading = Shading::of_mode(part, &raster, scene.view.limits);
    if scene.canvas.is_picture() {
        let panel = Panel {
            title,
            image: Some(Image::Scalar(raster, shading)),
            axes: axes.then(|| scales(scene)),
            ..Panel::default()
        };
        panel.draw(scene.state.theme, aspect(scene), area, screen);
        return;
    }
    let full = Shading::about_zero(part, raster.visible(), crate::settings::Limits::Full);
    match scene.table().filter(|names| names.len() == picture.width) {
        Some(names) => bars(scene, title, names, &picture.values, &full, area, screen),
        None => profiles(scene, title, Line::default(), &[(picture, DATA)], &full, area, screen),
    }
}

/// Fields along a line, between the limits of a shading.
pub fn profiles(
    scene: &Scene,
    title: Line,
    legend: Line,
    lines: &[(&Picture, Color)],
    shading: &Shading,
    area: Rect,
    screen: &mut Buffer,
) {
    let [(x, x_label), _] = scales(scene);
    let chart = Chart { title, legend, x, y: Scale::linear(shading.low, shading.high).padded(0.03), x_label };
    let Some(plot) = chart.draw(area, screen) else { return };
    for (picture, color) in lines {
        let count = scene.region.columns.len().min(2 * usize::from(plot.area.width));
        let values = scene.raster(picture).resampled(count, 1).into_iter().enumerate();
        plot.line(
            values.map(|(i, value)| (x.value((i as f64 + 0.5) / count as f64), shading.part.of(value))),
            *color,
            screen,
        );
    }
}

/// A bar from zero for each named channel.
fn bars(
    scene: &Scene,
    title: Line,
    names: &[String],
    values: &[C64],
    shading: &Shading,
    area: Rect,
    screen: &mut Buffer,
) {
    heading(title, Line::default(), area, screen);
    let rows = layout::top(area, 1).1;
    let name_width =
        names.iter().map(|name| name.width()).max().unwrap_or(0).min(usize::from(area.width) / 3);
    let room = usize::from(area.width).saturating_sub(name_width + 10);
    let cell = |value: f64| {
        (((value - shading.low) / (shading.high - shading.low)).clamp(0.0, 1.0) * room as f64).round()
            as usize
    };
    for (index, row) in scrolled(scene.column, names.len(), rows.height.into()).zip(rows.rows()) {
        let value = shading.part.of(values[index]);
        let value = if value.abs() < 1e-9 * shading.high { 0.0 } else { value };
        // What is not zero gets at least one cell, so that its sign shows.
        let zero = cell(0.0);
        let from = if value < 0.0 { cell(value).min(zero.saturating_sub(1)) } else { zero };
        let to = if value > 0.0 { cell(value).max(zero + 1).min(room) } else { zero };
        let name = shorten(&printable(&names[index]), name_width);
        let spans = [
            format!("{}{name} ", " ".repeat(name_width - name.width())).into(),
            "·".repeat(from).fg(MUTED),
            "▇".repeat(to - from).fg(if value < 0.0 { DATA } else { MODEL }),
            "·".repeat(room - to).fg(MUTED),
            format!(" {}", number(value, 3)).into(),
        ];
        Line::from(spans.to_vec()).render(row, screen);
    }
}

/// A 1-D field with time to the right and space upwards, from its pictures at evenly spread times.
pub fn space_time(scene: &Scene, pictures: &[Picture]) -> Raster {
    let height = pictures.first().map_or(1, |picture| picture.width.min(scene.region.columns.len()).min(128));
    let columns: Vec<Vec<C64>> =
        pictures.iter().map(|picture| scene.raster(picture).resampled(height, 1)).collect();
    Raster::new(columns.len(), height, |y, x| columns[x][height - 1 - y])
}

/// Draws a space–time image over the whole of an area, with the probe at the current frame.
pub fn draw_space_time(scene: &Scene, title: Line, image: Image, area: Rect, screen: &mut Buffer) {
    let (time, [space, _]) = (super::history::time_scale(scene), scales(scene));
    let cross =
        (time.0.fraction(super::history::time_of(scene, scene.position)).min(0.999), 1.0 - cross(scene).0);
    // A narrow one shares the axes of the plots under it.
    let axes = (area.width >= 44).then_some([time, space]);
    let panel = Panel { title, image: Some(image), axes, cross: Some(cross), absent: "" };
    panel.draw(scene.state.theme, f64::NAN, area, screen);
}
