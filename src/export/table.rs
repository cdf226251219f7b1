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
    ("strouhal", |mode| number(mode.strouhal)),
    ("included", |mode| mode.included.to_string()),
    ("drift", |mode| mode.drift.to_string()),
];

pub fn write(file: &mut Draft, analysis: &Analysis, fit: &Fit) -> Result<()> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let titles = COLUMNS.iter().map(|(title, _)| *title);
    table.write_record(["mode"].into_iter().chain(titles).chain(["time_unit"])).map_err(|e| file.error(e))?;
    let unit = cell(&analysis.timeline.unit);
    for (index, mode) in analysis.modes(fit).iter().enumerate() {
        let cells = COLUMNS.iter().map(|(_, cell)| cell(mode));
        let row = [index.to_string()].into_iter().chain(cells).chain([unit.clone()]);
        table.write_record(row).map_err(|cause| file.error(cause))?;
    }
    let bytes = table.into_inner().map_err(|cause| file.error(cause))?;
    file.write(&bytes)
}
