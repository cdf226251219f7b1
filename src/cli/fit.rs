//! `dmdx fit`.

use super::{Subcommand, arguments, output};
use crate::analysis::Study;
use crate::error::Result;
use crate::report;
use crate::settings::Settings;

pub const FIT: Subcommand = Subcommand {
    name: "fit",
    groups: arguments::FITTING,
    define: |command| {
        command.about("Fit, and print the modes and errors").args([arguments::inputs(), arguments::json()])
    },
    run: |matches, settings| report(&settings, matches.get_flag("json")),
};

pub fn report(settings: &Settings, json: bool) -> Result<()> {
    let analysis = output::with_progress(|progress| Study::default().analyse(settings, progress))?;
    if json {
        output::print_json(&report::fit_json(&analysis))?;
    } else {
        output::print(&report::fit_text(&analysis))?;
    }
    analysis.warnings().iter().for_each(|warning| output::complain("warning", warning));
    Ok(())
}
