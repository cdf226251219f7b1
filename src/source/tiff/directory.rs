//! Finds the pages of a TIFF file, and shows any one of them to the decoder as the first.
//!
//! The decoder can only walk from page to page, which would keep threads from sharing a file. It also
//! refuses palettes and inverts "white is zero" values, so it is told that such pages are plain grey.

use std::collections::HashSet;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::source::bytes::Bytes;

const NEW_SUBFILE_TYPE: u64 = 254;
const PHOTOMETRIC: u64 = 262;
const WHITE_IS_ZERO: u64 = 0;
const BLACK_IS_ZERO: u64 = 1;
const PALETTE: u64 = 3;

pub struct Directories {
    bytes: Bytes,
    pub length: u64,
    big_endian: bool,
    /// Bytes in an offset: 4, or 8 in BigTIFF.
    word: usize,
    /// Without thumbnails.
    pub pages: Vec<Page>,
}

#[derive(Clone, Copy)]
pub struct Page {
    offset: u64,
    /// Where the photometric value that must be replaced lies, and its size.
    photometric: Option<(u64, usize)>,
    pub has_palette: bool,
}

impl Directories {
    pub fn read(path: &Path, progress: &Progress) -> Result<Self> {
        let (bytes, length) = Bytes::open(path)?;
        let mut header = [0; 4];
        bytes.read(0, &mut header)?;
        let (big_endian, word) = match &header {
            b"II*\0" => (false, 4),
            b"II+\0" => (false, 8),
            b"MM\0*" => (true, 4),
            b"MM\0+" => (true, 8),
            _ => return Err(Error::invalid("not a TIFF file")),
        };
        let mut file = Self { bytes, length: length as u64, big_endian, word, pages: Vec::new() };
        let (mut offset, mut seen) = (file.number_at(word as u64, word)?, HashSet::new());
        while offset != 0 {
            progress.check()?;
            if !seen.insert(offset) {
                return Err(Error::invalid("its list of pages runs in a circle"));
            }
            offset = file.add_page(offset)?;
        }
        if file.pages.is_empty() { Err(Error::invalid("the file holds no picture")) } else { Ok(file) }
    }

    /// Reads the directory at `offset`, and gives the offset of the next.
    fn add_page(&mut self, offset: u64) -> Result<u64> {
        let (count_size, entry_size) = (if self.word == 4 { 2 } else { 8 }, 4 + 2 * self.word);
        let count = if offset < self.length { self.number_at(offset, count_size)? } else { u64::MAX };
        let count = u16::try_from(count).map_err(|_| {
            Error::invalid(format!("the file is cut short or damaged at page {}", self.pages.len() + 1))
        })?;
        let (start, mut entries) = (offset + count_size as u64, vec![0; usize::from(count) * entry_size]);
        self.bytes.read(start as usize, &mut entries)?;
        let (mut page, mut thumbnail) = (Page { offset, photometric: None, has_palette: false }, false);
        for (index, entry) in entries.chunks_exact(entry_size).enumerate() {
            // Both tags hold one SHORT (type 3) or one LONG.
            let (at, size) = (4 + self.word, if self.number(&entry[2..4]) == 3 { 2 } else { 4 });
            match (self.number(&entry[..2]), self.number(&entry[at..at + size])) {
                (NEW_SUBFILE_TYPE, flags) => thumbnail = flags & 1 == 1,
                (PHOTOMETRIC, kind @ (WHITE_IS_ZERO | PALETTE)) => {
                    page.photometric = Some((start + (index * entry_size + at) as u64, size));
                    page.has_palette = kind == PALETTE;
                }
                _ => {}
            }
        }
        self.pages.extend((!thumbnail).then_some(page));
        self.number_at(start + entries.len() as u64, self.word)
    }

    fn number(&self, bytes: &[u8]) -> u64 {
        let push = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        if self.big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
    }

    fn number_at(&self, offset: u64, size: usize) -> Result<u64> {
        let mut bytes = [0; 8];
        self.bytes.read(offset as usize, &mut bytes[..size])?;
        Ok(self.number(&bytes[..size]))
    }

    /// The file as if `page` were its first.
    pub fn view(&self, page: Page) -> View<'_> {
        let patch = |offset: u64, size: usize, value: u64| match self.big_endian {
            true => (offset, value.to_be_bytes()[8 - size..].to_vec()),
            false => (offset, value.to_le_bytes()[..size].to_vec()),
        };
        let mut patches = vec![patch(self.word as u64, self.word, page.offset)];
        patches.extend(page.photometric.map(|(offset, size)| patch(offset, size, BLACK_IS_ZERO)));
        View { file: self, patches, position: 0, shift: 0 }
    }
}

pub struct View<'a> {
    file: &'a Directories,
    /// Bytes that replace those at an offset.
    patches: Vec<(u64, Vec<u8>)>,
    position: u64,
    /// Added to every offset, to reach pictures that follow the first without a directory.
    pub shift: u64,
}

impl Read for View<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let start = self.position.saturating_add(self.shift);
        let count = out.len().min(self.file.length.saturating_sub(start) as usize);
        let out = &mut out[..count];
        self.file.bytes.read(start as usize, out).map_err(io::Error::other)?;
        for (at, byte) in self.patches.iter().flat_map(|(offset, bytes)| (*offset..).zip(bytes)) {
            if let Some(target) = at.checked_sub(start).and_then(|index| out.get_mut(index as usize)) {
                *target = *byte;
            }
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for View<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.file.length.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
