//! The screen around the tab: the tab bar, the status line and the keys.

use ratatui::prelude::*;

use super::keymap::bindings;
use super::scene::Scene;
use super::state::{State, Steering};
use super::tabs::TABS;
use super::theme::{ACCENT, MUTED, PINNED, WARNING};
use super::widgets::{fit_spans, progress_line, shorten};
use crate::report::headline;
use crate::text::{percent, printable};

pub fn draw(state: &State, screen: &mut Buffer) {
    let log_height = if state.show_log { (screen.area.height / 3).min(12) } else { 0 };
    let rows = [1, u16::MAX, log_height, 1, 1]
        .map(|height| if height == u16::MAX { Constraint::Fill(1) } else { Constraint::Length(height) });
    let [top, body, log, status, keys] = Layout::vertical(rows).areas(screen.area);
    let scene = state.scene();
    tab_bar(state, top, screen);
    match scene.as_ref().filter(|_| !state.is_loading()) {
        Some(scene) => (state.tab().draw)(scene, body, screen),
        None => super::loading::draw(state, body, screen),
    }
    state.activity.iter().for_each(|progress| super::widgets::training::draw(progress, body, screen));
    if state.show_log {
        super::logging::draw(log, screen);
    }
    if let Some(scene) = scene.as_ref().filter(|_| !state.is_loading()) {
        match state.tab().status {
            Some(own) => own(scene, status.inner(Margin::new(1, 0)), screen),
            None => status_line(scene, status, screen),
        }
    }
    footer(state, scene.as_ref(), keys, screen);
    state.popups.iter().for_each(|popup| popup.draw(state, body.union(log), screen));
    state.theme.adapt(screen);
}

fn tab_bar(state: &State, area: Rect, screen: &mut Buffer) {
    let labels = |short: bool| -> Line {
        let label = |(index, tab): (usize, &super::tabs::Tab)| {
            let current = index == state.tab_index();
            let title = if short && !current { tab.title.get(..3).unwrap_or(tab.title) } else { tab.title };
            let style = if current { Style::new().fg(ACCENT).reversed().bold() } else { Style::new() };
            [
                Span::styled(format!(" {} ", index + 1), if current { style } else { MUTED.into() }),
                Span::styled(format!("{title} "), style),
            ]
        };
        TABS.iter().enumerate().flat_map(label).collect()
    };
    let line =
        Some(labels(false)).filter(|line| line.width() <= area.width.into()).unwrap_or_else(|| labels(true));
    let input = state
        .settings
        .read
        .inputs
        .first()
        .map(|path| path.file_name().unwrap_or(path.as_os_str()).to_string_lossy());
    let room = usize::from(area.width).saturating_sub(line.width() + 2);
    if room > 8 {
        Line::from(shorten(&printable(&input.unwrap_or_default()), room) + " ")
            .fg(MUTED)
            .right_aligned()
            .render(area, screen);
    }
    line.render(area, screen);
}

/// `rank 21,18,18` and `error 9%, 34%, 12%`, for the channels of a colour picture together.
fn joint_headline(scene: &Scene) -> Vec<String> {
    let fits = scene.analysis.fits();
    let list = |separator, item: &dyn Fn(&crate::analysis::Fit) -> String| {
        fits.iter().map(item).collect::<Vec<_>>().join(separator)
    };
    let automatic = if scene.analysis.settings.fit.rank == Default::default() { " (auto)" } else { "" };
    let parts = [
        Some(scene.fit.resolved.method.name.into()),
        Some(format!("rank {}{automatic}", list(",", &|fit| fit.rank().to_string()))),
        fits.iter()
            .any(|fit| fit.delays() > 1)
            .then(|| format!("delays {}", list(",", &|fit| fit.delays().to_string()))),
        Some(format!("error {}", list(", ", &|fit| percent(fit.errors().relative)))),
        scene.fit.errors().holdout.map(|_| {
            format!("hold-out {}", list(", ", &|fit| percent(fit.errors().holdout.unwrap_or(f64::NAN))))
        }),
    ];
    parts.into_iter().flatten().collect()
}

