//! `dmdx info`.

use clap::ArgMatches;

use super::{Subcommand, arguments, output};
use crate::error::Result;
use crate::report::describe_geometry;
use crate::settings::{Group, Settings};
use crate::text::{counted, printable};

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
    let source = output::with_progress(|progress| crate::source::open(&settings.read, progress))?;
    let layout = source.layout();
    if matches.get_flag("json") {
        return output::print_json(
            &serde_json::json!({ "shape": layout.geometry.shape(), "frames": layout.frames }),
        );
    }
    let line = format!(
        "{}: {}; {}",
        layout.format,
        describe_geometry(&layout.geometry),
        counted(layout.frames, "frame")
    );
    output::print(&(printable(&line) + "\n"))
}
