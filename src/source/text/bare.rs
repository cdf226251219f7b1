//! The quick way through rows that hold nothing but plain numbers and words, as most large files do.

use super::cells::Separator;
use super::dialect::Content;
use super::head::Head;
use super::rows::Cells;
use crate::settings::Decimal;

/// A whole number of up to 15 digits and each of these are exact in f64, so their quotient is
/// correctly rounded.
const POWERS: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Appends the rows at the start of `text` to `cells`, up to the first line that needs more care.
/// Gives their count and the text after them.
pub fn rows<'a>(text: &'a str, head: &Head, cells: &mut Cells<'a>) -> (usize, &'a str) {
    let contents: Vec<Content> = head.columns.iter().map(|column| column.content).collect();
    let separator = match head.separator {
        Separator::Byte(byte) => byte,
        Separator::Blanks => b' ',
    };
    let (mut count, mut rest, mut short) = (0, text.as_bytes(), true);
    if head.decimal == Decimal::Point {
        let mut kept = cells.lengths();
        while let Some(after) = row(text, rest, &contents, separator, &mut short, cells) {
            (count, rest, kept) = (count + 1, after, cells.lengths());
        }
        cells.truncate(kept);
    }
    (count, &text[text.len() - rest.len()..])
}

/// `rest` is the end of `text`. `short` says that all numbers so far were short, so that the next
/// is worth trying as one.
#[inline]
fn row<'a>(
    text: &'a str,
    mut rest: &'a [u8],
    contents: &[Content],
    separator: u8,
    short: &mut bool,
    cells: &mut Cells<'a>,
) -> Option<&'a [u8]> {
    for (column, content) in contents.iter().enumerate() {
        if column > 0 {
            rest = rest.strip_prefix(&[separator])?;
        }
        while let [b' ', after @ ..] = rest {
            rest = after;
        }
        if *content == Content::Number {
            let quick = if *short { short_decimal(rest) } else { None };
            *short = quick.is_some();
            let (value, length) = quick.or_else(|| fast_float2::parse_partial(rest).ok())?;
            cells.numbers.extend_from_slice(&value.to_ne_bytes());
            rest = &rest[length..];
            continue;
        }
        // A tab or a line end stops the cell too, and the row unless that is in its place.
        let length = rest.iter().position(|byte| *byte == separator || *byte < b' ' || *byte == b'"')?;
        let word = text.get(text.len() - rest.len()..)?.get(..length)?;
        // Padding and the marks of comments need more care.
        if !word.starts_with(char::is_alphanumeric) || word.ends_with(char::is_whitespace) {
            return None;
        }
        match content {
            Content::Date => cells.push_date(word)?,
            _ => cells.labels.push(word),
        }
        rest = &rest[length..];
    }
    rest.strip_prefix(b"\n").or_else(|| rest.strip_prefix(b"\r\n"))
}

/// The value and length of a number with few digits and no exponent.
#[inline]
fn short_decimal(bytes: &[u8]) -> Option<(f64, usize)> {
    let mut whole = 0i64;
    let mut digits = |mut at: usize| {
        while let Some(digit) = bytes.get(at).map(|byte| byte.wrapping_sub(b'0')).filter(|digit| *digit < 10)
        {
            (whole, at) = (whole.wrapping_mul(10).wrapping_add(digit.into()), at + 1);
        }
        at
    };
    let start = usize::from(*bytes.first()? == b'-');
    let point = digits(start);
    let end = if bytes.get(point) == Some(&b'.') { digits(point + 1) } else { point };
    let decimals = (end - point).saturating_sub(1);
    if point == start || point - start + decimals > 15 || matches!(bytes.get(end), Some(b'e' | b'E')) {
        return None;
    }
    let value = whole as f64 / POWERS[decimals];
    Some((if start == 1 { -value } else { value }, end))
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn short_decimals_are_rounded_as_the_standard_library_does(whole in -999_999_999..999_999_999i64, fraction: u32) {
            for text in [format!("{whole}"), format!("{whole}.{:06}", fraction % 1_000_000), format!("-0.{fraction}")] {
                assert_eq!(short_decimal(text.as_bytes()), Some((text.parse().unwrap(), text.len())));
            }
            assert_eq!(short_decimal(format!("{whole}e3").as_bytes()), None);
            assert_eq!(short_decimal(format!("{whole}.{fraction:015}").as_bytes()), None);
        }
    }
}
