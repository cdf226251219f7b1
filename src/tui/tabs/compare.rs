//! The data beside what the model makes of it.

use ratatui::prelude::*;

use super::Tab;
use crate::linalg::{C64, CMatrix};
use crate::model::Model;
use crate::render::{Image, Part, Raster, Shading};
use crate::settings::Limits;
use crate::text::percent;
use crate::tui::job::Outcome;
use crate::tui::scene::Scene;
use crate::tui::state::Steering;
use crate::tui::theme::{DATA, MODEL, PINNED};
use crate::tui::widgets::heatmap::{self, Panel};
use crate::tui::widgets::plot::legend;
use crate::tui::widgets::{field, history, layout, phase};

pub const TAB: Tab = Tab {
    needs: |scene| {
        if scene.state.view() == "phase" {
            return vec![phase::job(scene)];
        }
        let difference = scene.difference_job().filter(|_| scene.state.view() == "difference");
        [scene.frame_job(), scene.probe_job(), scene.patch_job(), difference].into_iter().flatten().collect()
    },
    views: &["difference", "background", "clean", "phase"],
    hints: &["+ -", "Space", "v", "p", "w", "c", "← →", "[ ]", "Enter", "z Z", "H F"],
    offers: |scene, view| match view {
        "background" => scene.table().is_none(),
        "clean" => scene.table().is_none() && scene.fit.clean.is_some(),
        _ => true,
    },
    ..Tab::new("Compare", draw)
};

/// A mode belongs to the background if it changes by less than this, in radians, over the record.
const STILL: f64 = 1.0;

/// A field to show.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Original,
    Clean,
    Pinned,
    Model,
    Background,
}

/// A field, or its difference from another.
struct Pane {
    title: Line<'static>,
    layer: Layer,
    minus: Option<Layer>,
}

fn panes(scene: &Scene) -> Vec<Pane> {
    let pane = |title: &'static str, layer, minus| Pane { title: title.bold().into(), layer, minus };
    let summary = |name: Span<'static>, fit: &crate::analysis::Fit| {
        Line::from(vec![
            name.bold(),
            format!(" · rank {}", fit.rank()).into(),
            format!(" · {}", percent(fit.errors().relative)).into(),
        ])
    };
    let original = if scene.shading().part == Part::Magnitude { "|Original|" } else { "Original" };
    let mut panes = vec![pane(original, Layer::Original, None), pane("Reconstruction", Layer::Model, None)];
    match (scene.state.view(), &scene.fit.clean, &scene.state.pinned) {
        ("background", ..) => {
            panes[1] = pane("Background", Layer::Background, None);
            panes.push(pane("Foreground", Layer::Original, Some(Layer::Background)));
        }
        ("clean", Some(clean), _) => {
            panes.extend([
                pane("Clean field", Layer::Clean, None),
                pane("Against clean", Layer::Clean, Some(Layer::Model)),
            ]);
            panes[3].title.push_span(format!(" {}", percent(clean.errors.relative)));
        }
        (.., Some(pinned)) => {
            let fit = pinned.fits().get(scene.fit_index).unwrap_or(&pinned.fits()[0]);
            panes[1].title = summary("Now".into(), scene.fit);
            panes.insert(
                1,
                Pane { title: summary("Pinned".fg(PINNED), fit), layer: Layer::Pinned, minus: None },
            );
            panes.push(pane("Difference", Layer::Original, Some(Layer::Model)));
        }
        _ => panes.push(pane("Difference", Layer::Original, Some(Layer::Model))),
    }
    panes
}

fn coordinates(scene: &Scene, layer: Layer, channel: usize, positions: &[usize]) -> CMatrix {
    let analysis = scene.analysis;
    let background = |model: &Model, run: usize, frames: &[usize]| {
        let length = analysis.timeline.runs[run].fitted as f64;
        let mut still = model.clone();
        for component in &mut still.components {
            component.included &=
                component.eigenvalue.is_some_and(|eigenvalue| eigenvalue.rate.norm() * length < STILL);
        }
        still.prediction = None;
        still.predict(run, frames)
    };
    match layer {
        Layer::Original | Layer::Clean => analysis.recorded(channel, positions, layer == Layer::Clean),
        Layer::Pinned => {
            scene.pinned(channel, positions).unwrap_or_else(|| analysis.predicted(channel, positions))
        }
        Layer::Model => analysis.predicted(channel, positions),
        Layer::Background => analysis.along(channel, positions, background),
    }
}

/// The difference of two fields, on a scale of its own.
fn difference(scene: &Scene, raster: Raster) -> Image {
    let part = if scene.analysis.layout().variables[scene.channel].complex || scene.in_color {
        Part::Magnitude
    } else {
        Part::Real
    };
    // A small foreground is all in the extreme values.
    let limits = if scene.state.view() == "background" { Limits::Full } else { scene.view.limits };
    let shading = Shading::about_zero(part, raster.visible(), limits);
    Image::Scalar(raster, shading)
}

