//! Files that dmdx writes: arrays, tables and figures.
//!
//! [`export`] writes all that an analysis found. [`check`] gives its refusals beforehand, and
//! [`would_replace`] says whether to ask. A process that must end at once calls [`abandon`].

mod arrays;
mod fields;
mod figures;
pub mod file;
mod folder;
pub mod frames;
mod inputs;
mod litter;
mod manifest;
mod names;
pub mod npy;
mod table;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use file::Existing;
pub use litter::abandon;

use crate::analysis::{Analysis, Fit, Study};
use crate::error::Result;
use crate::linalg::CMatrix;
use crate::model::Model;
use crate::progress::Progress;
use crate::report;
use crate::settings::Settings;
use crate::text::{bytes, counted, printable};
use file::Draft;
use folder::Folder;

const RESULT: &str = "result.json";
const TABLE: &str = "modes.csv";

/// What to export, and where to.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// It is made if need be.
    pub folder: PathBuf,
    /// Also write every reconstructed frame, which takes as much room as the data in f64.
    pub reconstruction: bool,
    pub existing: Existing,
}

/// The files of a fit that are known before it is made.
fn usual_names(request: &Request) -> impl Iterator<Item = String> {
    let tables = [RESULT, TABLE].map(String::from).into_iter();
    tables.chain(arrays::usual_names(request.reconstruction)).chain(figures::usual_names())
}

/// Whether `folder` holds an earlier export, so that a new one needs [`Existing::Replace`].
pub fn would_replace(folder: &Path) -> bool {
    !manifest::likely(folder).is_empty()
}

/// Fails at once where an export of these settings would be refused. It leaves nothing behind.
pub fn check(settings: &Settings, request: &Request) -> Result<()> {
    open(settings, request).map(drop)
}

fn open(settings: &Settings, request: &Request) -> Result<Folder> {
    let folder = Folder::open(&request.folder, request.existing, inputs::Inputs::of(settings))?;
    folder.admits(usual_names(request).chain([manifest::MANIFEST.into()]).map(PathBuf::from))?;
    Ok(folder)
}

/// Writes the arrays, tables and figures of `analysis`, and says in a line what was written. After a
/// failure or a cancel the folder is as it was. `study`, which made the analysis, gives the errors
/// at other ranks.
pub fn export(
    study: &mut Study,
    analysis: &Analysis,
    request: &Request,
    progress: &Progress,
) -> Result<String> {
    let folder = open(&analysis.settings, request)?;
    // A channel that was all zeros has no fit, but the others still get their folders.
    let separate = analysis.fits()[0].variables().len() < analysis.layout().names().len();
    let names = names::file_names(analysis.fits().iter().map(|fit| fit.variables().join("-")));
    let top = Job { analysis, fit: &analysis.fits()[0], folder: &folder, subfolder: "", progress };
    let job = |index: usize| Job {
        fit: &analysis.fits()[index],
        subfolder: if separate { &names[index] } else { "" },
        ..top
    };
    let jobs: Vec<Job> = (0..names.len()).map(job).collect();
    folder.admits(jobs.iter().flat_map(|job| {
        let names = usual_names(request).chain(arrays::further_names(job)).chain(figures::further_names(job));
        names.map(|name| Path::new(job.subfolder).join(name))
    }))?;

    let sweeps = figures::sweep(study, analysis, progress)?;
    let result = report::fit_json(analysis);
    folder.write(RESULT.as_ref(), |file| file.write(report::json_text(&result).as_bytes()))?;
    for (index, job) in jobs.iter().enumerate() {
        if separate {
            let mut own = result.clone();
            own["fits"] = serde_json::json!([result["fits"][index]]);
            job.write(RESULT, |file| file.write(report::json_text(&own).as_bytes()))?;
        }
        job.write(TABLE, |file| table::write(file, analysis, job.fit))?;
        arrays::write(job, request.reconstruction)?;
        figures::write(job, &sweeps[index])?;
    }
    figures::write_color(&top, &jobs)?;
    let undrawn = match figures::undrawn(analysis)[..] {
        [] => String::new(),
        ref variables => format!("; no figures of {}", names::some_of(variables)),
    };
    let (count, size) = folder.commit(progress)?;
    let (count, size) = (counted(count, "file"), bytes(size));
    Ok(format!("Exported {count} ({size}) to {}{undrawn}", printable(&request.folder.to_string_lossy())))
}

/// A range in pieces of a size, but for the last.
fn pieces(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}

/// The export of one fit.
struct Job<'a> {
    analysis: &'a Analysis,
    fit: &'a Fit,
    folder: &'a Folder,
    subfolder: &'a str,
    progress: &'a Progress,
}

impl Job<'_> {
    fn write(&self, name: &str, fill: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
        self.progress.check()?;
        self.folder.write(&Path::new(self.subfolder).join(name), fill)
    }

    /// The fit's coordinates at positions of the time line.
    fn predicted(&self, positions: &[usize]) -> CMatrix {
        self.analysis.stacked_along(self.fit, positions, Model::predict)
    }
}
