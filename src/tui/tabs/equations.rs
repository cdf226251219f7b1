//! Sparse equations, and what a simulation makes of them.

use nalgebra::DMatrix;
use ratatui::prelude::*;
use unicode_width::UnicodeWidthStr;

use super::Tab;
use crate::analysis::Discovery;
use crate::methods::{SINDY, Trial};
use crate::render::Scale;
use crate::report::describe_trial;
use crate::settings::{self, Auto, Settings};
use crate::text::{counted, percent, printable};
use crate::tui::action::Action;
use crate::tui::job::{Job, Outcome};
use crate::tui::scene::Scene;
use crate::tui::state::State;
use crate::tui::theme::{ACCENT, DATA, MODEL, MUTED, WARNING};
use crate::tui::widgets::plot::{Chart, heading, legend};
use crate::tui::widgets::{fit_spans, history, layout, phase, placeholder, scrolled, shorten, wrapped};

pub const TAB: Tab = Tab {
    needs: |scene| vec![Job::Equations(Box::new(wanted(scene.state)), scene.fit_index)],
    intercept: Some(intercept),
    status: Some(keys),
    ..Tab::new("Equations", draw)
};

const TERMS: &str = "terms";

fn is_the_method(state: &State) -> bool {
    state.settings.fit.method.0.as_deref() == Some(SINDY.name)
}

/// The fit's own settings if its method is sindy. Of another method's, only the choice of frames applies.
fn wanted(state: &State) -> Settings {
    let Settings { read, fit, view } = state.settings.clone();
    if is_the_method(state) {
        return Settings { read, fit, ..Settings::default() };
    }
    let settings::Fit { dt, time_unit, frames, channels, equal_weight, own_units, holdout, forecast, .. } =
        fit;
    let method = Auto(Some(SINDY.name.into()));
    let mut fit = settings::Fit {
        method,
        dt,
        time_unit,
        frames,
        channels,
        equal_weight,
        own_units,
        holdout,
        forecast,
        ..Default::default()
    };
    fit.params.0.extend(view.terms.map(|terms| (TERMS.into(), terms.to_string())));
    Settings { read, fit, ..Settings::default() }
}

/// The equations that came last, which stay until the next ones do, or why there are none.
fn latest(state: &State) -> Option<&Result<Box<Discovery>, String>> {
    state
        .outcomes()
        .find_map(|(_, outcome)| if let Outcome::Equations(found) = outcome { Some(found) } else { None })
}

fn asked_terms(state: &State) -> Option<usize> {
    wanted(state).fit.params.0.get(TERMS)?.trim().parse().ok()
}

fn ask_terms(state: &mut State, terms: Option<usize>) {
    if is_the_method(state) {
        state.change(|settings| match terms {
            Some(terms) => drop(settings.fit.params.0.insert(TERMS.into(), terms.to_string())),
            None => drop(settings.fit.params.0.remove(TERMS)),
        });
    } else {
        state.settings.view.terms = terms;
    }
}

fn intercept(state: &mut State, action: Action) -> bool {
    let found = latest(state).and_then(|found| found.as_ref().ok()).map(|discovery| &discovery.found);
    let sizes = found.map(|found| (found.ladder.at, found.ladder.rungs.len(), found.equations.len()));
    match (action, sizes) {
        (Action::Rank(step), Some((shown, most, _))) => {
            // A held key keeps what is asked for ahead of what is shown.
            let terms = asked_terms(state).unwrap_or(shown).min(most).saturating_add_signed(step);
            if (1..=most).contains(&terms) {
                ask_terms(state, Some(terms));
            } else if step > 0 {
                state.notice = Some("Every term of the dictionary is in use".into());
            }
        }
        (Action::AutomaticRank, _) => ask_terms(state, None),
        (Action::Down(step), Some((.., count))) => {
            state.equation = state.equation.saturating_add_signed(step).min(count - 1)
        }
        (Action::Steer, Some(_)) if !is_the_method(state) => {
            let fit = wanted(state).fit;
            state.delays_held = false;
            state.change(|settings| settings.fit = fit);
            state.tell("The method is now sindy, so the other tabs show these equations; u goes back".into());
        }
        (Action::Rank(_) | Action::Down(_) | Action::Steer, _) => {}
        _ => return false,
    }
    true
}

fn draw(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let area = area.inner(Margin::new(1, 0));
    let discovery = match latest(scene.state) {
        Some(Ok(discovery)) => discovery,
        Some(Err(cause)) => {
            let lines = wrapped(&format!("No equations: {cause}"), area.width.into());
            let rows = area.centered_vertically(Constraint::Length(lines.len() as u16)).rows();
            return lines.iter().zip(rows).for_each(|(line, row)| placeholder(line, row, screen));
        }
        None => return placeholder("finding equations…", area, screen),
    };
    let selected = scene.state.equation.min(discovery.found.equations.len() - 1);
    let (title, rest) = layout::top(area, 1);
    heading(summary(scene.state, discovery), "unexplained".fg(MUTED).into(), title, screen);

    let lines = equations(discovery, selected, rest.width.into());
    let (listing, rest) = layout::top(rest, (lines.len() as u16).min(rest.height * 2 / 5));
    let first = lines.iter().position(|(index, _)| *index == selected).unwrap_or(0);
    for ((_, line), row) in
        lines[scrolled(first, lines.len(), listing.height.into())].iter().zip(listing.rows())
    {
        line.render(row, screen);
    }
    simulation(discovery, selected, layout::top(rest, 1).1, screen);
}

