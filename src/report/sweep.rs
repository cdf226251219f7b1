//! The text and the JSON of `sweep`.

use serde_json::{Value, json};

use super::table::{Column, table};
use crate::analysis::{Sweep, SweepPoint};
use crate::methods::SINDY;
use crate::text::{cosine, counted, percent, printable};

/// Whether the POD bound has a meaning along a sweep of this parameter. It is that of a rank, and a
/// number of terms sets none.
pub fn has_pod_bound(stepped: Option<&str>) -> bool {
    stepped != SINDY.stepped
}

pub fn sweep_json(sweeps: &[Sweep]) -> Value {
    let mut object = json!({ "fits": sweeps });
    for (index, sweep) in sweeps.iter().enumerate().filter(|(_, sweep)| !has_pod_bound(sweep.stepped)) {
        (0..sweep.ranks.len())
            .for_each(|point| object["fits"][index]["ranks"][point]["pod_bound"] = Value::Null);
    }
    object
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
            column("POD bound", &|point| percent(point.pod_bound)),
            column("cosine", &|point| cosine(point.error.cosine)),
            column("without mean", &|point| cosine(point.error.centered_cosine)),
        ];
        columns.retain(|column| column.title != "POD bound" || has_pod_bound(sweep.stepped));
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
