//! A table that is still being written: each reading parses only the lines that are new.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::blocks::Blocks;
use super::builder::Builder;
use super::head::{self, Head};
use super::rows;
use super::table::Table;
use crate::error::Result;
use crate::source::bytes::Room;
use crate::source::{Request, format, in_file};

/// The place in the file, and all that came before it.
struct Growing {
    blocks: Blocks,
    head: Head,
    builder: Builder,
}

impl Table {
    /// As [`Self::read`]; but while following, a last line that has not ended is left for later.
    pub fn read_so_far(path: &Path, request: &Request) -> Result<Self> {
        let Some(memo) = request.follow else { return Self::read(path, request) };
        let read = || {
            let (mut state, lasting) = match memo.take::<Growing>(path) {
                Some(state) => (state, true),
                None => Growing::open(path, request)?,
            };
            while lasting && let Some(text) = state.blocks.next_block()? {
                state.add(&text, 0, request.room)?;
                request.progress.advance(text.len())?;
            }
            let table = state.builder.clone().finish(&state.head);
            if lasting {
                memo.put(path, state);
            }
            table
        };
        read().map_err(|error| in_file(path, error))
    }
}

impl Growing {
    /// Reads the first lines, and says whether they were enough to settle the form of the table.
    fn open(path: &Path, request: &Request) -> Result<(Self, bool)> {
        let mut blocks = Blocks::open(path)?.growing();
        let start = blocks.start(request.progress)?;
        let head = Head::new(&start, request.read)?;
        let mut state = Self { blocks, builder: Builder::new(&head.columns), head };
        let (lasting, briefly) = (head::enough_lines(&start).is_some(), Room::new(u64::MAX));
        state.add(&start, state.head.preamble.len(), if lasting { request.room } else { &briefly })?;
        Ok((state, lasting))
    }

    fn add(&mut self, text: &str, skip: usize, room: &Room) -> Result<()> {
        self.builder.add(rows::parse(text, skip, &self.head), room)
    }
}

/// Whether a text file stops within a line, although the file before it does not.
pub fn is_cut_short(before: &Path, file: &Path) -> bool {
    let ends_line = |path: &Path| {
        let (mut file, mut last) = (std::fs::File::open(path).ok()?, [0]);
        file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last)).ok()?;
        Some(b"\r\n".contains(&last[0]))
    };
    super::EXTENSIONS.contains(&&*format::extension(file))
        && ends_line(file) == Some(false)
        && ends_line(before) == Some(true)
}
