//! `dmdx info`.

use clap::ArgMatches;

use super::{Subcommand, arguments, output};
use crate::error::Result;
use crate::report::Info;
use crate::settings::{Group, Settings};

pub const INFO: Subcommand = Subcommand {
    name: "info",
    groups: &[Group::Input, Group::Sample, Group::Machine],
    define: |command| {
        command
            .about("Say what the inputs hold, and how they would be read")
            .args([arguments::inputs(), arguments::json()])
    },
    run,
};

fn run(matches: &ArgMatches, settings: Settings) -> Result<()> {
    let info = output::with_progress(|progress| Info::new(&settings, progress))?;
    if matches.get_flag("json") {
        output::print_json(&info.json())?
    } else {
        output::print(&info.text())?
    }
    info.warnings().iter().for_each(|warning| output::complain("warning", warning));
    Ok(())
}