fn keys(scene: &Scene, area: Rect, screen: &mut Buffer) {
    let adopt = (!is_the_method(scene.state)).then_some(("Enter", "use on all tabs"));
    let hints = [("+-", "denser, sparser"), ("a", "automatic"), ("↑↓", "variable")].into_iter().chain(adopt);
    let hint = |(key, what): (&'static str, &str)| vec![key.fg(ACCENT).bold(), format!(" {what}").into()];
    fit_spans(hints.map(hint), "  ", area.width.into()).render(area, screen);
}

/// `7 terms (auto) · from 10 terms: polynomials to degree 2`.
fn summary(state: &State, discovery: &Discovery) -> Line<'static> {
    let found = &discovery.found;
    let how = if asked_terms(state).is_none() { " (auto)" } else { "" };
    let family = found.dictionary.split_once(": ").map_or("", |(_, family)| family);
    let variables = if found.named { "" } else { " · in POD coordinates" };
    Line::from(vec![
        format!("{}{how}", counted(found.ladder.at, "term")).bold(),
        discovery.time_unit().map_or(String::new(), |unit| format!(" · dt in {}", printable(unit))).into(),
        variables.into(),
        format!(" · {family}").into(),
    ])
}

/// The lines of all equations, each with the number of its own. A long one breaks between terms.
fn equations(discovery: &Discovery, selected: usize, width: usize) -> Vec<(usize, Line<'static>)> {
    let found = &discovery.found;
    let sides: Vec<String> = found
        .equations
        .iter()
        .map(|equation| shorten(&printable(&found.left_side(equation)), width / 3))
        .collect();
    let indent = sides.iter().map(|side| side.width()).max().unwrap_or(0);
    let (room, mut lines) = (width.saturating_sub(9), Vec::new());
    for (index, (equation, side)) in found.equations.iter().zip(sides).enumerate() {
        let pad = " ".repeat(indent - side.width());
        let side = if index == selected { side.fg(ACCENT).reversed().bold() } else { side.bold() };
        let mut own = vec![Line::from(vec![pad.into(), side, " =".into()])];
        for piece in equation.pieces() {
            let piece = shorten(&printable(&piece), room.saturating_sub(indent + 3));
            if own[own.len() - 1].width() + 1 + piece.width() > room {
                own.push(Line::from(" ".repeat(indent + 2)));
            }
            own.last_mut().into_iter().for_each(|line| line.push_span(format!(" {piece}")));
        }
        let gap = width.saturating_sub(own[0].width());
        own[0].push_span(format!("{:>gap$}", percent(equation.residual)).fg(MUTED));
        lines.extend(own.into_iter().map(|line| (index, line)));
    }
    lines
}

/// The selected variable and those after it against time, and beside them their phase plane.
fn simulation(discovery: &Discovery, selected: usize, area: Rect, screen: &mut Buffer) {
    let Discovery { found, trial, timeline, .. } = discovery;
    let (Trial { steps, data, simulated, .. }, clock, count) =
        (trial, discovery.clock(), found.equations.len());
    let (title, area) = layout::top(area, 1);
    let verdict = Span::from(format!(" {}", describe_trial(discovery)));
    let held = discovery.holdout.map_or(String::new(), |error| format!(" · hold-out {}", percent(error)));
    let verdict = if trial.blown().is_some() { verdict.fg(WARNING).bold() } else { verdict };
    let key = legend([("data", DATA), ("simulation", MODEL)]);
    heading(Line::from(vec!["The simulation".bold(), verdict, held.into()]), key, title, screen);

    let row = |values: &DMatrix<f64>, j: usize| values.row(j).iter().copied().collect::<Vec<_>>();
    let scale = |j: usize| phase::scale(row(data, j), row(simulated, j));
    let name = |j: usize| found.equations[j].variable.as_str();
    let (series, plane) = layout::left(area, if count > 1 { area.width * 11 / 20 } else { area.width });
    let times: Vec<f64> =
        steps.iter().map(|step| clock.time(timeline.runs[0].start + step * timeline.dt)).collect();
    let (x, x_label) =
        (Scale::of_time(times[0], times[times.len() - 1], &clock), history::time_label(&clock));
    let shown = scrolled(selected, count, usize::from(series.height / 6).max(1));
    for (j, cell) in shown.clone().zip(layout::rows(series, shown.len())) {
        let title = printable(name(j)).bold().into();
        let chart = Chart { title, legend: Line::default(), x, y: scale(j), x_label: x_label.clone() };
        let Some(plot) = chart.draw(cell, screen) else { continue };
        for (values, color) in [(data, DATA), (simulated, MODEL)] {
            plot.line(times.iter().copied().zip(row(values, j)), color, screen);
        }
    }
    let pair = [selected, (selected + 1) % count];
    if let Some(plot) = phase::axes("Phase", pair.map(name), Line::default(), pair.map(scale), plane, screen)
    {
        for (values, color) in [(data, DATA), (simulated, MODEL)] {
            plot.line(row(values, pair[0]).into_iter().zip(row(values, pair[1])), color, screen);
        }
    }
}
