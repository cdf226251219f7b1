//! One file for each frame, in any format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::frame::Frame;
use super::store::Store;
use super::{Request, Source, names, relabel};
use crate::error::{Error, Result};

/// Decodes the files in parallel, one frame each, in the order given.
pub fn open(
    paths: &[PathBuf],
    request: &Request,
    decode: impl Fn(&Path) -> Result<Frame> + Sync,
) -> Result<Arc<dyn Source>> {
    let store = Store::new(request);
    let put = |index: usize, path: &Path| {
        let kept = request.remember(path, || store.keep(decode(path)?));
        kept.and_then(|kept| store.place(index, kept)).map_err(|error| super::in_file(path, error))?;
        request.progress.advance(1)
    };
    request.progress.begin("Decoding frames", paths.len());
    // The first frame goes first, since the others are compared with it.
    put(0, paths.first().ok_or_else(|| Error::invalid("there are no frames"))?)?;
    let mut rest: Vec<&PathBuf> = paths[1..].iter().collect();
    if request.layout_only && rest.len() > 16 {
        rest = vec![rest[0], rest[rest.len() / 2], rest[rest.len() - 1]];
    }
    let failure = rest.par_iter().enumerate().find_map_first(|(i, path)| put(i + 1, path).err());
    failure.map_or(Ok(()), Err)?;

    let stored = store.finish()?;
    let mut layout = stored.layout.clone();
    if layout.frames < paths.len() {
        layout.frames = paths.len();
        if let Some(times) = layout.timing.times.take() {
            layout.timing.step = Some(times[1] - times[0]);
            layout.choices.push("each file gives its time; the step shown is that of the first two".into());
        }
    } else if layout.timing.times.is_some() {
        return Ok(Arc::new(stored));
    }
    names::place_in_time(paths, &mut layout, request.read.date_order);
    Ok(relabel(Arc::new(stored), layout))
}
