//! Animated GIF and PNG files.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::{AnimationDecoder, ImageDecoder, ImageError};

use super::frame::Frame;
use super::store::Store;
use super::{Request, Source, Timing, chain, in_file, series};
use crate::error::{Error, Result};
use crate::text::grouped;

/// Each frame is composed on a canvas of the full size, however little of it the file holds.
const MOST_PIXELS: u64 = 100_000_000;
/// A GIF stores its delays in hundredths of a second, and a PNG usually in thousandths.
const GIF_TICK: f64 = 0.01;
const PNG_TICK: f64 = 0.001;

pub fn is_animated_png(path: &Path) -> bool {
    let decoder = File::open(path).ok().and_then(|file| PngDecoder::new(BufReader::new(file)).ok());
    decoder.is_some_and(|decoder| decoder.is_apng().unwrap_or(false))
}

/// Opens one animation, animations that follow each other, or a still picture for each frame.
pub fn open(paths: &[PathBuf], request: &Request) -> Result<Arc<dyn Source>> {
    if paths.len() > 1 && still(&paths[0]).is_ok() {
        return series::open(paths, request, |path| still(path).map_err(|error| in_file(path, error)));
    }
    chain::each(paths, request, |path| animation(path, request))
}

fn still(path: &Path) -> Result<Frame> {
    let mut frames = frames(path)?;
    match (frames.next().transpose()?, frames.next()) {
        (Some((frame, _)), None) => Ok(frame),
        _ => Err(Error::invalid("it is not a still picture, as the first file is")),
    }
}

fn animation(path: &Path, request: &Request) -> Result<Arc<dyn Source>> {
    let (store, mut times, mut now) = (Store::new(request), Vec::new(), Duration::ZERO);
    request.progress.begin("Decoding frames", 0);
    for (index, frame) in frames(path)?.enumerate() {
        let (frame, delay) = frame?;
        if index == 0 || !request.layout_only {
            store.put(index, frame)?;
        }
        times.push(now.as_secs_f64());
        now += delay;
        request.progress.advance(1)?;
    }
    let mut stored = store.finish()?;
    stored.layout.frames = times.len();
    stored.layout.timing = Timing::from_ticks(times, if is_animated_png(path) { PNG_TICK } else { GIF_TICK });
    stored.layout.choices.push(match stored.layout.timing.unit {
        Some(_) => "time comes from the delays of the animation; if it is not in real time, pass --dt".into(),
        None => "the animation does not give each frame a delay, so time counts frames".into(),
    });
    Ok(Arc::new(stored))
}

/// Each frame as a viewer shows it, and for how long.
fn frames(path: &Path) -> Result<impl Iterator<Item = Result<(Frame, Duration)>>> {
    let file = BufReader::new(File::open(path).map_err(|cause| Error::file(path, cause))?);
    let is_png = is_animated_png(path);
    let name = if is_png { "animated PNG" } else { "GIF" };
    let failed = move |cause: ImageError| Error::invalid(format!("the {name} cannot be decoded: {cause}"));
    let frames = if is_png {
        limited(PngDecoder::new(file).map_err(failed)?, failed)?.apng().map_err(failed)?.into_frames()
    } else {
        limited(GifDecoder::new(file).map_err(failed)?, failed)?.into_frames()
    };
    Ok(frames.map(move |frame| {
        let frame = frame.map_err(failed)?;
        let (width, height) = frame.buffer().dimensions();
        Ok((Frame::picture(name, height as usize, width as usize, 4, frame.buffer()), frame.delay().into()))
    }))
}

fn limited<D: ImageDecoder>(mut decoder: D, failed: impl Fn(ImageError) -> Error) -> Result<D> {
    let (width, height) = decoder.dimensions();
    if !(1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        let limit = grouped(MOST_PIXELS as usize);
        return Err(Error::invalid(format!(
            "its size is {height}x{width}, and must be from 1 to {limit} pixels"
        )));
    }
    let mut limits = image::Limits::default();
    // The canvas, the frame and the part that changes take four bytes a pixel each.
    limits.max_alloc = Some(12 * MOST_PIXELS);
    decoder.set_limits(limits).map_err(failed)?;
    Ok(decoder)
}
