//! Finds the data among the files of a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::format::{self, Reader};
use super::names::Numbered;
use crate::error::{Error, Result};
use crate::settings::Read;

/// The frame files in order, or the one data file; and a remark on other files that were left out.
pub fn data_files(folder: &Path, read: &Read) -> Result<(Vec<PathBuf>, Option<String>)> {
    let side_files: Vec<PathBuf> = side_files(read).iter().filter_map(|p| p.canonicalize().ok()).collect();
    let is_side_file = |path: &Path| {
        side_files
            .iter()
            .any(|side| side.file_name() == path.file_name() && path.canonicalize().is_ok_and(|p| p == *side))
    };
    let mut files: Vec<PathBuf> = readable_files(folder)?.collect::<Result<_>>()?;
    files.retain(|path| !is_side_file(path));
    files.sort();

    let mut groups: BTreeMap<String, Vec<&PathBuf>> = BTreeMap::new();
    for path in &files {
        let pattern = Numbered::new(&path.file_stem().unwrap_or_default().to_string_lossy(), true).pattern;
        groups.entry(format!("{pattern}.{}", format::extension(path))).or_default().push(path);
    }
    let mut groups: Vec<(String, Vec<&PathBuf>)> = groups.into_iter().collect();
    groups.sort_by_key(|(_, paths)| std::cmp::Reverse(paths.len()));

    let chosen: Vec<&PathBuf> = match &groups[..] {
        [] => return Err(Error::file(folder, "the folder holds no file in a known format")),
        [(_, only)] => only.clone(),
        [(first, most), (second, next), ..] if most.len() >= 3 => {
            if 2 * next.len() > most.len() {
                let cause = format!(
                    "the folder holds several series of files, such as {first} and {second}; name one"
                );
                return Err(Error::file(folder, cause));
            }
            most.clone()
        }
        _ => largest_kind(folder, &files)?,
    };
    let left: Vec<&PathBuf> = files.iter().filter(|path| chosen.binary_search(path).is_err()).collect();
    let remark = (!left.is_empty()).then(|| format!("left out, as not part of the data: {}", listed(&left)));
    Ok((super::dated::sort(chosen.into_iter().cloned().collect(), read.date_order)?, remark))
}

/// What `--times`, `--control` and `--weights` name, which may be files.
pub fn side_files(read: &Read) -> Vec<PathBuf> {
    let named = [&read.control, &read.weights].into_iter().flatten().map(Into::into);
    read.times.clone().into_iter().chain(named).collect()
}

/// The files of a folder that some format reads, without hidden files and notes.
pub fn readable_files(folder: &Path) -> Result<impl Iterator<Item = Result<PathBuf>>> {
    let failed = move |cause| Error::file(folder, cause);
    let is_data = |path: &PathBuf| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let note = name.starts_with('.') || ["readme", "license", "licence", "notes"].contains(&&*name);
        !note && format::by_extension(path).is_some() && !path.is_dir()
    };
    let paths =
        std::fs::read_dir(folder).map_err(failed)?.map(move |entry| Ok(entry.map_err(failed)?.path()));
    Ok(paths.filter(move |path| path.as_ref().map_or(true, is_data)))
}

/// Without a numbered series, the data is the kind of file that takes the most room.
fn largest_kind<'a>(folder: &Path, files: &'a [PathBuf]) -> Result<Vec<&'a PathBuf>> {
    let size = |path: &PathBuf| path.metadata().map_or(0, |metadata| metadata.len());
    let mut kinds: BTreeMap<String, Vec<&PathBuf>> = BTreeMap::new();
    for path in files {
        kinds.entry(format::extension(path)).or_default().push(path);
    }
    let paths = kinds.into_values().max_by_key(|paths| paths.iter().copied().map(size).sum::<u64>());
    let paths = paths.unwrap_or_default();
    let pictures = |path: &Path| matches!(format::by_extension(path), Some(Reader::Picture(_)));
    if paths.len() > 1 && !pictures(paths[0]) {
        let cause = format!(
            "the folder holds several files that are not numbered as frames ({}); name the ones to read",
            listed(&paths)
        );
        return Err(Error::file(folder, cause));
    }
    Ok(paths)
}

fn listed(paths: &[&PathBuf]) -> String {
    super::list_text(paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy().into()))
}
