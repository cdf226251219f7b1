//! The text of `fit`, and the parts of it that the explorer shows too.

use super::dates;
use super::table::{Column, mode_columns, table};
use crate::analysis::{Analysis, Fit, Role};
use crate::settings::Rank;
use crate::source::{Geometry, list_text};
use crate::text::{cosine, counted, grouped, number, percent, printable};

/// The points of a frame: `90 × 160 points`.
pub fn describe_geometry(geometry: &Geometry) -> String {
    match geometry {
        Geometry::Channels(names) => counted(names.len(), "channel"),
        Geometry::Scattered { x, .. } => counted(x.len(), "scattered point"),
        Geometry::Grid(grid) if grid.axes.len() == 1 => counted(geometry.points(), "point"),
        Geometry::Grid(_) => {
            format!("{} points", geometry.shape().into_iter().map(grouped).collect::<Vec<_>>().join(" × "))
        }
    }
}

/// The frames in use: `100 frames, 0.2 s apart`.
pub fn describe_frames(analysis: &Analysis) -> String {
    let timeline = &analysis.timeline;
    let mut parts = vec![counted(timeline.count(Role::Fitted) + timeline.count(Role::HeldOut), "frame")];
    if timeline.runs.len() > 1 {
        parts[0] += &format!(" in {} runs", timeline.runs.len());
    }
    if timeline.unit != "frame" || timeline.dt != 1.0 {
        let about = if timeline.uneven.is_some() { " on average" } else { "" };
        parts.push(format!("{} apart{about}", analysis.clock().show_time(timeline.dt)));
    }
    parts.extend(dates::date_range(timeline).map(|range| range.join(" to ")));
    for (role, name) in [(Role::HeldOut, "held out"), (Role::Forecast, "forecast")] {
        parts.extend(
            Some(timeline.count(role))
                .filter(|count| *count > 0)
                .map(|count| format!("{} {name}", grouped(count))),
        );
    }
    parts.join(", ")
}

/// A fit in a few words, the most important first: `exact`, `rank 11 (auto)`, `error 1.15%`, ….
pub fn headline(analysis: &Analysis, index: usize) -> Vec<String> {
    let (fit, asked) = (&analysis.fits()[index], analysis.settings.fit.rank.get(index));
    let errors = fit.errors();
    let how = match asked {
        Rank::Auto => " (auto)".into(),
        Rank::Energy(share) => format!(" ({share}%)"),
        Rank::Fixed(rank) if rank == fit.rank() => String::new(),
        Rank::Fixed(_) | Rank::Full => " (full)".into(),
    };
    let left_out = fit.model().rows().filter(|(_, component)| !component.included).count();
    let parts =
        [
            (analysis.fits().len() > 1).then(|| printable(&fit.variables().join(", "))),
            Some(fit.resolved.method.name.into()),
            Some(format!("rank {}{how}", fit.rank())),
            fit.resolved.method.stepped.zip(fit.model().ladder.as_ref()).map(|(name, ladder)| {
                format!("{} of {} {name}", ladder.at, ladder.rungs.last().unwrap_or(&0))
            }),
            (fit.delays() > 1).then(|| counted(fit.delays(), "delay")),
            (left_out > 0).then(|| format!("{left_out} left out")),
            Some(format!("error {}", percent(errors.relative))),
            errors.holdout.map(|error| format!("hold-out {}", percent(error))),
            Some(format!("cosine {}", cosine(errors.cosine))),
        ];
    parts.into_iter().flatten().collect()
}

pub fn fit_text(analysis: &Analysis) -> String {
    let layout = analysis.layout();
    let mut lines = vec![
        format!("{}: {}", layout.format, list_text(layout.names())),
        format!("{}; {}", describe_geometry(&layout.geometry), describe_frames(analysis)),
    ];
    for (index, fit) in analysis.fits().iter().enumerate() {
        lines.extend([String::new(), headline(analysis, index).join(" · "), String::new()]);
        let modes = analysis.listed(fit, &analysis.settings.view);
        let mut columns = mode_columns(analysis, &modes);
        let marks = modes.iter().map(|(_, mode)| if mode.included { "" } else { "left out" }.into());
        columns.push(Column { title: "", unit: String::new(), cells: marks.collect() });
        lines.extend(table(&columns));
        lines.push(String::new());
        lines.extend(error_rows(fit).into_iter().map(|(name, value)| format!("  {name:<12}{value}")));
        let rates = fit.model().extras.get("time").is_some_and(|time| time == "continuous");
        let unit = analysis.timeline.named_unit().filter(|_| rates);
        lines.extend(unit.map(|unit| format!("  {:<12}{unit}, in the equations", "time unit")));
    }
    let choices = analysis.choices();
    if !choices.is_empty() {
        lines.extend([String::new(), "Chosen automatically".into()]);
        lines.extend(choices.iter().map(|choice| format!("  {choice}")));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// The errors in words, each with a label.
pub fn error_rows(fit: &Fit) -> Vec<(&'static str, String)> {
    let errors = fit.errors();
    let mut rows = vec![
        (
            "error",
            format!("{}; the temporal mean has {}", percent(errors.relative), percent(errors.mean_baseline)),
        ),
        (
            "cosine",
            format!(
                "{}; without the temporal mean, {}",
                cosine(errors.cosine),
                cosine(errors.centered_cosine)
            ),
        ),
        ("difference", format!("mean {}, variance {}", number(errors.mean, 4), number(errors.variance, 4))),
    ];
    if let (Some(error), Some(mean), Some(last)) =
        (errors.holdout, errors.holdout_mean_baseline, errors.holdout_last_baseline)
    {
        let [error, mean, last] = [error, mean, last].map(percent);
        rows.push(("hold-out", format!("{error}; the temporal mean has {mean}, and the last frame {last}")));
    }
    rows.extend(
        fit.clean.as_ref().map(|clean| ("clean field", format!("error {}", percent(clean.errors.relative)))),
    );
    rows.extend(fit.model().notes.iter().cloned());
    rows
}
