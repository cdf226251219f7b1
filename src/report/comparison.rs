//! The table of `compare`, which the method picker shows too.

use super::table::{Column, table};
use crate::analysis::Comparison;
use crate::text::{number, percent, printable};

/// The figures of a comparison, with a row for each method.
pub fn comparison_columns(rows: &[Comparison]) -> Vec<Column> {
    let column = |title, cell: &dyn Fn(&Comparison) -> Option<String>| Column {
        title,
        unit: String::new(),
        cells: rows.iter().map(|row| cell(row).unwrap_or("-".into())).collect(),
    };
    let time = |seconds: f64| {
        if seconds < 1.0 {
            format!("{} ms", number(1e3 * seconds, 2))
        } else {
            format!("{} s", number(seconds, 2))
        }
    };
    vec![
        column("rank", &|row| row.rank.map(|rank| rank.to_string())),
        column("error", &|row| row.error.map(percent)),
        column("hold-out", &|row| row.holdout.map(percent)),
        column("time", &|row| row.seconds.map(time)),
    ]
}

pub fn comparison_text(rows: &[Comparison]) -> String {
    let fitted: Vec<Comparison> = rows.iter().filter(|row| row.refusal.is_none()).cloned().collect();
    let mut columns = comparison_columns(&fitted);
    columns.insert(
        0,
        Column {
            title: "method",
            unit: String::new(),
            cells: fitted.iter().map(|row| row.method.into()).collect(),
        },
    );
    let mut lines = table(&columns);
    if fitted.len() < rows.len() {
        lines.extend([String::new(), "Not compared".into()]);
        lines.extend(refusals(rows).iter().map(|(methods, why)| format!("  {}: {why}", methods.join(", "))));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// Each reason once, with the methods that give it.
fn refusals(rows: &[Comparison]) -> Vec<(Vec<&str>, String)> {
    let mut all: Vec<(Vec<&str>, String)> = Vec::new();
    for row in rows {
        let Some(why) = &row.refusal else { continue };
        let why = why.replacen(&format!("the method {}", row.method), "the method", 1);
        match all.iter_mut().find(|(_, known)| *known == why) {
            Some((methods, _)) => methods.push(row.method),
            None => all.push((vec![row.method], why)),
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn methods_that_refuse_for_one_reason_share_a_line() {
        let refusing = |(method, why)| Comparison {
            method,
            refusal: Some(format!("the method {method} {why}")),
            ..Comparison::default()
        };
        let text = comparison_text(&[("a", "is slow"), ("b", "is shy"), ("c", "is slow")].map(refusing));
        assert!(
            text.ends_with("Not compared\n  a, c: the method is slow\n  b: the method is shy\n"),
            "{text}"
        );
    }
}
