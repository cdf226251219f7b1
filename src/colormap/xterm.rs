//! The fixed colours of a terminal, and the nearest of them to any colour.

/// The 16 ANSI colours as xterm shows them. Themes change them, so this is only a guide.
#[rustfmt::skip]
const ANSI: [[u8; 3]; 16] = [
    [0, 0, 0], [205, 0, 0], [0, 205, 0], [205, 205, 0],
    [0, 0, 238], [205, 0, 205], [0, 205, 205], [229, 229, 229],
    [127, 127, 127], [255, 0, 0], [0, 255, 0], [255, 255, 0],
    [92, 92, 255], [255, 0, 255], [0, 255, 255], [255, 255, 255],
];

/// The levels along each edge of the 6 × 6 × 6 colour cube, which starts at index 16.
const CUBE: [u8; 6] = [0, 95, 135, 175, 215, 255];

/// The colour of an index.
pub fn color(index: u8) -> [u8; 3] {
    match index {
        0..16 => ANSI[usize::from(index)],
        16..232 => [36, 6, 1].map(|stride| CUBE[usize::from((index - 16) / stride % 6)]),
        _ => [8 + 10 * (index - 232); 3],
    }
}

/// The nearest of the colours from 16 to 255, which no theme changes.
pub fn nearest_indexed(rgb: [u8; 3]) -> u8 {
    let [r, g, b] =
        rgb.map(|level| (0..6).min_by_key(|i| CUBE[usize::from(*i)].abs_diff(level)).unwrap_or(0));
    let luma = (0..3).map(|c| WEIGHTS[c] * u32::from(rgb[c])).sum::<u32>() / WEIGHTS.iter().sum::<u32>();
    let gray = (luma.saturating_sub(3) / 10).min(23) as u8;
    nearest(rgb, [16 + 36 * r + 6 * g + b, 232 + gray])
}

/// The nearest of the 16 ANSI colours.
pub fn nearest_ansi(rgb: [u8; 3]) -> u8 {
    nearest(rgb, 0..16)
}

/// How much the eye minds an error in red, green and blue.
const WEIGHTS: [u32; 3] = [3, 4, 2];

fn nearest(rgb: [u8; 3], candidates: impl IntoIterator<Item = u8>) -> u8 {
    let error = |other: [u8; 3]| {
        (0..3).map(|c| WEIGHTS[c] * u32::from(rgb[c].abs_diff(other[c])).pow(2)).sum::<u32>()
    };
    candidates.into_iter().min_by_key(|index| error(color(*index))).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_terminal_colour_is_its_own_nearest() {
        assert!((16..=255).all(|index| nearest_indexed(color(index)) == index));
        assert!((0..16).all(|index| nearest_ansi(color(index)) == index));
        assert_eq!([[250, 140, 3], [60, 58, 57]].map(nearest_indexed), [208, 237]);
    }
}
