//! What an input holds, for `dmdx info` and for the explorer's pickers.

use std::path::Path;

use super::arrays::{self, Listed};
use super::bytes::Room;
use super::format::{self, Reader};
use super::{Request, folder, open, samples};
use crate::error::Result;
use crate::progress::Progress;
use crate::settings::Read;

/// The named arrays in the first file of the inputs; nothing for a format that has none.
pub fn contents(read: &Read, progress: &Progress) -> Result<Vec<Listed>> {
    let inputs = &read.inputs[..if read.runs { read.inputs.len().min(1) } else { read.inputs.len() }];
    if samples::named(inputs, read)?.is_some() {
        return Ok(Vec::new());
    }
    let (paths, _) = open::files(inputs, read)?;
    let Reader::Arrays(list) = format::reader(&paths)? else { return Ok(Vec::new()) };
    let request =
        Request { read, progress, room: &Room::new(read.memory.0), layout_only: true, follow: None };
    arrays::table_of_contents(&paths[0], list, &request)
}

/// The name and shape of each array that could be the data.
pub fn variables(read: &Read, progress: &Progress) -> Result<Vec<(String, Vec<usize>)>> {
    let candidates = contents(read, progress)?.into_iter().filter(|listed| listed.candidate);
    Ok(candidates.map(|listed| (listed.name, listed.shape)).collect())
}

/// Whether a path is, by names alone, a file in a known format or a folder that holds one.
pub fn looks_openable(path: &Path) -> bool {
    match path.is_dir() {
        true => folder::readable_files(path).is_ok_and(|mut files| files.next().is_some()),
        false => format::by_extension(path).is_some(),
    }
}
