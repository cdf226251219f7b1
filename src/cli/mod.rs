//! The command line: arguments, commands and exit status.

mod arguments;
mod compare;
mod completions;
mod explore;
mod fit;
mod generate;
mod info;
mod interrupt;
mod output;
mod sindy;
mod sweep;

use std::process::ExitCode;

use clap::{ArgMatches, Command};

use crate::error::Result;
use crate::settings::{Group, Settings};

/// A subcommand. A new one is a file with such a constant, and an entry in [`COMMANDS`].
struct Subcommand {
    name: &'static str,
    /// The groups of settings that it takes.
    groups: &'static [Group],
    /// Adds its description and its own arguments.
    define: fn(Command) -> Command,
    run: fn(&ArgMatches, Settings) -> Result<()>,
}

const COMMANDS: &[Subcommand] = &[
    info::INFO,
    fit::FIT,
    sweep::SWEEP,
    compare::COMPARE,
    sindy::SINDY,
    generate::GENERATE,
    completions::COMPLETIONS,
];

const EXAMPLES: &str = "\
Examples:
  dmdx                                   explore a simulated cylinder wake
  dmdx frames/ --dt 0.2                  explore a folder of images, 0.2 s apart
  dmdx info flow.h5                      see how a file would be read
  dmdx fit flow.h5 --var u,v --json      fit two variables as one state, for a script
  dmdx sweep data.npy --holdout 20%      find the rank that predicts best";

fn command() -> Command {
    let explorer = Command::new("dmdx")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Explore the dynamic mode decomposition (DMD) of a recording or a simulation")
        .args_conflicts_with_subcommands(true)
        .after_help(EXAMPLES)
        .arg(arguments::inputs().required(false));
    let subcommand =
        |sub: &Subcommand| arguments::with_settings((sub.define)(Command::new(sub.name)), sub.groups);
    let all = [Group::Fit, Group::Input, Group::Sample, Group::Machine, Group::View];
    arguments::with_settings(explorer, &all).subcommands(COMMANDS.iter().map(subcommand))
}

/// Runs the `dmdx` program on the arguments of this process.
pub fn main() -> ExitCode {
    interrupt::survive_size_limit();
    let matches = command().get_matches();
    let (name, matches) = matches.subcommand().unwrap_or(("", &matches));
    let run =
        COMMANDS.iter().find(|sub| sub.name == name).map_or(explore::run as fn(&_, _) -> _, |sub| sub.run);
    let settings = arguments::settings(matches);
    let outcome = settings.and_then(|settings| {
        if let Some(threads) = settings.read.threads {
            // This fails only if a pool exists already, and none does.
            let _ = rayon::ThreadPoolBuilder::new().num_threads(threads.0.min(1024)).build_global();
        }
        run(matches, settings)
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::complain("error", &error.to_string());
            ExitCode::FAILURE
        }
    }
}
