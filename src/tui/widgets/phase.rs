//! Paths through a plane of states.

use ratatui::prelude::*;

use super::plot::{Chart, Plot, legend};
use super::{history, layout, placeholder};
use crate::analysis::Role;
use crate::render::Scale;
use crate::text::printable;
use crate::tui::job::{Job, Outcome, Same};
use crate::tui::scene::Scene;
use crate::tui::theme::{DATA, FORECAST, HELD_OUT, MODEL, MUTED};

/// Covers the data, and a model as far as it stays near.
pub fn scale(data: impl IntoIterator<Item = f64>, model: impl IntoIterator<Item = f64>) -> Scale {
    let own = Scale::covering(data);
    let near = model.into_iter().filter(|value| (-0.5..=1.5).contains(&own.fraction(*value)));
    Scale::covering(near.chain([own.from, own.to])).padded(0.03)
}

/// Axes for a plane, named across and then upwards.
pub fn axes(
    title: &str,
    names: [&str; 2],
    legend: Line,
    [x, y]: [Scale; 2],
    area: Rect,
    screen: &mut Buffer,
) -> Option<Plot> {
    let [across, up] = names.map(printable);
    let title = Line::from(vec![title.to_owned().bold(), format!(" · {up} against {across}").into()]);
    Chart { title, legend, x, y, x_label: across }.draw(area, screen)
}

pub fn job(scene: &Scene) -> Job {
    Job::Portrait(Same(scene.analysis.clone()), scene.channel, scene.column, scene.window())
}

/// The data's path beside the model's, on the same axes, over the error at each frame.
pub fn compare(scene: &Scene, strip: u16, area: Rect, screen: &mut Buffer) {
    let (plots, errors) = layout::bottom(area, strip);
    history::errors(scene, errors, screen);
    let latest = scene.state.outcomes().find_map(|done| match done {
        (Job::Portrait(Same(analysis), ..), Outcome::Portrait(portrait)) => {
            Some((&analysis.timeline, portrait))
        }
        _ => None,
    });
    let Some((timeline, portrait)) = latest else {
        return placeholder("tracing the paths…", plots, screen);
    };
    let scales =
        [0, 1].map(|i| scale(portrait.data.iter().map(|p| p[i]), portrait.model.iter().map(|p| p[i])));
    let moments: Vec<_> = portrait.window.clone().map(|position| timeline.at(position)).collect();
    let role = |role: Role| match role {
        Role::Fitted => ("fitted", MODEL),
        Role::HeldOut => ("held out", HELD_OUT),
        Role::Forecast => ("forecast", FORECAST),
    };
    let roles =
        [Role::Fitted, Role::HeldOut, Role::Forecast].into_iter().filter(|role| timeline.count(*role) > 0);
    let roles: Vec<_> = roles.map(role).collect();

    for (cell, is_model) in layout::columns(plots, 2).into_iter().zip([false, true]) {
        let (title, path) = if is_model { ("Model", &portrait.model) } else { ("Data", &portrait.data) };
        let key = legend(roles.iter().copied().filter(|_| is_model && roles.len() > 1));
        let Some(plot) =
            axes(title, portrait.names.each_ref().map(String::as_str), key, scales, cell, screen)
        else {
            continue;
        };
        let mut first = 0;
        // A model may start anew where the fitted frames end, and no line joins two runs.
        for piece in moments.chunk_by(|a, b| a.run == b.run && (a.role == b.role || !is_model)) {
            let color = if is_model { role(piece[0].role).1 } else { DATA };
            plot.line(path[first..first + piece.len()].iter().map(|point| (*point).into()), color, screen);
            first += piece.len();
        }
        let now = |path: &[[f64; 2]]| path.get(scene.position.checked_sub(portrait.window.start)?).copied();
        for (point, symbol, color) in
            [(now(&portrait.data).filter(|_| is_model), '○', MUTED), (now(path), '●', Color::Reset)]
        {
            point.into_iter().for_each(|point| plot.mark(point.into(), symbol, color, screen));
        }
    }
}
