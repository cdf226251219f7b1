//! Decodes one picture of a TIFF file.

use std::io::BufReader;

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::directory::{Directories, View};
use crate::error::{Error, Result};
use crate::source::Variable;
use crate::source::dtype::Number;
use crate::source::frame::{Frame, Plane};
use crate::text::bytes;

const FORMAT: &str = "TIFF";
/// The most bytes that one decoded page may take.
const LARGEST: usize = 2 << 30;

impl From<TiffError> for Error {
    fn from(error: TiffError) -> Self {
        Self::invalid(match error {
            TiffError::IoError(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => {
                "the file ends before its data does".into()
            }
            TiffError::LimitsExceeded => {
                format!("a picture is larger than the limit of {}", bytes(LARGEST as u64))
            }
            error => crate::text::printable(&error.to_string()),
        })
    }
}

fn decoder(file: &Directories, page: usize) -> Result<Decoder<BufReader<View<'_>>>> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (LARGEST, LARGEST);
    Ok(Decoder::new(BufReader::new(file.view(file.pages[page])))?.with_limits(limits))
}

/// The text in which ImageJ, OME and tifffile say what the pages are, and that in which ScanImage does.
pub fn descriptions(file: &Directories) -> Result<[String; 2]> {
    let mut decoder = decoder(file, 0)?;
    Ok([Tag::ImageDescription, Tag::Software]
        .map(|tag| decoder.get_tag_ascii_string(tag).unwrap_or_default()))
}

/// Picture `index`. In a file with one directory, later ones follow the first, uncompressed.
/// With `as_values`, a palette only colours the numbers for display, and is ignored.
pub fn decode(file: &Directories, index: usize, as_values: bool) -> Result<Frame> {
    let page = index.min(file.pages.len() - 1);
    let mut decoder = decoder(file, page)?;
    let (width, height) = decoder.dimensions()?;
    let color = decoder.colortype()?;
    if !matches!(
        color,
        ColorType::Gray(_) | ColorType::RGB(_) | ColorType::RGBA(_) | ColorType::Multiband { .. }
    ) {
        return Err(Error::invalid(format!(
            "only grey, RGB and palette pictures are read, and this is {color:?}"
        )));
    }
    let alpha = decoder
        .find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?
        .is_some_and(|kinds| kinds == [1] || kinds == [2]);
    let palette = (file.pages[page].has_palette && !as_values)
        .then(|| decoder.get_tag_u16_vec(Tag::ColorMap))
        .transpose()?;
    let stored = decoder.find_tag_unsigned::<u16>(Tag::Compression)?.is_none_or(|method| method == 1);
    let layout = decoder.image_buffer_layout()?;
    let size = layout.complete_len as u64;
    if layout.complete_len > LARGEST {
        return Err(TiffError::LimitsExceeded.into());
    }
    if (stored && size.saturating_mul((index - page + 1) as u64) > file.length) || (!stored && index > page) {
        return Err(Error::invalid("the header promises more pictures or pixels than the file holds"));
    }
    decoder.inner().get_mut().shift = (index - page) as u64 * size;
    let mut samples = DecodingResult::U8(Vec::new());
    decoder.read_image_to_buffer(&mut samples)?;

    let bands = matches!(color, ColorType::Multiband { .. }) && !alpha;
    let shape = Shape { height: height as usize, width: width as usize, planar: layout.planes > 1, bands };
    match (samples, color.bit_depth()) {
        (DecodingResult::U8(packed), bits @ (1 | 2 | 4)) if color.num_samples() == 1 => {
            shape.indexed(&unpack(&packed, bits.into(), shape.width), palette)
        }
        (_, bits) if bits < 8 || !bits.is_power_of_two() => {
            Err(Error::invalid(format!("samples packed in {bits} bits are not read")))
        }
        (DecodingResult::U8(values), _) => shape.indexed(&values, palette),
        (DecodingResult::U16(values), _) => shape.indexed(&values, palette),
        (DecodingResult::U32(values), _) => shape.frame(&values),
        (DecodingResult::U64(values), _) => shape.frame(&values),
        (DecodingResult::I8(values), _) => shape.frame(&values),
        (DecodingResult::I16(values), _) => shape.frame(&values),
        (DecodingResult::I32(values), _) => shape.frame(&values),
        (DecodingResult::I64(values), _) => shape.frame(&values),
        (DecodingResult::F32(values), _) => shape.frame(&values),
        (DecodingResult::F64(values), _) => shape.frame(&values),
        (DecodingResult::F16(values), _) => {
            let mut frame = shape.frame(&Vec::from_iter(values.iter().map(|value| value.to_f32())))?;
            frame
                .layout
                .variables
                .iter_mut()
                .for_each(|variable| variable.precision = half::f16::EPSILON.into());
            Ok(frame)
        }
    }
}

/// A byte for each sample of rows that each start on a byte.
fn unpack(packed: &[u8], bits: usize, width: usize) -> Vec<u8> {
    let sample = |row: &[u8], x: usize| row[x * bits / 8] << (x * bits % 8) >> (8 - bits);
    packed
        .chunks_exact((width * bits).div_ceil(8))
        .flat_map(|row| (0..width).map(move |x| sample(row, x)))
        .collect()
}

struct Shape {
    height: usize,
    width: usize,
    /// Each channel is stored whole, rather than pixel by pixel.
    planar: bool,
    /// The channels are measurements of their own, not colours.
    bands: bool,
}

impl Shape {
    fn indexed<T: Number + Into<usize>>(&self, values: &[T], palette: Option<Vec<u16>>) -> Result<Frame> {
        let Some(palette) = palette else { return self.frame(values) };
        // All reds come first, then the greens and the blues, on a scale of 16 bits; some writers use 8.
        let (colors, shift) =
            (palette.len() / 3, if palette.iter().any(|level| *level > 255) { 8 } else { 0 });
        if values.iter().any(|index| (*index).into() >= colors) {
            return Err(Error::invalid("a pixel lies outside the palette"));
        }
        let color =
            |index: &T| [0, 1, 2].map(|channel| (palette[channel * colors + (*index).into()] >> shift) as u8);
        self.frame(&Vec::from_iter(values.iter().flat_map(color)))
    }

    fn frame<T: Number>(&self, values: &[T]) -> Result<Frame> {
        let points = self.height * self.width;
        let channels = values.len() / points;
        if channels == 0 || channels * points != values.len() {
            return Err(Error::invalid("the picture holds fewer or more values than its size says"));
        }
        let at = |point: usize, channel: usize| {
            values[if self.planar { channel * points + point } else { point * channels + channel }]
        };
        let picture =
            |channels, pixels: &[T]| Frame::picture(FORMAT, self.height, self.width, channels, pixels);
        if self.bands {
            let band = |channel| Vec::from_iter((0..points).map(|point| at(point, channel)));
            let mut frame = picture(1, &band(0));
            let variable = |channel| Variable {
                name: super::channel_name(channel),
                ..frame.layout.variables[0].clone()
            };
            frame.layout.variables = (0..channels).map(variable).collect();
            frame.planes.extend((1..channels).map(|channel| Plane::new(&band(channel))));
            return Ok(frame);
        }
        Ok(match self.planar {
            true => {
                picture(channels, &Vec::from_iter((0..values.len()).map(|i| at(i / channels, i % channels))))
            }
            false => picture(channels, values),
        })
    }
}
