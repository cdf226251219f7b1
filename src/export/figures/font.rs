//! The embedded font: how wide a text is, and which pixels it covers.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, PxScaleFont, ScaleFont, point};

use crate::text::printable;

/// For SVG viewers. Verdana has almost the same widths.
pub const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
/// How far the middle of a digit lies above the baseline, in ems.
pub const MIDDLE: f64 = 0.365;

static FONT: LazyLock<Option<FontRef>> =
    LazyLock::new(|| FontRef::try_from_slice(include_bytes!("font/DejaVuSans-subset.ttf")).ok());

/// ab_glyph scales by the height of a line, and a font size is that of an em.
fn sized(size: f64) -> Option<PxScaleFont<&'static FontRef<'static>>> {
    let font = FONT.as_ref()?;
    Some(font.as_scaled(size as f32 * font.height_unscaled() / font.units_per_em()?))
}

pub fn width(text: &str, size: f64) -> f64 {
    sized(size).map_or(0.0, |font| text.chars().map(|c| f64::from(font.h_advance(font.glyph_id(c)))).sum())
}

fn has(c: char) -> bool {
    FONT.as_ref().is_some_and(|font| font.glyph_id(c).0 != 0)
}

/// A name from the data, after its number if the font could not tell it from others.
pub fn distinct(name: &str, number: usize) -> String {
    if printable(name).chars().all(has) { name.into() } else { format!("#{number} {name}") }
}

/// The text with an ellipsis for each stretch that the font lacks, which would be a row of boxes.
pub fn drawable(text: &str) -> String {
    let mut chars: Vec<char> = text.chars().map(|c| if has(c) { c } else { '…' }).collect();
    chars.dedup_by(|a, b| *a == '…' && *b == '…');
    String::from_iter(chars)
}

/// The text, cut short if it is wider than `room`.
pub fn fitted(text: &str, size: f64, room: f64) -> String {
    if width(text, size) <= room {
        return text.into();
    }
    let mut left = room - width("…", size);
    let fits = |c: &char| {
        left -= width(&c.to_string(), size);
        left >= 0.0
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// Gives each pixel of a text that starts at the origin, with its coverage. plotters' own routine
/// drops the side bearings, which spaces letters unevenly.
pub fn cover(text: &str, size: f64, mut pixel: impl FnMut(i32, i32, f64)) {
    let Some(font) = sized(size) else { return };
    let mut x = 0.0;
    for c in text.chars() {
        let glyph = font.glyph_id(c).with_scale_and_position(font.scale(), point(x, 0.0));
        x += font.h_advance(glyph.id);
        let Some(outline) = font.outline_glyph(glyph) else { continue };
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, coverage| {
            pixel(corner.x as i32 + x as i32, corner.y as i32 + y as i32, coverage.into())
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_font_has_the_signs_that_figures_use() {
        let font = FONT.as_ref().unwrap();
        assert!("λσωπ±−×·…°µ⁻⁰¹²³⁴⁹\u{fffd}".chars().all(|c| font.glyph_id(c).0 != 0));
        assert!(width(&fitted(&"W".repeat(99), 8.0, 50.0), 8.0) <= 50.0);
    }

    #[test]
    fn names_that_the_font_lacks_are_told_apart() {
        let shown = [("温度", 0), ("速度 u", 1), ("débit", 2)].map(|(name, i)| drawable(&distinct(name, i)));
        assert_eq!(shown, ["#0 …", "#1 … u", "débit"]);
    }
}
