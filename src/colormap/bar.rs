//! Finds the colour bar in a picture that may also hold a frame, a margin and labels.

use std::collections::HashSet;

use image::RgbImage;

use super::distance;

/// A line with fewer clearly different colours is no colour bar.
const FEWEST_COLORS: usize = 5;

/// The colours along the bar, from the bottom or the left: the richest smooth stretch of any row or column.
pub fn find(picture: &RgbImage) -> Option<Vec<[u8; 3]>> {
    let (width, height) = picture.dimensions();
    let columns = (0..width).map(|x| (0..height).rev().map(|y| picture[(x, y)].0).collect::<Vec<_>>());
    let rows = (0..height).map(|y| (0..width).map(|x| picture[(x, y)].0).collect());
    let mut stretches: Vec<_> = columns.chain(rows).filter_map(|line| richest_stretch(&line)).collect();
    let most = stretches.iter().map(|(count, _)| *count).max().filter(|most| *most >= FEWEST_COLORS)?;
    // Many lines cross the whole bar. The middle one is clear of the blur along its edges.
    stretches.retain(|(count, _)| 5 * count >= 4 * most);
    Some(trim_margins(&stretches[stretches.len() / 2].1).to_vec())
}

/// Cuts a line at its sharp edges, and gives the piece with the most colours, and their count.
fn richest_stretch(line: &[[u8; 3]]) -> Option<(usize, Vec<[u8; 3]>)> {
    let mut steps: Vec<f32> =
        line.windows(2).map(|w| distance(w[0], w[1])).filter(|step| *step > 0.0).collect();
    steps.sort_by(f32::total_cmp);
    let sharp = 3.0 * steps.get(steps.len() / 2)? + 12.0;
    let count = |piece: &[[u8; 3]]| {
        piece.iter().map(|color| color.map(|level| level / 16)).collect::<HashSet<_>>().len()
    };
    let pieces = line.chunk_by(|a, b| distance(*a, *b) < sharp).map(|piece| (count(piece), piece));
    pieces.max_by_key(|(count, _)| *count).map(|(count, piece)| (count, piece.to_vec()))
}

/// A white margin joins a white end with no edge between them. Each end keeps only as many pixels
/// of one colour as the bar's other colours have.
fn trim_margins(colors: &[[u8; 3]]) -> &[[u8; 3]] {
    let mut runs: Vec<usize> = colors.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
    let (first, last) = (runs[0], runs[runs.len() - 1]);
    runs.sort_unstable();
    let usual = runs[runs.len() / 2];
    &colors[first.saturating_sub(usual)..colors.len() - last.saturating_sub(usual)]
}