/// The image of a pane at the current frame, and its title.
fn image(scene: &Scene, pane: Pane) -> (Line<'static>, Option<Image>) {
    let picture =
        |layer: Layer, channel: usize| {
            let y = coordinates(scene, layer, channel, &[scene.position]);
            let known = y.iter().all(|value| !value.is_nan());
            known
                .then(|| {
                    if layer == Layer::Original {
                        scene.original(channel)
                    } else {
                        scene.picture(channel, &y)
                    }
                })
                .flatten()
        };
    let Some(minus) = pane.minus else {
        return (pane.title, scene.image(|channel| picture(pane.layer, channel)));
    };
    let refined = scene.difference_job().and_then(|job| scene.state.outcome(&job));
    if let (Some(Outcome::Pictures(pictures)), Layer::Original, Layer::Model) = (refined, pane.layer, minus)
        && let Some(picture) = pictures.first()
    {
        let raster = scene.raster(picture);
        let shading = Shading::about_zero(Part::Magnitude, raster.visible(), scene.view.limits);
        return (
            Line::from(vec!["Difference".bold(), " (rms)".into()]),
            Some(Image::Scalar(raster, shading)),
        );
    }
    let of = |channel: usize| {
        let other = scene.raster(&picture(minus, channel)?);
        Some(scene.raster(&picture(pane.layer, channel)?).map(|cell, value| value - other.values[cell]))
    };
    let length =
        |a: Raster, b: Raster| a.map(|cell, value| C64::from(value.norm().hypot(b.values[cell].norm())));
    let raster = if scene.in_color {
        (0..3).map(of).collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().reduce(length))
    } else {
        of(scene.channel)
    };
    (pane.title, raster.map(|raster| difference(scene, raster)))
}

fn draw(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let area = area.inner(Margin::new(1, 0));
    let strip = (area.height / 6).clamp(4, 10);
    match scene.table() {
        _ if scene.state.view() == "phase" => phase::compare(scene, strip, area, screen),
        Some(names) => {
            let (plots, strip) = layout::bottom(area, strip);
            history::channels(scene, names, true, plots, screen);
            history::errors(scene, strip, screen);
        }
        None if scene.canvas.is_picture() => pictures(scene, strip, area, screen),
        None => lines(scene, strip, area, screen),
    }
}

fn pictures(scene: &Scene, strip: u16, area: Rect, screen: &mut Buffer) {
    let (panes, aspect, probing) =
        (panes(scene), field::aspect(scene), scene.state.steering != Steering::Frames);
    let tiling = layout::tile(layout::bottom(area, strip).0, aspect, panes.len(), heatmap::frame);
    let below = Rect { height: tiling.rest.height + strip.min(area.height), ..tiling.rest };
    let (probe, errors) = match tiling.cells.get(panes.len()) {
        Some(cell) => (*cell, below),
        None if below.height >= 12 => layout::top(below, below.height * 3 / 5),
        None if below.width >= 100 || probing => layout::left(below, (below.width / 2).saturating_sub(1)),
        None => (Rect::ZERO, below),
    };
    for (pane, cell) in panes.into_iter().zip(&tiling.cells) {
        let cross = (!probe.is_empty() && pane.layer == Layer::Original && pane.minus.is_none() || probing)
            .then(|| field::cross(scene));
        let absent = if pane.layer == Layer::Pinned { "not in the pinned fit" } else { "not recorded" };
        let (title, image) = image(scene, pane);
        Panel { title, image, axes: None, cross, absent }.draw(scene.state.theme, aspect, *cell, screen);
    }
    history::probe(scene, true, probe, screen);
    history::errors(scene, errors, screen);
}

/// Space–time pictures, over the profiles at the current frame.
fn lines(scene: &Scene, strip: u16, area: Rect, screen: &mut Buffer) {
    let (upper, errors) = layout::bottom(area, strip);
    let (maps, plots) = layout::top(upper, upper.height * 11 / 20);
    let panes = panes(scene);
    let cells = layout::columns(maps, panes.len());
    let mut profiles = Vec::new();
    for (pane, cell) in panes.into_iter().zip(cells) {
        let positions = scene.positions(cell.width.into());
        let at = |layer, positions: &[usize]| coordinates(scene, layer, scene.channel, positions);
        let image = match pane.minus {
            Some(minus) => difference(
                scene,
                field::space_time(scene, &(at(pane.layer, &positions) - at(minus, &positions))),
            ),
            None => Image::Scalar(field::space_time(scene, &at(pane.layer, &positions)), scene.shading()),
        };
        field::draw_space_time(scene, pane.title, image, cell, screen);
        let style = match pane.layer {
            Layer::Original => Some(("data", DATA)),
            Layer::Pinned => Some(("pinned", PINNED)),
            Layer::Model | Layer::Background => Some(("model", MODEL)),
            Layer::Clean => None,
        };
        profiles.extend(
            style
                .filter(|_| pane.minus.is_none())
                .zip(scene.picture(scene.channel, &at(pane.layer, &[scene.position]))),
        );
    }
    let (profile, probe) = layout::left(plots, (plots.width / 2).saturating_sub(1));
    let lines: Vec<_> = profiles.iter().map(|((_, color), picture)| (picture, *color)).collect();
    let (legend, shading) =
        (legend(profiles.iter().map(|(style, _)| *style)), scene.state.surveys[scene.channel].full_shading());
    field::profiles(scene, "Profile".bold().into(), legend, &lines, &shading, profile, screen);
    history::probe(scene, true, probe, screen);
    history::errors(scene, errors, screen);
}
