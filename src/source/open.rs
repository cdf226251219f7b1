//! From the inputs that a user names to one source.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bytes::Room;
use super::chain::{self, Link};
use super::format::{self, Reader};
use super::memo::Memo;
use super::{Layout, Source, animation, arrays, dated, ends, folder, names, samples, series};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::settings::Read;

/// What a reader is asked for, and what it may use.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub read: &'a Read,
    pub progress: &'a Progress,
    pub room: &'a Room,
    /// No values will be read, so a reader should decode no more than it needs for the layout.
    pub layout_only: bool,
    /// The input is still being written, and this holds what was read of it before.
    pub follow: Option<&'a Memo>,
}

/// Opens the inputs that `read` names, with their times, runs, controls and weights.
pub fn open(read: &Read, progress: &Progress) -> Result<Arc<dyn Source>> {
    open_inputs(&Request {
        read,
        progress,
        room: &Room::new(read.memory.0),
        layout_only: false,
        follow: None,
    })
}

/// How [`open`] would read the inputs, found without decoding all of them.
pub fn describe(read: &Read, progress: &Progress) -> Result<Layout> {
    let request =
        Request { read, progress, room: &Room::new(read.memory.0), layout_only: true, follow: None };
    Ok(open_inputs(&request)?.layout().clone())
}

pub fn open_inputs(request: &Request) -> Result<Arc<dyn Source>> {
    let inputs = &request.read.inputs;
    let source = if request.read.runs && inputs.len() > 1 {
        let runs = inputs.chunks(1).map(|input| open_run(input, request)).collect::<Result<_>>()?;
        chain::join(runs, inputs, Link::Runs)?
    } else {
        open_run(inputs, request)?
    };
    let attach = |source: Arc<dyn Source>| -> Result<_> {
        let mut layout = source.layout().clone();
        super::text::attached::apply(&mut layout, request)?;
        Ok(relabel(source, layout))
    };
    let kept = if request.follow.is_none() { ends::with_values(&*source, request.progress)? } else { None };
    let Some(kept) = kept else { return attach(source) };
    // Times and control inputs may be given for all the frames, or for those that are kept.
    match attach(source.clone()) {
        Ok(whole) => Ok(ends::keep(whole, &kept)),
        Err(_) => attach(ends::keep(source, &kept)),
    }
}

/// Opens a sample, a file, a folder or several frame files.
pub fn open_run(inputs: &[PathBuf], request: &Request) -> Result<Arc<dyn Source>> {
    if let Some(name) = samples::named(inputs, request.read)? {
        return samples::open(name, request.read, request.progress);
    }
    let (paths, remark) = files(inputs, request.read)?;
    let reader = format::reader(&paths)?;
    names::check_one_series(&paths)?;
    let source = match reader {
        Reader::Picture(_) if animation::is_animated_png(&paths[0]) => animation::open(&paths, request)?,
        Reader::Picture(decode) => series::open(&paths, request, decode)?,
        Reader::Arrays(list) => arrays::open(&paths, list, request)?,
        Reader::Files(open) => open(&paths, request)?,
    };
    let mut layout = source.layout().clone();
    // Files of arrays may be put in the order of their own times, so their reader says it.
    layout.choices.extend(names::order_text(&paths).filter(|_| !matches!(reader, Reader::Arrays(_))));
    layout.choices.extend(remark);
    Ok(relabel(source, layout))
}

/// The files of one run in order, and a remark on any that a folder holds besides.
pub fn files(inputs: &[PathBuf], read: &Read) -> Result<(Vec<PathBuf>, Option<String>)> {
    let (paths, remark) = match inputs {
        [folder] if folder.is_dir() => folder::data_files(folder, read)?,
        _ => (dated::sort(inputs.to_vec(), read.date_order)?, None),
    };
    for path in &paths {
        let metadata = path.metadata().map_err(|cause| match cause.kind() {
            std::io::ErrorKind::NotFound => Error::file(path, "there is no such file or folder"),
            _ => Error::file(path, cause),
        })?;
        let cause = match metadata.len() {
            _ if metadata.is_dir() => {
                "a folder cannot be one of several inputs, unless each is a run (--runs)"
            }
            // Opening a pipe could wait for ever, and frames are read more than once.
            _ if !metadata.is_file() => "not a regular file",
            0 => "the file is empty",
            _ => continue,
        };
        return Err(Error::file(path, cause));
    }
    Ok((paths, remark))
}

/// Names the file in an error that does not name one yet.
pub fn in_file(path: &Path, error: Error) -> Error {
    match error {
        Error::Invalid(cause) => Error::file(path, cause),
        other => other,
    }
}

/// The values of `source` under another layout, with the same variables and points, and no more frames.
pub fn relabel(source: Arc<dyn Source>, layout: Layout) -> Arc<dyn Source> {
    Arc::new(Relabelled { source, layout })
}

struct Relabelled {
    source: Arc<dyn Source>,
    layout: Layout,
}

impl Source for Relabelled {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn has_values(&self) -> bool {
        self.source.has_values() && self.source.layout().frames >= self.layout.frames
    }

    fn read(
        &self,
        variable: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
    ) -> Result<()> {
        self.source.read(variable, points, frames, out)
    }

    fn clean(&self) -> Option<Arc<dyn Source>> {
        Some(relabel(self.source.clean()?, self.layout.clone()))
    }
}
