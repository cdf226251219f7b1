//! Writing a set of files so that all of them appear, or none.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::file::{Draft, Existing, TEMPORARY};
use super::inputs::Inputs;
use super::litter::{self, Litter};
use super::manifest::{self, MANIFEST, Stamp, Stamps};
use super::names::some_of;
use crate::error::{Error, Result};
use crate::progress::{Progress, lock};

/// An export that grows in a hidden folder inside its target. Dropping it changes nothing.
pub struct Folder {
    path: PathBuf,
    existing: Existing,
    inputs: Inputs,
    written: Mutex<BTreeSet<PathBuf>>,
    /// What an earlier export seems to have left.
    earlier: BTreeSet<PathBuf>,
    stage: Litter,
    /// The folders that had to be made, innermost first. They stay only if they are filled.
    _made: Vec<Litter>,
}

/// Whether anything has this name, even a link that leads nowhere.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

impl Folder {
    pub fn open(path: &Path, existing: Existing, inputs: Inputs) -> Result<Self> {
        let failed = |cause: io::Error| Error::file(path, cause.kind());
        let mut made = Vec::new();
        let ancestors: Vec<&Path> = path.ancestors().filter(|part| !part.as_os_str().is_empty()).collect();
        for folder in ancestors.into_iter().rev().filter(|folder| !folder.is_dir()) {
            let create = || fs::create_dir(folder).map(|()| (folder.to_owned(), ()));
            match Litter::new(create, |path| fs::remove_dir(path)) {
                Ok((folder, ())) => made.insert(0, folder),
                // Another export has just made it.
                Err(_) if folder.is_dir() => {}
                Err(_) if is_taken(folder) => return Err(Error::file(folder, "not a folder")),
                Err(cause) => return Err(failed(cause)),
            }
        }
        inputs.spare_folder(path)?;
        let create = || Ok((tempfile::Builder::new().prefix(TEMPORARY).tempdir_in(path)?.keep(), ()));
        let (stage, ()) = Litter::new(create, |path| fs::remove_dir_all(path)).map_err(failed)?;
        let earlier = manifest::likely(path);
        earlier.iter().try_for_each(|name| inputs.spare_file(&path.join(name)))?;
        Ok(Self {
            path: path.into(),
            existing,
            inputs,
            written: Mutex::default(),
            earlier,
            stage,
            _made: made,
        })
    }

    /// Fails if files of these names could not, or must not, be put into the folder. Only what an
    /// earlier export lists is ever replaced.
    pub fn admits(&self, names: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let mut taken = Vec::new();
        for name in names {
            self.has_place_for(&name)?;
            taken.extend(is_taken(&self.path.join(&name)).then_some(name));
        }
        let foreign: Vec<_> = taken
            .iter()
            .filter(|name| !self.earlier.contains(*name))
            .map(|name| name.to_string_lossy())
            .collect();
        if !foreign.is_empty() {
            let (names, them) = (some_of(&foreign), if foreign.len() > 1 { "them" } else { "it" });
            return Err(Error::file(
                &self.path,
                format!(
                    "{names} would be lost, and no earlier export left {them} like this; move {them}, or export to another folder"
                ),
            ));
        }
        match taken.first().filter(|_| self.existing == Existing::Keep) {
            Some(name) => {
                Err(Error::file(self.path.join(name), "the file exists; use --force, or another folder"))
            }
            None => Ok(()),
        }
    }

    fn has_place_for(&self, name: &Path) -> Result<()> {
        if let Some(subfolder) = name.parent().filter(|parent| !parent.as_os_str().is_empty()) {
            let subfolder = self.path.join(subfolder);
            if subfolder.symlink_metadata().is_ok_and(|old| !old.is_dir()) {
                return Err(Error::file(
                    subfolder,
                    "a channel's folder needs this name, which a file or link has",
                ));
            }
            self.inputs.spare_folder(&subfolder)?;
        }
        let path = self.path.join(name);
        self.inputs.spare_file(&path)?;
        let cause = match path.symlink_metadata() {
            Err(_) => return Ok(()),
            Ok(old) if !old.is_file() && !old.is_symlink() => "not a regular file",
            Ok(old) if old.permissions().readonly() => "the file is read-only",
            Ok(_) => return Ok(()),
        };
        Err(Error::file(path, cause))
    }

