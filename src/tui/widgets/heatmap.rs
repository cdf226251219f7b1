//! Pictures in half blocks, two pixels to a cell, with their colour bars.

use ratatui::prelude::*;

use super::layout::{self, Tiling, picture_size, top};
use super::plot::{GUTTER, Plot, heading};
use crate::render::{Image, Part, Pixel, Scale, Shading, fit_aspect};
use crate::text::{digits_between, number};
use crate::tui::theme::{MUTED, Theme};

/// A panel this wide has its colour bar beside its title, and a narrower one below its picture.
const ROOMY: u16 = 36;
/// Columns and rows that the title and the axes add to a picture.
pub const AXES_FRAME: (u16, u16) = (GUTTER, 2);

/// The columns and rows around a picture without axes, in a panel of this width.
pub fn frame(width: u16) -> (u16, u16) {
    (0, if width >= ROOMY { 1 } else { 2 })
}

/// Cells for `count` panels, and whether they allow for axes: only large pictures that lose little to them.
pub fn tile(area: Rect, aspect: f64, count: usize) -> (Tiling, bool) {
    let (bare, framed) =
        (layout::tile(area, aspect, count, frame), layout::tile(area, aspect, count, |_| AXES_FRAME));
    let ((width, height), cell) = (framed.picture, framed.cells.first().map_or(0, |cell| cell.width));
    let axes = cell >= ROOMY + GUTTER
        && width >= 24
        && height >= 5
        && 100 * u32::from(width) >= 85 * u32::from(bare.picture.0);
    (if axes { framed } else { bare }, axes)
}

/// Fills an area with the top `pixel_rows` rows of half blocks.
pub fn paint(image: &Image, theme: Theme, area: Rect, pixel_rows: usize, screen: &mut Buffer) {
    let (width, halves) = (usize::from(area.width), theme.has_color() && !theme.ascii);
    let pixels = image.pixels(width, if halves { pixel_rows } else { area.height.into() });
    for (cell, position) in area.positions().enumerate() {
        let pixel = |row: usize| pixels.get(row * width + cell % width).copied().unwrap_or(Pixel::Empty);
        let (row, cell) = (cell / width, &mut screen[position]);
        let (upper, lower) =
            if halves { (pixel(2 * row), pixel(2 * row + 1)) } else { (pixel(row), pixel(row)) };
        match (theme.color(upper), theme.color(lower)) {
            _ if !theme.has_color() => cell.set_char(theme.shade(upper)),
            (upper, lower) if upper == lower => cell.set_bg(lower),
            (Color::Reset, lower) => cell.set_char('▄').set_fg(lower),
            (upper, lower) => cell.set_char('▀').set_fg(upper).set_bg(lower),
        };
    }
}

/// The colours of a shading between its limits, in at most `room` columns.
pub fn color_bar(shading: &Shading, theme: Theme, room: usize) -> Line<'static> {
    let digits = digits_between(shading.low, shading.high);
    let [low, high] = match shading.part {
        Part::Phase => ["-π".into(), "π".into()],
        // Limits that agree in many digits would not fit side by side.
        _ if digits > 5 => {
            let (middle, half) = (shading.low.midpoint(shading.high), (shading.high - shading.low) / 2.0);
            [
                String::new(),
                format!("{} ±{}", number(middle, if room < 30 { 4 } else { digits }), number(half, 2)),
            ]
        }
        _ if room < 26 && shading.low == -shading.high => {
            [String::new(), format!("±{}", number(shading.high, 2))]
        }
        _ => [shading.low, shading.high].map(|limit| {
            number(if limit.abs() < 1e-9 * (shading.high - shading.low) { 0.0 } else { limit }, digits)
        }),
    };
    labelled_ramp(&low, &high, theme, room, |t| Pixel::Mapped(shading.map, t))
}

