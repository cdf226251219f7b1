//! Tells a file that was added to from one that was written anew, without reading all of it.

use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::spread::spread;

const SPOTS: usize = 64;
const SPOT_BYTES: u64 = 128;

/// Short runs of a file's bytes, evenly spread from its start to its end.
pub struct Spots {
    length: u64,
    bytes: Vec<Vec<u8>>,
}

impl Spots {
    /// Among the first `length` bytes.
    pub fn of(path: &Path, length: u64) -> Option<Self> {
        let (file, count) = (std::fs::File::open(path).ok()?, SPOT_BYTES.min(length));
        let read = |spot: usize| {
            let mut bytes = vec![0; count as usize];
            let start = (spot as u64 * SPOT_BYTES).min(length - count);
            file.read_exact_at(&mut bytes, start).ok().map(|()| bytes)
        };
        let bytes = spread(length.div_ceil(SPOT_BYTES) as usize, SPOTS).map(read).collect::<Option<_>>()?;
        Some(Self { length, bytes })
    }

    /// Whether the file has only gained a tail, or counted one in its header.
    pub fn are_extended(&self, path: &Path, length: u64) -> bool {
        let Some(now) = Self::of(path, self.length).filter(|now| now.bytes.len() > 1) else { return false };
        // A writer that puts the new length in its header does so after adding the frame.
        now.bytes[1..] == self.bytes[1..] && (length > self.length || now.bytes[0] != self.bytes[0])
    }
}
