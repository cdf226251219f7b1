//! Sheets as an animated GIF. One palette serves all frames, so that colours do not flicker.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::sheet::{INK, MASKED, ORANGE, Rgb, Sheet, WHITE};
use super::time::TimeAxis;
use super::{failed, raster};
use crate::colormap;
use crate::error::Result;
use crate::progress::Progress;

/// The most frames of an animation.
pub const FRAMES: usize = 60;
/// Pixels to a point.
const SCALE: f64 = 1.6;
/// Colours that agree in all but this many low bits of each part share an entry of the palette.
const DROPPED_BITS: u32 = 2;

/// The colours of text and lines as they fade into the paper, then its `own`.
fn palette(own: &[Rgb]) -> Vec<Rgb> {
    let fade = |color: Rgb, steps: u8| {
        (0..steps).map(move |i| colormap::blend(&[color, WHITE], f64::from(i) / f64::from(steps)))
    };
    let mut colors: Vec<Rgb> =
        [WHITE, MASKED].into_iter().chain(TimeAxis::tints()).chain(fade(INK, 16)).collect();
    colors.extend(fade(ORANGE, 12).chain(own.iter().copied()));
    colors
}

/// `frame` draws each of `count` frames, all of one size, whose heatmaps use up to 224 `colors`.
pub fn encode(
    count: usize,
    frame: impl Fn(usize) -> Sheet + Sync,
    colors: &[Rgb],
    progress: &Progress,
) -> Result<Vec<u8>> {
    let (palette, bits) = (palette(colors), 8 - DROPPED_BITS);
    let nearest: Vec<OnceLock<u8>> = (0..1 << (3 * bits)).map(|_| OnceLock::new()).collect();
    let index = |color: &Rgb| {
        let key = color.iter().fold(0, |key, part| key << bits | usize::from(part >> DROPPED_BITS));
        *nearest[key].get_or_init(|| {
            // The brightest colour of the key stands for it, so that the paper stays white.
            let color = color.map(|part| part | ((1 << DROPPED_BITS) - 1));
            let distance = |entry: &usize| colormap::distance(palette[*entry], color) as u32;
            (0..palette.len()).min_by_key(distance).unwrap_or(0) as u8
        })
    };
    // In hundredths of a second: a short record plays more slowly.
    let delay = (500 / count).clamp(8, 40) as u16;
    progress.begin("Animating", count);
    let encoded = |number: usize| {
        progress.advance(1)?;
        let pixels = raster::draw(&frame(number), SCALE)?;
        let buffer = pixels.as_chunks::<3>().0.iter().map(index).collect();
        let (width, height) = (pixels.width() as u16, pixels.height() as u16);
        let mut frame = gif::Frame { width, height, delay, buffer, ..gif::Frame::default() };
        frame.make_lzw_pre_encoded();
        Ok(frame)
    };
    let frames = (0..count).into_par_iter().map(encoded).collect::<Result<Vec<_>>>()?;
    let encoder = gif::Encoder::new(Vec::new(), frames[0].width, frames[0].height, palette.as_flattened());
    let mut encoder = encoder.map_err(failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
    frames.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame)).map_err(failed)?;
    encoder.into_inner().map_err(failed)
}
