//! `dmdx completions`.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, Command, ValueHint, value_parser};
use clap_complete::Shell;

use super::{Subcommand, output};
use crate::colormap::Colormap;
use crate::error::Result;
use crate::methods::METHODS;
use crate::settings::{OPTIONS, Opt, Settings};

pub const COMPLETIONS: Subcommand = Subcommand {
    name: "completions",
    groups: &[],
    define: |command| {
        let shell = Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell));
        command.about("Print a script that completes commands and options").arg(shell).after_help(EXAMPLES)
    },
    run,
};

const EXAMPLES: &str = "\
Examples:
  eval \"$(dmdx completions bash)\"        in ~/.bashrc
  source <(dmdx completions zsh)         in ~/.zshrc, after compinit
  dmdx completions fish | source         in ~/.config/fish/config.fish";

fn run(matches: &ArgMatches, _: Settings) -> Result<()> {
    let shell = matches.get_one::<Shell>("shell").copied().unwrap_or(Shell::Bash);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut with_keywords(super::command()), "dmdx", &mut script);
    output::print(&String::from_utf8_lossy(&script))
}

/// Lists each option's keywords. Many also take a number, so this command could not parse them.
fn with_keywords(command: Command) -> Command {
    let listed =
        |argument: Arg| match OPTIONS.iter().find(|option| argument.get_id() == option.name).map(keywords) {
            Some(words) if !words.is_empty() => {
                argument.value_parser(PossibleValuesParser::new(words)).value_hint(ValueHint::Unknown)
            }
            _ => argument,
        };
    command.mut_args(listed).mut_subcommands(with_keywords)
}

fn keywords(option: &Opt) -> Vec<String> {
    match option.name {
        "method" => {
            ["auto"].into_iter().chain(METHODS.iter().map(|method| method.name)).map(Into::into).collect()
        }
        "colormap" | "palette" => Colormap::ALL.map(|map| map.name().into()).into(),
        "param" => {
            let params =
                METHODS.iter().flat_map(|method| method.params).map(|param| format!("{}=", param.name));
            std::collections::BTreeSet::from_iter(params).into_iter().collect()
        }
        // Placeholders are in capitals.
        _ => {
            let words = option.value.into_iter().flat_map(|value| value.split('|'));
            words.filter(|word| !word.contains(char::is_uppercase)).map(Into::into).collect()
        }
    }
}
