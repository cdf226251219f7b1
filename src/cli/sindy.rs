//! `dmdx sindy`.

use clap::{ArgMatches, Command};

use super::{Subcommand, arguments, output};
use crate::analysis::Study;
use crate::error::{Error, Result};
use crate::settings::{Channels, Settings};
use crate::{methods, report};

pub const SINDY: Subcommand = Subcommand { name: "sindy", groups: arguments::FITTING, define, run };

const FOR_FITS: &str = "dmdx fit --method sindy gives their modes and forecast";

/// Options of a fit that do not apply, each with the reason or the way out.
const REFUSED: [(&str, &str); 9] = [
    ("method", FOR_FITS),
    ("forecast", FOR_FITS),
    ("drop-modes", FOR_FITS),
    ("strouhal", FOR_FITS),
    ("channels", "they take all channels together"),
    ("center", "they have a constant term where the data needs one"),
    ("stabilize", "they have no fixed eigenvalues"),
    ("amplitudes", "they are simulated, and have none"),
    ("modes", "they have one kind of mode"),
];

fn define(command: Command) -> Command {
    let params = methods::SINDY
        .params
        .iter()
        .map(|param| format!("\n  {}={}  {}", param.name, param.default, param.help));
    command
        .about("Find sparse equations that the data obeys")
        .args([arguments::inputs(), arguments::json()])
        // The options of a fit are added later.
        .defer(|command| {
            command.mut_args(|arg| {
                if REFUSED.iter().any(|(name, _)| arg.get_id() == *name) { arg.hide(true) } else { arg }
            })
        })
        .after_help(format!("Parameters for --param, with their defaults:{}", params.collect::<String>()))
}

fn run(matches: &ArgMatches, settings: Settings) -> Result<()> {
    let given =
        |(name, _): &(&str, &str)| matches.value_source(name) == Some(clap::parser::ValueSource::CommandLine);
    if let Some((name, why)) = REFUSED.into_iter().find(given) {
        return Err(Error::invalid(format!("--{name} does not apply to equations; {why}")));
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
