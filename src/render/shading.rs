//! Which colour a value gets.

use std::f64::consts::PI;

use crate::analysis::Analysis;
use crate::colormap::Colormap;
use crate::linalg::C64;
use crate::reduce::{Patch, Picture};
use crate::settings::{Limits, View};
use crate::source::Variable;
use crate::spread::spread;

/// Robust limits leave out this share of the values at each end.
const TAIL: f64 = 0.005;

/// What is shown of a complex value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Real,
    Imaginary,
    Magnitude,
    Phase,
}

impl Part {
    /// What is shown of a variable's own values.
    pub fn shown(variable: &Variable) -> Self {
        match variable.complex {
            true if variable.name == "hue" => Self::Phase,
            true => Self::Magnitude,
            false => Self::Real,
        }
    }

    pub fn of(self, value: C64) -> f64 {
        match self {
            _ if value.is_nan() => f64::NAN,
            Self::Real => value.re,
            Self::Imaginary => value.im,
            Self::Magnitude => magnitude(value),
            Self::Phase => value.arg(),
        }
    }
}

/// `norm` guards against overflow at several times the cost, so it is kept for where that happens.
fn magnitude(value: C64) -> f64 {
    Some(value.norm_sqr()).filter(|square| square.is_normal()).map_or_else(|| value.norm(), f64::sqrt)
}

/// A colour map between two limits.
#[derive(Clone, Copy, Debug)]
pub struct Shading {
    pub part: Part,
    pub map: Colormap,
    pub low: f64,
    pub high: f64,
}

/// The range of the values. Where nearly all are equal, the few others are the picture.
fn range(values: impl Iterator<Item = f64>, limits: Limits) -> [f64; 2] {
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    let Some(last) = values.len().checked_sub(1) else { return [0.0; 2] };
    let full = values.iter().fold([values[0]; 2], |[low, high], value| [low.min(*value), high.max(*value)]);
    let tail = (last as f64 * TAIL) as usize;
    let robust = [tail, last - tail].map(|index| *values.select_nth_unstable_by(index, f64::total_cmp).1);
    if limits == Limits::Full || robust[1] - robust[0] < 1e-9 * (full[1] - full[0]) { full } else { robust }
}

impl Shading {
    /// For a mode or a difference: centred on zero, rising from it, or round the circle.
    pub fn about_zero(part: Part, values: impl Iterator<Item = C64>, limits: Limits) -> Self {
        // Limits from the magnitude stay put while a mode turns.
        let size = range(values.map(magnitude), limits)[1].max(f64::MIN_POSITIVE);
        match part {
            Part::Real | Part::Imaginary => Self { part, map: Colormap::Balance, low: -size, high: size },
            Part::Magnitude => Self { part, map: Colormap::Inferno, low: 0.0, high: size },
            Part::Phase => Self { part, map: Colormap::Phase, low: -PI, high: PI },
        }
    }

    /// The same, but a mode that is mostly one offset, as the mean of a recording is, would show as
    /// a single colour. It gets its own range.
    pub fn of_mode(part: Part, raster: &super::Raster, limits: Limits) -> Self {
        let [low, high] = range(
            raster.visible().map(|value| if value.im == 0.0 { value.re } else { 0.0 * value.re }),
            limits,
        );
        if matches!(part, Part::Real | Part::Magnitude) && low > 0.25 * high && low > 0.0 {
            return Self { part, map: Colormap::Viridis, low, high };
        }
        Self::about_zero(part, raster.visible(), limits)
    }

    /// Where a value lies between the limits; NaN if it is missing.
    pub fn fraction(&self, value: C64) -> f64 {
        let value = self.part.of(value);
        if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.5 + 0.0 * value }
    }
}

/// A look at a few frames from across the record, which fixes one scale for all of them.
#[derive(Clone, Debug)]
pub struct Survey {
    part: Part,
    robust: [f64; 2],
    full: [f64; 2],
    /// The row and column that vary most.
    pub liveliest: [usize; 2],
}

impl Survey {
    pub fn new(analysis: &Analysis, channel: usize, patch: &Patch) -> Self {
        let (frames, reduced) = (analysis.layout().frames, &analysis.dataset.channels[channel]);
        // Few cells leave room for many frames.
        let chosen = Vec::from_iter(spread(frames, (200_000 / (patch.height * patch.width)).clamp(8, 256)));
        let variable = &analysis.layout().variables[channel];
        let part = Part::shown(variable);
        let survey = Self::of(&patch.pictures(&reduced.frames.coordinates.select(&chosen)), part);
        Self { full: if variable.complex { survey.full } else { reduced.range }, ..survey }
    }

    /// Of some pictures of one region; there must be one at least.
    pub fn of(pictures: &[Picture], part: Part) -> Self {
        let values =
            || pictures.iter().flat_map(|picture| picture.values.iter().map(|value| part.of(*value)));
        let Picture { region, height, width, values: first } = &pictures[0];
        let variation = |cell: usize| {
            let values = || pictures.iter().map(|picture| picture.values[cell]);
            let mean = values().sum::<C64>() / pictures.len() as f64;
            values().map(|value| (value - mean).l1_norm()).sum::<f64>()
        };
        let cells = (0..first.len())
            .map(|cell| (cell, variation(cell)))
            .filter(|(_, variation)| variation.is_finite());
        let cell = cells.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(cell, _)| cell);
        let centre = |index: usize, cells: usize, pixels: &std::ops::Range<usize>| {
            pixels.start + (2 * index + 1) * pixels.len() / (2 * cells)
        };
        let liveliest =
            [centre(cell / width, *height, &region.rows), centre(cell % width, *width, &region.columns)];
        Self { part, robust: range(values(), Limits::Robust), full: range(values(), Limits::Full), liveliest }
    }

    /// Limits that cut nothing off, for a line plot.
    pub fn full_shading(&self) -> Shading {
        self.shading(&View { limits: Limits::Full, ..View::default() })
    }

    /// Data that swings both ways about zero gets diverging colours, unless a map is asked for.
    pub fn shading(&self, view: &View) -> Shading {
        if self.part == Part::Phase {
            return Shading::about_zero(Part::Phase, std::iter::empty(), view.limits);
        }
        let [low, high] = if view.limits == Limits::Full { self.full } else { self.robust };
        let swings = (-self.robust[0]).min(self.robust[1]) > 0.25 * (-self.robust[0]).max(self.robust[1]);
        let usual = if swings { Colormap::Balance } else { Colormap::Viridis };
        let map = view.colormap.0.as_deref().and_then(Colormap::by_name).unwrap_or(usual);
        let size = high.max(-low);
        let (low, high) = if swings && map == Colormap::Balance { (-size, size) } else { (low, high) };
        Shading { part: self.part, map, low, high }
    }
}
