//! Deflated streams inside a file.

use std::io::{self, BufReader, Read};
use std::ops::Range;

use sirocco::Format;
use sirocco::inflate::Reader;

use crate::error::{Error, Result};
use crate::source::Request;
use crate::source::bytes::Bytes;
use crate::source::spans::pieces;

/// Deflate cannot shrink data further than this.
const BEST_RATIO: usize = 1032;
/// Bytes between two looks at whether the work was cancelled.
const STEP: usize = 1 << 20;

/// The bytes of a compressed stream.
#[derive(Clone)]
pub struct Deflated {
    pub bytes: Bytes,
    pub span: Range<usize>,
    pub format: Format,
}

impl Deflated {
    /// Up to `length` bytes from its start.
    pub fn head(&self, length: usize) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        self.reader(4 << 10).take(length as u64).read_to_end(&mut head).map_err(damaged)?;
        Ok(head)
    }

    /// Fails unless the stream could hold `length` bytes.
    pub fn check_holds(&self, length: usize) -> Result<()> {
        match length / BEST_RATIO <= self.span.len() {
            true => Ok(()),
            false => Err(Error::invalid("a header promises more data than its compressed bytes can hold")),
        }
    }

    /// Inflates the `length` bytes of the stream into memory, or into the temporary file.
    /// `inspect` sees them in order, and progress is counted in them.
    pub fn inflate(&self, length: usize, request: &Request, mut inspect: impl FnMut(&[u8])) -> Result<Bytes> {
        self.check_holds(length)?;
        let mut reader = self.reader(256 << 10);
        let mut fill = |piece: &mut [u8]| {
            reader.read_exact(piece).map_err(damaged)?;
            inspect(piece);
            request.progress.advance(piece.len())
        };
        let bytes = if request.room.take_memory(length as u64) {
            let mut all = vec![0; length];
            all.chunks_mut(STEP).try_for_each(fill)?;
            all.into()
        } else {
            let ((disk, start), mut buffer) =
                (request.room.take_disk(length as u64)?, vec![0; STEP.min(length)]);
            for piece in pieces(length, STEP) {
                fill(&mut buffer[..piece.len()])?;
                disk.write(start + piece.start as u64, &buffer[..piece.len()])?;
            }
            Bytes::Disk(disk, start)
        };
        // The checksum is tested when the end is reached. Writers may pad up to it.
        io::copy(&mut reader.take(64), &mut io::sink()).map_err(damaged)?;
        Ok(bytes)
    }

    fn reader(&self, buffer: usize) -> impl Read + use<> {
        Reader::new(self.format, BufReader::with_capacity(buffer, self.clone()))
    }
}

/// Reads the compressed bytes, and moves past them.
impl Read for Deflated {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = out.len().min(self.span.len());
        self.bytes.read(self.span.start, &mut out[..count]).map_err(io::Error::other)?;
        self.span.start += count;
        Ok(count)
    }
}

fn damaged(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::invalid("compressed data ends early"),
        _ => Error::invalid(format!("compressed data is damaged: {cause}")),
    }
}
