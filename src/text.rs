//! Numbers and names as people read them.

/// Whether a terminal would obey this character, or reorder text because of it.
pub fn is_obeyed(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Replaces the characters that a terminal would obey with `�`.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if is_obeyed(c) { '\u{fffd}' } else { c }).collect()
}

/// A number to `digits` significant digits, without trailing zeros; `-` if it is not finite.
pub fn number(value: f64, digits: usize) -> String {
    if !value.is_finite() {
        return "-".into();
    }
    if value == 0.0 {
        return "0".into();
    }
    let trim = |s: &str| match s.contains('.') {
        true => s.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => s.to_owned(),
    };
    let scientific = format!("{value:.*e}", digits.saturating_sub(1));
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    match exponent.parse::<i32>().unwrap_or(0) {
        power @ -3..=5 => trim(&format!("{value:.*}", (digits as i32 - 1 - power).max(0) as usize)),
        _ => format!("{}e{exponent}", trim(mantissa)),
    }
}

/// The significant digits that tell two numbers well apart.
pub fn digits_between(low: f64, high: f64) -> usize {
    let lost = (high.abs().max(low.abs()) / (high - low)).log10();
    if lost.is_finite() { (lost.clamp(0.0, 13.0) + 2.3) as usize } else { 3 }
}

/// A fraction as a percentage, or as a power of ten where it is tiny.
pub fn percent(fraction: f64) -> String {
    if fraction == 0.0 || (fraction.abs() >= 1e-5 && (100.0 * fraction).is_finite()) {
        format!("{}%", number(100.0 * fraction, 3))
    } else {
        number(fraction, 2)
    }
}

/// A cosine similarity, whose digits matter only near 1.
pub fn cosine(value: f64) -> String {
    if value.is_finite() { format!("{value:.5}") } else { "-".into() }
}

/// A whole number with a comma between thousands.
pub fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A count with its noun, which takes an `s` in the plural.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A size in decimal units.
pub fn bytes(size: u64) -> String {
    let units = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];
    let step = (size.max(1).ilog10() / 3) as usize;
    format!("{} {}", number(size as f64 / 1000f64.powi(step as i32), 3), units[step])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_significant_digits() {
        let shown = [0.195635, -258523.4, 9.9996, 1.5e-7, 2e9, 100.0, f64::NAN].map(|v| number(v, 4));
        assert_eq!(shown, ["0.1956", "-258523", "10", "1.5e-7", "2e9", "100", "-"]);
        assert_eq!([0.011516, 3e-12, 1e4].map(percent), ["1.15%", "3e-12", "1e6%"]);
        assert_eq!(counted(1_000_020, "point"), "1,000,020 points");
        assert_eq!(bytes(808_000_128), "808 MB");
    }

    #[test]
    fn escapes_and_line_breaks_become_visible() {
        assert_eq!(printable("é\x1b[2J\n\u{9b}\u{202e}"), "é�[2J���");
    }
}
