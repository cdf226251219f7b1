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
/// Values of each colour that are read at a time, so that they stay in the cache.
const PLANE: usize = 16_384;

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
    /// One variable of one frame. A pixel that is missing in any colour is missing here too.
    fn convert(&self, variable: usize, [red, green, blue]: [&[f64]; 3], out: &mut [f64]) {
        let pixels = red.iter().zip(green).zip(blue).map(|((red, green), blue)| [*red, *green, *blue]);
        let scale = 1.0 / self.full;
        let scaled = pixels
            .clone()
            .map(|rgb| Some(rgb.map(|part| part * scale)).filter(|_| rgb.iter().sum::<f64>().is_finite()));
        match &self.conversion {
            // The luma of ITU-R BT.601, as in MATLAB, OpenCV and Pillow.
            Conversion::Gray => fill(out, pixels.map(|[r, g, b]| Some(0.299 * r + 0.587 * g + 0.114 * b))),
            Conversion::Scalar(palette) => {
                let invert = |rgb| Some(palette.invert(rgb)).filter(|(_, distance)| *distance <= OFF_PALETTE);
                fill(out, scaled.map(|rgb| Some(invert(rgb?)?.0)));
            }
            Conversion::Hsv if variable > 0 => fill(out, scaled.map(|rgb| Some(rgb_to_hsv(rgb?)[variable]))),
            Conversion::Hsv => {
                let (cosines, sines) = out.split_at_mut(red.len());
                for ((cos, sin), rgb) in cosines.iter_mut().zip(sines).zip(scaled) {
                    (*sin, *cos) = match rgb.map(rgb_to_hsv) {
                        None => (f64::NAN, f64::NAN),
                        // Grey has no hue.
                        Some([_, 0.0, _]) => (0.0, 0.0),
                        Some([hue, ..]) => hue.sin_cos(),
                    };
                }
            }
        }
    }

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

fn fill(out: &mut [f64], values: impl Iterator<Item = Option<f64>>) {
    out.iter_mut().zip(values).for_each(|(out, value)| *out = value.unwrap_or(f64::NAN));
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
        let (rows, parts) = (points.len(), self.layout.variables[variable].parts());
        let each = (PLANE / rows).clamp(1, frames.len().max(1));
        let mut planes = [(); 3].map(|()| Vec::new());
        for (first, out) in frames.step_by(each).zip(out.chunks_mut(each * parts * rows)) {
            let count = out.len() / parts / rows;
            for (channel, plane) in planes.iter_mut().enumerate() {
                plane.resize(count * rows, 0.0);
                self.rgb.read(channel, points.clone(), first..first + count, plane)?;
            }
            for (frame, out) in out.chunks_exact_mut(parts * rows).enumerate() {
                self.convert(variable, planes.each_ref().map(|plane| &plane[frame * rows..][..rows]), out);
            }
        }
        Ok(())
    }

    fn clean(&self) -> Option<Arc<dyn Source>> {
        let (layout, conversion) = (self.layout.clone(), self.conversion.clone());
        Some(Arc::new(Self { rgb: self.rgb.clean()?, layout, conversion, full: self.full }))
    }
}
