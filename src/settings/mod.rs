//! What describes an analysis, grouped by the cost of changing it.
//!
//! [`OPTIONS`] names each setting once. The command line, the settings form and the replay command
//! are all built from that table.

mod keywords;
mod kinds;
mod options;
mod value;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use keywords::*;
pub use kinds::*;
pub use options::{Group, OPTIONS, Opt};
pub use value::*;

use crate::error::{Error, Result};

/// A whole analysis: what to read, how to fit it and how to show it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub(crate) read: Read,
    pub(crate) fit: Fit,
    pub(crate) view: View,
}

/// Settings that change the values that are read, and so need a pass over the data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Read {
    pub inputs: Vec<PathBuf>,
    pub variables: List<String>,
    pub time_axis: TimeAxis,
    pub shape: Option<Shape>,
    pub times: Option<PathBuf>,
    pub time_column: Auto<String>,
    pub header: Header,
    pub decimal: Decimal,
    pub date_order: DateOrder,
    pub crop: Option<Crop>,
    pub color_space: ColorSpace,
    pub palette: Option<String>,
    pub weights: Option<String>,
    pub control: Option<String>,
    pub runs: bool,
    pub follow: bool,
    pub grid: Option<Count>,
    pub length: Option<Count>,
    pub noise: Option<NonNegative>,
    pub seed: Option<u64>,
    pub memory: Memory,
    pub threads: Option<Count>,
}

/// Settings that need a new fit, but no pass.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fit {
    pub rank: PerChannel<Rank>,
    pub delays: PerChannel<Delays>,
    /// A name from the method table; `None` chooses.
    pub method: Auto<String>,
    pub params: Params,
    pub dt: Option<Positive>,
    pub time_unit: Option<String>,
    pub frames: Frames,
    pub center: bool,
    pub channels: Channels,
    pub equal_weight: bool,
    pub own_units: bool,
    pub amplitudes: Amplitudes,
    pub modes: Modes,
    pub holdout: Option<Holdout>,
    pub forecast: usize,
    pub drop_modes: DropModes,
    pub stabilize: bool,
    pub strouhal: Option<Strouhal>,
}

/// Settings that need only a redraw. Positions count from 0, and tabs from 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub tab: Option<Count>,
    pub view: Option<String>,
    pub frame: usize,
    pub mode: Option<usize>,
    pub terms: Option<usize>,
    pub channel: Option<String>,
    pub zoom: Option<Crop>,
    pub slice: Option<usize>,
    pub magnify: usize,
    pub stretch: usize,
    pub probe: Option<List<usize>>,
    /// The options of the pinned fit.
    pub pin: Params,
    pub sort: Sort,
    pub filter: List<Filter>,
    pub colormap: Auto<String>,
    pub limits: Limits,
    pub color: ColorDepth,
    pub ascii: bool,
}

impl View {
    /// What still holds for other data: the tab and the look, but no place.
    pub fn carried_over(&self) -> Self {
        let Self { tab, sort, limits, color, ascii, .. } = *self;
        Self {
            tab,
            sort,
            limits,
            color,
            ascii,
            view: self.view.clone(),
            colormap: self.colormap.clone(),
            ..Self::default()
        }
    }
}

/// A method's own parameters, as typed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Params(pub BTreeMap<String, String>);

impl Settings {
    /// Default settings for the given files, folders or `sample:NAME`.
    pub fn new<P: Into<PathBuf>>(inputs: impl IntoIterator<Item = P>) -> Self {
        let inputs = inputs.into_iter().map(Into::into).collect();
        Self { read: Read { inputs, ..Read::default() }, ..Self::default() }
    }

