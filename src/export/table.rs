//! The mode table as CSV, with the names and the units of the JSON.

use super::file::Draft;
use super::names::cell;
use crate::analysis::{Analysis, Fit, Mode};
use crate::error::Result;
use crate::settings::Value;

type Cell = fn(&Mode) -> String;

fn number(value: impl Into<Option<f64>>) -> String {
    value.into().filter(|value| value.is_finite()).show()
}

const COLUMNS: &[(&str, Cell)] = &[
    ("eigenvalue_real", |mode| number(mode.eigenvalue.map(|value| value.re))),
    ("eigenvalue_imag", |mode| number(mode.eigenvalue.map(|value| value.im))),
    ("modulus", |mode| number(mode.eigenvalue.map(|value| value.norm()))),
    ("frequency", |mode| number(mode.frequency)),
    ("period", |mode| number(1.0 / mode.frequency.abs())),
    ("growth_rate", |mode| number(mode.growth_rate)),
    ("amplitude", |mode| number(mode.amplitude)),
    ("phase", |mode| number(mode.phase)),
    ("anchor", |mode| number(mode.anchor)),
    ("contribution", |mode| number(mode.contribution)),
    ("residual", |mode| number(mode.residual)),
    ("included", |mode| mode.included.to_string()),
    ("drift", |mode| mode.drift.to_string()),
];

/// Columns that are there only if some mode fills them.
const OPTIONAL: &[(&str, Cell)] = &[
    ("strouhal", |mode| number(mode.strouhal)),
    ("frequency_low", |mode| number(mode.frequency_interval.map(|[low, _]| low))),
    ("frequency_high", |mode| number(mode.frequency_interval.map(|[_, high]| high))),
    ("growth_rate_low", |mode| number(mode.growth_rate_interval.map(|[low, _]| low))),
    ("growth_rate_high", |mode| number(mode.growth_rate_interval.map(|[_, high]| high))),
    ("window_level", |mode| mode.window.map(|window| window.level).show()),
    ("window_run", |mode| mode.window.map(|window| window.run).show()),
    ("window_start", |mode| number(mode.window.map(|window| window.start))),
    ("window_end", |mode| number(mode.window.map(|window| window.end))),
];

pub fn write(file: &mut Draft, analysis: &Analysis, fit: &Fit) -> Result<()> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let modes = analysis.modes(fit);
    let filled = OPTIONAL.iter().filter(|(_, cell)| modes.iter().any(|mode| !cell(mode).is_empty()));
    let columns: Vec<_> = COLUMNS.iter().chain(filled).collect();
    let titles = columns.iter().map(|(title, _)| *title);
    table.write_record(["mode"].into_iter().chain(titles).chain(["time_unit"])).map_err(|e| file.error(e))?;
    let unit = cell(&analysis.timeline.unit);
    for (index, mode) in modes.iter().enumerate() {
        let cells = columns.iter().map(|(_, cell)| cell(mode));
        let row = [index.to_string()].into_iter().chain(cells).chain([unit.clone()]);
        table.write_record(row).map_err(|cause| file.error(cause))?;
    }
    let bytes = table.into_inner().map_err(|cause| file.error(cause))?;
    file.write(&bytes)
}
