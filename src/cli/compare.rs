//! `dmdx compare`.

use super::{Subcommand, arguments, output};
use crate::analysis::Study;
use crate::error::Error;
use crate::report;

pub const COMPARE: Subcommand = Subcommand {
    name: "compare",
    groups: arguments::FITTING,
    define: |command| {
        command
            .about("Print the error, hold-out error and time of every method")
            .args([arguments::inputs(), arguments::json()])
    },
    run: |matches, settings| {
        let rows = output::with_progress(|progress| Study::default().compare(&settings, progress, |_| {}))?;
        if let Some(refusal) =
            rows[0].refusal.as_ref().filter(|_| rows.iter().all(|row| row.refusal.is_some()))
        {
            return Err(Error::invalid(refusal));
        }
        if matches.get_flag("json") {
            output::print_json(&serde_json::json!({ "methods": rows }))
        } else {
            output::print(&report::comparison_text(&rows))
        }
    },
};
