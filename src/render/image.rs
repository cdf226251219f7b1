//! Rasters with their colours.

use super::{Raster, Shading};
use crate::colormap::{Colormap, hsv_to_rgb};
use crate::linalg::C64;
use crate::source::Layout;

pub enum Image {
    Scalar(Raster, Shading),
    /// Red, green and blue, each from 0 to 1.
    Color(Box<[Raster; 3]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pixel {
    Empty,
    /// A place from 0 to 1 along a colour map.
    Mapped(Colormap, f64),
    Rgb([u8; 3]),
}

impl Image {
    /// Recombines the three variables of colour frames, in either colour space.
    pub fn color(layout: &Layout, planes: [Raster; 3]) -> Self {
        let rgb = |cell: usize| {
            let [a, b, c] = [0, 1, 2].map(|plane| planes[plane].values[cell]);
            layout.color.map_or_else(
                || hsv_to_rgb([a.arg(), b.re, c.re]),
                |full| [a.re, b.re, c.re].map(|v| v / full),
            )
        };
        let colors: Vec<[f64; 3]> = (0..planes[0].values.len()).map(rgb).collect();
        Self::Color(Box::new(
            [0, 1, 2].map(|plane| planes[0].clone().map(|cell, _| C64::from(colors[cell][plane]))),
        ))
    }

    /// Row by row from the top left.
    pub fn pixels(&self, width: usize, height: usize) -> Vec<Pixel> {
        match self {
            Self::Scalar(raster, shading) => {
                let pixel = |value| match shading.fraction(value) {
                    fraction if fraction.is_nan() => Pixel::Empty,
                    fraction => Pixel::Mapped(shading.map, fraction.clamp(0.0, 1.0)),
                };
                raster.resampled(width, height).into_iter().map(pixel).collect()
            }
            Self::Color(planes) => {
                let planes = [0, 1, 2].map(|plane| planes[plane].resampled(width, height));
                let pixel = |i: usize| match [0, 1, 2].map(|plane| planes[plane][i].re) {
                    rgb if rgb.iter().any(|part| part.is_nan()) => Pixel::Empty,
                    rgb => Pixel::Rgb(rgb.map(|part| (255.0 * part).round() as u8)),
                };
                (0..width * height).map(pixel).collect()
            }
        }
    }
}
