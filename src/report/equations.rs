//! The text and the JSON of `sindy`.

use serde_json::{Value, json};

use crate::analysis::Discovery;
use crate::settings::Settings;
use crate::text::{counted, percent, printable};

/// How the simulation from the first frame fares, in a few words.
pub fn describe_trial(discovery: &Discovery) -> String {
    let (trial, clock) = (&discovery.trial, discovery.clock());
    let (start, dt) = (discovery.timeline.runs[0].start, discovery.timeline.dt);
    let time = |frame: usize| clock.show_instant(start + trial.steps[frame] * dt);
    match trial.blown() {
        Some(frame) => format!("blows up after {}, and stops there", time(frame)),
        None if trial.followed < trial.steps.len() => {
            format!("leaves the data at {}", time(trial.followed))
        }
        None => format!("has error {} up to {}", percent(trial.error), time(trial.followed - 1)),
    }
}

pub fn equations_text(discovery: &Discovery) -> String {
    let found = &discovery.found;
    let mut lines: Vec<String> = found.equations.iter().map(|equation| found.line(equation)).collect();
    let residuals = found
        .equations
        .iter()
        .map(|equation| format!("{} {}", equation.variable, percent(equation.residual)));
    let weakest = format!(
        "{}; the weakest accounts for {} of its equation",
        counted(found.ladder.at, "term"),
        percent(found.threshold)
    );
    let rows = [
        ("variables", (!found.named).then(|| "the leading POD coordinates, without the mean".into())),
        ("time unit", discovery.time_unit().map(Into::into)),
        ("kept", (found.ladder.at > 0).then_some(weakest)),
        ("dictionary", Some(found.dictionary.clone())),
        ("fitted to", Some(found.targets.clone())),
        ("unexplained", Some(residuals.collect::<Vec<_>>().join(", "))),
        ("simulation", Some(describe_trial(discovery))),
        ("hold-out", discovery.holdout.map(|error| format!("error {}", percent(error)))),
    ];
    lines.push(String::new());
    lines.extend(rows.into_iter().filter_map(|(name, value)| Some(format!("  {name:<13}{}", value?))));
    if !discovery.choices.is_empty() {
        lines.extend([String::new(), "Chosen automatically".into()]);
        lines.extend(discovery.choices.iter().map(|choice| format!("  {choice}")));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

pub fn equations_json(discovery: &Discovery, settings: &Settings) -> Value {
    let (mut object, trial) = (Value::from(discovery.found.json()), &discovery.trial);
    object["simulation"] = json!({
        "frames": trial.steps.len(),
        "followed": trial.followed,
        "blows_up_after": trial.blown(),
        "error": trial.error,
        "holdout": discovery.holdout,
    });
    object["dt"] = json!(discovery.timeline.dt);
    object["time_unit"] = json!(discovery.timeline.named_unit());
    object["command"] = json!(settings.command_line(Some("sindy")));
    object["choices"] = json!(discovery.choices);
    object["warnings"] = json!(discovery.warnings);
    object
}
