//! What a dictionary is to hold, as the parameters ask for it, and whether that is too much.

use super::kernel::{Centres, Kernel};
use super::states::States;
use crate::error::{Error, Result};
use crate::methods::{Param, Recipe};
use crate::text::{bytes, counted, grouped};

/// The most terms of any dictionary. The work grows as the cube of their number.
const MOST_TERMS: usize = 1000;

pub const DICTIONARY: Param = Param {
    name: "dictionary",
    default: "auto",
    help: "linear, or any of polynomial, trigonometric and radial, joined by +",
};
pub const DEGREE: Param =
    Param { name: "degree", default: "auto", help: "Highest degree of the polynomials" };
pub const HARMONICS: Param =
    Param { name: "harmonics", default: "1", help: "Highest n in the terms sin(n*x) and cos(n*x)" };
pub const CENTERS: Param = Param {
    name: "centers",
    default: "auto",
    help: "Most radial or kernel functions, each placed on a frame",
};
pub const WIDTH: Param =
    Param { name: "width", default: "1", help: "Width of the Gaussians, against the spread of the data" };
pub const TOLERANCE: Param = Param {
    name: "tolerance",
    default: "1e-8",
    help: "A frame becomes a centre if the others explain its kernel function less well than this",
};

#[derive(Clone, Copy, Debug)]
pub struct Contents {
    pub constant: bool,
    /// Of the monomials; 0 leaves out even the variables.
    pub degree: usize,
    pub harmonics: usize,
    pub centres: Option<Centres>,
}

pub fn degree(recipe: &Recipe) -> Result<Option<usize>> {
    DEGREE.unless_auto(recipe, |param| param.count(recipe, 1..=30))
}

/// The degrees above 2 that may be tried unasked, with this many frames for each term.
pub fn higher_degrees(states: &States, frames_per_term: usize) -> impl Iterator<Item = usize> {
    let (count, most) = (states.count(), (states.pairs() / frames_per_term).min(120));
    (3..=9).take_while(move |degree| Contents::polynomial(*degree).size(count) <= most)
}

pub fn chosen_degree(degree: usize) -> (String, String) {
    (format!("degree {degree}"), "a higher one gains little, or needs more frames".into())
}

impl Centres {
    fn read(recipe: &Recipe, states: &States, kernel: Kernel, usual: usize) -> Result<Self> {
        let most = CENTERS.unless_auto(recipe, |param| param.count(recipe, 1..=1_000_000))?;
        let most = most.unwrap_or(usual.min(states.pairs().saturating_sub(states.count()) / 3).max(1));
        Ok(Self { kernel, most, tolerance: TOLERANCE.number(recipe, 1e-14..=0.5)? })
    }

    fn gaussian(recipe: &Recipe, states: &States, usual: usize) -> Result<Self> {
        Self::read(recipe, states, Kernel::Gaussian { width: WIDTH.number(recipe, 0.001..=1000.0)? }, usual)
    }
}

impl Contents {
    pub fn polynomial(degree: usize) -> Self {
        Self { constant: true, degree, harmonics: 0, centres: None }
    }

    /// What `dictionary` asks for, with polynomials of this degree.
    pub fn read(recipe: &Recipe, states: &States, degree: usize) -> Result<Self> {
        let families = DICTIONARY.parse(recipe, DICTIONARY.help, |text| match text {
            "auto" => Some(vec![0]),
            "linear" => Some(Vec::new()),
            _ => (text.split(['+', ',']))
                .map(|word| {
                    ["polynomial", "trigonometric", "radial"].iter().position(|known| *known == word.trim())
                })
                .collect(),
        })?;
        let (harmonics, centres) =
            (HARMONICS.count(recipe, 1..=1000)?, Centres::gaussian(recipe, states, 30)?);
        Ok(Self {
            constant: !families.is_empty(),
            degree: if families.contains(&0) { degree } else { 1 },
            harmonics: if families.contains(&1) { harmonics } else { 0 },
            centres: families.contains(&2).then_some(centres),
        })
    }

    /// The functions of a polynomial kernel or, without a degree, of a Gaussian one. Linear terms go with
    /// Gaussians, which fade away from the data, and with polynomials that are too few to span them.
    pub fn of_kernel(recipe: &Recipe, states: &States, degree: Option<usize>) -> Result<Self> {
        let centres = match degree {
            Some(degree) => Centres::read(recipe, states, Kernel::Polynomial { degree }, 200)?,
            None => Centres::gaussian(recipe, states, 200)?,
        };
        let spans =
            degree.is_some_and(|degree| Self::polynomial(degree).size(states.count()) <= centres.most);
        Ok(Self { constant: !spans, degree: usize::from(!spans), harmonics: 0, centres: Some(centres) })
    }

    /// The most terms that it can have.
    pub fn size(&self, variables: usize) -> usize {
        let monomials = (1..=self.degree).fold(1.0, |count, k| count * (variables + k) as f64 / k as f64);
        let others = 2 * self.harmonics * variables + self.centres.map_or(0, |centres| centres.most);
        (monomials.round() as usize - usize::from(!self.constant)).saturating_add(others)
    }

    /// Refuses a dictionary that is too large for the data or for memory.
    pub fn admit(&self, states: &States) -> Result<()> {
        let (size, pairs) = (self.size(states.count()), states.pairs());
        let cause = match size {
            _ if size > MOST_TERMS => {
                let memory = bytes((size as u64).saturating_mul(8 * pairs as u64));
                format!(" ({memory} over all frames), and the limit is {}", grouped(MOST_TERMS))
            }
            _ if size > pairs => format!(", but the data has only {} to fit them to", counted(pairs, "step")),
            _ => return Ok(()),
        };
        Err(Error::invalid(format!(
            "the dictionary would have {} in {}{cause}; ask for a lower rank or degree, or fewer functions",
            counted(size, "term"),
            counted(states.count(), "variable"),
        )))
    }
}
