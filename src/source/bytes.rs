//! Bytes in a file or in memory, and the budget that decides where decoded ones go.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::error::{Error, Result};
use crate::progress::lock;

/// A file that is read by position. A memory map would kill the process if the file shrank.
#[derive(Debug)]
pub struct Disk {
    file: File,
    path: PathBuf,
}

impl Disk {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { file: File::open(path).map_err(|cause| Error::file(path, cause))?, path: path.into() })
    }

    pub fn length(&self) -> Result<u64> {
        Ok(self.file.metadata().map_err(|cause| Error::file(&self.path, cause))?.len())
    }

    pub fn read(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        self.file.read_exact_at(out, offset).map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => Error::file(&self.path, "the file ends before its data does"),
            _ => Error::file(&self.path, cause),
        })
    }

    /// Writes to the temporary file. Inputs are open for reading only.
    pub fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.file.write_all_at(bytes, offset).map_err(spill_failed)
    }
}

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
                empty.insert((Arc::new(Disk { file, path: std::env::temp_dir() }), 0))
            }
        };
        let free = rustix::fs::fstatvfs(&disk.file).ok().filter(|disk| disk.f_blocks > 0);
        if free.is_some_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < length) {
            return Err(spill_failed(io::ErrorKind::StorageFull.into()));
        }
        *end += length;
        Ok((disk.clone(), *end - length))
    }

    /// Keeps bytes that are already decoded.
    pub fn keep(&self, bytes: Vec<u8>) -> Result<Bytes> {
        if self.take_memory(bytes.len() as u64) {
            return Ok(Bytes::Memory(Arc::new(bytes)));
        }
        let (disk, offset) = self.take_disk(bytes.len() as u64)?;
        disk.write(offset, &bytes)?;
        Ok(Bytes::Disk(disk, offset))
    }
}
