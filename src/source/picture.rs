//! PNG, JPEG, BMP and Netpbm pictures.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageReader, ImageResult, Limits};

use super::frame::Frame;
use crate::error::{Error, Result};

/// The most bytes that one decoded picture may take.
const LARGEST: u64 = 2 << 30;

pub fn decode(path: &Path) -> Result<Frame> {
    let bytes = std::fs::read(path).map_err(|cause| Error::file(path, cause))?;
    let format =
        image::guess_format(&bytes).map_err(|_| Error::file(path, "not a picture in a known format"))?;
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
