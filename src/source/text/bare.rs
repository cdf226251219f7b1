//! The quick way through rows that hold nothing but plain numbers, as most large files do.

use super::cells::Separator;
use super::dialect::Content;
use super::head::Head;
use crate::settings::Decimal;

/// A whole number of up to 15 digits and each of these are exact in f64, so their quotient is
/// correctly rounded.
const POWERS: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Appends the rows at the start of `text` to `numbers`, up to the first line that needs more care.
/// Gives their count and the text after them.
pub fn rows<'a>(text: &'a str, head: &Head, numbers: &mut Vec<u8>) -> (usize, &'a str) {
    let (mut count, mut rest, mut short) = (0, text.as_bytes(), true);
    if head.decimal == Decimal::Point && head.columns.iter().all(|column| column.content == Content::Number) {
        let separator = match head.separator {
            Separator::Byte(byte) => byte,
            Separator::Blanks => b' ',
        };
        let mut kept = numbers.len();
        while let Some(after) = row(rest, head.columns.len(), separator, &mut short, numbers) {
            (count, rest, kept) = (count + 1, after, numbers.len());
        }
        numbers.truncate(kept);
    }
    (count, &text[text.len() - rest.len()..])
}

/// `short` says that all numbers so far were short, so that the next is worth trying as one.
#[inline]
fn row<'a>(
    mut rest: &'a [u8],
    width: usize,
    separator: u8,
    short: &mut bool,
    numbers: &mut Vec<u8>,
) -> Option<&'a [u8]> {
    for column in 0..width {
        if column > 0 {
            rest = rest.strip_prefix(&[separator])?;
        }
        while let [b' ', after @ ..] = rest {
            rest = after;
        }
        let quick = if *short { short_decimal(rest) } else { None };
        *short = quick.is_some();
        let (value, length) = quick.or_else(|| fast_float2::parse_partial(rest).ok())?;
        numbers.extend_from_slice(&value.to_ne_bytes());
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
