//! The parts that figures are made of: frames, curves, legends, colour bars and grids of panels.

use super::axis::{Axis, BELOW, RULE};
use super::font;
use super::sheet::{Align, Heatmap, INK, LABEL, Point, Rect, Rgb, SMALL, Sheet};
use crate::colormap::Colormap;
use crate::linalg::C64;
use crate::render::{Image, Part, Raster, Scale, Shading};

/// The room above a plot for its title or its legend.
pub const ABOVE: f64 = 16.0;
/// The thickness of a colour bar.
pub const BAR: f64 = 6.0;
/// Within this many points along x, a curve keeps only its extremes.
const RESOLUTION: f64 = 0.4;

pub fn frame(sheet: &mut Sheet, rect: Rect, x: &Axis, y: &Axis) {
    sheet.outline(rect, RULE, INK);
    x.below(sheet, rect);
    y.left_of(sheet, rect);
}

/// It may be `spare` points wider than the plot.
pub fn title(sheet: &mut Sheet, rect: Rect, text: &str, spare: f64) {
    sheet.text((rect.left, rect.top - 7.0), text, LABEL, Align::Left, rect.width + spare);
}

#[derive(Clone, Copy)]
pub enum Key {
    Line,
    Dashes,
    Dot,
    Ring,
    Patch,
}

/// One line of keys, which starts at `at`.
pub fn legend(sheet: &mut Sheet, (mut x, y): Point, entries: &[(Key, Rgb, &str)]) {
    for (key, color, label) in entries {
        match key {
            Key::Line => sheet.line(&[(x, y), (x + 10.0, y)], 1.2, *color),
            Key::Dashes => sheet.dashes((x, y), (x + 10.0, y), 0.8, *color),
            Key::Dot => sheet.dot((x + 7.0, y), 2.0, *color),
            Key::Ring => sheet.ringed((x + 7.0, y), *color),
            Key::Patch => sheet.fill(Rect { left: x + 3.0, top: y - 3.5, width: 7.0, height: 7.0 }, *color),
        }
        sheet.text((x + 13.0, y), label, SMALL, Align::Left, sheet.width - x - 14.0);
        x += font::width(label, SMALL) + 20.0;
    }
}

/// A colour bar that rises along the longer side of `rect`.
pub fn color_bar(sheet: &mut Sheet, rect: Rect, map: Colormap, axis: &Axis) {
    const STEPS: usize = 256;
    let upright = rect.width <= BAR;
    let (width, height) = if upright { (1, STEPS) } else { (STEPS, 1) };
    let ramp =
        Raster::new(width, height, |y, x| C64::from((if upright { STEPS - 1 - y } else { x }) as f64 + 0.5));
    let image = Image::Scalar(ramp, Shading { part: Part::Real, map, low: 0.0, high: STEPS as f64 });
    sheet.heatmaps.push((rect, Heatmap { image, width, height }));
    sheet.outline(rect, RULE, INK);
    if upright { axis.right_of(sheet, rect) } else { axis.below(sheet, rect) }
}

/// Equal panels in rows, each with room for a title.
#[derive(Clone, Copy)]
pub struct Panels {
    pub count: usize,
    pub columns: usize,
    pub top: f64,
    pub left: f64,
    /// Between columns, and after the last.
    pub gap: f64,
    pub right: f64,
    pub size: Point,
}

impl Panels {
    /// The width of a panel when a row of them fills `page`.
    pub fn room(&self, page: f64) -> f64 {
        (page - self.left - self.right - (self.columns - 1) as f64 * self.gap) / self.columns as f64
    }

    /// Panels of this ratio of width to height, as large as `page` and `tallest` allow.
    pub fn shaped(self, aspect: f64, page: f64, tallest: f64) -> Self {
        let height = tallest.min(self.room(page) / aspect);
        Self { size: (height * aspect, height), ..self }
    }

