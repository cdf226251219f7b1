//! `dmdx fit`.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};

use super::{Subcommand, arguments, interrupt, output};
use crate::analysis::{Analysis, Study};
use crate::error::Result;
use crate::export::{self, Existing, Request};
use crate::report;
use crate::settings::Settings;

pub const FIT: Subcommand = Subcommand { name: "fit", groups: arguments::FITTING, define, run };

fn define(command: Command) -> Command {
    let option = |name| Arg::new(name).long(name).help_heading("Export");
    command.about("Fit, and print the modes and errors").args([
        arguments::inputs(),
        arguments::json(),
        option("out")
            .value_name("DIR")
            .value_parser(value_parser!(PathBuf))
            .value_hint(ValueHint::DirPath)
            .help("Export the arrays, the table and the figures to this folder"),
        option("save")
            .value_name("WHAT")
            .value_parser(["reconstruction"])
            .requires("out")
            .help("Also export every reconstructed and forecast frame"),
        option("force").action(ArgAction::SetTrue).requires("out").help("Replace an earlier export"),
    ])
}

fn run(matches: &ArgMatches, settings: Settings) -> Result<()> {
    let json = matches.get_flag("json");
    let Some(folder) = matches.get_one::<PathBuf>("out").cloned() else { return report(&settings, json) };
    let existing = if matches.get_flag("force") { Existing::Replace } else { Existing::Keep };
    let request = Request { folder, reconstruction: matches.contains_id("save"), existing };
    let (analysis, summary) = interrupt::tidily(|progress| {
        export::check(&settings, &request)?;
        let mut study = Study::default();
        let analysis = study.analyse(&settings, progress)?;
        export::export(&mut study, &analysis, &request, progress).map(|summary| (analysis, summary))
    })?;
    print(&analysis, json)?;
    if json { Ok(()) } else { output::print(&format!("\n{summary}\n")) }
}

pub fn report(settings: &Settings, json: bool) -> Result<()> {
    print(&output::with_progress(|progress| Study::default().analyse(settings, progress))?, json)
}

fn print(analysis: &Analysis, json: bool) -> Result<()> {
    if json {
        output::print_json(&report::fit_json(analysis))?;
    } else {
        output::print(&report::fit_text(analysis))?;
    }
    analysis.warnings().iter().for_each(|warning| output::complain("warning", warning));
    Ok(())
}
