//! The definition of each colour map.
//!
//! The terminal ramps are designed, not matched: the nearest xterm colours to a smooth map go up and
//! down in brightness, which draws false contours.

use std::f64::consts::TAU;

use colorous::Gradient;

use super::{Colormap, blend};

pub struct Table {
    pub name: &'static str,
    pub color: fn(f64) -> [u8; 3],
    pub indexed: &'static [u8],
    pub ansi: &'static [u8],
}

pub fn of(map: Colormap) -> Table {
    match map {
        Colormap::Viridis => Table {
            name: "viridis",
            color: |t| gradient(colorous::VIRIDIS, t),
            indexed: &[53, 54, 55, 24, 25, 30, 31, 36, 72, 78, 113, 149, 184, 226],
            ansi: &[4, 12, 2, 6, 10, 11],
        },
        Colormap::Inferno => Table {
            name: "inferno",
            color: |t| gradient(colorous::INFERNO, t),
            indexed: &[16, 17, 53, 54, 89, 90, 125, 161, 167, 202, 208, 214, 220, 221, 227, 229],
            ansi: &[0, 4, 5, 9, 3, 11],
        },
        Colormap::Magma => Table {
            name: "magma",
            color: |t| gradient(colorous::MAGMA, t),
            indexed: &[16, 17, 53, 54, 90, 126, 162, 168, 204, 210, 216, 222, 223, 230],
            ansi: &[0, 4, 5, 13, 7, 15],
        },
        Colormap::Turbo => Table {
            name: "turbo",
            color: |t| blend(&TURBO, t),
            indexed: &[53, 55, 62, 63, 69, 39, 44, 49, 84, 119, 155, 184, 214, 208, 202, 160, 124, 88],
            ansi: RAINBOW_ANSI,
        },
        Colormap::Gray => Table {
            name: "gray",
            color: |t| [level(t); 3],
            indexed: &[
                16, 232, 233, 234, 235, 236, 237, 238, 239, 240, 241, 242, 243, 244, 245, 246, 247, 248, 249,
                250, 251, 252, 253, 254, 255, 231,
            ],
            ansi: &[0, 8, 7, 15],
        },
        Colormap::Hot => Table {
            name: "hot",
            color: |t| {
                let (red, yellow) = (0.365079, 0.746032);
                let channels =
                    [[(0.0, 0.0416), (red, 1.0)], [(red, 0.0), (yellow, 1.0)], [(yellow, 0.0), (1.0, 1.0)]];
                channels.map(|corners| polyline(&corners, t))
            },
            indexed: &[16, 52, 88, 124, 160, 196, 202, 208, 214, 220, 226, 227, 228, 229, 230, 231],
            ansi: &[0, 1, 9, 3, 11, 15],
        },
        Colormap::Jet => Table {
            name: "jet",
            color: |t| {
                [
                    polyline(&[(0.35, 0.0), (0.66, 1.0), (0.89, 1.0), (1.0, 0.5)], t),
                    polyline(&[(0.125, 0.0), (0.375, 1.0), (0.64, 1.0), (0.91, 0.0)], t),
                    polyline(&[(0.0, 0.5), (0.11, 1.0), (0.34, 1.0), (0.65, 0.0)], t),
                ]
            },
            indexed: JET_INDEXED,
            ansi: RAINBOW_ANSI,
        },
        Colormap::JetMatlab => Table {
            name: "jet-matlab",
            color: |t| [3.0, 2.0, 1.0].map(|peak| level(1.5 - (4.0 * t - peak).abs())),
            indexed: JET_INDEXED,
            ansi: RAINBOW_ANSI,
        },
        Colormap::Balance => Table {
            name: "balance",
            color: |t| gradient(colorous::RED_BLUE, 1.0 - t),
            indexed: &[
                17, 18, 19, 20, 26, 33, 75, 111, 153, 189, 231, 224, 217, 216, 210, 209, 203, 160, 124, 88,
                52,
            ],
            ansi: &[4, 12, 15, 9, 1],
        },
        Colormap::Phase => Table {
            name: "phase",
            // A circle in the plane of constant luma, from red through green and blue.
            color: |t| {
                let (u, v) = (-0.19 * (TAU * t).sin(), 0.25 * (TAU * t).cos());
                [1.14 * v, -0.395 * u - 0.581 * v, 2.032 * u].map(|chroma| level(0.58 + chroma))
            },
            indexed: &[
                204, 203, 209, 173, 172, 142, 106, 70, 71, 36, 37, 38, 39, 69, 105, 135, 171, 170, 205, 204,
            ],
            ansi: &[9, 3, 2, 6, 12, 5],
        },
    }
}

const RAINBOW_ANSI: &[u8] = &[4, 12, 6, 10, 11, 3, 9, 1];

const JET_INDEXED: &[u8] =
    &[18, 19, 20, 21, 27, 33, 39, 45, 50, 86, 121, 156, 191, 226, 220, 214, 208, 202, 196, 160, 124, 88];

/// Turbo (Mikhailov 2019) at every 32nd of its range. The polynomial that colorous offers is too far
/// from the real map to invert pictures that were made with it.
#[rustfmt::skip]
const TURBO: [[u8; 3]; 33] = [
    [48, 18, 59], [57, 42, 115], [64, 64, 161], [68, 86, 199], [70, 107, 227], [70, 127, 246],
    [66, 147, 255], [55, 167, 250], [41, 187, 236], [29, 205, 216], [24, 220, 195], [30, 232, 176],
    [49, 242, 153], [76, 249, 126], [107, 253, 100], [138, 255, 77], [163, 253, 60], [184, 247, 53],
    [204, 237, 52], [222, 224, 55], [237, 208, 58], [248, 192, 58], [253, 174, 53], [254, 152, 44],
    [251, 128, 34], [245, 104, 23], [236, 82, 15], [224, 64, 9], [210, 49, 5], [192, 35, 2],
    [172, 23, 1], [149, 13, 1], [122, 4, 3],
];

fn gradient(gradient: Gradient, t: f64) -> [u8; 3] {
    gradient.eval_continuous(t as _).as_array()
}

/// A channel that runs straight between `(t, value)` corners, and level beyond them.
fn polyline(corners: &[(f64, f64)], t: f64) -> u8 {
    let rise = |w: &[(f64, f64)]| (w[1].1 - w[0].1) * ((t - w[0].0) / (w[1].0 - w[0].0)).clamp(0.0, 1.0);
    level(corners[0].1 + corners.windows(2).map(rise).sum::<f64>())
}

/// Rounds down, as Matplotlib does: it decides which values share a colour on jet's blue plateau.
fn level(value: f64) -> u8 {
    (255.0 * value + 1e-9) as u8
}
