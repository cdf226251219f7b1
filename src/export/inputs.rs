//! The files that an analysis reads, which an export must leave as they are.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::source;

/// The same for every name and link that leads to one file.
fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

pub struct Inputs {
    files: HashSet<(u64, u64)>,
    /// Those whose content is the data: named as an input, or holding several that a pattern may have named.
    folders: HashSet<(u64, u64)>,
}

impl Inputs {
    pub fn of(settings: &Settings) -> Self {
        let read = &settings.read;
        let (folders, files): (Vec<_>, Vec<_>) =
            read.inputs.iter().cloned().partition(|input| input.is_dir());
        let holder = |file: &PathBuf| identity(std::path::absolute(file).ok()?.parent()?);
        let mut seen = HashSet::new();
        let shared: Vec<_> = files.iter().filter_map(holder).filter(|holder| !seen.insert(*holder)).collect();

        let frames = folders.iter().flat_map(|folder| source::readable_files(folder)).flatten().flatten();
        let named = [&read.control, &read.weights, &read.palette].into_iter().flatten();
        let side_files =
            named.chain(settings.fit.params.0.values()).map(PathBuf::from).chain(read.times.clone());
        Self {
            files: files
                .into_iter()
                .chain(frames)
                .chain(side_files)
                .filter_map(|file| identity(&file))
                .collect(),
            folders: folders.iter().filter_map(|folder| identity(folder)).chain(shared).collect(),
        }
    }

    /// Refuses a file that would be replaced or removed.
    pub fn spare_file(&self, path: &Path) -> Result<()> {
        match identity(path).is_some_and(|file| self.files.contains(&file)) {
            true => {
                Err(Error::file(path, "this is an input, which is never replaced; export to another folder"))
            }
            false => Ok(()),
        }
    }

    /// Refuses a folder in which new files could be taken for frames.
    pub fn spare_folder(&self, path: &Path) -> Result<()> {
        match identity(path).is_some_and(|folder| self.folders.contains(&folder)) {
            true => Err(Error::file(
                path,
                "the input is read from this folder, and exported files would mix with it; export to a subfolder",
            )),
            false => Ok(()),
        }
    }
}
