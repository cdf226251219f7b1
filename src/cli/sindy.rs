//! `dmdx sindy`.

use clap::{ArgMatches, Command};

use super::{Subcommand, arguments, output};
use crate::analysis::Study;
use crate::error::{Error, Result};
use crate::settings::{Channels, Settings};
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
    let discovery = output::with_progress(|progress| Study::default().equations(&joint, 0, progress))?;
    if matches.get_flag("json") {
        output::print_json(&report::equations_json(&discovery, &settings))?;
    } else {
        output::print(&report::equations_text(&discovery))?;
    }
    discovery.warnings.iter().for_each(|warning| output::complain("warning", warning));
    Ok(())
}
