//! `dmdx generate`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::{Subcommand, interrupt, output};
use crate::error::{Error, Result};
use crate::export::file::{Draft, Existing};
use crate::export::frames;
use crate::progress::Progress;
use crate::settings::{Group, Settings, TimeAxis};
use crate::source::samples::{self, SAMPLES};
use crate::source::{Geometry, Layout, shape_text};
use crate::text::{counted, number, printable};

pub const GENERATE: Subcommand =
    Subcommand { name: "generate", groups: &[Group::Sample, Group::Machine], define, run };

fn define(command: Command) -> Command {
    // The name is also taken as other commands spell it.
    let names = SAMPLES.iter().map(|sample| {
        PossibleValue::new(sample.name).alias(format!("sample:{}", sample.name)).help(sample.description)
    });
    let flag = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    command.about("Write a simulated sample to a file").args([
        Arg::new("name")
            .value_name("NAME")
            .required(true)
            .value_parser(PossibleValuesParser::new(names))
            .help("The sample"),
        Arg::new("out")
            .long("out")
            .value_name("FILE")
            .required(true)
            .value_parser(value_parser!(PathBuf))
            .help("A .npy file (time first) or, for a few channels, a .csv file"),
        flag("force").help("Replace the file if it exists"),
        flag("runs").help("Write each of the pendulum's runs to a numbered file"),
    ])
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Array,
    Table,
}

fn run(matches: &ArgMatches, settings: Settings) -> Result<()> {
    let name = matches.get_one::<String>("name").map_or("", |name| name.trim_start_matches("sample:"));
    let out = matches.get_one::<PathBuf>("out").cloned().unwrap_or_default();
    let existing = if matches.get_flag("force") { Existing::Replace } else { Existing::Keep };
    let summary = interrupt::tidily(|progress| generate(name, &settings, &out, existing, progress))?;
    output::print(&summary)
}

/// Writes a file for each run, and says what was written.
fn generate(
    name: &str,
    settings: &Settings,
    out: &Path,
    existing: Existing,
    progress: &Progress,
) -> Result<String> {
    let format = match out.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "npy" => Format::Array,
        Some(extension) if extension == "csv" => Format::Table,
        _ => return Err(Error::file(out, "the name must end in .npy or .csv")),
    };
    let source = samples::open(name, &settings.read, progress)?;
    let (layout, runs) = (source.layout(), source.layout().runs());
    if format == Format::Table && !matches!(layout.geometry, Geometry::Channels(_)) {
        return Err(Error::file(out, format!("{name} is a field, too large for a table; write it as .npy")));
    }
    let paths: Vec<PathBuf> = match runs.len() {
        1 => vec![out.into()],
        count => (1..=count).map(|run| numbered(out, run)).collect(),
    };
    let mut drafts = paths.iter().map(|path| Draft::new(path, existing)).collect::<Result<Vec<_>>>()?;
    let write = if format == Format::Array { frames::write_array } else { frames::write_table };
    for (draft, run) in drafts.iter_mut().zip(&runs) {
        write(draft, &*source, run.clone(), progress)?;
    }
    drafts.into_iter().try_for_each(Draft::finish)?;

    let files = if paths.len() == 1 { out.display().to_string() } else { counted(paths.len(), "file") };
    let shape = shape_text(&frames::shape(layout, runs[0].len()));
    let opening = opening(paths, layout, format)?.command_line(None);
    Ok(format!("Wrote {} ({shape}): {}\nOpen with: {opening}\n", printable(&files), layout.format))
}

/// `swing.csv` as `swing-07.csv`.
fn numbered(path: &Path, run: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{run:02}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

/// The settings that supply what the files cannot say about themselves.
fn opening(paths: Vec<PathBuf>, layout: &Layout, format: Format) -> Result<Settings> {
    let mut settings = Settings::new(paths);
    settings.read.runs = !layout.breaks.is_empty();
    if format == Format::Array {
        let step = layout.timing.step.map(|step| number(step, 12));
        let unit = layout.timing.unit.as_deref().filter(|unit| *unit != "s");
        settings.set("dt", &step.unwrap_or_default())?.set("time-unit", unit.unwrap_or_default())?;
        if matches!(layout.geometry, Geometry::Channels(_)) {
            settings.read.time_axis = TimeAxis::First;
        }
    }
    Ok(settings)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{self, Source};

    fn values(source: &dyn Source) -> Vec<f64> {
        let (points, frames) = (source.layout().geometry.points(), source.layout().frames);
        let mut values = vec![0.0; points * frames];
        source.read(0, 0..points, 0..frames, &mut values).unwrap();
        values
    }

    #[test]
    fn the_files_open_as_the_sample_does() {
        let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
        for (name, file, option, value, format) in [
            // A frame of this grid takes more than one block.
            ("ackley", "a.npy", "grid", "300", Format::Array),
            ("lorenz", "l.npy", "seed", "3", Format::Array),
            ("pendulum", "p.csv", "runs", "on", Format::Table),
        ] {
            let (mut settings, out) = (Settings::default(), folder.path().join(file));
            settings.set("length", "5").unwrap().set("noise", "0.1").unwrap().set(option, value).unwrap();
            generate(name, &settings, &out, Existing::Keep, &progress).unwrap();
            assert!(generate(name, &settings, &out, Existing::Keep, &progress).is_err());
            let sample = samples::open(name, &settings.read, &progress).unwrap();
            let runs = (1..=12).map(|run| numbered(&out, run));
            let paths = if settings.read.runs { runs.collect() } else { vec![out] };
            let read = opening(paths, sample.layout(), format).unwrap().read;
            let written = source::open(&read, &progress).unwrap();
            assert_eq!(written.layout().breaks, sample.layout().breaks);
            assert!(values(&*written) == values(&*sample), "{name}");
        }
    }

    #[test]
    fn a_refused_or_cancelled_request_leaves_no_file() {
        let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
        let attempt = |name, file| {
            let out = folder.path().join(file);
            generate(name, &Settings::default(), &out, Existing::Keep, &progress).unwrap_err().to_string()
        };
        assert!(attempt("heat", "h.csv").contains("write it as .npy"));
        assert!(attempt("heat", "h.txt").contains("must end in"));
        progress.cancel();
        assert_eq!(attempt("video", "v.npy"), "cancelled");
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
