//! `dmdx sindy`.

use clap::{ArgMatches, Command};

use super::{Subcommand, arguments, output};
use crate::analysis::Study;
use crate::error::{Error, Result};
use crate::settings::{Channels, Settings, TimeAxis};
use crate::source::Layout;
use crate::{methods, report};

pub const SINDY: Subcommand = Subcommand { name: "sindy", groups: arguments::FITTING, define, run };

/// Options that concern modes or forecasts, which only `dmdx fit --method sindy` gives.
const ONLY_FOR_FITS: [&str; 9] = [
    "method",
    "forecast",
    "drop-modes",
    "strouhal",
    "channels",
    "center",
    "stabilize",
    "amplitudes",
    "modes",
];

fn define(command: Command) -> Command {
    let params = methods::SINDY
        .params
        .iter()
        .map(|param| format!("\n  {}={}  {}", param.name, param.default, param.help));
    command
        .about("Find sparse equations that the data obeys")
        .args([arguments::inputs(), arguments::json()])
        .after_help(format!("Parameters for --param, with their defaults:{}", params.collect::<String>()))
}

fn run(matches: &ArgMatches, settings: Settings) -> Result<()> {
    let given = |name: &&str| matches.value_source(name) == Some(clap::parser::ValueSource::CommandLine);
    if let Some(name) = ONLY_FOR_FITS.into_iter().find(given) {
        return Err(Error::invalid(format!(
            "--{name} does not apply to equations; dmdx fit --method sindy gives their modes and forecast"
        )));
    }
    let mut joint = settings.clone();
    joint.fit.channels = Channels::Joint;
    let discovery = output::with_progress(|progress| {
        let mut study = Study::default();
        let turned = joint.read.time_axis == TimeAxis::Auto
            && is_a_table(study.source(&joint.read, progress)?.layout());
        if turned {
            joint.read.time_axis = TimeAxis::First;
        }
        let mut discovery = study.equations(&joint, 0, progress)?;
        discovery.choices.extend(
            turned.then(|| "time is the first axis, because the last is too short for equations".into()),
        );
        Ok(discovery)
    })?;
    if matches.get_flag("json") {
        output::print_json(&report::equations_json(&discovery, &settings))?;
    } else {
        output::print(&report::equations_text(&discovery))?;
    }
    discovery.warnings.iter().for_each(|warning| output::complain("warning", warning));
    Ok(())
}

/// A long matrix with few columns is read as a few frames of a field, which no equation could come from.
fn is_a_table(layout: &Layout) -> bool {
    matches!(layout.geometry.shape()[..], [points] if layout.frames < 10 && points > 10 * layout.frames)
}
