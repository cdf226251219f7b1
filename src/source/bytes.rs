//! Bytes in a file or in memory, and the budget that decides where decoded ones go.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::error::{Error, Result};
use crate::progress::lock;

/// Inputs that are kept open. Systems often allow only 256 or 1,024 open files.
const MOST_OPEN: usize = 128;
static OPEN: AtomicUsize = AtomicUsize::new(0);

/// A file that is read by position. A memory map would kill the process if the file shrank.
#[derive(Debug)]
pub struct Disk {
    /// Without one, the file is opened for each read.
    file: Option<File>,
    path: PathBuf,
}

impl Disk {
    fn new(file: Option<File>, path: PathBuf) -> Arc<Self> {
        OPEN.fetch_add(file.iter().count(), Relaxed);
        Arc::new(Self { file, path })
    }

    fn with_file<T>(&self, work: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
        match &self.file {
            Some(file) => work(file),
            None => work(&File::open(&self.path)?),
        }
    }

    pub fn read(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        self.with_file(|file| file.read_exact_at(out, offset)).map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => Error::file(&self.path, ENDS_EARLY),
            _ => Error::file(&self.path, cause),
        })
    }

    /// Writes to the temporary file. Inputs are open for reading only.
    pub fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.with_file(|file| file.write_all_at(bytes, offset)).map_err(spill_failed)
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        OPEN.fetch_sub(self.file.iter().count(), Relaxed);
    }
}

const ENDS_EARLY: &str = "the file ends before its data does";

fn spill_failed(cause: io::Error) -> Error {
    let cause = match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            "the temporary disk is full".into()
        }
        _ => format!("cannot write a temporary file: {cause}"),
    };
    Error::file(std::env::temp_dir(), format!("{cause}; set TMPDIR to a folder with room, or raise --memory"))
}

/// Where stored numbers are.
#[derive(Clone, Debug)]
pub enum Bytes {
    Memory(Arc<Vec<u8>>),
    /// A file, from this offset on.
    Disk(Arc<Disk>, u64),
}

impl Bytes {
    /// An input file, and its length.
    pub fn open(path: &Path) -> Result<(Self, usize)> {
        let file = File::open(path).map_err(|cause| Error::file(path, cause))?;
        let length = file.metadata().map_err(|cause| Error::file(path, cause))?.len();
        let disk = Disk::new((OPEN.load(Relaxed) < MOST_OPEN).then_some(file), path.into());
        Ok((Self::Disk(disk, 0), length as usize))
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self, Self::Disk(..))
    }

    pub fn read(&self, start: usize, out: &mut [u8]) -> Result<()> {
        match self {
            Self::Disk(disk, base) => disk.read(base + start as u64, out)?,
            Self::Memory(bytes) => {
                out.copy_from_slice(
                    bytes.get(start..start + out.len()).ok_or_else(|| Error::invalid(ENDS_EARLY))?,
                );
            }
        }
        Ok(())
    }

    pub fn copy(&self, start: usize, length: usize) -> Result<Vec<u8>> {
        let mut copy = vec![0; length];
        self.read(start, &mut copy)?;
        Ok(copy)
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Memory(Arc::new(bytes))
    }
}

/// Runs `work` with this thread's buffer, which is kept from call to call.
pub fn with_buffer<T>(length: usize, work: impl FnOnce(&mut [u8]) -> T) -> T {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    BUFFER.with_borrow_mut(|buffer| {
        if buffer.len() < length {
            buffer.resize(length, 0);
        }
        work(&mut buffer[..length])
    })
}

/// Room for decoded data: memory up to a budget, and an unlinked temporary file beyond it.
#[derive(Debug)]
pub struct Room {
    memory: AtomicU64,
    /// The temporary file, once it is needed, and its length.
    spill: Mutex<Option<(Arc<Disk>, u64)>>,
}

impl Room {
    pub fn new(memory: u64) -> Self {
        Self { memory: memory.into(), spill: Mutex::default() }
    }

    /// Takes `length` bytes from the memory budget, if it still has them.
    pub fn take_memory(&self, length: u64) -> bool {
        self.memory.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(length)).is_ok()
    }

    /// Sets aside `length` bytes of the temporary file, and gives their offset.
    pub fn take_disk(&self, length: u64) -> Result<(Arc<Disk>, u64)> {
        let mut spill = lock(&self.spill);
        let (disk, end) = match &mut *spill {
            Some(spill) => spill,
            empty => {
                let file = tempfile::tempfile().map_err(spill_failed)?;
                empty.insert((Disk::new(Some(file), std::env::temp_dir()), 0))
            }
        };
        let free =
            disk.with_file(|file| Ok(rustix::fs::fstatvfs(file)?)).ok().filter(|disk| disk.f_blocks > 0);
        if free.is_some_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < length) {
            return Err(spill_failed(io::ErrorKind::StorageFull.into()));
        }
        *end += length;
        Ok((disk.clone(), *end - length))
    }

    /// Keeps bytes that are already decoded.
    pub fn keep(&self, bytes: Vec<u8>) -> Result<Bytes> {
        if self.take_memory(bytes.len() as u64) {
            return Ok(bytes.into());
        }
        self.spill(&bytes)
    }

    /// Writes bytes to the temporary file.
    pub fn spill(&self, bytes: &[u8]) -> Result<Bytes> {
        let (disk, offset) = self.take_disk(bytes.len() as u64)?;
        disk.write(offset, bytes)?;
        Ok(Bytes::Disk(disk, offset))
    }
}
