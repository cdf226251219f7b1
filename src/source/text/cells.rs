//! Cuts a line into cells.
//!
//! Columns aligned with spaces, and quotes after a padded separator, are outside what CSV readers accept.

/// What stands between two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Blanks,
}

impl Separator {
    pub const COMMA: Self = Self::Byte(b',');
    pub const SEMICOLON: Self = Self::Byte(b';');
    /// In order of preference, where two explain a line equally well.
    pub const ALL: [Self; 5] =
        [Self::Byte(b'\t'), Self::SEMICOLON, Self::Byte(b'|'), Self::COMMA, Self::Blanks];

    pub fn split(self, line: &str) -> Cells<'_> {
        let mut cells = Cells { rest: Some(line), separator: self };
        if self == Self::Blanks {
            cells.step(line, 0);
        }
        cells
    }

    fn ends_cell(self, byte: u8) -> bool {
        match self {
            Self::Byte(separator) => byte == separator,
            Self::Blanks => byte == b' ' || byte == b'\t',
        }
    }
}

/// The cells of a line, without their padding and quotes.
pub struct Cells<'a> {
    rest: Option<&'a str>,
    separator: Separator,
}

impl<'a> Cells<'a> {
    /// Takes the next cell if it is a bare number with a decimal point, in one scan of its bytes.
    #[inline]
    pub fn plain_number(&mut self) -> Option<f64> {
        let rest = self.rest?;
        let start = rest.bytes().take_while(|byte| *byte == b' ').count();
        let (value, length) = fast_float2::parse_partial(&rest.as_bytes()[start..]).ok()?;
        let end = start + length;
        rest.as_bytes().get(end).is_none_or(|byte| self.separator.ends_cell(*byte)).then(|| {
            self.step(rest, end);
            value
        })
    }

    /// Moves past the separator at `end`.
    #[inline]
    fn step(&mut self, rest: &'a str, end: usize) {
        self.rest = match self.separator {
            Separator::Byte(_) => rest.get(end + 1..),
            Separator::Blanks => Some(rest[end..].trim_ascii_start()).filter(|rest| !rest.is_empty()),
        };
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let rest = self.rest?.trim_start_matches(' ');
        let mut quoted = false;
        let opens_with_quote = rest.starts_with('"');
        let end = rest.bytes().position(|byte| {
            quoted ^= opens_with_quote && byte == b'"';
            !quoted && self.separator.ends_cell(byte)
        });
        let end = end.unwrap_or(rest.len());
        self.step(rest, end);
        let cell = rest[..end].trim();
        Some(cell.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).map_or(cell, str::trim))
    }
}

/// A cell as a message quotes it.
pub fn shown(cell: &str) -> String {
    let start: String = cell.chars().take(40).collect();
    format!("\"{}{}\"", crate::text::printable(&start), if start.len() < cell.len() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_protect_separators() {
        let cells: Vec<_> = Separator::COMMA.split(r#"a, "b, c" ,,5" pipe,"#).collect();
        assert_eq!(cells, ["a", "b, c", "", "5\" pipe", ""]);
        assert_eq!(Separator::Blanks.split(" \t1  \"x y\"\t2 ").collect::<Vec<_>>(), ["1", "x y", "2"]);
    }
}
