//! Colour maps: from a value to a colour at each depth of terminal, and back again.

mod bar;
mod hsv;
mod palette;
mod tables;
mod xterm;

use std::sync::OnceLock;

pub use hsv::{hsv_to_rgb, rgb_to_hsv};
pub use palette::Palette;
pub use xterm::{nearest_ansi, nearest_indexed};

/// The number of colours in a map, as in Matplotlib and MATLAB.
const LEVELS: usize = 256;

/// A colour for each `t` from 0 to 1. Other values take the nearest end, and NaN takes the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colormap {
    Viridis,
    Inferno,
    Magma,
    Turbo,
    Gray,
    Hot,
    /// Matplotlib's jet.
    Jet,
    /// MATLAB's jet, whose corners lie elsewhere.
    JetMatlab,
    /// Blue, white at one half, red.
    Balance,
    /// Cyclic and evenly bright, for angles.
    Phase,
}

impl Colormap {
    pub const ALL: [Self; 10] = [
        Self::Viridis,
        Self::Inferno,
        Self::Magma,
        Self::Turbo,
        Self::Gray,
        Self::Hot,
        Self::Jet,
        Self::JetMatlab,
        Self::Balance,
        Self::Phase,
    ];

    pub fn by_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|map| map.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        tables::of(self).name
    }

    pub fn rgb(self, t: f64) -> [u8; 3] {
        pick(self.colors(), t)
    }

    /// An index into the 256 colours of xterm.
    pub fn indexed(self, t: f64) -> u8 {
        pick(tables::of(self).indexed, t)
    }

    /// An index into the 16 ANSI colours.
    pub fn ansi(self, t: f64) -> u8 {
        pick(tables::of(self).ansi, t)
    }

    fn colors(self) -> &'static [[u8; 3]; LEVELS] {
        static COLORS: [OnceLock<[[u8; 3]; LEVELS]>; Colormap::ALL.len()] = [const { OnceLock::new() }; _];
        let color = |level| (tables::of(self).color)(level as f64 / (LEVELS - 1) as f64);
        COLORS[self as usize].get_or_init(|| std::array::from_fn(color))
    }
}

/// The step that holds `t`, when `steps` share the range from 0 to 1 equally.
fn pick<T: Copy>(steps: &[T], t: f64) -> T {
    steps[((t * steps.len() as f64) as usize).min(steps.len() - 1)]
}

/// The colour at `t` on the straight lines through evenly spaced `knots`, of which there are two or more.
pub fn blend(knots: &[[u8; 3]], t: f64) -> [u8; 3] {
    let position = t * (knots.len() - 1) as f64;
    let left = (position as usize).min(knots.len() - 2);
    std::array::from_fn(|c| {
        let (a, b) = (f64::from(knots[left][c]), f64::from(knots[left + 1][c]));
        (a + (b - a) * (position - left as f64)).round() as u8
    })
}

/// The distance between two colours, in 8-bit levels.
pub fn distance(a: [u8; 3], b: [u8; 3]) -> f32 {
    (0..3).map(|c| f32::from(a[c].abs_diff(b[c])).powi(2)).sum::<f32>().sqrt()
}

#[cfg(test)]
mod tests {
    use super::Colormap::*;
    use super::*;

    /// Relative luminance, as sRGB defines it.
    fn luminance(index: u8) -> f64 {
        let linear = |v: f64| if v < 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) };
        let [r, g, b] = xterm::color(index).map(|level| linear(f64::from(level) / 255.0));
        0.2126 * r + 0.7152 * g + 0.0722 * b
    }

    #[test]
    fn terminal_ramps_brighten_steadily_or_peak_once() {
        for map in Colormap::ALL.into_iter().filter(|map| *map != Phase) {
            for ramp in [tables::of(map).indexed, tables::of(map).ansi] {
                let rises = ramp.windows(2).take_while(|w| luminance(w[0]) < luminance(w[1])).count();
                assert!(ramp[rises..].windows(2).all(|w| luminance(w[0]) > luminance(w[1])), "{map:?}");
                match map {
                    Balance => assert_eq!(2 * rises + 1, ramp.len()),
                    Turbo | Jet | JetMatlab => {}
                    _ => assert_eq!(rises + 1, ramp.len(), "{map:?}"),
                }
            }
        }
    }

    #[test]
    fn names_find_their_maps_and_odd_values_take_an_end() {
        for map in Colormap::ALL {
            assert_eq!(Colormap::by_name(map.name()), Some(map));
            let (low, high) = (map.rgb(0.0), map.rgb(1.0));
            assert_eq!([-3.0, f64::NAN, f64::INFINITY].map(|t| map.rgb(t)), [low, low, high]);
        }
        assert!(distance(Phase.rgb(0.0), Phase.rgb(1.0)) < 2.0);
        assert_eq!(JetMatlab.rgb(0.125)[2], 255);
    }
}
