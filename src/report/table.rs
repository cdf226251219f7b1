//! Columns of text, and those of the mode table, which the report and the explorer share.

use unicode_width::UnicodeWidthStr;

use super::brief_date;
use crate::analysis::{Analysis, Mode};
use crate::model::Pairing;
use crate::text::{number, percent};

/// A column of text, to be aligned right.
pub struct Column {
    pub title: &'static str,
    pub unit: String,
    pub cells: Vec<String>,
}

/// A rate that changes a mode by less than this over the whole record is only rounding.
const IMPERCEPTIBLE: f64 = 1e-9;

/// The table of some modes, given with their numbers. A column that would be empty is left out.
pub fn mode_columns(analysis: &Analysis, modes: &[(usize, Mode)]) -> Vec<Column> {
    let (clock, duration) = (analysis.clock(), analysis.timeline.dt * analysis.timeline.length() as f64);
    let column = |title, unit: &str, cell: &dyn Fn(&Mode) -> String| Column {
        title,
        unit: unit.into(),
        cells: modes.iter().map(|(_, mode)| cell(mode)).collect(),
    };
    let settled = |rate: f64| if (rate * duration).abs() < IMPERCEPTIBLE { 0.0 } else { rate };
    let sign = |mode: &Mode| if mode.pairing == Pairing::First { "±" } else { "" };
    let reach = |interval: Option<[f64; 2]>| {
        interval.map_or("-".into(), |[low, high]| {
            format!("±{}", number(clock.rate(settled((high - low) / 2.0)), 2))
        })
    };
    let instant_unit = if clock.dates.is_some() { "" } else { clock.time_unit() };
    let instant = |time: Option<f64>| {
        time.map_or("-".into(), |time| {
            brief_date(&analysis.timeline, time).unwrap_or_else(|| number(clock.time(time), 4))
        })
    };
    let mut columns = vec![
        Column {
            title: "#",
            unit: String::new(),
            cells: modes.iter().map(|(index, _)| index.to_string()).collect(),
        },
        column("level", "", &|mode| mode.window.map_or("-".into(), |window| window.level.to_string())),
        column("from", instant_unit, &|mode| instant(mode.window.map(|window| window.start))),
        column("to", instant_unit, &|mode| instant(mode.window.map(|window| window.end))),
        column("frequency", &clock.frequency_unit(), &|mode| {
            format!("{}{}", sign(mode), number(clock.rate(settled(mode.frequency)), 4))
        }),
        column("95%", "", &|mode| reach(mode.frequency_interval)),
        column("Strouhal", "", &|mode| number(mode.strouhal.unwrap_or(f64::NAN), 4)),
        column("period", clock.time_unit(), &|mode| {
            number(clock.time(1.0 / settled(mode.frequency).abs()), 4)
        }),
        column("growth", &clock.growth_unit(), &|mode| number(clock.rate(settled(mode.growth_rate)), 3)),
        column("95%", "", &|mode| reach(mode.growth_rate_interval)),
        column("|λ|", "", &|mode| match mode.eigenvalue.map_or(f64::NAN, |value| value.norm()) {
            modulus if modulus < 100.0 => format!("{modulus:.4}"),
            modulus => number(modulus, 3),
        }),
        column("contribution", "", &|mode| percent(mode.contribution)),
        column("residual", "", &|mode| number(mode.residual.unwrap_or(f64::NAN), 2)),
    ];
    columns.retain(|column| modes.is_empty() || column.cells.iter().any(|cell| cell != "-"));
    columns
}

/// The lines of a table.
pub(super) fn table(columns: &[Column]) -> Vec<String> {
    let has_units = columns.iter().any(|column| !column.unit.is_empty());
    let mut lines = vec![String::new(); 1 + usize::from(has_units) + columns[0].cells.len()];
    for column in columns {
        let heads = [column.title, &column.unit].into_iter().take(1 + usize::from(has_units));
        let cells: Vec<&str> = heads.chain(column.cells.iter().map(String::as_str)).collect();
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0) + 2;
        lines
            .iter_mut()
            .zip(cells)
            .for_each(|(line, cell)| *line += &(" ".repeat(width - cell.width()) + cell));
    }
    lines.iter().map(|line| line.trim_end().into()).collect()
}
