//! A figure as a list of marks, measured in points from its top left corner.

use image::RgbImage;

use super::font;
use crate::render::{Image, Pixel};
use crate::text::printable;

pub type Point = (f64, f64);
pub type Rgb = [u8; 3];

pub const INK: Rgb = [26; 3];
pub const GRAY: Rgb = [140; 3];
pub const PALE: Rgb = [228; 3];
pub const WHITE: Rgb = [255; 3];
/// Where a heatmap has no value. No diverging map comes near it.
pub const MASKED: Rgb = [190; 3];
/// From the palette of Okabe and Ito, which colour-blind readers can tell apart.
pub const BLUE: Rgb = [0, 114, 178];
pub const ORANGE: Rgb = [213, 94, 0];

/// The widths of one column and of two, in most journals.
pub const COLUMN: f64 = 252.0;
pub const PAGE: f64 = 510.0;
/// The sizes of labels, and of the numbers on an axis.
pub const LABEL: f64 = 8.0;
pub const SMALL: f64 = 7.0;

#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn right(&self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(&self) -> f64 {
        self.top + self.height
    }

    pub fn center(&self) -> Point {
        (self.left + self.width / 2.0, self.top + self.height / 2.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Center,
    Right,
    /// Centred, and read from below.
    Upward,
}

pub enum Mark {
    Line {
        points: Vec<Point>,
        width: f64,
        color: Rgb,
    },
    Dot {
        center: Point,
        radius: f64,
        color: Rgb,
    },
    Fill {
        rect: Rect,
        color: Rgb,
    },
    /// `at` is level with the middle of a digit.
    Text {
        at: Point,
        text: String,
        size: f64,
        align: Align,
    },
}

/// An image, with the number of cells that it has each way.
pub struct Heatmap {
    pub image: Image,
    pub width: usize,
    pub height: usize,
}

impl Heatmap {
    /// A pixel for each cell, or their averages along a side that has more cells than given.
    pub fn at_most(&self, width: usize, height: usize) -> RgbImage {
        let (width, height) = (self.width.min(width.max(1)), self.height.min(height.max(1)));
        let color = |pixel| match pixel {
            Pixel::Empty => MASKED,
            Pixel::Mapped(map, along) => map.rgb(along),
            Pixel::Rgb(color) => color,
        };
        let colors: Vec<Rgb> = self.image.pixels(width, height).into_iter().map(color).collect();
        RgbImage::from_raw(width as u32, height as u32, colors.into_flattened()).unwrap_or_default()
    }
}

/// Later marks cover earlier ones, and all cover the heatmaps.
pub struct Sheet {
    pub width: f64,
    pub height: f64,
    pub heatmaps: Vec<(Rect, Heatmap)>,
    pub marks: Vec<Mark>,
}

impl Sheet {
    pub fn new(width: f64, height: f64) -> Self {
        Self { width, height, heatmaps: Vec::new(), marks: Vec::new() }
    }

    /// A line that breaks at points that are not finite.
    pub fn line(&mut self, points: &[Point], width: f64, color: Rgb) {
        for piece in points.split(|(x, y)| !x.is_finite() || !y.is_finite()).filter(|piece| piece.len() > 1) {
            self.marks.push(Mark::Line { points: piece.into(), width, color });
        }
    }

    pub fn dashes(&mut self, from: Point, to: Point, width: f64, color: Rgb) {
        let count = ((to.0 - from.0).hypot(to.1 - from.1) / 5.0).round().max(1.0);
        let at =
            |dash: f64| (from.0 + (to.0 - from.0) * dash / count, from.1 + (to.1 - from.1) * dash / count);
        for dash in (0..count as u32).map(f64::from) {
            self.line(&[at(dash + 0.2), at(dash + 0.8)], width, color);
        }
    }

    pub fn outline(&mut self, rect: Rect, width: f64, color: Rgb) {
        let (left, right, top, bottom) = (rect.left, rect.right(), rect.top, rect.bottom());
        self.line(&[(left, top), (right, top), (right, bottom), (left, bottom), (left, top)], width, color);
    }

    pub fn dot(&mut self, center: Point, radius: f64, color: Rgb) {
        if center.0.is_finite() && center.1.is_finite() {
            self.marks.push(Mark::Dot { center, radius, color });
        }
    }

    /// A dot with a dark rim, which sets it off from others that it overlaps.
    pub fn ringed(&mut self, center: Point, color: Rgb) {
        self.dot(center, 2.7, INK);
        self.dot(center, 2.3, color);
    }

    pub fn fill(&mut self, rect: Rect, color: Rgb) {
        self.marks.push(Mark::Fill { rect, color });
    }

    /// A text no wider than `room`. It may come from a file, so what XML forbids is replaced.
    pub fn text(&mut self, at: Point, text: &str, size: f64, align: Align, room: f64) {
        let text = font::fitted(&printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"), size, room);
        if !text.is_empty() {
            self.marks.push(Mark::Text { at, text, size, align });
        }
    }
}
