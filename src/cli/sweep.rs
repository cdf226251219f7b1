//! `dmdx sweep`.

use std::ops::RangeInclusive;

use clap::{Arg, ArgMatches};

use super::{Subcommand, arguments, output};
use crate::analysis::Study;
use crate::error::{Error, Result};
use crate::report;
use crate::settings::{Count, Settings, Value};

pub const SWEEP: Subcommand = Subcommand {
    name: "sweep",
    groups: arguments::FITTING,
    define: |command| {
        let ranks =
            Arg::new("ranks").long("ranks").value_name("A:B").default_value("1:25").value_parser(parse_ranks);
        let ranks = ranks.help("Ranks to try, both ends included");
        command.about("Print the errors against rank").args([arguments::inputs(), ranks, arguments::json()])
    },
    run,
};

fn parse_ranks(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once(':').unwrap_or((text, text));
    let ranks = Count::parse(first)?.0..=Count::parse(last)?.0;
    if ranks.is_empty() { Err("the first rank is above the last".into()) } else { Ok(ranks) }
}

fn run(matches: &ArgMatches, settings: Settings) -> Result<()> {
    let ranks = matches.get_one::<RangeInclusive<usize>>("ranks").cloned().unwrap_or(1..=25);
    let sweeps =
        output::with_progress(|progress| Study::default().sweep(&settings, ranks.clone(), progress))?;
    let Some(highest) = sweeps.iter().filter_map(|sweep| Some(sweep.ranks.last()?.rank)).max() else {
        return Err(Error::invalid(format!(
            "the data has fewer than {} usable singular values",
            ranks.start()
        )));
    };
    if matches.get_flag("json") {
        output::print_json(&report::sweep_json(&sweeps))?;
    } else {
        output::print(&report::sweep_text(&sweeps))?;
    }
    if highest < *ranks.end() && matches.value_source("ranks") == Some(clap::parser::ValueSource::CommandLine)
    {
        output::complain(
            "warning",
            &format!("the sweep ends at rank {highest}, because the data has no more usable singular values"),
        );
    }
    Ok(())
}
