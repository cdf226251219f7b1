//! PNG, JPEG, BMP and Netpbm pictures.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, Limits};

use super::frame::Frame;
use crate::error::{Error, Result};

/// The most bytes that one decoded picture may take.
const LARGEST: u64 = 2 << 30;

pub fn decode(path: &Path) -> Result<Frame> {
    let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
    let format =
        image::guess_format(&bytes).map_err(|_| Error::file(path, "not a picture in a known format"))?;
    if format == ImageFormat::Jpeg && !jpeg_is_whole(&bytes) {
        return Err(Error::file(path, "the picture is cut short"));
    }
    let picture = upright(ImageReader::with_format(Cursor::new(&bytes), format))
        .map_err(|cause| Error::file(path, format!("the picture cannot be decoded: {cause}")))?;
    let name = format!("{} picture", format!("{format:?}").to_uppercase());
    let (height, width) = (picture.height() as usize, picture.width() as usize);
    let channels = picture.color().channel_count().into();
    match (picture.as_flat_samples_u8(), picture.as_flat_samples_u16()) {
        _ if height * width == 0 => Err(Error::file(path, "the picture has no pixels")),
        (Some(flat), _) => Ok(Frame::picture(&name, height, width, channels, flat.samples)),
        (_, Some(flat)) => Ok(Frame::picture(&name, height, width, channels, flat.samples)),
        _ => Err(Error::file(path, "only pictures of 8 or 16 bits are read")),
    }
}

/// Whether the end marker follows the first scan. The decoder would make up what is missing.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut rest = bytes.get(2..).unwrap_or_default();
    loop {
        rest = match rest {
            [0xff, 0xda, scan @ ..] => return scan.windows(2).rev().any(|pair| pair == [0xff, 0xd9]),
            // Segments are stepped over, since one may hold a thumbnail with markers of its own.
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, next @ ..] => next,
            [] => return false,
        };
    }
}

/// Decodes a picture and turns it as its camera says, which viewers also do.
fn upright(reader: ImageReader<Cursor<&Vec<u8>>>) -> ImageResult<DynamicImage> {
    let mut decoder = reader.into_decoder()?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(LARGEST);
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}
