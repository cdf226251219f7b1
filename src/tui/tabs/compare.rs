//! The data beside what the model makes of it.

use ratatui::prelude::*;

use super::Tab;
use crate::analysis::Fit;
use crate::text::percent;
use crate::tui::job::Job;
use crate::tui::scene::Scene;
use crate::tui::state::Steering;
use crate::tui::theme::{DATA, MODEL, PINNED};
use crate::tui::widgets::heatmap::{self, Panel};
use crate::tui::widgets::layers::{Layer, Pane};
use crate::tui::widgets::plot::legend;
use crate::tui::widgets::{field, history, layout, phase};

pub const TAB: Tab = Tab {
    needs,
    views: &["difference", "background", "clean", "phase"],
    hints: &["+ -", "Space", "v", "p", "w", "c", "← →", "[ ]", "Enter", "z Z", "H F"],
    offers: |scene, view| match view {
        "background" => scene.table().is_none(),
        "clean" => scene.table().is_none() && scene.fit.clean.is_some(),
        _ => true,
    },
    ..Tab::new("Compare", draw)
};

fn needs(scene: &Scene) -> Vec<Job> {
    if scene.state.view() == "phase" {
        return vec![phase::job(scene)];
    }
    let shown = [scene.analysis].into_iter().chain(&scene.state.pinned);
    let of_each = shown.flat_map(|analysis| [scene.probe_job(analysis), scene.patch_job(analysis)]);
    let difference = scene.difference_job().filter(|_| scene.state.view() == "difference");
    [scene.frame_job()].into_iter().chain(of_each).chain([difference]).flatten().collect()
}

fn panes(scene: &Scene) -> Vec<Pane> {
    // Two fits are told apart by their methods, or else by their ranks.
    let summary = |name: Span<'static>, fit: &Fit, other: &Fit| {
        let (method, rank, error) =
            (fit.resolved.method.name, format!("rank {}", fit.rank()), percent(fit.errors().relative));
        let parts = if method == other.resolved.method.name {
            vec![rank, error]
        } else {
            vec![method.into(), error, rank]
        };
        [name.bold()].into_iter().chain(parts.iter().map(|part| format!(" · {part}").into())).collect()
    };
    let [original, model, difference] = Pane::usual(scene);
    match (scene.state.view(), &scene.fit.clean, &scene.state.pinned) {
        ("background", ..) => vec![
            original,
            Pane::new("Background", Layer::Background, None),
            Pane::new("Foreground", Layer::Original, Some(Layer::Background)),
        ],
        ("clean", Some(clean), _) => {
            let mut against = Pane::new("Against clean", Layer::Clean, Some(Layer::Model));
            against.title.push_span(format!(" {}", percent(clean.errors.relative)));
            vec![original, model, Pane::new("Clean field", Layer::Clean, None), against]
        }
        (.., Some(pinned)) => {
            let fit = pinned.fits().get(scene.fit_index).unwrap_or(&pinned.fits()[0]);
            let pinned = Pane {
                title: summary("Pinned".fg(PINNED), fit, scene.fit),
                layer: Layer::Pinned,
                minus: None,
            };
            vec![original, pinned, Pane { title: summary("Now".into(), scene.fit, fit), ..model }, difference]
        }
        _ => vec![original, model, difference],
    }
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
    let (tiling, axes) = heatmap::tile(layout::bottom(area, strip).0, aspect, panes.len());
    let below = Rect { height: tiling.rest.height + strip.min(area.height), ..tiling.rest };
    let (probe, errors) = match tiling.cells.get(panes.len()) {
        Some(cell) => (*cell, below),
        None if below.height >= 12 => layout::top(below, below.height * 3 / 5),
        None if below.width >= 100 || probing => layout::left(below, (below.width / 2).saturating_sub(1)),
        None => (Rect::ZERO, below),
    };
    for (mut pane, cell) in panes.into_iter().zip(&tiling.cells) {
        let cross = (!probe.is_empty() && pane.layer == Layer::Original && pane.minus.is_none() || probing)
            .then(|| field::cross(scene));
        let (image, absent) = (pane.image(scene, tiling.picture), pane.absent());
        let panel =
            Panel { title: pane.title, image, axes: axes.then(|| field::scales(scene)), cross, absent };
        panel.draw(scene.state.theme, aspect, *cell, screen);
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
    for (mut pane, cell) in panes.into_iter().zip(cells) {
        let image = pane.space_time(scene, (cell.width, cell.height.saturating_sub(2)));
        field::draw_space_time(scene, pane.title, image, cell, screen);
        let style = match pane.layer {
            Layer::Original => Some(("data", DATA)),
            Layer::Pinned => Some(("pinned", PINNED)),
            Layer::Model | Layer::Background => Some(("model", MODEL)),
            Layer::Clean => None,
        };
        profiles.extend(style.filter(|_| pane.minus.is_none()).zip(pane.layer.picture(scene, scene.channel)));
    }
    let (profile, probe) = layout::left(plots, (plots.width / 2).saturating_sub(1));
    let lines: Vec<_> = profiles.iter().map(|((_, color), picture)| (picture, *color)).collect();
    let (legend, shading) =
        (legend(profiles.iter().map(|(style, _)| *style)), scene.state.surveys[scene.channel].full_shading());
    field::profiles(scene, "Profile".bold().into(), legend, &lines, &shading, profile, screen);
    history::probe(scene, true, probe, screen);
    history::errors(scene, errors, screen);
}
