//! What was made of each file of a followed input, so that opening it again reads only what is new.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::Request;
use crate::error::Result;
use crate::progress::lock;

/// What changes when a file does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub length: u64,
    modified: (i64, i64),
}

impl Stamp {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { length: metadata.len(), modified: (metadata.mtime(), metadata.mtime_nsec()) })
    }
}

/// At most one value of each type for each file.
#[derive(Default)]
pub struct Memo(Mutex<HashMap<(PathBuf, TypeId), Box<dyn Any + Send>>>);

impl Memo {
    pub fn take<T: Any>(&self, path: &Path) -> Option<T> {
        let kept = lock(&self.0).remove(&(path.into(), TypeId::of::<T>()))?;
        kept.downcast().ok().map(|value| *value)
    }

    pub fn put<T: Any + Send>(&self, path: &Path, value: T) {
        lock(&self.0).insert((path.into(), TypeId::of::<T>()), Box::new(value));
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }
}

impl Request<'_> {
    /// What `read` makes of a file. While following, it is called again only if the file has changed.
    pub fn remember<T: Any + Clone + Send>(
        &self,
        path: &Path,
        read: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Some(memo) = self.follow else { return read() };
        let stamp = Stamp::of(path);
        let value = match memo.take::<(Option<Stamp>, T)>(path) {
            Some((then, value)) if then == stamp => value,
            _ => read()?,
        };
        memo.put(path, (stamp, value.clone()));
        Ok(value)
    }
}
