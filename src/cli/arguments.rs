//! Turns the table of options into arguments, and arguments into settings.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};

use crate::error::Result;
use crate::methods::{METHODS, Method};
use crate::settings::{Group, OPTIONS, Opt, Settings, quote};

/// The groups of a command that fits.
pub const FITTING: &[Group] = &[Group::Fit, Group::Input, Group::Sample, Group::Machine];

pub fn inputs() -> Arg {
    Arg::new("inputs")
        .value_name("INPUT")
        .num_args(1..)
        .required(true)
        .value_parser(value_parser!(PathBuf))
        .help("A file, a folder of frames, several frame files, or sample:NAME")
}

pub fn json() -> Arg {
    Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print JSON instead of text")
}

pub fn with_settings(command: Command, groups: &[Group]) -> Command {
    command
        .args(OPTIONS.iter().filter(|option| groups.contains(&option.group)).map(argument))
        .args_override_self(true)
}

fn argument(option: &'static Opt) -> Arg {
    let argument =
        Arg::new(option.name).long(option.name).help(option.help).help_heading(option.group.title());
    let Some(value) = option.value else { return argument.action(ArgAction::SetTrue) };
    let check = move |text: &str| -> Result<String, String> {
        let text = if option.name == "param" { quote(text.as_bytes()) } else { text.into() };
        if text.trim().is_empty() {
            return Err(format!("expected {value}"));
        }
        (option.set)(&mut Settings::default(), &text)?;
        if option.name == "method" && text != "auto" {
            Method::named(&text).map_err(|error| error.to_string())?;
        }
        Ok(text)
    };
    let hint = if value.contains("FILE") { ValueHint::AnyPath } else { ValueHint::Other };
    let argument =
        argument.value_name(value).value_hint(hint).allow_negative_numbers(true).value_parser(check);
    match option.name {
        "param" => argument.action(ArgAction::Append),
        "method" => argument.long_help(methods_help()),
        _ => argument,
    }
}

fn methods_help() -> String {
    let mut lines = vec!["The kind of DMD, each listed with its parameters for --param".to_owned()];
    for method in METHODS {
        lines.push(format!("{}: {}", method.name, method.summary));
        lines.extend(
            method.params.iter().map(|param| format!("    {}={}  {}", param.name, param.default, param.help)),
        );
    }
    lines.join("\n")
}

pub fn settings(matches: &ArgMatches) -> Result<Settings> {
    let inputs = matches.try_get_many::<PathBuf>("inputs").ok().flatten();
    let mut settings = Settings::new(inputs.into_iter().flatten());
    for option in OPTIONS {
        if let Ok(Some(true)) = matches.try_get_one::<bool>(option.name) {
            settings.set(option.name, "on")?;
        } else if let Ok(Some(values)) = matches.try_get_many::<String>(option.name) {
            settings.set(option.name, &values.cloned().collect::<Vec<_>>().join(" "))?;
        }
    }
    Ok(settings)
}
