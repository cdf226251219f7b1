//! Files that hold named arrays. A format lists its arrays; choosing the data, its time axis and its
//! coordinates is the same for all.

mod clock;
mod contents;
mod extras;
mod field;
mod file;
mod flat;
pub mod guard;
pub mod hdf5;
mod inflate;
pub mod matlab;
pub mod netcdf;
pub mod numpy;
mod roles;
mod scope;
mod select;
mod space;
mod stopped;
mod time;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use self::contents::Contents;
use self::field::Arrays;
use self::file::Frames;
use super::{Layout, Request, Source, in_file, names};
use crate::error::{Error, Result};
use crate::settings::DateOrder;
use crate::text::counted;

/// Lists the arrays of a file.
pub type List = fn(&Path, &Request) -> Result<Contents>;

/// Opens one file, or several that follow each other in time.
pub fn open(paths: &[PathBuf], list: List, request: &Request) -> Result<Arc<dyn Source>> {
    let (path, rest) = paths.split_first().ok_or_else(|| Error::invalid("no input is named"))?;
    let quiet = request.progress.quiet();
    let each =
        if rest.is_empty() { *request } else { Request { progress: &quiet, follow: None, ..*request } };
    request.progress.begin("Reading files", if rest.is_empty() { 0 } else { paths.len() });

    let first =
        || list(path, &each).and_then(|contents| file::first(path, &contents, &each, !rest.is_empty()));
    let first = if rest.is_empty() { first() } else { request.remember(path, first) };
    let (plan, first) = first.map_err(|error| in_file(path, error))?;
    let further = |path: &PathBuf| {
        request.progress.advance(1)?;
        let read = || list(path, &each).and_then(|contents| file::further(path, &contents, &each, &plan));
        request.remember(path, read).map_err(|error| in_file(path, error))
    };
    // Collected whole, so that the error is that of the first bad file.
    let rest: Vec<Result<Frames>> = rest.par_iter().map(further).collect();
    let mut files: Vec<Frames> = [Ok(first)].into_iter().chain(rest).collect::<Result<_>>()?;

    let mut layout = plan.layout;
    if files.len() > 1 {
        join(&mut layout, &mut files, paths, request.read.date_order)?;
    }
    for warning in files.iter().flat_map(|file| &file.warnings) {
        if !layout.warnings.contains(warning) {
            layout.warnings.push(warning.clone());
        }
    }
    let stated = layout.timing.times.is_some() || layout.timing.step.is_some();
    layout.choices.extend(files[0].clock.origin.take().filter(|_| stated));
    Ok(Arc::new(Arrays::new(layout, files.into_iter().flat_map(|file| file.segments).collect())))
}

/// Extends the layout of the first file over all, and sorts those by time where they give it.
fn join(layout: &mut Layout, files: &mut [Frames], paths: &[PathBuf], order: DateOrder) -> Result<()> {
    layout.frames = files.iter().map(|file| file.count).sum();
    let one_each = layout.frames == files.len();
    layout.choices.push(match one_each {
        true => format!(
            "each of the {} is a frame; if each is a whole record, pass --runs",
            counted(files.len(), "file")
        ),
        false => {
            format!("the {} follow each other in time; if not, pass --runs", counted(files.len(), "file"))
        }
    });
    for (file, path) in files.iter_mut().zip(paths) {
        layout.bad_times = layout.bad_times.take().or(file.clock.fault.take());
        file.clock.timing.align(&mut layout.timing);
        if file.clock.timing.unit != layout.timing.unit && layout.bad_times.is_none() {
            return Err(Error::file(path, "its unit of time is not that of the first file"));
        }
    }
    let references =
        || files.iter().zip(paths).filter_map(|(file, path)| Some((file.clock.reference.as_ref()?, path)));
    if let Some((first, a)) = references().next().filter(|_| layout.timing.epoch.is_none())
        && let Some((other, b)) = references().find(|(other, _)| *other != first)
    {
        let (a, b) = (a.display(), b.display());
        layout.bad_times = Some(format!("the times of {a} ({first}) and {b} ({other}) cannot be lined up"));
        layout.timing.times = None;
        return Ok(());
    }
    let times = |file: &Frames| file.clock.timing.times.clone();
    let Some(all) = files.iter().map(times).collect::<Option<Vec<_>>>() else {
        layout.timing.times = None;
        layout.choices.extend(names::order_text(paths));
        if one_each {
            names::place_in_time(paths, layout, order);
        }
        return Ok(());
    };
    let mut order: Vec<usize> = (0..files.len()).collect();
    order.sort_by(|a, b| all[*a][0].total_cmp(&all[*b][0]));
    if let Some(pair) = order.windows(2).find(|pair| all[pair[0]].last() >= all[pair[1]].first()) {
        let [a, b] = [0, 1].map(|i| paths[pair[i]].display());
        layout.bad_times =
            Some(format!("the times of {a} and {b} overlap, as those of separate runs (--runs) would"));
        layout.timing.times = None;
        return Ok(());
    }
    layout.choices.extend(names::order_text(&Vec::from_iter(order.iter().map(|index| &paths[*index]))));
    let start = |file: &Frames| file.clock.timing.times.as_ref().map_or(0.0, |times| times[0]);
    files.sort_by(|a, b| start(a).total_cmp(&start(b)));
    layout.timing.times = Some(files.iter().filter_map(times).flatten().collect());
    Ok(())
}

/// One line of a file's table of contents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listed {
    /// What `--var` takes.
    pub name: String,
    /// Empty for a single number, and for what is not an array of numbers.
    pub shape: Vec<usize>,
    /// The type of its values, or what it is instead.
    pub kind: String,
    /// The names of its axes, where the file has them.
    pub dimensions: Vec<String>,
    pub unit: Option<String>,
    /// It could be the data.
    pub candidate: bool,
}

/// Everything that a file holds.
pub fn table_of_contents(path: &Path, list: List, request: &Request) -> Result<Vec<Listed>> {
    let contents = list(path, request).map_err(|error| in_file(path, error))?;
    let entries = select::entries(&contents);
    let candidates = select::candidates(&contents, &entries);
    let array = |entry: &select::Entry| {
        let array = entry.first(&contents);
        Listed {
            name: entry.name.clone(),
            shape: entry.shape(&contents),
            kind: array.type_name(),
            dimensions: array.dimensions.iter().map(|name| roles::leaf(name).into()).collect(),
            unit: array.attributes.unit().map(Into::into),
            candidate: candidates.iter().any(|candidate| candidate.members[0] == entry.members[0]),
        }
    };
    let other = |(name, why): &(String, String)| Listed {
        name: name.clone(),
        shape: Vec::new(),
        kind: why.clone(),
        dimensions: Vec::new(),
        unit: None,
        candidate: false,
    };
    Ok(entries.iter().map(array).chain(contents.skipped.iter().map(other)).collect())
}
