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
mod sweep;
#[cfg(test)]
mod tests;
mod time;
mod traces;
mod variable;

use rayon::prelude::*;

pub use sweep::sweep;

use super::fields::Fields;
use super::{Job, names};
use crate::analysis::{Analysis, Fit, SweepPoint};
use crate::error::{Error, Result};
use sheet::Sheet;
use time::TimeAxis;
use variable::Variable;

/// What most fits draw.
const NAMES: [&str; 6] =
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

fn stills(name: &str) -> [String; 2] {
    ["png", "svg"].map(|extension| format!("{name}.{extension}"))
}

/// The files that are known before the fit.
pub fn usual_names() -> impl Iterator<Item = String> {
    NAMES.into_iter().flat_map(stills).chain(["comparison.gif".into()])
}

/// The files that depend on the variables or on the method.
pub fn further_names(job: &Job) -> Vec<String> {
    let mut names = Vec::new();
    for (_, suffix) in drawn(job.analysis, job.fit) {
        if !suffix.is_empty() {
            names.extend(["modes", "comparison"].iter().flat_map(|name| stills(&format!("{name}{suffix}"))));
            names.push(format!("comparison{suffix}.gif"));
        }
        names.extend(job.fit.model().fields.iter().flat_map(|set| stills(&format!("{}{suffix}", set.name))));
    }
    names
}

/// The variables of a fit that get figures, each with the ending of its files' names.
fn drawn(analysis: &Analysis, fit: &Fit) -> Vec<(usize, String)> {
    let channels = Fields::new(analysis, fit).channels;
    let names =
        names::file_names(channels.iter().map(|channel| analysis.layout().variables[*channel].name.clone()));
    let suffix = |name| if channels.len() > 1 { format!("-{name}") } else { String::new() };
    channels.iter().copied().zip(names.into_iter().map(suffix)).take(VARIABLES).collect()
}

/// The names of the variables that get no figures.
pub fn undrawn(analysis: &Analysis) -> Vec<&str> {
    let shown: Vec<usize> =
        analysis.fits().iter().flat_map(|fit| drawn(analysis, fit)).map(|(channel, _)| channel).collect();
    let variables = analysis.layout().variables.iter().enumerate();
    variables.filter(|(index, _)| !shown.contains(index)).map(|(_, variable)| &variable.name[..]).collect()
}

pub fn write(job: &Job, sweep: &[SweepPoint]) -> Result<()> {
    let (Job { analysis, fit, .. }, time) = (job, TimeAxis::new(job.analysis));
    let mut sheets: Vec<(String, Option<Sheet>)> = vec![
        ("singular-values".into(), Some(spectra::singular_values(fit))),
        ("eigenvalues".into(), spectra::eigenvalues(analysis, fit)),
        ("error-rank".into(), Some(errors::against_rank(fit, sweep))),
        ("error-time".into(), Some(errors::against_time(fit, &time))),
    ];
    for (channel, suffix) in drawn(analysis, fit) {
        let variable = Variable::new(job, &time, channel);
        let (still, animation) = match variable.channels() {
            Some(names) if names.len() <= traces::MOST => traces::traces(&variable, &names),
            _ if variable.canvas.is_picture() => comparison::pictures(&variable),
            _ => comparison::lines(&variable),
        }?;
        job.write(&format!("comparison{suffix}.gif"), |file| file.write(&animation))?;
        sheets.push((format!("comparison{suffix}"), Some(still)));
        sheets.push((format!("modes{suffix}"), modes::modes(&variable)?));
        for set in fit.model().fields.iter().filter(|set| !set.labels.is_empty()) {
            let labels = set.labels.iter().enumerate().map(|(index, label)| font::distinct(label, index));
            let sheet = modes::gallery(&variable, &set.shapes, 1.0, labels, set.name)?;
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
        let [png, svg] = stills(&name);
        job.write(&png, |file| file.write(&raster::png(&raster::draw(&sheet, PRINT)?, Some(PRINT))?))?;
        job.write(&svg, |file| file.write(svg::encode(&sheet)?.as_bytes()))?;
        job.progress.advance(1)
    })
}
