//! Bare `dmdx`: the explorer, or the report of `fit` where there is no terminal.

use std::io::IsTerminal;

use clap::ArgMatches;

use super::{fit, output};
use crate::error::Result;
use crate::settings::Settings;

pub fn run(_: &ArgMatches, mut settings: Settings) -> Result<()> {
    if settings.read.inputs.is_empty() {
        settings.read.inputs.push("sample:cylinder".into());
    }
    let interactive = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    if !interactive || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return fit::report(&settings, false);
    }
    let ending = crate::tui::explore(settings)?;
    ending.fault.inspect(|fault| output::complain("warning", &format!("dmdx has a fault: {fault}")));
    let printed = ending.settings.map(|settings| output::print(&(settings.command_line(None) + "\n")));
    if let Some(signal) = ending.signal {
        signal_hook::low_level::exit(128 + signal);
    }
    printed.unwrap_or(Ok(()))
}
