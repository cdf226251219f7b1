//! The text and the JSON of `sweep`.

use serde_json::{Value, json};

use super::table::{Column, table};
use crate::analysis::{Sweep, SweepPoint};
use crate::text::{cosine, counted, percent, printable};

pub fn sweep_json(sweeps: &[Sweep]) -> Value {
    json!({ "fits": sweeps })
}

pub fn sweep_text(sweeps: &[Sweep]) -> String {
    let one = |sweep: &Sweep| {
        let column = |title, cell: &dyn Fn(&SweepPoint) -> String| Column {
            title,
            unit: String::new(),
            cells: sweep.ranks.iter().map(cell).collect(),
        };
        let mut columns = vec![
            column(sweep.stepped.unwrap_or("rank"), &|point| point.rank.to_string()),
            column("error", &|point| percent(point.error.relative)),
            column("POD bound", &|point| point.pod_bound.map(percent).unwrap_or_default()),
            column("cosine", &|point| cosine(point.error.cosine)),
            column("without mean", &|point| cosine(point.error.centered_cosine)),
        ];
        columns.retain(|column| !column.cells.iter().all(String::is_empty));
        let best = sweep.best_rank();
        if best.is_some() {
            columns.push(column("hold-out", &|point| percent(point.error.holdout.unwrap_or(f64::NAN))));
            columns.push(column("", &|point| if best == Some(point.rank) { "best" } else { "" }.into()));
        }
        let mut title = vec![printable(&sweep.variables.join(", "))];
        title.extend((sweep.delays > 1).then(|| counted(sweep.delays, "delay")));
        title.extend(
            sweep
                .ranks
                .first()
                .map(|point| format!("the temporal mean has error {}", percent(point.error.mean_baseline))),
        );
        format!("{}\n\n{}\n", title.join(" · "), table(&columns).join("\n"))
    };
    sweeps.iter().map(one).collect::<Vec<_>>().join("\n")
}