pub fn labelled_ramp(
    low: &str,
    high: &str,
    theme: Theme,
    room: usize,
    pixel: impl Fn(f64) -> Pixel,
) -> Line<'static> {
    let cells = room.saturating_sub(low.chars().count() + high.chars().count() + 2).clamp(3, 24);
    let cell = |i: usize| match pixel(i as f64 / (cells - 1) as f64) {
        // Squares leave a gap above and below, which keeps the bar apart from the pictures.
        pixel if theme.has_color() => "■".fg(theme.color(pixel)),
        pixel => theme.shade(pixel).to_string().into(),
    };
    [format!("{low} ").fg(MUTED)]
        .into_iter()
        .chain((0..cells).map(cell))
        .chain([format!(" {high}").fg(MUTED)])
        .collect()
}

/// A titled picture.
#[derive(Default)]
pub struct Panel<'a> {
    pub title: Line<'a>,
    pub image: Option<Image>,
    /// The horizontal and the vertical axis, each with its name.
    pub axes: Option<[(Scale, String); 2]>,
    /// A mark, as fractions from the top left.
    pub cross: Option<(f64, f64)>,
    /// Shown in place of a missing image.
    pub absent: &'a str,
}

impl Panel<'_> {
    /// Draws the picture as large as fits at its aspect ratio; NaN fills the area.
    pub fn draw(self, theme: Theme, aspect: f64, area: Rect, screen: &mut Buffer) -> Rect {
        let size = |frame: (u16, u16)| {
            let (width, height) = (area.width.saturating_sub(frame.0), area.height.saturating_sub(frame.1));
            if aspect.is_nan() { (width, height) } else { picture_size(aspect, width, height) }
        };
        let around = if self.axes.is_some() { AXES_FRAME } else { frame(area.width) };
        let (width, height) = size(around);
        if width == 0 || height == 0 {
            return Rect::ZERO;
        }
        let picture =
            Rect::new(area.x + around.0 + (area.width - around.0 - width) / 2, area.y + 1, width, height);
        // The title and the bar keep to the picture, unless that is too narrow for them.
        let least = self.title.width() as u16 + if around == (0, 2) { 0 } else { around.0 + 20 };
        let wide = (width + around.0).max(area.width.min(least));
        let bounds = Rect {
            x: (picture.x - around.0).min(area.right() - wide),
            width: wide,
            height: height + around.1,
            ..area
        };

        let below = self.axes.is_none() && around.1 == 2;
        let room =
            usize::from(if below { width.max(16).min(bounds.right() - picture.x) } else { wide - around.0 });
        let bar_room = if below { room } else { room.saturating_sub(self.title.width() + 2).clamp(16, 36) };
        let bar = match &self.image {
            Some(Image::Scalar(_, shading)) => color_bar(shading, theme, bar_room),
            _ => Line::default(),
        };
        if below {
            heading(self.title, Line::default(), bounds, screen);
            bar.centered().render(Rect::new(picture.x, picture.bottom(), room as u16, 1), screen);
        } else {
            let title = Rect {
                x: bounds.x + around.0,
                width: wide.saturating_sub(around.0 + bar.width() as u16 + 1),
                ..bounds
            };
            bar.right_aligned().render(top(bounds, 1).0, screen);
            heading(self.title, Line::default(), title, screen);
        }

        let Some(image) = &self.image else {
            super::placeholder(self.absent, picture, screen);
            return picture;
        };
        let pixel_rows = if aspect.is_nan() {
            2 * usize::from(height)
        } else {
            fit_aspect(aspect, width.into(), 2 * usize::from(height)).1
        };
        paint(image, theme, picture, pixel_rows, screen);
        if let Some([(x, x_name), (y, y_name)]) = self.axes {
            Plot { area: picture, x, y }.axes(&x_name, bounds, screen);
            let corner = Rect { width: GUTTER - 1, height: 1, ..bounds };
            let y_name = if y_name.eq_ignore_ascii_case("latitude") { "lat" } else { &y_name };
            Line::from(super::shorten(y_name, corner.width.into()))
                .fg(MUTED)
                .right_aligned()
                .render(corner, screen);
        }
        if let Some((x, y)) = self.cross.filter(|(x, y)| (0.0..1.0).contains(x) && (0.0..1.0).contains(y)) {
            let cell = &mut screen[(
                picture.x + (x * f64::from(width)) as u16,
                picture.y + (y * pixel_rows as f64 / 2.0) as u16,
            )];
            cell.reset();
            cell.set_char('+').set_style(Style::new().bold().reversed());
        }
        picture
    }
}
