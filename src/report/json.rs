//! The JSON of `fit`. Numbers that are not finite become `null`.

use serde_json::{Value, json};

use super::dates;
use crate::analysis::{Analysis, Fit, Role};

pub fn fit_json(analysis: &Analysis) -> Value {
    let (layout, timeline) = (analysis.layout(), &analysis.timeline);
    json!({
        "command": analysis.replay().command_line(Some("fit")),
        "input": {
            "points": layout.geometry.points(),
            "frames": timeline.count(Role::Fitted) + timeline.count(Role::HeldOut),
            "shape": layout.geometry.shape(),
            "masked": analysis.dataset.masked(),
            "interpolated": analysis.dataset.interpolated(),
            "dt": timeline.dt,
            "time_unit": timeline.named_unit(),
            "time_origin": dates::time_origin(layout, timeline),
            "date_range": dates::date_range(timeline),
            "variables": layout.names(),
            "runs": timeline.runs.len(),
            "held_out": timeline.count(Role::HeldOut),
            "forecast": timeline.count(Role::Forecast),
        },
        "fits": analysis.fits().iter().map(|fit| one_fit(analysis, fit)).collect::<Vec<_>>(),
        "choices": analysis.choices(),
        "warnings": analysis.warnings(),
    })
}

fn one_fit(analysis: &Analysis, fit: &Fit) -> Value {
    let spectrum = &fit.resolved.singular_values;
    let mut singular_values = spectrum.values.clone();
    if !spectrum.cut {
        singular_values.resize(spectrum.count, 0.0);
    }
    let mut object = json!({
        "variables": fit.variables(),
        "method": fit.resolved.method.name,
        "rank": fit.rank(),
        "delays": fit.delays(),
        "singular_values": singular_values,
        "noise_threshold": spectrum.threshold,
        "modes": analysis.modes(fit),
        "error": fit.errors(),
    });
    if let Some(clean) = &fit.clean {
        object["clean_error"] = json!(clean.errors);
    }
    fit.model().extras.iter().for_each(|(name, value)| object[name] = value.clone());
    object
}

/// JSON as it is printed and saved. The serializer leaves some control characters as they are, so they are escaped here.
pub fn json_text(value: &Value) -> String {
    let mut text = String::new();
    for c in format!("{value:#}\n").chars() {
        if c != '\n' && crate::text::is_obeyed(c) {
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text
}