/// A doubt comes before all else, so it is what stays when the line is too long.
fn status_line(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let parts = if scene.fits().len() > 1 {
        joint_headline(scene)
    } else {
        headline(scene.analysis, scene.fit_index)
    };
    let mut doubts: Vec<&str> = scene.analysis.fits()[scene.fits()]
        .iter()
        .flat_map(|fit| &fit.doubts)
        .map(|doubt| doubt.text())
        .collect();
    doubts.sort_unstable();
    doubts.dedup();
    let mut right = Line::from(doubts.join("; ").fg(WARNING).bold());
    let has_room = doubts.is_empty() || area.width >= 120;
    if has_room && scene.state.activity.is_none() && scene.state.pinned.is_some() {
        right.push_span(" pinned".fg(PINNED));
    }
    right.spans.extend(scene.state.follow_sign().map(|sign| format!(" {sign}").fg(MUTED)));
    let area = area.inner(Margin::new(1, 0));
    let room = usize::from(area.width).saturating_sub(right.width() + 1);
    right.right_aligned().render(area, screen);
    fit_spans(parts.into_iter().map(|part| vec![part.bold()]), " · ", room).render(area, screen);
}

fn footer(state: &State, scene: Option<&Scene>, area: Rect, screen: &mut Buffer) {
    let hint = |(key, what): (&str, &str)| {
        vec![
            Span::from(key.replace(' ', if key.is_ascii() { "/" } else { "" })).fg(ACCENT).bold(),
            Span::from(format!(" {what}")),
        ]
    };
    let bound = |label: &str| {
        bindings().find(|binding| binding.label == label).map(|binding| (binding.label, binding.hint))
    };
    let area = area.inner(Margin::new(1, 0));
    if let Some(popup) = state.popups.last() {
        return fit_spans(popup.hints().iter().copied().map(hint), "  ", area.width.into())
            .render(area, screen);
    }
    let always =
        fit_spans([("s", "settings"), ("?", "help"), ("q", "quit")].map(hint), "  ", area.width.into());
    let room = usize::from(area.width).saturating_sub(always.width() + 2);
    let cancellable =
        scene.is_some() && (!state.is_current() || state.export.is_some() || state.seeking_best);
    let line = match (&state.activity, state.foremost_notice(), scene, state.steering) {
        (Some(progress), ..)
            if !state.is_loading() && (cancellable || progress.status().0.starts_with("Sweep")) =>
        {
            fit_spans(
                [Some(progress_line(progress, 12).spans), cancellable.then(|| hint(("Esc", "cancel")))]
                    .into_iter()
                    .flatten(),
                "  ",
                room,
            )
        }
        (_, Some(notice), ..) if notice.chars().count() > room => {
            return Line::from(shorten(&printable(notice), area.width.into())).render(area, screen);
        }
        (_, Some(notice), ..) => Line::from(printable(notice)),
        _ if !state.is_loading() && state.awaited().is_some() => Line::from(
            shorten(&format!("Waiting: {}", state.awaited().unwrap_or_default()), room).fg(WARNING),
        ),
        _ if state.is_loading() => fit_spans(
            cancellable.then_some(("Esc", "cancel")).into_iter().chain(bound("o")).map(hint),
            "  ",
            room,
        ),
        (_, _, Some(scene), Steering::Frames) => {
            let applies = |label: &&str| match *label {
                "c" => scene.channel_names().len() > 1,
                "w" => super::widgets::levels::count(scene) > 0,
                "[ ]" => scene.canvas.depth > 1,
                "Enter" | "C R" => scene.table().is_none(),
                "v" => state.tab().views.iter().filter(|view| (state.tab().offers)(scene, view)).count() > 1,
                _ => true,
            };
            let labels = state.tab().hints.iter().chain(&["m", "o", "e", "u", "i"]).copied().filter(applies);
            let stepped = scene.fit.resolved.method.stepped;
            let named = |(label, words)| (label, stepped.filter(|_| label == "+ -").unwrap_or(words));
            fit_spans(labels.filter_map(bound).map(named).map(hint), "  ", room)
        }
        (.., scene, steering) => {
            let moves = if steering == Steering::Pan { "pan" } else { "move the probe" };
            let pans = steering == Steering::Probe && scene.is_some_and(Scene::is_zoomed);
            let hints = [
                Some(("←↑↓→", moves)),
                bound("z Z"),
                pans.then_some(("Enter", "pan")),
                Some(("Esc", "back to frames")),
            ];
            fit_spans(hints.into_iter().flatten().map(hint), "  ", room)
        }
    };
    always.right_aligned().render(area, screen);
    line.render(area, screen);
}