    /// Sets the command-line option `--name` to `value`. A flag takes `"on"` or `"off"`, and an
    /// empty value restores the default. `param` replaces all parameters, and takes several with spaces
    /// between them. `threads` has no effect here, since the work runs on the caller's rayon pool.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        let name = name.trim_start_matches('-');
        let option = OPTIONS.iter().find(|option| option.name == name);
        let option = option.ok_or_else(|| Error::invalid(format!("there is no option --{name}")))?;
        (option.set)(self, value.trim())
            .map_err(|cause| Error::invalid(format!("--{name} {value}: {cause}")))?;
        Ok(self)
    }

    /// The options of the fit, in the form of `--pin`. The rank is always among them, so there is one.
    pub(crate) fn as_pin(&self) -> Params {
        let stated = |option: &&Opt| {
            option.group == Group::Fit && (option.name == "rank" || option.changed(self).is_some())
        };
        Params(OPTIONS.iter().filter(stated).map(|option| (option.name.into(), (option.get)(self))).collect())
    }

    /// The fit that `--pin` describes, if any.
    pub(crate) fn pinned_fit(&self) -> Result<Option<Fit>> {
        let mut pinned = Self::default();
        for (name, value) in &self.view.pin.0 {
            if !OPTIONS.iter().any(|option| option.name == name && option.group == Group::Fit) {
                return Err(Error::invalid(format!("--pin {name}: this is not an option of the fit")));
            }
            pinned.set(name, value)?;
        }
        Ok((!self.view.pin.0.is_empty()).then_some(pinned.fit))
    }

    /// The shell command that repeats this analysis. With no `subcommand` it opens the explorer,
    /// and restores the view too.
    pub(crate) fn command_line(&self, subcommand: Option<&str>) -> String {
        let mut words: Vec<String> = ["dmdx"].into_iter().chain(subcommand).map(Into::into).collect();
        words.extend(self.read.inputs.iter().map(|input| quote_input(input)));
        for option in OPTIONS.iter().filter(|o| subcommand.is_none() || o.group != Group::View) {
            let Some(value) = option.changed(self) else { continue };
            let name = option.name;
            match option.value {
                None => words.push(format!("--{name}")),
                Some(_) if name == "param" => words.extend(
                    self.fit
                        .params
                        .0
                        .iter()
                        .map(|(k, v)| format!("--param {}", quote(format!("{k}={v}").as_bytes()))),
                ),
                Some(_) => {
                    let joint = if value.starts_with('-') { '=' } else { ' ' };
                    words.push(format!("--{name}{joint}{}", quote(value.as_bytes())));
                }
            }
        }
        words.join(" ")
    }
}

/// An input as a shell word that cannot be taken for an option or a subcommand.
fn quote_input(path: &std::path::Path) -> String {
    let name = path.as_os_str().as_encoded_bytes();
    let commands = ["info", "fit", "sweep", "compare", "sindy", "generate", "completions", "help"];
    let clashes = name.starts_with(b"-") || commands.iter().any(|word| word.as_bytes() == name);
    quote(&[if clashes { b"./".as_slice() } else { b"" }, name].concat())
}

/// One shell word. Bytes that a terminal would obey are spelled out, in the `$'…'` form.
pub fn quote(word: &[u8]) -> String {
    let plain = |b: &u8| b.is_ascii_alphanumeric() || b"%+,-./:=@_".contains(b);
    match std::str::from_utf8(word) {
        Ok(text) if !word.is_empty() && word[0] != b'=' && word.iter().all(plain) => text.into(),
        Ok(text) if crate::text::printable(text) == text => format!("'{}'", text.replace('\'', r"'\''")),
        _ => {
            let spell = |b: &u8| if plain(b) { char::from(*b).into() } else { format!("\\{b:03o}") };
            format!("$'{}'", word.iter().map(spell).collect::<String>())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_prints_back_as_it_was_typed() {
        for option in OPTIONS {
            let mut settings = Settings::default();
            assert_eq!(option.changed(&settings), None, "--{}", option.name);
            settings.set(option.name, option.example).unwrap();
            assert_eq!(option.changed(&settings).as_deref(), Some(option.example));
            settings.set(option.name, "").unwrap();
            assert_eq!(settings, Settings::default());
        }
    }

    #[test]
    fn a_shell_reads_back_awkward_names() {
        for name in ["a b", "it's", "$(x)`y`!", "e\x1b[2J\n7", "é*", "~", ""] {
            let word = quote(name.as_bytes());
            assert_eq!(crate::text::printable(&word), word);
            let echo = std::process::Command::new("bash").args(["-c", &format!("printf %s {word}")]).output();
            assert_eq!(echo.unwrap().stdout, name.as_bytes());
        }
    }

    #[test]
    fn the_command_line_holds_what_differs_from_the_defaults() {
        let mut settings = Settings::new(["-odd name"]);
        settings.set("rank", "21,18").unwrap().set("center", "on").unwrap().set("tab", "3").unwrap();
        assert_eq!(settings.command_line(Some("fit")), "dmdx fit './-odd name' --rank 21,18 --center");
        assert!(settings.command_line(None).ends_with("--center --tab 3"));
    }
}
