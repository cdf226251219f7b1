//! Names from the data, made safe as names of files and as cells of a table.

use crate::text::printable;

/// Far below the 255 bytes that file systems allow, even at four bytes a character.
const LONGEST: usize = 48;

/// A plain word for each name. No two are alike, even where case is ignored, and none has a dot, so
/// none is hidden, leads elsewhere or clashes with a file of the export.
pub fn file_names(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut taken = std::collections::HashSet::new();
    let plain = |name: String| {
        let words = name.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty());
        let joined = words.collect::<Vec<_>>().join("_");
        let stem: String = joined.trim_start_matches(['-', '_']).chars().take(LONGEST).collect();
        let stem = if stem.is_empty() { "channel".into() } else { stem };
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        [stem.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| taken.insert(name.to_lowercase()))
            .unwrap_or(stem)
    };
    names.into_iter().map(plain).collect()
}

/// Text that a spreadsheet shows rather than evaluates.
pub fn cell(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    // Some spreadsheets split at semicolons, whatever the quotes.
    format!("{guard}{}", printable(text).replace(';', ","))
}

/// The first few names, for a message.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    let (first, rest) = names.split_at(names.len().min(4));
    let first = first.iter().map(|name| printable(name.as_ref())).collect::<Vec<_>>().join(", ");
    if rest.is_empty() { first } else { format!("{first} and {} more", rest.len()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_are_plain_and_distinct() {
        let names = ["../../up", "/U:0", "u 0", "..", "-rf", "result.json", "température"].map(String::from);
        assert_eq!(file_names(names), ["up", "U_0", "u_0-2", "channel", "rf", "result_json", "température"]);
    }

    #[test]
    fn cells_are_not_formulas() {
        assert_eq!(["=1+1", " @a", "a;=b", "u"].map(cell), ["'=1+1", "' @a", "a,=b", "u"]);
    }
}
