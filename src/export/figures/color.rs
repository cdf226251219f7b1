//! Colour frames beside their reconstruction and the difference, with the channels put together again.

use super::Comparison;
use super::animation::{self, FRAMES};
use super::comparison::{self, moments};
use super::sheet::{Heatmap, Sheet};
use super::variable::{Pair, Variable};
use crate::error::Result;
use crate::linalg::C64;
use crate::reduce::Picture;
use crate::render::{Image, Part, Raster, Shading};
use crate::spread::spread;

/// The pixels of each frame that the animation's palette is learned from, each way.
const SAMPLE: usize = 32;
/// Of those, one in so many is used.
const LEARN_EVERY: i32 = 4;
/// The room in the palette that text leaves: for the frames, and for the difference.
const COLORS: usize = 188;
const STEPS: u8 = 32;

/// The pictures of one position of the time line.
struct Row {
    position: usize,
    cells: (usize, usize),
    original: Option<Image>,
    predicted: Image,
}

impl Row {
    fn new(planes: &[Variable; 3], pairs: [&Pair; 3]) -> Self {
        let image = |pictures: [&Picture; 3]| {
            Image::color(planes[0].job.analysis.layout(), pictures.map(|picture| planes[0].raster(picture)))
        };
        let [a, b, c] = pairs.map(|pair| pair.original.as_ref());
        Self {
            position: pairs[0].position,
            cells: (pairs[0].predicted.width, pairs[0].predicted.height),
            original: a.zip(b).zip(c).map(|((a, b), c)| image([a, b, c])),
            predicted: image(pairs.map(|pair| &pair.predicted)),
        }
    }

    /// The root mean square over red, green and blue, as a fraction of full brightness.
    fn difference(&self) -> Option<Raster> {
        let (Some(Image::Color(original)), Image::Color(predicted)) = (&self.original, &self.predicted)
        else {
            return None;
        };
        Some(original[0].clone().map(|cell, _| {
            let squares = (0..3).map(|i| (original[i].values[cell] - predicted[i].values[cell]).norm_sqr());
            C64::from((squares.sum::<f64>() / 3.0).sqrt())
        }))
    }

    fn heatmaps(self, shading: Shading) -> (usize, Vec<Option<Heatmap>>) {
        let difference = self.difference().map(|raster| Image::Scalar(raster, shading));
        let (width, height) = self.cells;
        let images = [self.original, Some(self.predicted), difference];
        (self.position, images.map(|image| image.map(|image| Heatmap { image, width, height })).into())
    }
}

pub fn comparison(planes: &[Variable; 3]) -> Result<Comparison> {
    let first = &planes[0];
    let read = |positions: &[usize], square: usize| -> Result<Vec<Vec<Pair>>> {
        planes.iter().map(|plane| plane.pairs(positions, super::side(first, square))).collect()
    };
    let row =
        |pairs: &[Vec<Pair>], index: usize| Row::new(planes, [0, 1, 2].map(|plane| &pairs[plane][index]));
    let shading = |pairs: &[Vec<Pair>]| {
        let some = spread(pairs[0].len(), 12);
        let values = some.filter_map(|index| row(pairs, index).difference()).flat_map(|raster| raster.values);
        Shading::about_zero(Part::Magnitude, values, first.job.analysis.settings.view.limits)
    };
    let sheet = |rows: Vec<Row>, shading: Shading| -> Sheet {
        let (mut sheet, panels) =
            comparison::rows(first, rows.into_iter().map(|row| row.heatmaps(shading)).collect());
        comparison::bar(&mut sheet, &panels, 2..3, shading, "RMS of R, G and B (white is 1)");
        sheet
    };

    let stills = read(&moments(first), 640)?;
    let still = sheet((0..stills[0].len()).map(|index| row(&stills, index)).collect(), shading(&stills));
    let pairs = read(&first.time.spread(FRAMES), 200)?;
    let (count, shading) = (pairs[0].len(), shading(&pairs));
    let samples =
        (0..count).flat_map(|index| row(&pairs, index).heatmaps(shading).1.into_iter().take(2)).flatten();
    let pixels =
        samples.flat_map(|heatmap| heatmap.at_most(SAMPLE, SAMPLE).pixels().copied().collect::<Vec<_>>());
    let pixels: Vec<u8> = pixels.flat_map(|pixel| [pixel[0], pixel[1], pixel[2], u8::MAX]).collect();
    let mut colors =
        color_quant::NeuQuant::new(LEARN_EVERY, COLORS, &pixels).color_map_rgb().as_chunks().0.to_vec();
    colors.extend(comparison::ramp(shading, STEPS));
    let frame = |index: usize| sheet(vec![row(&pairs, index)], shading);
    Ok((still, animation::encode(count, frame, &colors, first.job.progress)?))
}
