//! The list of an export's files, which tells them from the user's when the export is replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

pub const MANIFEST: &str = "dmdx-files.json";

/// The size of each file, by its path within the export.
pub type Sizes = BTreeMap<PathBuf, u64>;

/// The files that an earlier export left in `folder`, with the list itself, but without any that
/// has since changed its size.
pub fn earlier(folder: &Path) -> BTreeSet<PathBuf> {
    let path = folder.join(MANIFEST);
    let text = path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
    let Ok(mut sizes) = serde_json::from_slice::<Sizes>(&text) else { return BTreeSet::new() };
    sizes.insert(MANIFEST.into(), text.len() as u64);
    // The list may have been edited, and must not lead out of the folder.
    let inside = |name: &Path| {
        name.components().all(|part| matches!(part, Component::Normal(_)))
            && name.ancestors().all(|part| part.as_os_str().is_empty() || !folder.join(part).is_symlink())
    };
    let unchanged = |name: &Path, size| {
        folder.join(name).metadata().is_ok_and(|file| file.is_file() && file.len() == size)
    };
    sizes
        .into_iter()
        .filter(|(name, size)| inside(name) && unchanged(name, *size))
        .map(|(name, _)| name)
        .collect()
}
