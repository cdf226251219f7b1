//! A colour map read backwards: from a false colour to the value that it stands for.

use std::path::Path;
use std::sync::OnceLock;

use super::{Colormap, LEVELS, bar, blend, distance};
use crate::error::{Error, Result};

/// The space of 8-bit colours is cut into cubes with this edge.
const EDGE: u8 = 8;
const CUBES_PER_AXIS: usize = 256 / EDGE as usize;

/// The inverse of a colour map.
pub struct Palette {
    /// At most [`LEVELS`] colours, each with its value.
    stops: Vec<([u8; 3], f64)>,
    /// The nearest stop to each colour of a cube. Pictures visit few cubes, so each is filled on first use.
    cubes: Vec<OnceLock<Vec<u8>>>,
}

impl Palette {
    pub fn named(name: &str) -> Option<Self> {
        Colormap::by_name(name).map(|map| Self::new(map.colors()))
    }

    /// Reads a picture of a colour bar, whose maximum is at the top or at the right.
    pub fn from_picture(path: &Path) -> Result<Self> {
        let reader = image::ImageReader::open(path).and_then(image::ImageReader::with_guessed_format);
        let picture = reader.map_err(|e| Error::file(path, e))?.decode().map_err(|e| Error::file(path, e))?;
        let colors = bar::find(&picture.into_rgb8())
            .ok_or_else(|| Error::file(path, "no colour bar found; crop the picture to the bar"))?;
        Ok(Self::new(&std::array::from_fn(|level| blend(&colors, level as f64 / (LEVELS - 1) as f64))))
    }

    fn new(colors: &[[u8; 3]; LEVELS]) -> Self {
        // Levels that share a colour cannot be told apart, and their middle is the least wrong.
        let mut passed = 0;
        let stop = |run: &[[u8; 3]]| {
            passed += run.len();
            (run[0], (passed as f64 - run.len() as f64 / 2.0) / LEVELS as f64)
        };
        let stops = colors.chunk_by(|a, b| a == b).map(stop).collect();
        Self { stops, cubes: vec![OnceLock::new(); CUBES_PER_AXIS.pow(3)] }
    }

    /// The value of the map's nearest colour, and how far away that is: 1 is from black to white.
    /// Channels and value run from 0 to 1. A missing channel gives NaN for both.
    pub fn invert(&self, rgb: [f64; 3]) -> (f64, f64) {
        if !rgb.iter().all(|channel| channel.is_finite()) {
            return (f64::NAN, f64::NAN);
        }
        let color = rgb.map(|channel| (255.0 * channel + 0.5) as u8);
        let cube = color.iter().fold(0, |cube, level| cube * CUBES_PER_AXIS + usize::from(level / EDGE));
        let place =
            color.iter().fold(0, |place, level| place * usize::from(EDGE) + usize::from(level % EDGE));
        let nearest = self.cubes[cube].get_or_init(|| self.fill(color.map(|level| level - level % EDGE)));
        let (found, value) = self.stops[usize::from(nearest[place])];
        (value, f64::from(distance(color, found)) / (255.0 * 3f64.sqrt()))
    }

    /// The nearest stop to each colour of the cube that starts at `corner`.
    fn fill(&self, corner: [u8; 3]) -> Vec<u8> {
        // No colour of the cube is further than `reach` from its centre, which rules out most stops.
        let centre = corner.map(|level| level + EDGE / 2);
        let reach = distance(centre, corner);
        let away = |stop: usize, color| distance(self.stops[stop].0, color);
        let least = (0..self.stops.len()).map(|stop| away(stop, centre)).fold(f32::INFINITY, f32::min);
        let near: Vec<usize> =
            (0..self.stops.len()).filter(|stop| away(*stop, centre) <= least + 2.0 * reach).collect();
        let edge = usize::from(EDGE);
        let nearest = |place: usize| {
            let offset = [place / edge / edge, place / edge % edge, place % edge];
            let color = std::array::from_fn(|c| corner[c] + offset[c] as u8);
            // Floats that are not negative sort as their bits do.
            near.iter().min_by_key(|stop| away(**stop, color).to_bits()).map_or(0, |stop| *stop as u8)
        };
        (0..edge.pow(3)).map(nearest).collect()
    }
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    fn worst_error(palette: &Palette, map: Colormap) -> f64 {
        let error = |t: f64| (palette.invert(map.rgb(t).map(|level| f64::from(level) / 255.0)).0 - t).abs();
        (0..=2000).map(|step| error(f64::from(step) / 2000.0)).fold(0.0, f64::max)
    }

    #[test]
    fn each_map_gives_back_what_it_coloured() {
        for map in Colormap::ALL.into_iter().filter(|map| *map != Colormap::Phase) {
            let error = worst_error(&Palette::named(map.name()).unwrap(), map);
            assert!(error < 0.01, "{map:?}: {error}");
        }
    }

    #[test]
    fn colours_made_by_matplotlib_are_recovered() {
        // Its colours for 0.14, 0.38, 0.62 and 0.86.
        let cases = [
            ("viridis", [[70, 48, 125], [43, 115, 142], [38, 172, 129], [162, 218, 55]]),
            ("inferno", [[38, 11, 80], [139, 34, 105], [226, 87, 51], [249, 195, 42]]),
            ("turbo", [[70, 115, 235], [53, 243, 148], [234, 211, 57], [215, 54, 6]]),
            ("jet", [[0, 12, 255], [24, 255, 221], [221, 255, 24], [255, 44, 0]]),
            ("hot", [[102, 0, 0], [255, 10, 0], [255, 170, 0], [255, 255, 117]]),
        ];
        for (name, colors) in cases {
            let palette = Palette::named(name).unwrap();
            for (color, truth) in colors.into_iter().zip([0.14, 0.38, 0.62, 0.86]) {
                let (value, away) = palette.invert(color.map(|level: u8| f64::from(level) / 255.0));
                assert!((value - truth).abs() < 0.007 && away < 0.01, "{name} {truth}: {value}, {away}");
            }
        }
    }

    #[test]
    fn the_lookup_finds_the_nearest_colour_off_the_map_too() {
        let palette = Palette::named("turbo").unwrap();
        for code in (0..1u32 << 24).step_by(40_009) {
            let [_, color @ ..] = code.to_be_bytes();
            let least =
                palette.stops.iter().map(|stop| distance(stop.0, color)).fold(f32::INFINITY, f32::min);
            let away = palette.invert(color.map(|level| f64::from(level) / 255.0)).1;
            assert!((away * 255.0 * 3f64.sqrt() - f64::from(least)).abs() < 1e-4);
        }
        assert!(palette.invert([0.2, f64::NAN, 0.1]).0.is_nan());
    }

    #[test]
    fn a_framed_bar_is_read_upright_or_lying() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("bar.png");
        for (map, frame) in [(Colormap::Turbo, 0), (Colormap::Inferno, 0), (Colormap::Hot, 255)] {
            let lying = RgbImage::from_fn(440, 70, |x, y| match (x, y) {
                (20..420, 5..25) => Rgb(map.rgb(f64::from(x - 20) / 399.0)),
                (19..421, 4..26) => Rgb([frame; 3]),
                _ => Rgb([255; 3]),
            });
            for picture in [image::imageops::rotate270(&lying), lying] {
                picture.save(&path).unwrap();
                let error = worst_error(&Palette::from_picture(&path).unwrap(), map);
                assert!(error < 0.01, "{map:?}: {error}");
            }
        }
        RgbImage::new(30, 90).save(&path).unwrap();
        assert!(Palette::from_picture(&path).is_err_and(|e| e.to_string().contains("no colour bar")));
    }
}
