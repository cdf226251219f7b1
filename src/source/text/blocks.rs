//! A text file as a sequence of blocks of whole lines, so that it is never in memory all at once.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::text::bytes;

/// Bytes read at a time: small enough to be parsed while still in the cache.
const BLOCK: u64 = 1 << 18;
/// Room for a row of ten million numbers.
const LONGEST_LINE: usize = 256_000_000;

pub struct Blocks {
    path: PathBuf,
    file: File,
    /// `None` once the file has ended.
    decoder: Option<encoding_rs::Decoder>,
    bytes: Vec<u8>,
    /// The start of a line whose end has not been read yet.
    rest: String,
    /// More may be written, so the end of the file does not end a line.
    growing: bool,
}

impl Blocks {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::file(path, cause))?;
        let decoder = Some(encoding_rs::UTF_8.new_decoder());
        Ok(Self { path: path.into(), file, decoder, bytes: Vec::new(), rest: String::new(), growing: false })
    }

    /// Gives only lines that have ended, and can be asked again once the file has grown.
    pub fn growing(self) -> Self {
        Self { growing: true, ..self }
    }

    /// The first lines: enough to show the form of the table, or else all.
    pub fn start(&mut self, progress: &Progress) -> Result<String> {
        let mut start = String::new();
        while super::head::enough_lines(&start).is_none()
            && let Some(more) = self.next_block()?
        {
            start += &more;
            progress.check()?;
        }
        Ok(start)
    }

    /// The size of the file in bytes.
    pub fn size(&self) -> usize {
        self.file.metadata().map_or(0, |metadata| metadata.len() as usize)
    }

    /// The next lines, or `None` at the end of the file.
    pub fn next_block(&mut self) -> Result<Option<String>> {
        let mut text = std::mem::take(&mut self.rest);
        while let Some(decoder) = &mut self.decoder {
            self.bytes.clear();
            self.bytes.reserve(BLOCK as usize);
            let read = (&self.file).take(BLOCK).read_to_end(&mut self.bytes);
            let last = read.map_err(|cause| Error::file(&self.path, cause))? < BLOCK as usize;
            let old = text.len();
            text.reserve(decoder.max_utf8_buffer_length(self.bytes.len()).unwrap_or_default());
            // With that much room the decoder takes all of its input.
            let _ = decoder.decode_to_string(&self.bytes, &mut text, last && !self.growing);
            if memchr::memchr(0, &text.as_bytes()[old..]).is_some() {
                return Err(Error::file(
                    &self.path,
                    "holds zero bytes, so it is damaged or is not UTF-8 text",
                ));
            }
            if last && !self.growing {
                self.decoder = None;
                break;
            }
            // A final CR may be the first half of a CRLF.
            let fresh = text[old..].strip_suffix('\r').unwrap_or(&text[old..]);
            if let Some(end) = memchr::memrchr2(b'\n', b'\r', fresh.as_bytes()) {
                self.rest = text.split_off(old + end + 1);
                break;
            }
            if last {
                self.rest = text;
                return Ok(None);
            }
            if text.len() > LONGEST_LINE {
                let limit = bytes(LONGEST_LINE as u64);
                return Err(Error::file(&self.path, format!("a line is longer than the limit of {limit}")));
            }
        }
        Ok(Some(text).filter(|text| !text.is_empty()))
    }
}

/// The lines of a text, whether they end in LF, CRLF or CR.
pub fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let line;
        (line, text) = first_line(text)?;
        Some(line)
    })
}

/// The first line of a text, and what follows its end.
#[inline]
pub fn first_line(text: &str) -> Option<(&str, &str)> {
    if text.is_empty() {
        return None;
    }
    let (line, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len()));
    Some((line, rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default()))
}

/// The text of a comment line, without its mark.
pub fn comment(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let marked = line.starts_with(['#', '%', '!']) || line.starts_with("//") || line.starts_with("```");
    let first_cell = || line.split([',', ';', '\t', ' ']).next().unwrap_or_default();
    // A row may begin with a spreadsheet's #N/A.
    (marked && !super::number::is_missing(first_cell()))
        .then(|| line.trim_start_matches(['#', '%', '!', '/', '`']))
}
