//! The table of formats. To add one, write its reader in a file of its own and give it a row.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::frame::Frame;
use super::{Request, Source, arrays};
use crate::error::{Error, Result};

/// How a format is read.
#[derive(Clone, Copy)]
pub enum Reader {
    /// A file is one picture.
    Picture(fn(&Path) -> Result<Frame>),
    /// A file lists named arrays. Choosing among them and finding time is common to all such formats.
    Arrays(arrays::List),
    /// Anything else. It gets one file, or several in order; [`series::open`](super::series::open)
    /// reads them as a frame each.
    Files(Open),
}

type Open = fn(&[PathBuf], &Request) -> Result<Arc<dyn Source>>;

/// Extensions in lower case, and their reader.
const FORMATS: &[(&[&str], Reader)] = &[
    (&["npy"], Reader::Arrays(arrays::numpy::list_npy)),
    (&["npz"], Reader::Arrays(arrays::numpy::list_npz)),
    (&["mat"], Reader::Arrays(arrays::matlab::list)),
    (&["h5", "hdf5", "hdf", "he5", "nxs"], Reader::Arrays(arrays::hdf5::list)),
    (&["nc", "nc3", "nc4", "cdf", "netcdf"], Reader::Arrays(arrays::netcdf::list)),
    (&["png", "jpg", "jpeg", "bmp", "pgm", "ppm", "pbm", "pnm"], Reader::Picture(super::picture::decode)),
    (&["tif", "tiff", "btf"], Reader::Files(super::tiff::open)),
    (&["gif"], Reader::Files(super::animation::open)),
    (
        &[
            "mp4", "m4v", "mov", "avi", "mkv", "webm", "wmv", "mpg", "mpeg", "mts", "m2ts", "ogv", "mxf",
            "y4m", "cine",
        ],
        Reader::Files(super::video::open),
    ),
    (super::text::EXTENSIONS, Reader::Files(super::text::open)),
];

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn row(path: &Path) -> Option<usize> {
    let extension = extension(path);
    FORMATS.iter().position(|(extensions, _)| extensions.contains(&&*extension))
}

pub fn by_extension(path: &Path) -> Option<Reader> {
    row(path).map(|row| FORMATS[row].1)
}

/// The reader for files that must all have one format.
pub fn reader(paths: &[PathBuf]) -> Result<Reader> {
    let first = paths.first().ok_or_else(|| Error::invalid("no input is named"))?;
    if let Some(other) = paths.iter().find(|path| row(path) != row(first)) {
        return Err(Error::file(other, format!("its format is not that of {}", first.display())));
    }
    by_extension(first).ok_or_else(|| {
        let known: Vec<&str> = FORMATS.iter().flat_map(|(extensions, _)| *extensions).copied().collect();
        Error::file(first, format!("the name does not end in a known extension ({})", known.join(", ")))
    })
}
