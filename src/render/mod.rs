//! Scales, colours and rasters, for the screen and for figures alike.

mod image;
mod raster;
mod scale;
mod shading;

pub use image::{Image, Pixel};
pub use raster::{Raster, fit_aspect};
pub use scale::Scale;
pub use shading::{Part, Shading, Survey};
