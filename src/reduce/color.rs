//! Colour frames as other channels: grey, hue with saturation and value, or the scalar behind a
//! false-colour picture.

use std::ops::Range;
use std::sync::Arc;

use crate::colormap::{Palette, rgb_to_hsv};
use crate::error::{Error, Result};
use crate::settings::{ColorSpace, Read};
use crate::source::{Layout, Source, Variable};

/// A colour further than this from the palette, on a scale of 0 to 1, is not part of the picture.
const OFF_PALETTE: f64 = 0.2;

#[derive(Clone)]
enum Conversion {
    Gray,
    Hsv,
    Scalar(Arc<Palette>),
}

struct Converted {
    rgb: Arc<dyn Source>,
    layout: Layout,
    conversion: Conversion,
    /// The value of a full red, green or blue.
    full: f64,
}

pub fn convert(rgb: Arc<dyn Source>, read: &Read) -> Result<Arc<dyn Source>> {
    let (conversion, variables) = match (&read.palette, read.color_space) {
        (Some(name), _) => (Conversion::Scalar(Arc::new(palette(name)?)), vec![Variable::real("value")]),
        (None, ColorSpace::Rgb) => return Ok(rgb),
        (None, ColorSpace::Gray) => (Conversion::Gray, vec![Variable::real("gray")]),
        // Hue is an angle. As exp(iθ) it does not jump at red.
        (None, ColorSpace::Hsv) => {
            let hue = Variable { complex: true, ..Variable::real("hue") };
            (Conversion::Hsv, vec![hue, Variable::real("saturation"), Variable::real("value")])
        }
    };
    let full = match (rgb.layout().color, &conversion) {
        (Some(full), _) => full,
        (None, Conversion::Gray) => return Ok(rgb),
        (None, Conversion::Hsv) => return Err(Error::invalid("--color-space hsv needs colour frames")),
        (None, Conversion::Scalar(_)) => return Err(Error::invalid("--palette needs colour frames")),
    };
    let converted = Converted {
        layout: Layout { variables, color: None, ..rgb.layout().clone() },
        rgb,
        conversion,
        full,
    };
    if let (Some(name), Conversion::Scalar(_)) = (&read.palette, &converted.conversion) {
        converted.check_palette(name)?;
    }
    Ok(Arc::new(converted))
}

fn palette(name: &str) -> Result<Palette> {
    match Palette::named(name) {
        Some(palette) => Ok(palette),
        None if std::path::Path::new(name).exists() => Palette::from_picture(name.as_ref()),
        None => {
            let known: Vec<_> = crate::colormap::Colormap::ALL.iter().map(|map| map.name()).collect();
            Err(Error::invalid(format!(
                "--palette {name}: no such picture or colour map ({})",
                known.join(", ")
            )))
        }
    }
}

impl Converted {
    /// The wrong palette would give plausible but wrong values, so the middle frame must match it.
    fn check_palette(&self, name: &str) -> Result<()> {
        let (points, frame) = (self.layout.geometry.points(), self.layout.frames / 2);
        let mut values = vec![0.0; points];
        self.read(0, 0..points, frame..frame + 1, &mut values)?;
        let strange = values.iter().filter(|value| value.is_nan()).count();
        if 4 * strange > points {
            let share = crate::text::percent(strange as f64 / points as f64);
            return Err(Error::invalid(format!(
                "--palette {name}: {share} of frame {frame} has other colours; name the right palette, or --crop to the picture"
            )));
        }
        Ok(())
    }
}

impl Source for Converted {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(
        &self,
        variable: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
    ) -> Result<()> {
        let rows = points.len();
        let mut planes = [(); 3].map(|()| vec![0.0; rows * frames.len()]);
        for (channel, plane) in planes.iter_mut().enumerate() {
            self.rgb.read(channel, points.clone(), frames.clone(), plane)?;
        }
        for i in 0..rows * frames.len() {
            let rgb = [0, 1, 2].map(|channel| planes[channel][i] / self.full);
            match &self.conversion {
                _ if rgb.iter().any(|part| !part.is_finite()) && out.len() == planes[0].len() => {
                    out[i] = f64::NAN
                }
                // The luma of ITU-R BT.601, as in MATLAB, OpenCV and Pillow.
                Conversion::Gray => {
                    out[i] = 0.299 * planes[0][i] + 0.587 * planes[1][i] + 0.114 * planes[2][i]
                }
                Conversion::Scalar(palette) => {
                    let (value, distance) = palette.invert(rgb);
                    out[i] = if distance > OFF_PALETTE { f64::NAN } else { value };
                }
                Conversion::Hsv if variable > 0 => out[i] = rgb_to_hsv(rgb)[variable],
                Conversion::Hsv => {
                    let [hue, saturation, _] = rgb_to_hsv(rgb);
                    // Grey has no hue.
                    let (sin, cos) = if saturation == 0.0 { (0.0, 0.0) } else { hue.sin_cos() };
                    let at = i / rows * 2 * rows + i % rows;
                    (out[at], out[at + rows]) = (cos, sin);
                }
            }
        }
        Ok(())
    }

    fn clean(&self) -> Option<Arc<dyn Source>> {
        let (layout, conversion) = (self.layout.clone(), self.conversion.clone());
        Some(Arc::new(Self { rgb: self.rgb.clean()?, layout, conversion, full: self.full }))
    }
}
