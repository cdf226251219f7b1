//! A sheet as SVG, with text that stays editable and heatmaps as embedded pictures.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::sheet::{Align, INK, Mark, Point, Rgb, Sheet};
use super::{failed, font, raster};
use crate::error::Result;

/// plotters takes whole coordinates, so it is given this many to a point.
const UNITS: f64 = 20.0;
/// Pixels to a point, above which a picture is averaged: 180 dpi.
const FINEST: f64 = 2.5;
/// plotters divides a font size by this, and centres text on a small x, whose middle is this high.
const SHRINKS: f64 = 1.24;
const X_MIDDLE: f64 = 0.273;

fn units(length: f64) -> i32 {
    (length * UNITS).round() as i32
}

pub fn encode(sheet: &Sheet) -> Result<String> {
    let (mut drawn, width, height) = (String::new(), units(sheet.width), units(sheet.height));
    let mut backend = SVGBackend::with_string(&mut drawn, (width as u32, height as u32));
    sheet.marks.iter().try_for_each(|mark| draw(&mut backend, mark))?;
    drop(backend);

    // plotters can neither give a size in points nor scale a picture, so its first line is replaced.
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"{:.2}pt\" \
         height=\"{:.2}pt\" viewBox=\"0 0 {width} {height}\" stroke-linejoin=\"round\" stroke-linecap=\"round\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#FFFFFF\"/>\n",
        sheet.width, sheet.height
    );
    for (rect, heatmap) in &sheet.heatmaps {
        let most = |length: f64| (length * FINEST).ceil() as usize;
        let png = raster::png(&heatmap.at_most(most(rect.width), most(rect.height)), None)?;
        let [x, y, width, height] = [rect.left, rect.top, rect.width, rect.height].map(units);
        let _ = writeln!(
            svg,
            "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" \
             image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" \
             xlink:href=\"data:image/png;base64,{}\"/>",
            BASE64_STANDARD.encode(png)
        );
    }
    Ok(svg + drawn.split_once('\n').map_or("", |(_, marks)| marks))
}

fn draw(backend: &mut SVGBackend, mark: &Mark) -> Result<()> {
    let place = |(x, y): Point| (units(x), units(y));
    let paint = |[r, g, b]: Rgb| RGBColor(r, g, b);
    match mark {
        Mark::Line { points, width, color } => backend
            .draw_path(points.iter().copied().map(place), &paint(*color).stroke_width(units(*width) as u32)),
        Mark::Dot { center, radius, color } => {
            backend.draw_circle(place(*center), units(*radius) as u32, &paint(*color), true)
        }
        Mark::Fill { rect, color } => backend.draw_rect(
            place((rect.left, rect.top)),
            place((rect.right(), rect.bottom())),
            &paint(*color),
            true,
        ),
        Mark::Text { at: (x, y), text, size, align } => {
            let (down, ink) = ((font::MIDDLE - X_MIDDLE) * size, paint(INK));
            let (side, turn, at) = match align {
                Align::Left => (HPos::Left, FontTransform::None, (*x, y + down)),
                Align::Center => (HPos::Center, FontTransform::None, (*x, y + down)),
                Align::Right => (HPos::Right, FontTransform::None, (*x, y + down)),
                Align::Upward => (HPos::Center, FontTransform::Rotate270, (x + down, *y)),
            };
            let font = (font::FAMILY, size * UNITS * SHRINKS).into_font().transform(turn);
            backend.draw_text(text, &font.color(&ink).pos(Pos::new(side, VPos::Center)), place(at))
        }
    }
    .map_err(failed)
}
