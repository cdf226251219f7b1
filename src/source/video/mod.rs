//! Video, decoded by the user's ffmpeg. Frames are counted as they arrive, since headers can be wrong.

mod child;
mod log;

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use self::child::{Ffmpeg, SYNC_OPTIONS};
use self::log::Log;
use super::frame::Frame;
use super::store::Store;
use super::{Request, Source, chain};
use crate::error::{Error, Result};

/// Opens one video, or several that follow each other.
pub fn open(paths: &[PathBuf], request: &Request) -> Result<Arc<dyn Source>> {
    chain::each(paths, request, |path| match decode(path, SYNC_OPTIONS[0], request) {
        Err(Error::Invalid(cause)) if cause.contains("'fps_mode'") => decode(path, SYNC_OPTIONS[1], request),
        decoded => decoded,
    })
}

fn decode(path: &Path, sync_option: &str, request: &Request) -> Result<Arc<dyn Source>> {
    let store = Store::new(request);
    request.progress.begin("Decoding video", 0);
    let (frames, succeeded, log) = std::thread::scope(|scope| {
        // Leaving early drops ffmpeg, which closes the pipes and so ends both threads.
        let (ffmpeg, pictures, log) = Ffmpeg::start(path, sync_option)?;
        let log = scope.spawn(|| Log::read(log));
        let (sender, receiver) = mpsc::channel();
        let store = &store;
        scope.spawn(move || sender.send(keep_frames(BufReader::new(pictures), store, request)));
        let frames = loop {
            match receiver.recv_timeout(Duration::from_millis(20)) {
                Ok(frames) => break frames?,
                Err(RecvTimeoutError::Timeout) => request.progress.check()?,
                Err(RecvTimeoutError::Disconnected) => return Err(Error::invalid("decoding stopped")),
            }
        };
        Ok((frames, ffmpeg.finish(), log.join().unwrap_or_default()))
    })?;
    match &log.error {
        Some(cause) if cause.contains("not on whitelist") => {
            return Err(Error::invalid("not a video that holds its own frames; playlists are not followed"));
        }
        Some(cause) if cause.contains("matches no streams") => {
            let cut = is_cut_short(path).unwrap_or(false);
            return Err(Error::invalid(if cut {
                "the file is cut short"
            } else {
                "the file holds no video"
            }));
        }
        // ffmpeg hides damage by making up pixels, so any error is final.
        Some(cause) => return Err(Error::invalid(format!("ffmpeg cannot decode it: {cause}"))),
        None if !succeeded => return Err(Error::invalid("ffmpeg stopped before the end of the video")),
        None => {}
    }
    let mut stored = store.finish()?;
    let layout = &mut stored.layout;
    (layout.frames, layout.timing) = (frames, log.timing(frames));
    if layout.timing.unit.is_some() {
        let origin = if layout.timing.step.is_some() { "frame rate" } else { "uneven time stamps" };
        layout.choices.push(format!(
            "time comes from the {origin} of the video; for slow motion or time lapse, pass --dt"
        ));
    }
    Ok(Arc::new(stored))
}

/// Whether a box of an MP4 or QuickTime file reaches past its end. ffmpeg then finds no video in it.
fn is_cut_short(path: &Path) -> io::Result<bool> {
    let mut file = std::fs::File::open(path)?;
    let (length, mut start) = (file.metadata()?.len(), 0);
    while start < length {
        let mut head = [[0; 4]; 2];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(head.as_flattened_mut())?;
        let mut size = u64::from(u32::from_be_bytes(head[0]));
        if size == 1 {
            let mut wide = [0; 8];
            file.read_exact(&mut wide)?;
            size = u64::from_be_bytes(wide);
        }
        if size < 8 || (start == 0 && head[1] != *b"ftyp") {
            return Ok(false);
        }
        start = start.saturating_add(size);
    }
    Ok(start > length)
}

/// Stores the pictures that arrive, and counts them.
fn keep_frames(mut pipe: impl BufRead, store: &Store, request: &Request) -> Result<usize> {
    let (mut count, mut bytes) = (0, Vec::new());
    // If the stream breaks off, the log and the exit status say why.
    while let Ok([width, height, depth, most]) = read_picture(&mut pipe, &mut bytes) {
        if count == 0 || !request.layout_only {
            let wide = || Vec::from_iter(bytes.as_chunks().0.iter().map(|pair| u16::from_be_bytes(*pair)));
            let frame = match most {
                0..256 => Frame::picture("video", height, width, depth, &bytes),
                _ => Frame::picture("video", height, width, depth, &wide()),
            };
            store.put(count, frame)?;
        }
        count += 1;
        request.progress.advance(1)?;
    }
    Ok(count)
}

/// Reads one PAM picture into `bytes`, and gives its width, height, channels and largest value.
fn read_picture(pipe: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<[usize; 4]> {
    let (mut fields, mut line) = ([0; 4], String::new());
    while line != "ENDHDR\n" {
        line.clear();
        if pipe.read_line(&mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        for (field, key) in fields.iter_mut().zip(["WIDTH ", "HEIGHT ", "DEPTH ", "MAXVAL "]) {
            *field = line.strip_prefix(key).and_then(|value| value.trim().parse().ok()).unwrap_or(*field);
        }
    }
    let [width, height, depth, most] = fields;
    bytes.resize(width * height * depth * if most > 255 { 2 } else { 1 }, 0);
    Read::read_exact(pipe, bytes).map(|()| fields)
}
