//! Figures for a paper. Each is laid out once, as a [`Sheet`], and then written as PNG and as SVG.

mod animation;
mod axis;
mod color;
mod comparison;
mod errors;
mod font;
mod modes;
mod plot;
mod raster;
mod sheet;
mod spectra;
mod svg;
mod time;
mod traces;
mod variable;

use rayon::prelude::*;

pub use errors::sweep;

use super::fields::Fields;
use super::{Job, names};
use crate::analysis::SweepPoint;
use crate::error::{Error, Result};
use sheet::Sheet;
use time::TimeAxis;
use variable::Variable;

/// What most fits draw.
pub const NAMES: [&str; 6] =
    ["singular-values", "eigenvalues", "error-rank", "error-time", "modes", "comparison"];

/// Pixels to a point: 300 dpi.
const PRINT: f64 = 300.0 / 72.0;
/// The variables of a joint fit that are drawn.
const VARIABLES: usize = 6;

/// A still figure, and the bytes of its animation.
type Comparison = (Sheet, Vec<u8>);

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("a figure could not be drawn: {cause}"))
}

/// The cells along the longer side of a picture, if a square one has `square`. A strip is drawn longer.
fn side(variable: &Variable, square: usize) -> usize {
    (square as f64 * variable.canvas.aspect(&variable.region).sqrt().clamp(1.0, 3.0)) as usize
}

pub fn write(job: &Job, sweep: &[SweepPoint]) -> Result<()> {
    let (Job { analysis, fit, .. }, time) = (job, TimeAxis::new(job.analysis));
    let mut sheets: Vec<(String, Option<Sheet>)> = vec![
        ("singular-values".into(), Some(spectra::singular_values(fit))),
        ("eigenvalues".into(), spectra::eigenvalues(analysis, fit)),
        ("error-rank".into(), Some(errors::against_rank(fit, sweep))),
        ("error-time".into(), Some(errors::against_time(fit, &time))),
    ];
    let channels = Fields::new(analysis, fit).channels;
    let names =
        names::file_names(channels.iter().map(|channel| analysis.layout().variables[*channel].name.clone()));
    for (channel, name) in channels.iter().zip(names).take(VARIABLES) {
        let suffix = if channels.len() > 1 { format!("-{name}") } else { String::new() };
        let variable = Variable::new(job, &time, *channel);
        let (still, animation) = match variable.channels() {
            Some(names) if names.len() <= traces::MOST => traces::traces(&variable, names),
            _ if variable.canvas.is_picture() => comparison::pictures(&variable),
            _ => comparison::lines(&variable),
        }?;
        job.write(&format!("comparison{suffix}.gif"), |file| file.write(&animation))?;
        sheets.push((format!("comparison{suffix}"), Some(still)));
        sheets.push((format!("modes{suffix}"), modes::modes(&variable)?));
        for set in fit.model().fields.iter().filter(|set| !set.labels.is_empty()) {
            let sheet = modes::gallery(&variable, &set.shapes, 1.0, set.labels.iter().cloned(), set.name)?;
            sheets.push((format!("{}{suffix}", set.name), Some(sheet)));
        }
        save(job, std::mem::take(&mut sheets))?;
    }
    Ok(())
}

/// Compares colour frames as a whole, in the folder of `top`, if `jobs` fit all their channels.
pub fn write_color(top: &Job, jobs: &[Job]) -> Result<()> {
    let (layout, time) = (top.analysis.layout(), &TimeAxis::new(top.analysis));
    let mut planes = Vec::new();
    for job in jobs {
        let channels = Fields::new(job.analysis, job.fit).channels;
        planes.extend(channels.into_iter().map(|channel| Variable::new(job, time, channel)));
    }
    match <[Variable; 3]>::try_from(planes) {
        Ok(planes) if layout.is_color() && planes[0].canvas.is_picture() => {
            let (still, animation) = color::comparison(&planes)?;
            top.write("comparison.gif", |file| file.write(&animation))?;
            save(top, vec![("comparison".into(), Some(still))])
        }
        _ => Ok(()),
    }
}

fn save(job: &Job, sheets: Vec<(String, Option<Sheet>)>) -> Result<()> {
    job.progress.begin("Drawing", sheets.len());
    sheets.into_par_iter().with_max_len(1).try_for_each(|(name, sheet)| {
        let Some(sheet) = sheet else { return Ok(()) };
        job.write(&format!("{name}.png"), |file| {
            file.write(&raster::png(&raster::draw(&sheet, PRINT)?, Some(PRINT))?)
        })?;
        job.write(&format!("{name}.svg"), |file| file.write(svg::encode(&sheet)?.as_bytes()))?;
        job.progress.advance(1)
    })
}