    fn staged(&self, name: &Path) -> PathBuf {
        self.stage.path().join("new").join(name)
    }

    /// Adds the file that `fill` writes. `name` has at most one folder before it.
    pub fn write(&self, name: &Path, fill: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
        let (staged, shown) = (self.staged(name), self.path.join(name));
        let failed = |cause: io::Error| Error::file(&shown, cause.kind());
        litter::undisturbed(|| make_parent(&staged)).map_err(failed)?;
        let written = Draft::new(&staged, Existing::Keep).and_then(|mut draft| {
            fill(&mut draft)?;
            draft.finish()
        });
        written.map_err(|error| match error {
            Error::File { path, cause } if path == staged => Error::file(&shown, cause),
            other => other,
        })?;
        lock(&self.written).insert(name.into());
        Ok(())
    }

    /// Lists the files that were written, and gives their size together with the list's.
    fn list(&self, progress: &Progress) -> Result<u64> {
        let names = lock(&self.written).clone();
        progress.begin("Listing the files", names.len());
        let stamp = |name: PathBuf| {
            let stamp = Stamp::of(&self.staged(&name), progress)?;
            progress.advance(1).map(|()| (name, stamp))
        };
        let stamps: Stamps = names.into_iter().map(stamp).collect::<Result<_>>()?;
        let text = format!("{:#}\n", serde_json::json!(stamps));
        self.write(MANIFEST.as_ref(), |file| file.write(text.as_bytes()))?;
        Ok(stamps.values().map(|stamp| stamp.size).sum::<u64>() + text.len() as u64)
    }

    /// Puts the files in place of the earlier export's, and gives their number and their size.
    pub fn commit(mut self, progress: &Progress) -> Result<(usize, u64)> {
        let size = self.list(progress)?;
        let written = std::mem::take(&mut *lock(&self.written));
        // Two exports into one folder take turns. Not every file system can lock.
        let _turn = File::open(&self.path).and_then(|folder| folder.lock().map(|()| folder));
        progress.begin("Checking the earlier export", 0);
        self.earlier = manifest::certain(&self.path, progress);
        progress.check()?;
        let mut old = &self.earlier | &written;
        self.admits(old.iter().cloned())?;
        old.retain(|name| is_taken(&self.path.join(name)));

        if !old.is_empty() {
            progress.begin("Flushing to disk", written.len());
            for name in &written {
                self.prepare_to_replace(name)
                    .map_err(|cause| Error::file(self.path.join(name), cause.kind()))?;
                progress.advance(1)?;
            }
        }
        progress.check()?;
        let out = old.iter().map(|name| (self.path.join(name), self.stage.path().join("old").join(name)));
        let moves: Vec<_> =
            out.chain(written.iter().map(|name| (self.staged(name), self.path.join(name)))).collect();
        litter::undisturbed(|| move_all(&moves)).map_err(|cause| Error::file(&self.path, cause.kind()))?;
        for subfolder in old.iter().filter_map(|name| name.parent()).filter(|parent| *parent != Path::new(""))
        {
            // This fails unless the folder is now empty.
            let _ = fs::remove_dir(self.path.join(subfolder));
        }
        Ok((written.len(), size))
    }

    /// A new file reaches the disk before the old is given up, and is as private as that was.
    fn prepare_to_replace(&self, name: &Path) -> io::Result<()> {
        let file = File::open(self.staged(name))?;
        if let Some(old) = self.path.join(name).symlink_metadata().ok().filter(|old| old.is_file()) {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()
    }
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Makes every move, or takes back those that were made.
fn move_all(moves: &[(PathBuf, PathBuf)]) -> io::Result<()> {
    for (done, (from, to)) in moves.iter().enumerate() {
        make_parent(to).and_then(|()| fs::rename(from, to)).inspect_err(|_| {
            moves[..done].iter().rev().for_each(|(from, to)| drop(fs::rename(to, from)));
        })?;
    }
    Ok(())
}
