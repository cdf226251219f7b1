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
        lines.extend(
            rows.iter().filter_map(|row| Some(format!("  {}: {}", row.method, row.refusal.as_ref()?))),
        );
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}
