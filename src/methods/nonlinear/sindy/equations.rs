//! What SINDy finds, in the units of the data.

use serde_json::{Map, Value, json};

use super::super::regression::Time;
use super::super::states::States;
use super::search::Posed;
use crate::linalg::column;
use crate::model::Ladder;
use crate::text::number;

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
    /// The equation of some size for one variable, whose terms have these `weights`.
    pub(super) fn new(
        posed: &Posed,
        variable: usize,
        size: usize,
        weights: &[f64],
        states: &States,
        dt: f64,
    ) -> Self {
        let Posed { dictionary, regression, search } = posed;
        let (unit, change) = match regression.time {
            Time::Continuous => (states.scales[variable] / dt, regression.target(variable).norm()),
            Time::Discrete => {
                let x = column(&states.values, variable);
                let steps = states.runs.iter().flat_map(|run| x[run.rows.clone()].windows(2));
                (states.scales[variable], steps.map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f64>().sqrt())
            }
        };
        let kept = posed.kept(variable, size).into_iter().map(|term| (term, weights[term]));
        let terms = dictionary.expand(kept.clone());
        let named = |(term, weight): (&usize, &f64)| {
            (dictionary.name(*term, &states.names), dictionary.in_units(*term, weight * unit))
        };
        // Variables have a root mean square of 1, so a term that is multiplied out has parts of about its weights.
        let parts = kept.map(|(term, weight)| {
            let spread = dictionary.expand([(term, weight)].into_iter());
            match spread.len() {
                1 => weight.abs() * regression.table.r.column(term).norm(),
                _ => {
                    spread.values().map(|part| part.abs()).sum::<f64>()
                        * (regression.table.rows as f64).sqrt()
                }
            }
        });
        Self {
            variable: states.names[variable].clone(),
            terms: terms.iter().map(named).collect(),
            residual: search.equations[variable].residual(size),
            digits: digits(parts.sum(), change),
        }
    }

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

/// The significant digits for terms whose sizes sum to `terms`, so that rounding them changes
/// little of a `change` that is left when they cancel.
fn digits(terms: f64, change: f64) -> usize {
    let lost = (terms / change / 20.0).log10().ceil();
    if lost.is_finite() { 4 + lost.clamp(0.0, 10.0) as usize } else { 4 }
}
