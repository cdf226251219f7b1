//! The list of an export's files, which tells them from the user's when the export is replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};

use flate2::Crc;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::parallel::split;
use crate::progress::Progress;

pub const MANIFEST: &str = "dmdx-files.json";
/// The largest file that a quick look reads.
const SMALL: u64 = 4_000_000;
/// The bytes that one thread checks at a time, and that it reads at a time.
const PIECE: usize = 1 << 23;
const BUFFER: usize = 1 << 17;

/// What a file was like when it was written.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub struct Stamp {
    pub size: u64,
    crc32: u32,
}

impl Stamp {
    pub fn of(path: &Path, progress: &Progress) -> Result<Self> {
        let failed = |cause: std::io::Error| Error::file(path, cause.kind());
        let file = File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        let check = |bytes: Range<usize>| {
            let (mut crc, mut buffer) = (Crc::new(), vec![0; BUFFER.min(bytes.len())]);
            for part in super::pieces(bytes, BUFFER) {
                file.read_exact_at(&mut buffer[..part.len()], part.start as u64).map_err(failed)?;
                crc.update(&buffer[..part.len()]);
            }
            progress.check().map(|()| crc)
        };
        let joined = |mut first: Crc, second: Crc| {
            first.combine(&second);
            first
        };
        Ok(Self { size, crc32: split(0..size as usize, PIECE, &check, &joined)?.sum() })
    }
}

/// Each file by its path within the export.
pub type Stamps = BTreeMap<PathBuf, Stamp>;

/// The files that an earlier export left in `folder`, with the list itself, but without any that has
/// since changed. It is quick, because it judges a large file by its size alone.
pub fn likely(folder: &Path) -> BTreeSet<PathBuf> {
    unchanged(folder, SMALL, &Progress::default())
}

/// The same, by the content of every file. Once `progress` is cancelled, it may leave some out.
pub fn certain(folder: &Path, progress: &Progress) -> BTreeSet<PathBuf> {
    unchanged(folder, u64::MAX, progress)
}

fn unchanged(folder: &Path, largest_read: u64, progress: &Progress) -> BTreeSet<PathBuf> {
    let path = folder.join(MANIFEST);
    let text = path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
    let Ok(stamps) = serde_json::from_slice::<Stamps>(&text) else { return BTreeSet::new() };
    // The list may have been edited, and must not lead out of the folder.
    let inside = |name: &PathBuf| {
        name.components().all(|part| matches!(part, Component::Normal(_)))
            && name.ancestors().all(|part| part.as_os_str().is_empty() || !folder.join(part).is_symlink())
    };
    let is_same = |(name, stamp): &(PathBuf, Stamp)| {
        let path = folder.join(name);
        path.metadata().is_ok_and(|file| file.is_file() && file.len() == stamp.size)
            && (stamp.size > largest_read || Stamp::of(&path, progress).is_ok_and(|now| now == *stamp))
    };
    let listed = stamps.into_iter().filter(|(name, _)| inside(name)).filter(is_same).map(|(name, _)| name);
    listed.chain(Some(MANIFEST.into()).filter(inside)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_several_pieces_has_the_checksum_of_the_whole() {
        let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
        let (path, mut bytes) = (folder.path().join("a"), b"123456789".to_vec());
        std::fs::write(&path, &bytes).unwrap();
        // The check value of CRC-32.
        assert_eq!(Stamp::of(&path, &progress).unwrap().crc32, 0xcbf4_3926);

        bytes.resize(PIECE + 5, 7);
        std::fs::write(&path, &bytes).unwrap();
        let (stamp, mut whole) = (Stamp::of(&path, &progress).unwrap(), Crc::new());
        whole.update(&bytes);
        assert_eq!(stamp.crc32, whole.sum());

        std::fs::write(folder.path().join(MANIFEST), serde_json::json!({ "a": stamp }).to_string()).unwrap();
        assert!(certain(folder.path(), &progress).contains(Path::new("a")));
        File::options().write(true).open(&path).unwrap().write_all_at(&[8], PIECE as u64).unwrap();
        assert!(!certain(folder.path(), &progress).contains(Path::new("a")));
    }
}
