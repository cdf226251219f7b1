//! Colour frames beside their reconstruction, with the channels put together again.

use super::Comparison;
use super::animation::{self, FRAMES};
use super::comparison::{self, moments};
use super::sheet::{Heatmap, Sheet};
use super::variable::{Pair, Variable};
use crate::error::Result;
use crate::reduce::Picture;
use crate::render::Image;

/// The pixels of each frame that the animation's palette is learned from, each way.
const SAMPLE: usize = 32;
/// The room in the palette that text leaves.
const COLORS: usize = 220;

pub fn comparison(planes: &[Variable; 3]) -> Result<Comparison> {
    let first = &planes[0];
    let read = |positions: &[usize], square: usize| -> Result<Vec<Vec<Pair>>> {
        planes.iter().map(|plane| plane.pairs(positions, super::side(first, square))).collect()
    };
    let heatmap = |[a, b, c]: [Option<&Picture>; 3]| {
        let image = Image::color(first.job.analysis.layout(), [a?, b?, c?].map(|plane| first.raster(plane)));
        a.map(|picture| Heatmap { image, width: picture.width, height: picture.height })
    };
    let row = |pairs: &[Vec<Pair>], index: usize| {
        let [a, b, c] = [0, 1, 2].map(|plane| &pairs[plane][index]);
        let (original, predicted) =
            ([a, b, c].map(|p| p.original.as_ref()), [a, b, c].map(|p| Some(&p.predicted)));
        (a.position, vec![heatmap(original), heatmap(predicted)])
    };
    let sheet = |rows| -> Sheet { comparison::rows(first, rows, 0.0).0 };

    let stills = read(&moments(first), 640)?;
    let still = sheet((0..stills[0].len()).map(|index| row(&stills, index)).collect());
    let pairs = read(&first.time.spread(FRAMES), 200)?;
    let count = pairs[0].len();
    let samples = (0..count).flat_map(|index| row(&pairs, index).1).flatten();
    let pixels =
        samples.flat_map(|heatmap| heatmap.at_most(SAMPLE, SAMPLE).pixels().copied().collect::<Vec<_>>());
    let pixels: Vec<u8> = pixels.flat_map(|pixel| [pixel[0], pixel[1], pixel[2], u8::MAX]).collect();
    let colors = color_quant::NeuQuant::new(1, COLORS, &pixels).color_map_rgb();
    let frame = |index: usize| sheet(vec![row(&pairs, index)]);
    Ok((still, animation::encode(count, frame, colors.as_chunks().0, first.job.progress)?))
}
