//! Writing a file so that it appears whole or not at all.

use std::fs::{File, Permissions};
use std::io::{BufWriter, ErrorKind, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::litter::Litter;
use crate::error::{Error, Result};
use crate::text::bytes;

/// How the name of anything unfinished begins.
pub const TEMPORARY: &str = ".dmdx-";

/// What to do with a file that is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    Keep,
    Replace,
}

/// A file that grows under a temporary name. Dropping it leaves nothing behind and changes nothing.
pub struct Draft {
    /// As the user gave it, for messages.
    path: PathBuf,
    /// The file that it replaces, past any links.
    replaces: Option<PathBuf>,
    out: BufWriter<NamedTempFile>,
    _litter: Litter,
}

const EXISTS: &str = "the file exists; replace it with --force";

impl Draft {
    /// Fails at once if the finished file could not take its place.
    pub fn new(path: &Path, existing: Existing) -> Result<Self> {
        let failed = |cause| Error::file(path, cause);
        let old = path.metadata().ok();
        let replaces = match &old {
            Some(old) if !old.is_file() => return Err(Error::file(path, "not a regular file")),
            Some(_) if existing == Existing::Keep => return Err(Error::file(path, EXISTS)),
            Some(old) if old.permissions().readonly() => {
                return Err(Error::file(path, "the file is read-only"));
            }
            Some(_) => Some(path.canonicalize().map_err(failed)?),
            None if path.is_symlink() => return Err(Error::file(path, "a link that leads nowhere")),
            None => None,
        };
        // Only a rename within one file system is atomic, so the draft lies beside its target.
        let target = std::path::absolute(replaces.as_deref().unwrap_or(path)).map_err(failed)?;
        let folder = target.parent().filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| Error::file(path, "its folder does not exist"))?;
        // The umask applies to a new file, where a temporary one would be private.
        let mode = Permissions::from_mode(if old.is_some() { 0o600 } else { 0o666 });
        let create = || {
            let file = tempfile::Builder::new().prefix(TEMPORARY).permissions(mode).tempfile_in(folder)?;
            Ok((file.path().to_owned(), file))
        };
        let file = Litter::new(create, |path| std::fs::remove_file(path));
        // The error's own text would name the temporary file.
        let (_litter, file) = file.map_err(|cause| Error::file(path, cause.kind()))?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions()).map_err(failed)?;
        }
        Ok(Self { path: path.into(), replaces, out: BufWriter::new(file), _litter })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.out.write_all(bytes).map_err(|cause| Error::file(&self.path, cause.kind()))
    }

    /// Writes at a position, from any thread. It must lie past all that [`Self::write`] was given.
    pub fn write_at(&self, position: u64, bytes: &[u8]) -> Result<()> {
        self.out.get_ref().as_file().write_all_at(bytes, position).map_err(|cause| self.error(cause.kind()))
    }

    /// Reads back what [`Self::write_at`] wrote.
    pub fn read_at(&self, position: u64, bytes: &mut [u8]) -> Result<()> {
        self.out.get_ref().as_file().read_exact_at(bytes, position).map_err(|cause| self.error(cause.kind()))
    }

    /// Fails if the disk has not this much room, rather than filling a disk that others share.
    pub fn needs(&self, size: u64) -> Result<()> {
        // Some network file systems report no sizes at all.
        let disk = rustix::fs::fstatvfs(self.out.get_ref().as_file()).ok().filter(|disk| disk.f_blocks > 0);
        match disk.map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize)) {
            Some(free) if free < size => {
                Err(self.error(format!("it needs {}, and the disk has {} free", bytes(size), bytes(free))))
            }
            _ => Ok(()),
        }
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// An error that names this file.
    pub fn error(&self, cause: impl ToString) -> Error {
        Error::file(&self.path, cause)
    }

    /// Gives the file its name.
    pub fn finish(self) -> Result<()> {
        let Self { path, replaces, out, _litter } = self;
        let file = out.into_inner().map_err(|failure| Error::file(&path, failure.error().kind()))?;
        let named = match replaces {
            // The new content reaches the disk before the old is given up.
            Some(old) => File::sync_all(file.as_file()).and_then(|()| Ok(file.persist(old)?)),
            None => file.persist_noclobber(&path).map_err(Into::into),
        };
        named.map(drop).map_err(|cause| match cause.kind() {
            ErrorKind::AlreadyExists => Error::file(&path, EXISTS),
            _ => Error::file(&path, cause),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(path: &Path, existing: Existing, text: &str) -> Result<Draft> {
        let mut draft = Draft::new(path, existing)?;
        draft.write(text.as_bytes()).map(|()| draft)
    }

    #[test]
    fn an_old_file_survives_all_but_a_finished_replacement() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.csv");
        let late = draft(&path, Existing::Keep, "late").unwrap();
        draft(&path, Existing::Keep, "old").unwrap().finish().unwrap();
        assert!(late.finish().is_err());
        assert!(draft(&path, Existing::Keep, "new").is_err_and(|e| e.to_string().contains("--force")));
        drop(draft(&path, Existing::Replace, "abandoned").unwrap());
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_replacement_keeps_links_and_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let [path, link] = ["a", "link"].map(|name| folder.path().join(name));
        std::fs::write(&path, "old").unwrap();
        std::fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
        std::os::unix::fs::symlink(&path, &link).unwrap();
        draft(&link, Existing::Replace, "new").unwrap().finish().unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"new");
        assert!(link.is_symlink());
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert!(Draft::new(folder.path(), Existing::Replace).is_err());
    }
}
