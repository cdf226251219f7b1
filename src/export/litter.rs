//! What unfinished work has put on the disk, so that it can be removed even if the work is stuck.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::progress::lock;

type Remove = fn(&Path) -> io::Result<()>;

static ALL: Mutex<Vec<(PathBuf, Remove)>> = Mutex::new(Vec::new());

/// A file or folder that is removed when this is dropped, or by [`abandon`].
pub struct Litter(PathBuf);

impl Litter {
    /// `create` makes the thing, and gives its path.
    pub fn new<T>(
        create: impl FnOnce() -> io::Result<(PathBuf, T)>,
        remove: Remove,
    ) -> io::Result<(Self, T)> {
        let mut all = lock(&ALL);
        let (path, made) = create()?;
        all.push((path.clone(), remove));
        Ok((Self(path), made))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Litter {
    fn drop(&mut self) {
        let mut all = lock(&ALL);
        if let Some(index) = all.iter().position(|(path, _)| *path == self.0) {
            let (path, remove) = all.remove(index);
            // It may have been given its final name, or have been filled.
            let _ = remove(&path);
        }
    }
}

/// Runs steps that [`abandon`] must not come between. They cannot make or drop [`Litter`].
pub fn undisturbed<T>(steps: impl FnOnce() -> T) -> T {
    let _all = lock(&ALL);
    steps()
}

/// Removes every unfinished file of this process, then calls `exit`, which should end it. Until
/// then no thread can start another file.
pub fn abandon<T>(exit: impl FnOnce() -> T) -> T {
    let mut all = lock(&ALL);
    for (path, remove) in all.drain(..).rev() {
        let _ = remove(&path);
    }
    exit()
}
