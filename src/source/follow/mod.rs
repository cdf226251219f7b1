//! Watches a folder of frames, or one file, while it is being written.
//!
//! At each change the input is opened as it always is, so that it is understood just as it will be
//! once it is finished. A [`Memo`] spares the readers all that they have read before.

mod newest;
mod spots;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::spots::Spots;
use super::bytes::Room;
use super::memo::{Memo, Stamp};
use super::names::{self, Numbered};
use super::{Layout, Request, Source, folder, format, open, relabel, samples};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::settings::{Read, TimeAxis};

/// A folder's own time of change can be this coarse, so it is listed for this long after any change.
const COARSE: Duration = Duration::from_secs(2);
/// Until a file is this long, more of it can change how its first lines are understood.
const SETTLED: u64 = 16_000;

type Files = Vec<(PathBuf, Option<Stamp>)>;

/// The input after a change.
pub struct Arrival {
    pub source: Arc<dyn Source>,
    /// The leading frames that are as they were, but for gaps that may have been filled.
    pub unchanged: usize,
    /// It has no other frames than those, and no file of times, inputs or weights has changed.
    pub nothing_new: bool,
}

/// The input as it was last opened.
struct Taken {
    source: Arc<dyn Source>,
    files: Files,
    beside: Files,
    /// Of the last file.
    spots: Option<Spots>,
}

pub struct Follower {
    read: Read,
    room: Room,
    memo: Memo,
    taken: Option<Taken>,
    /// The few paths that show whether anything can have happened, and when one last changed.
    watched: (Files, Instant),
    /// The data files and those beside them, as last tried.
    tried: Option<(Files, Files)>,
    waiting: Option<String>,
}

fn stamped<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Files {
    paths.into_iter().map(|path| (path.clone(), Stamp::of(path))).collect()
}

impl Follower {
    /// Refuses inputs that nothing written later could make fit to follow.
    pub fn check(read: &Read) -> Result<()> {
        if read.inputs.len() != 1 || samples::named(&read.inputs, read)?.is_some() {
            return Err(Error::invalid("--follow needs one folder, or one file, to watch"));
        }
        Ok(())
    }

    pub fn new(read: &Read) -> Result<Self> {
        Self::check(read)?;
        Ok(Self {
            read: read.clone(),
            room: Self::room(read),
            memo: Memo::default(),
            taken: None,
            watched: (Files::new(), Instant::now()),
            tried: None,
            waiting: None,
        })
    }

    /// The other half of the memory is for the reduction.
    fn room(read: &Read) -> Room {
        Room::new(read.memory.0 / 2)
    }

    /// The complete frames so far, if there are any.
    pub fn source(&self) -> Option<&Arc<dyn Source>> {
        self.taken.as_ref().map(|taken| &taken.source)
    }

    /// Why the input, or its next file, cannot be read yet.
    pub fn waiting(&self) -> Option<&str> {
        self.waiting.as_deref()
    }

    /// Opens the input again if it has changed. While nothing does, this costs a few system calls.
    /// It fails only by being cancelled: any other fault may be mended by what is written next.
    pub fn poll(&mut self, progress: &Progress) -> Result<Option<Arrival>> {
        let now = stamped(self.watched.0.iter().map(|(path, _)| path));
        if now != self.watched.0 {
            self.watched.1 = Instant::now();
        } else if self.tried.is_some() && self.watched.1.elapsed() > COARSE {
            return Ok(None);
        }
        let (input, beside) = (stamped(&self.read.inputs), stamped(&folder::side_files(&self.read)));
        let listed = self.list();
        let files = listed.as_ref().map_or(Files::new(), |(paths, _)| stamped(paths));
        let (mut arrival, trying) = (None, (files, beside));
        if self.tried.as_ref() != Some(&trying) || listed.is_err() {
            self.tried = None;
            match listed.and_then(|(_, remark)| self.take(&trying.0, &trying.1, remark, progress)) {
                Ok(taken) => arrival = Some(taken),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => self.waiting = Some(error.to_string()),
            }
        }
        let last = self.taken.as_ref().map_or(0, |taken| taken.files.len() - 1);
        let newest = trying.0.iter().skip(last.min(trying.0.len().saturating_sub(1))).take(3).cloned();
        self.watched.0 = input.into_iter().chain(trying.1.clone()).chain(newest).collect();
        self.tried = Some(trying);
        Ok(arrival)
    }

    /// The data files in order, and a remark on any others.
    fn list(&self) -> Result<(Vec<PathBuf>, Option<String>)> {
        match &self.read.inputs[..] {
            [folder] if folder.is_dir() => folder::data_files(folder, &self.read),
            inputs => Ok((inputs.into(), None)),
        }
    }

