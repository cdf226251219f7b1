//! The data as it was read.

use ratatui::prelude::*;

use super::Tab;
use crate::render::{Image, Part};
use crate::report::{describe_frames, describe_geometry};
use crate::text::{digits_between, number, printable};
use crate::tui::scene::Scene;
use crate::tui::theme::{DATA, MUTED};
use crate::tui::widgets::heatmap::{AXES_FRAME, Panel};
use crate::tui::widgets::{self, field, history, layout};

pub const TAB: Tab = Tab {
    needs: |scene| {
        [scene.frame_job(), scene.probe_job(scene.analysis), scene.patch_job(scene.analysis)]
            .into_iter()
            .flatten()
            .collect()
    },
    hints: &["1…6", "Space", "c", "[ ]", "Enter", "z Z", "← →", "C R"],
    ..Tab::new("Dataset", draw)
};

/// What was read and how, then what was chosen for it.
pub fn facts(scene: &Scene) -> Vec<(&'static str, String)> {
    let (analysis, layout) = (scene.analysis, scene.analysis.layout());
    let range = analysis.dataset.channels[scene.channel].range;
    let [low, high] = range.map(|limit| number(limit, digits_between(range[0], range[1]).max(4)));
    let variable = &layout.variables[scene.channel];
    let unit = variable.unit.as_deref().unwrap_or("").to_owned()
        + if variable.complex { " in each part" } else { "" };
    let name = |path: &std::path::PathBuf| {
        path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
    };
    let mut facts = vec![
        (
            "source",
            analysis.settings.read.inputs.first().map(|path| format!("{}: ", name(path))).unwrap_or_default()
                + &layout.format,
        ),
        ("shape", describe_geometry(&layout.geometry)),
        ("time", describe_frames(analysis)),
        ("range", format!("{low} to {high} {}", unit.trim())),
    ];
    let stretch = scene.canvas.aspect(&scene.region) / field::aspect(scene);
    if scene.canvas.is_picture() && stretch != 1.0 {
        let (factor, way) = if stretch > 1.0 { (stretch, "taller") } else { (1.0 / stretch, "wider") };
        facts.push(("drawn", format!("{} times {way} than it is", number(factor, 2))));
    }
    facts.extend(analysis.warnings().into_iter().map(|warning| ("warning", warning)));
    facts.extend(
        analysis
            .choices()
            .into_iter()
            .enumerate()
            .map(|(i, choice)| (if i == 0 { "chosen" } else { "" }, choice)),
    );
    facts
}

/// Shows the facts that fit whole, and says where the others are.
fn draw_facts(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let (facts, room) = (facts(scene), usize::from(area.height));
    let lines = |count: usize| widgets::facts(&facts[..count], area.width.into());
    let count = (0..=facts.len())
        .rfind(|count| lines(*count).len() + usize::from(*count < facts.len()) <= room)
        .unwrap_or(0);
    let more = (count < facts.len()).then(|| Line::from("i shows the rest, with reasons").fg(MUTED));
    Text::from_iter(lines(count).into_iter().chain(more)).render(area, screen);
}

/// The facts and one plot, side by side or one above the other.
fn facts_and(scene: &Scene, area: Rect, screen: &mut Buffer, plot: impl FnOnce(Rect, &mut Buffer)) {
    let (text, rest) = if area.width > 4 * area.height && area.width >= 70 {
        layout::left(area, (area.width * 9 / 20).min(72))
    } else {
        let lines = widgets::facts(&facts(scene), area.width.into()).len() as u16;
        let (text, rest) = layout::top(area, lines.min(area.height.saturating_sub(9).max(area.height / 2)));
        (text, layout::top(rest, 1).1)
    };
    draw_facts(scene, text, screen);
    plot(rest, screen);
}

fn draw(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let area = area.inner(Margin::new(1, 0));
    let name = match scene.shading().part {
        _ if scene.in_color => "colour".into(),
        Part::Magnitude => format!("|{}|", printable(scene.variable_name())),
        _ => printable(scene.variable_name()),
    };
    let mut title = Line::from(name.bold());
    title.spans.extend(
        (scene.canvas.depth > 1)
            .then(|| format!(" · slice {} of {}", scene.region.slice, scene.canvas.depth).into()),
    );
    title.spans.extend(history::moment(scene));
    let recorded = scene.analysis.timeline.at(scene.position).frame.is_some();

    if let Some(names) = scene.table() {
        let lines = widgets::facts(&facts(scene), area.width.into()).len() as u16;
        let (plots, text) = layout::bottom(
            area,
            lines.min(area.height / 3).min(area.height.saturating_sub(5 * names.len().min(3) as u16)),
        );
        history::channels(scene, names, false, plots, screen);
        draw_facts(scene, text, screen);
    } else if scene.canvas.is_picture() {
        let (aspect, spare) = (field::aspect(scene), (32.max(area.width / 4), 6.max(area.height / 4)));
        let (main, rest) = layout::beside(area, aspect, AXES_FRAME, spare);
        let image = scene.image(|channel| scene.original(channel)).filter(|_| recorded);
        let (axes, cross) = (Some(field::scales(scene)), Some(field::cross(scene)));
        Panel { title, image, axes, cross, absent: "not recorded" }.draw(
            scene.state.theme,
            aspect,
            main,
            screen,
        );
        facts_and(scene, rest, screen, |area, screen| history::probe(scene, false, area, screen));
    } else {
        let (upper, lower) = layout::top(area, area.height * 3 / 5);
        let (map, profile) = layout::left(upper, upper.width * 3 / 5);
        let frames = scene.analysis.recorded(scene.channel, &scene.positions(map.width.into()), false);
        let image =
            Image::Scalar(field::space_time(scene, &scene.pictures(scene.channel, &frames)), scene.shading());
        field::draw_space_time(scene, title.spans.remove(0).into(), image, map, screen);
        if let Some(picture) = scene.original(scene.channel) {
            title.spans.insert(0, "Profile".bold());
            let shading = scene.state.surveys[scene.channel].full_shading();
            field::profiles(scene, title, Line::default(), &[(&picture, DATA)], &shading, profile, screen);
        }
        facts_and(scene, lower, screen, |area, screen| history::probe(scene, false, area, screen));
    }
}
