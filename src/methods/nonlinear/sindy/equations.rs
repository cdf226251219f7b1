//! What SINDy finds, in the units of the data.

use nalgebra::DMatrix;
use serde_json::{Map, Value, json};

use super::super::flow::Flow;
use super::super::simulation::Bounds;
use super::super::states::States;
use crate::error::Result;
use crate::model::Ladder;
use crate::progress::Progress;
use crate::text::number;

/// The most frames of a trial.
const TRIAL: usize = 5000;

/// The rate of change of one variable, or its next value.
#[derive(Clone, Debug)]
pub struct Equation {
    pub variable: String,
    /// Each with its name, the simplest first.
    pub terms: Vec<(String, f64)>,
    /// The share of the left side that the terms leave unexplained.
    pub residual: f64,
    /// The significant digits to print: more where terms nearly cancel.
    pub digits: usize,
}

#[derive(Clone)]
pub struct Equations {
    pub equations: Vec<Equation>,
    /// They give the next frame, not a rate.
    pub discrete: bool,
    /// The variables are the data's channels, not POD coordinates.
    pub named: bool,
    /// The terms kept in all, and the other numbers that could be.
    pub ladder: Ladder,
    /// The share of its equation that the weakest term accounts for.
    pub threshold: f64,
    pub dictionary: String,
    pub targets: String,
    /// The centre and the widths of each radial function that is used, by its name.
    pub radial: Map<String, Value>,
    pub choices: Vec<(String, String)>,
    pub warnings: Vec<String>,
}

impl Equation {
    /// The right side, a piece for each term: `-10 x`, `+ 10 y`.
    pub fn pieces(&self) -> Vec<String> {
        let piece = |(i, (name, value)): (usize, &(String, f64))| {
            let sign = [["", "-"], ["+ ", "- "]][usize::from(i > 0)][usize::from(*value < 0.0)];
            match (number(value.abs(), self.digits).as_str(), name.as_str()) {
                (only, "1") | ("1", only) => format!("{sign}{only}"),
                (size, _) => format!("{sign}{size} {name}"),
            }
        };
        if self.terms.is_empty() {
            vec!["0".into()]
        } else {
            self.terms.iter().enumerate().map(piece).collect()
        }
    }
}

impl Equations {
    /// `dx/dt`, or `next x`.
    pub fn left_side(&self, equation: &Equation) -> String {
        match &equation.variable {
            name if self.discrete => format!("next {name}"),
            name if name.contains(' ') => format!("d({name})/dt"),
            name => format!("d{name}/dt"),
        }
    }

    pub fn line(&self, equation: &Equation) -> String {
        format!("{} = {}", self.left_side(equation), equation.pieces().join(" "))
    }

    pub fn json(&self) -> Map<String, Value> {
        let one = |equation: &Equation| {
            let terms: Map<String, Value> =
                equation.terms.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
            json!({ "variable": equation.variable, "terms": terms, "residual": equation.residual })
        };
        let fields = [
            ("equations", self.equations.iter().map(one).collect()),
            ("time", json!(if self.discrete { "discrete" } else { "continuous" })),
            ("threshold", json!(self.threshold)),
            ("dictionary", json!(self.dictionary)),
        ];
        let radial = (!self.radial.is_empty()).then(|| ("radial", self.radial.clone().into()));
        fields.into_iter().chain(radial).map(|(name, value)| (name.into(), value)).collect()
    }
}

/// A simulation from the first frame, beside the start of the first run.
#[derive(Clone)]
pub struct Trial {
    /// Of each frame, in mean steps from the first.
    pub steps: Vec<f64>,
    /// Both have a row for each variable. The simulation has fewer columns if it blows up.
    pub data: DMatrix<f64>,
    pub simulated: DMatrix<f64>,
    /// The frames before it is first half a standard deviation from the data.
    pub followed: usize,
    /// The relative error over the simulated frames.
    pub error: f64,
}

impl Trial {
    pub(super) fn new(flow: &Flow, states: &States, progress: &Progress) -> Result<Self> {
        let (run, count, deviations) = (&states.runs[0], states.count(), states.moments().1);
        let frames = run.rows.len().min(TRIAL);
        let path = flow.simulate(&states.state(0), &run.steps, 0..frames, Bounds::of(states), progress)?;
        let (data, simulated) =
            (states.values.rows(0, frames).transpose(), DMatrix::from_vec(count, path.len() / count, path));
        let largest = states.scales.iter().copied().fold(0.0, f64::max);
        // Channels count alike, whatever their units. POD coordinates count as they do in the field.
        let weight = |j: usize| if states.named { deviations[j].recip() } else { states.scales[j] / largest };
        let variance: f64 = (0..count).map(|j| (deviations[j] * weight(j)).powi(2)).sum();
        let near = |k: &usize| {
            let squares = (0..count).map(|j| ((simulated[(j, *k)] - data[(j, *k)]) * weight(j)).powi(2));
            squares.sum::<f64>() < 0.25 * variance
        };
        let scaled =
            |m: &DMatrix<f64>, unit: f64| m.map_with_location(|j, _, x| x * (states.scales[j] / unit));
        let reached = data.columns(0, simulated.ncols()).into_owned();
        Ok(Self {
            steps: (0..frames).map(|frame| run.steps.at(frame)).collect(),
            followed: (0..simulated.ncols()).take_while(near).count(),
            error: scaled(&(&simulated - &reached), largest).norm() / scaled(&reached, largest).norm(),
            data: scaled(&data, 1.0),
            simulated: scaled(&simulated, 1.0),
        })
    }

    /// The last frame that was simulated, if the simulation blows up.
    pub fn blown(&self) -> Option<usize> {
        (self.simulated.ncols() < self.data.ncols()).then(|| self.simulated.ncols() - 1)
    }
}
