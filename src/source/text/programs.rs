//! The headers of particular programs, which a line of titles does not describe.

use super::number;
use crate::error::{Error, Result};
use crate::settings::Decimal;

/// The titles and the units of `width` columns, if the lines above them come from a known program.
pub fn titles(preamble: &[&str], width: usize) -> Result<Option<(Vec<String>, Vec<String>)>> {
    let found = comsol(preamble, width)?.or_else(|| tecplot(preamble)).or_else(|| davis(preamble, width));
    Ok(found.filter(|(titles, _)| titles.len() == width))
}

/// COMSOL's `% x  y  T (K) @ t=0  T (K) @ t=0.05 …`, as positions and then times.
fn comsol(preamble: &[&str], width: usize) -> Result<Option<(Vec<String>, Vec<String>)>> {
    let Some(line) = preamble.last().filter(|line| line.starts_with('%')) else { return Ok(None) };
    let time = |rest: &str| rest.split([' ', ',', ';', '\t', '"']).next().unwrap_or_default().to_owned();
    let times: Vec<String> = line.split("@ t=").skip(1).map(time).collect();
    let axes = width.checked_sub(times.len()).and_then(|count| ["x", "y", "z"].get(..count));
    let Some(axes) = axes.filter(|_| times.len() > 1) else { return Ok(None) };
    if times[0] == times[1] {
        return Err(Error::invalid(
            "its columns hold several expressions for each time; export one to a file",
        ));
    }
    Ok(Some((axes.iter().map(|axis| (*axis).into()).chain(times).collect(), Vec::new())))
}

/// What follows `KEY =` in a Tecplot header.
fn tecplot_value<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let after = |(at, _): (usize, &str)| text[at + key.len()..].trim_start().strip_prefix('=');
    Some(text.to_ascii_uppercase().match_indices(key).find_map(after)?.trim_start())
}

/// The time of a Tecplot zone.
pub fn solution_time(preamble: &[String]) -> Option<f64> {
    let text = preamble.join("\n");
    let cell = tecplot_value(&text, "SOLUTIONTIME")?.split([',', ' ', '\t', '\n']).next()?;
    number::parse(cell, Decimal::Point).filter(|time| time.is_finite())
}

/// Tecplot's `VARIABLES = "X mm", "Y mm", …`, which TSI Insight and DaVis also write.
fn tecplot(preamble: &[&str]) -> Option<(Vec<String>, Vec<String>)> {
    let text = preamble.join("\n");
    let mut rest = tecplot_value(&text, "VARIABLES")?;
    let mut titles = Vec::new();
    if !rest.starts_with('"') {
        titles.extend(rest.lines().next()?.split([',', ' ']).filter(|word| !word.is_empty()).map(Into::into));
    }
    while let Some((title, tail)) = rest.strip_prefix('"').and_then(|rest| rest.split_once('"')) {
        titles.push(title.into());
        rest = tail.trim_start_matches([',', ' ', '\t', '\n']);
    }
    Some((titles, Vec::new()))
}

/// Whether these lines head a vector field from LaVision's DaVis.
pub fn is_davis(preamble: &[impl AsRef<str>]) -> bool {
    preamble
        .first()
        .map(AsRef::as_ref)
        .is_some_and(|line| line.starts_with("#DaVis") && line.contains("-vector"))
}

/// `#DaVis 8.1.6 2D-vector 32 64 64 "position" "mm" "position" "mm" "velocity" "m/s"`.
fn davis(preamble: &[&str], width: usize) -> Option<(Vec<String>, Vec<String>)> {
    let quoted: Vec<&str> =
        preamble.first().filter(|_| is_davis(preamble))?.split('"').skip(1).step_by(2).collect();
    let titles: &[&str] =
        if width < 6 { &["x", "y", "u", "v", "w"] } else { &["x", "y", "z", "u", "v", "w"] };
    let unit = |title: &&str| if *title < "x" { quoted.last() } else { quoted.get(1) };
    let units = titles.iter().map(|title| unit(title).copied().unwrap_or_default().into()).collect();
    Some((titles.iter().take(width).map(|title| (*title).into()).collect(), units))
}