    fn take(
        &mut self,
        files: &Files,
        beside: &Files,
        remark: Option<String>,
        progress: &Progress,
    ) -> Result<Arrival> {
        let intact = self.taken.as_ref().is_some_and(|taken| taken.is_within(files));
        if !intact || self.memo.is_empty() {
            (self.room, self.memo) = (Self::room(&self.read), Memo::default());
        }
        let (mut source, count) = self.open_complete(files, progress)?;
        if self.read.time_axis == TimeAxis::Auto
            && self.taken.as_ref().is_some_and(|old| old.is_widened(source.layout()))
        {
            self.read.time_axis = TimeAxis::Last;
            source = self.open_complete(files, progress)?.0;
        }
        let mut layout = source.layout().clone();
        if self.read.time_axis != TimeAxis::Auto {
            layout.growing = Some(self.read.time_axis);
        }
        layout.choices.extend(remark);
        if let [(path, _)] = &files[..]
            && let Some(name) = newest::unfinished(&*source)?
        {
            layout.frames -= 1;
            layout.timing.times.iter_mut().for_each(|times| times.truncate(layout.frames));
            self.waiting =
                Some(Error::file(path, format!("its newest frame lacks much of {name}")).to_string());
        }
        let (source, files) = (relabel(source, layout), files[..count].to_vec());

        let before = self.taken.take();
        let unchanged =
            before.as_ref().filter(|_| intact).map_or(0, |old| old.unchanged(&files, source.layout()));
        let same = |old: Taken| old.beside == *beside && old.source.layout().frames == unchanged;
        let nothing_new = unchanged == source.layout().frames && before.is_some_and(same);
        let spots = files.last().and_then(|(path, stamp)| Spots::of(path, (*stamp)?.length));
        self.taken = Some(Taken { source: source.clone(), files, beside: beside.clone(), spots });
        Ok(Arrival { source, unchanged, nothing_new })
    }

    /// Opens the files before the first that is not complete, and counts them.
    fn open_complete(&mut self, files: &Files, progress: &Progress) -> Result<(Arc<dyn Source>, usize)> {
        let mut inputs: Vec<PathBuf> = files.iter().map(|(path, _)| path.clone()).collect();
        let is_old =
            |path: &PathBuf| self.taken.iter().flat_map(|taken| &taken.files).any(|old| old.0 == *path);
        let mut waiting = None;
        if let [.., before, newest] = &inputs[..]
            && !is_old(newest)
            && super::text::is_cut_short(before, newest)
        {
            waiting = inputs.pop().map(|path| Error::file(path, "its last line is not complete"));
        }
        loop {
            // One numbered file alone would be read as a whole record, and not as a frame.
            if let [only] = &inputs[..]
                && self.read.inputs[0] != *only
                && !Numbered::new(&names::stem(only), false).numbers.is_empty()
            {
                let cause = "it is the only file of its series so far; to follow this file alone, name it";
                return Err(waiting.unwrap_or_else(|| Error::file(only, cause)));
            }
            let read = Read { inputs: inputs.clone(), ..self.read.clone() };
            let (room, follow) = (&self.room, Some(&self.memo));
            match open::open_inputs(&Request { read: &read, progress, room, layout_only: false, follow }) {
                Ok(source) => {
                    self.waiting = waiting.as_ref().map(Error::to_string);
                    return Ok((source, inputs.len()));
                }
                Err(error) => {
                    let Error::File { path, .. } = &error else { return Err(error) };
                    let at =
                        inputs.iter().position(|input| input == path).filter(|at| *at > 0 && !is_old(path));
                    let Some(at) = at else { return Err(error) };
                    inputs.truncate(at);
                    waiting = Some(error);
                }
            }
        }
    }
}

impl Taken {
    /// Whether all that was read is still among `files`, though the last file may have been added to.
    fn is_within(&self, files: &Files) -> bool {
        let Some(((last, Some(then)), earlier)) = self.files.split_last() else { return false };
        let mut later = files.iter();
        let kept = earlier.iter().all(|file| later.any(|other| other == file));
        let Some((_, Some(now))) = later.find(|(path, _)| path == last) else { return false };
        let grew = || self.spots.as_ref().is_some_and(|spots| spots.are_extended(last, now.length));
        kept && files[0].0 == self.files[0].0 && (now == then || grew())
    }

    /// Whether an array was saved again, longer in its last axis alone, which is then time.
    fn is_widened(&self, new: &Layout) -> bool {
        let old = self.source.layout();
        let (before, after) = (old.geometry.shape(), new.geometry.shape());
        let is_array = matches!(&self.files[..], [(path, _)] if format::extension(path) == "npy");
        let grew = before.split_last().zip(after.split_last()).is_some_and(|(a, b)| a.1 == b.1 && a.0 < b.0);
        is_array && grew && old.frames == new.frames && old.growing.is_none() && before.len() > 1
    }

    /// The leading frames that a newer opening shares with this one, given that it is within that.
    fn unchanged(&self, files: &Files, new: &Layout) -> usize {
        let old = self.source.layout();
        let same_times = match (&old.timing.times, &new.timing.times) {
            (Some(old), Some(new)) => old.iter().zip(new).all(|(a, b)| a == b),
            _ => true,
        };
        let alike =
            old.geometry == new.geometry && old.variables == new.variables && old.weights == new.weights;
        let shared = self.files.iter().zip(files).take_while(|(old, new)| old == new).count();
        match &self.files[..] {
            _ if !alike || !same_times || new.frames < old.frames => 0,
            [(_, Some(stamp))] if shared == 0 && stamp.length < SETTLED => 0,
            all if all.len() == old.frames && all.len() > 1 => shared,
            all if all.iter().zip(files).all(|(old, new)| old.0 == new.0) => old.frames,
            _ => 0,
        }
    }
}
