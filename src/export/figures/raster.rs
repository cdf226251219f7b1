//! A sheet as pixels. plotters leaves wide lines jagged, so edges are given to it as coverage.

use image::RgbImage;
use plotters::prelude::*;

use super::sheet::{Align, Heatmap, INK, Mark, Point, Rect, Rgb, Sheet};
use super::{failed, font};
use crate::error::Result;

const METRES_PER_POINT: f64 = 0.0254 / 72.0;

/// The sheet on white, at `scale` pixels to a point.
pub fn draw(sheet: &Sheet, scale: f64) -> Result<RgbImage> {
    let size = [sheet.width, sheet.height].map(|length| (length * scale).ceil() as u32);
    let mut pixels = RgbImage::new(size[0], size[1]);
    pixels.fill(255);
    let mut canvas = Canvas { backend: BitMapBackend::with_buffer(&mut pixels, size.into()), scale };
    sheet.heatmaps.iter().try_for_each(|(rect, heatmap)| canvas.heatmap(*rect, heatmap))?;
    sheet.marks.iter().try_for_each(|mark| canvas.mark(mark))?;
    drop(canvas);
    Ok(pixels)
}

/// A PNG file. With its `scale`, it also has its size on paper.
pub fn png(image: &RgbImage, scale: Option<f64>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_filter(png::Filter::Up);
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    let density = scale.map(|scale| (scale / METRES_PER_POINT).round() as u32);
    encoder.set_pixel_dims(density.map(|ppu| png::PixelDimensions {
        xppu: ppu,
        yppu: ppu,
        unit: png::Unit::Meter,
    }));
    let mut writer = encoder.write_header().map_err(failed)?;
    writer.write_image_data(image).and_then(|()| writer.finish()).map_err(failed)?;
    Ok(bytes)
}

struct Canvas<'a> {
    backend: BitMapBackend<'a>,
    scale: f64,
}

impl Canvas<'_> {
    fn pixel(&self, (x, y): Point) -> (i32, i32) {
        ((x * self.scale).round() as i32, (y * self.scale).round() as i32)
    }

    fn corners(&self, rect: Rect) -> [(i32, i32); 2] {
        [(rect.left, rect.top), (rect.right(), rect.bottom())].map(|corner| self.pixel(corner))
    }

    fn heatmap(&mut self, rect: Rect, heatmap: &Heatmap) -> Result<()> {
        let [(left, top), (right, bottom)] = self.corners(rect);
        let [width, height] = [right - left, bottom - top].map(|length| length.max(1) as u32);
        let image = heatmap.at_most(width as usize, height as usize);
        let nearest = |at: u32, of: u32, within: u32| (2 * at + 1) * within / (2 * of);
        let columns: Vec<u32> = (0..width).map(|x| nearest(x, width, image.width())).collect();
        let enlarged = RgbImage::from_fn(width, height, |x, y| {
            image[(columns[x as usize], nearest(y, height, image.height()))]
        });
        self.backend.blit_bitmap((left, top), (width, height), &enlarged).map_err(failed)
    }

    fn mark(&mut self, mark: &Mark) -> Result<()> {
        match mark {
            Mark::Line { points, width, color } => {
                points.windows(2).for_each(|ends| self.stroke(ends[0], ends[1], width / 2.0, *color));
            }
            Mark::Dot { center, radius, color } => self.stroke(*center, *center, *radius, *color),
            Mark::Fill { rect, color: [r, g, b] } => {
                let [from, to] = self.corners(*rect);
                self.backend.draw_rect(from, to, &RGBColor(*r, *g, *b), true).map_err(failed)?;
            }
            Mark::Text { at, text, size, align } => self.text(*at, &font::drawable(text), *size, *align),
        }
        Ok(())
    }

    fn blend(&mut self, at: (i32, i32), [r, g, b]: Rgb, coverage: f64) {
        if coverage > 0.0 {
            // A buffer in memory cannot fail, and it ignores pixels outside it.
            let _ = self.backend.draw_pixel(at, RGBAColor(r, g, b, coverage.min(1.0)).to_backend_color());
        }
    }

    /// Everything within `radius` of a segment.
    fn stroke(&mut self, from: Point, to: Point, radius: f64, color: Rgb) {
        let [x0, y0, dx, dy] =
            [from.0, from.1, to.0 - from.0, to.1 - from.1].map(|length| length * self.scale);
        let (reach, squared) = (radius * self.scale + 0.5, (dx * dx + dy * dy).max(f64::MIN_POSITIVE));
        let around = |a: f64, b: f64| (a.min(b) - reach).floor() as i32..=(a.max(b) + reach) as i32;
        for row in around(y0, y0 + dy) {
            let y = f64::from(row) + 0.5 - y0;
            // Only the part of the segment that is level with this row can reach it.
            let along = |y: f64, level: f64| if dy == 0.0 { level } else { (y / dy).clamp(0.0, 1.0) };
            for column in around(x0 + dx * along(y - reach, 0.0), x0 + dx * along(y + reach, 1.0)) {
                let x = f64::from(column) + 0.5 - x0;
                let t = ((x * dx + y * dy) / squared).clamp(0.0, 1.0);
                self.blend(
                    (column, row),
                    color,
                    reach - ((x - t * dx).powi(2) + (y - t * dy).powi(2)).sqrt(),
                );
            }
        }
    }

    fn text(&mut self, at: Point, text: &str, size: f64, align: Align) {
        let before = match align {
            Align::Left => 0.0,
            Align::Center | Align::Upward => font::width(text, size) / 2.0,
            Align::Right => font::width(text, size),
        };
        let ((x, y), (back, down)) = (self.pixel(at), self.pixel((before, font::MIDDLE * size)));
        font::cover(text, size * self.scale, |along, across, coverage| {
            let (along, across) = (along - back, across + down);
            let at = if align == Align::Upward { (x + across, y - along) } else { (x + along, y + across) };
            self.blend(at, INK, coverage);
        });
    }
}