    pub fn rect(&self, index: usize) -> Rect {
        let ((width, height), row, column) = (self.size, index / self.columns, index % self.columns);
        let top = self.top + ABOVE + row as f64 * (height + ABOVE + 6.0);
        Rect { left: self.left + column as f64 * (width + self.gap), top, width, height }
    }

    /// A sheet that holds them, with `extra` points more below.
    pub fn sheet(&self, extra: f64) -> Sheet {
        Sheet::new(
            self.rect(self.columns - 1).right() + self.right,
            self.rect(self.count - 1).bottom() + BELOW + extra,
        )
    }

    /// Draws the axes of a panel in `rect`, with text only along the edges of the figure.
    pub fn frame(&self, sheet: &mut Sheet, index: usize, rect: Rect, [x, y]: &[Axis; 2]) {
        let mut y = y.bare_unless(index.is_multiple_of(self.columns));
        // The titles of thin strips would run into one another.
        if (rect.height < 40.0 || y.title_exceeds(rect.height + ABOVE))
            && index / self.columns != self.count / self.columns / 2
        {
            y.title.clear();
        }
        frame(sheet, rect, &x.bare_unless(self.is_lowest(index)), &y);
    }

    /// Whether a panel is the lowest of its column.
    pub fn is_lowest(&self, index: usize) -> bool {
        index + self.columns >= self.count
    }
}

/// A rectangle with its scales.
#[derive(Clone, Copy)]
pub struct Plot {
    pub rect: Rect,
    pub x: Scale,
    pub y: Scale,
}

impl Plot {
    /// One plot with its axes, which fills a sheet but for a legend above.
    pub fn alone(size: Point, (x, x_title): (Scale, &str), (y, y_title): (Scale, &str)) -> (Sheet, Self) {
        let (mut sheet, height) = (Sheet::new(size.0, size.1), size.1 - ABOVE - BELOW);
        let side = Axis::new(y, y_title, height);
        let rect = Rect { left: side.margin(), top: ABOVE, width: size.0 - side.margin() - 8.0, height };
        frame(&mut sheet, rect, &Axis::new(x, x_title, rect.width), &side);
        (sheet, Self { rect, x, y })
    }

    /// A value beyond the scales lies on the edge.
    pub fn at(&self, (x, y): Point) -> Point {
        let [along, up] = [self.x.fraction(x), self.y.fraction(y)].map(|fraction| fraction.clamp(0.0, 1.0));
        (self.rect.left + along * self.rect.width, self.rect.bottom() - up * self.rect.height)
    }

    /// A curve whose x never turns back. Its size is bounded, however many points it has.
    pub fn curve(&self, sheet: &mut Sheet, points: impl IntoIterator<Item = Point>, width: f64, color: Rgb) {
        let points: Vec<Point> = points.into_iter().map(|point| self.at(point)).collect();
        let together = |a: &Point, b: &Point| (a.0 / RESOLUTION) as i64 == (b.0 / RESOLUTION) as i64;
        let mut kept: Vec<Point> = Vec::new();
        for near in points.chunk_by(together) {
            let finite = || (0..near.len()).filter(|i| near[*i].1.is_finite());
            let by_height = |a: &usize, b: &usize| near[*a].1.total_cmp(&near[*b].1);
            let [a, b] = [finite().min_by(by_height), finite().max_by(by_height)].map(|i| i.unwrap_or(0));
            kept.extend([near[a.min(b)], near[a.max(b)]]);
        }
        kept.dedup();
        // What has left the plot must not seem to run along its edge.
        let outside = |y: f64| y <= self.rect.top || y >= self.rect.bottom();
        for piece in kept.chunk_by(|a, b| !(a.1 == b.1 && outside(a.1))) {
            sheet.line(piece, width, color);
        }
    }

    pub fn level(&self, sheet: &mut Sheet, y: f64, color: Rgb) {
        if (0.0..=1.0).contains(&self.y.fraction(y)) {
            sheet.dashes(self.at((self.x.from, y)), self.at((self.x.to, y)), 0.7, color);
        }
    }
}
