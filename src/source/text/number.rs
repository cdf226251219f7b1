//! Numbers as programs, spreadsheets and people write them.

use crate::settings::Decimal;

const MISSING: [&str; 19] = [
    "",
    "na",
    "n/a",
    "n.a.",
    "null",
    "none",
    "missing",
    "<na>",
    "nat",
    "-",
    "--",
    "---",
    "–",
    "—",
    "?",
    ".",
    "nan(ind)",
    "-nan(ind)",
    "#n/a",
];
const SPREADSHEET_ERRORS: [&str; 7] = ["#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "#nv"];
/// What may stand between thousands, besides the mark that is not the decimal one.
const GROUP_MARKS: [char; 5] = ['\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// Whether a cell says that there is no value.
pub fn is_missing(cell: &str) -> bool {
    is_any(cell, &MISSING) || is_any(cell, &SPREADSHEET_ERRORS)
}

/// Whether `word` is one of `words`, in any letter case.
pub fn is_any(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// The number in a cell. With [`Decimal::Auto`] either mark will do, where it leaves no doubt.
pub fn parse(cell: &str, decimal: Decimal) -> Option<f64> {
    match decimal {
        Decimal::Point => fast_float2::parse(cell).ok().or_else(|| respelled(cell, '.', ',')),
        Decimal::Comma => with_plain_comma(cell).or_else(|| respelled(cell, ',', '.')),
        Decimal::Auto => match readings(cell) {
            [Some(point), Some(comma)] if point.to_bits() != comma.to_bits() => None,
            [point, comma] => point.or(comma),
        },
    }
}

/// The value of a cell with a decimal point, and with a decimal comma.
pub fn readings(cell: &str) -> [Option<f64>; 2] {
    [Decimal::Point, Decimal::Comma].map(|decimal| parse(cell, decimal))
}

/// The usual case of a decimal comma, without allocating.
fn with_plain_comma(cell: &str) -> Option<f64> {
    let mut buffer = [0; 40];
    let copy = buffer.get_mut(..cell.len())?;
    for (target, byte) in copy.iter_mut().zip(cell.bytes()) {
        *target = match byte {
            b',' => b'.',
            b'.' => return None,
            other => other,
        };
    }
    fast_float2::parse(copy).ok().filter(|_| !cell.ends_with(','))
}

/// Switches, thousands, typographic minus signs, Fortran's exponents and the ends of vectors.
fn respelled(cell: &str, mark: char, group: char) -> Option<f64> {
    // OpenFOAM writes `(1 0 0)`. With both brackets, a number may be an accountant's negative.
    let inner = cell.trim_start_matches('(').trim_end_matches(')');
    let cell = if cell.starts_with('(') != cell.ends_with(')') { inner } else { cell };
    if !cell.starts_with(|c: char| c.is_ascii_digit() || "+-−.,".contains(c)) {
        let switch = [["false", "off"], ["true", "on"]].iter().position(|words| is_any(cell, words));
        return switch.map(|state| state as f64);
    }
    let cell = cell.replace('−', "-");
    let (sign, unsigned) = cell.split_at(usize::from(cell.starts_with(['+', '-'])));
    let (mantissa, exponent) = match unsigned.find(['e', 'E', 'd', 'D', '+', '-']) {
        None => (unsigned, "0"),
        Some(at) if unsigned.as_bytes()[at].is_ascii_alphabetic() => (&unsigned[..at], &unsigned[at + 1..]),
        // Fortran drops the letter to make room for a third digit: 1.0-100.
        Some(at) if unsigned.len() == at + 4 && unsigned.contains(mark) => unsigned.split_at(at),
        Some(_) => return None,
    };
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, "0"));
    let spaced = mark == ',' && mantissa.contains(mark);
    let groups: Vec<&str> =
        whole.split(|c| c == group || GROUP_MARKS.contains(&c) || (spaced && c == ' ')).collect();
    let leads = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    let grouped_well = groups.len() == 1 || (leads && groups[1..].iter().all(|group| group.len() == 3));
    if !grouped_well || mantissa.is_empty() || mantissa.ends_with(',') {
        return None;
    }
    fast_float2::parse(format!("{sign}{}.{fraction}e{exponent}", groups.concat())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_the_same_number() {
        let spellings =
            ["-1234.5", "-1234,5", "−1,234.5", "-1.234,5", "-1\u{a0}234,5", "-1.2345D+03", "-1'234.5"];
        assert_eq!(spellings.map(|cell| parse(cell, Decimal::Auto)), [Some(-1234.5); 7]);
        assert_eq!(["((-2.5", "-2.5)"].map(|cell| parse(cell, Decimal::Point)), [Some(-2.5); 2]);
        assert_eq!(parse("0.25-100", Decimal::Point), Some(0.25e-100));
    }

    #[test]
    fn what_is_doubtful_or_malformed_is_no_number() {
        for cell in
            ["1.234", "1,234", "1,", "1,2,3", "12,34.5", "2024-01", "1.5-", "(2)", "3 V", "-", "-e5", "1d"]
        {
            assert_eq!(parse(cell, Decimal::Auto), None, "{cell}");
        }
        assert_eq!(readings("1,234"), [Some(1234.0), Some(1.234)]);
        assert_eq!(readings("0,234"), [None, Some(0.234)]);
    }
}
