//! Dictionaries: lists of functions of the state.

use std::collections::BTreeMap;

use nalgebra::DMatrix;

use super::contents::Contents;
use super::kernel::{Functions, Kernel};
use super::states::States;
use crate::error::Result;
use crate::linalg::column;
use crate::progress::Progress;
use crate::text::counted;

#[derive(Clone, Debug)]
enum Term {
    /// The product of these variables; of none, the constant.
    Monomial(Vec<usize>),
    /// Of a variable times a whole number.
    Sine(usize, usize),
    Cosine(usize, usize),
}

#[derive(Clone)]
pub struct Dictionary {
    /// Monomials by rising degree, then sines and cosines.
    terms: Vec<Term>,
    /// They come after the other terms.
    functions: Option<Functions>,
    /// Where the monomials have their zero.
    origin: Vec<f64>,
    scales: Vec<f64>,
}

impl Dictionary {
    /// With a constant, any `origin` spans the same functions, and the mean does so with least rounding.
    pub fn new(contents: &Contents, states: &States, origin: Vec<f64>, progress: &Progress) -> Result<Self> {
        contents.admit(states)?;
        let count = states.count();
        let mut terms: Vec<Term> =
            contents.constant.then(|| Term::Monomial(Vec::new())).into_iter().collect();
        let mut level = vec![Vec::new()];
        for _ in 0..contents.degree {
            let raise = |factors: &Vec<usize>| {
                let factors = factors.clone();
                (factors.last().copied().unwrap_or(0)..count).map(move |j| [&factors[..], &[j]].concat())
            };
            level = level.iter().flat_map(raise).collect();
            terms.extend(level.iter().cloned().map(Term::Monomial));
        }
        for n in 1..=contents.harmonics {
            terms.extend((0..count).flat_map(|j| [Term::Sine(j, n), Term::Cosine(j, n)]));
        }
        let functions =
            contents.centres.map(|centres| Functions::new(centres, states, progress)).transpose()?;
        // Without a constant, moving the origin would change what the terms span.
        let origin = if contents.constant { origin } else { vec![0.0; count] };
        Ok(Self { terms, functions, origin, scales: states.scales.clone() })
    }

    pub fn size(&self) -> usize {
        self.terms.len() + self.functions.as_ref().map_or(0, |functions| functions.numbers.len())
    }

    pub fn origin(&self) -> &[f64] {
        &self.origin
    }

    /// Some of the terms, in rising order.
    pub fn select(&self, terms: &[usize]) -> Self {
        let kept: Vec<usize> = terms.iter().filter_map(|term| term.checked_sub(self.terms.len())).collect();
        Self {
            terms: terms.iter().filter_map(|term| self.terms.get(*term).cloned()).collect(),
            functions: self.functions.as_ref().filter(|_| !kept.is_empty()).map(|all| all.select(&kept)),
            ..self.clone()
        }
    }

    /// One term at one state, whose variables `x` gives.
    fn value(&self, term: &Term, x: impl Fn(usize) -> f64) -> f64 {
        match term {
            Term::Monomial(factors) => factors.iter().map(|j| x(*j) - self.origin[*j]).product(),
            Term::Sine(j, n) => (*n as f64 * self.scales[*j] * x(*j)).sin(),
            Term::Cosine(j, n) => (*n as f64 * self.scales[*j] * x(*j)).cos(),
        }
    }

    /// Writes each term at one state to `out`.
    pub fn at(&self, x: &[f64], out: &mut [f64]) {
        out.iter_mut().zip(&self.terms).for_each(|(out, term)| *out = self.value(term, |j| x[j]));
        self.functions.iter().for_each(|functions| functions.at(x, &mut out[self.terms.len()..]));
    }

    /// Writes one term after the other to `out`, each at all the states that `variables` hold.
    pub fn fill(&self, variables: &[&[f64]], out: &mut [f64]) {
        let count = variables[0].len();
        for (term, out) in self.terms.iter().zip(out.chunks_exact_mut(count)) {
            if let Term::Monomial(factors) = term {
                // Factor by factor, these loops use vector instructions.
                out.fill(1.0);
                for &j in factors {
                    let origin = self.origin[j];
                    out.iter_mut().zip(variables[j]).for_each(|(value, x)| *value *= x - origin);
                }
            } else {
                out.iter_mut()
                    .enumerate()
                    .for_each(|(i, value)| *value = self.value(term, |j| variables[j][i]));
            }
        }
        self.functions
            .iter()
            .for_each(|functions| functions.fill(variables, &mut out[self.terms.len() * count..]));
    }

    /// A column for each term, from a row for each state.
    pub fn evaluate(&self, states: &DMatrix<f64>) -> DMatrix<f64> {
        let mut values = DMatrix::zeros(states.nrows(), self.size());
        if !states.is_empty() {
            self.fill(
                &(0..states.ncols()).map(|j| column(states, j)).collect::<Vec<_>>(),
                values.as_mut_slice(),
            );
        }
        values
    }

    /// A weighted sum of terms, with its monomials multiplied out so that they have their zero at zero.
    pub fn expand(&self, weights: impl Iterator<Item = (usize, f64)>) -> BTreeMap<usize, f64> {
        let mut sum = BTreeMap::new();
        for (term, weight) in weights {
            let Some(Term::Monomial(factors)) = self.terms.get(term) else {
                sum.insert(term, weight);
                continue;
            };
            let mut product = BTreeMap::from([(Vec::new(), weight)]);
            for &j in factors {
                for (rest, weight) in std::mem::take(&mut product) {
                    *product.entry([&rest[..], &[j]].concat()).or_default() += weight;
                    if self.origin[j] != 0.0 {
                        *product.entry(rest).or_default() -= weight * self.origin[j];
                    }
                }
            }
            for (term, known) in self.terms.iter().enumerate() {
                if let Term::Monomial(factors) = known
                    && let Some(weight) = product.get(factors)
                {
                    *sum.entry(term).or_default() += weight;
                }
            }
        }
        sum
    }

    /// A coefficient of a term, as it reads when the variables are in the units of the data.
    pub fn in_units(&self, term: usize, coefficient: f64) -> f64 {
        match self.terms.get(term) {
            Some(Term::Monomial(factors)) => {
                factors.iter().fold(coefficient, |value, j| value / self.scales[*j])
            }
            _ => coefficient,
        }
    }

    /// `1`, `x`, `x^2`, `x*y`, `sin(2*x)` or `rbf3`.
    pub fn name(&self, term: usize, names: &[String]) -> String {
        let angle =
            |j: &usize, n: &usize| if *n == 1 { names[*j].clone() } else { format!("{n}*{}", names[*j]) };
        let power = |same: &[usize]| match same.len() {
            1 => names[same[0]].clone(),
            power => format!("{}^{power}", names[same[0]]),
        };
        match self.terms.get(term) {
            Some(Term::Monomial(factors)) if factors.is_empty() => "1".into(),
            Some(Term::Monomial(factors)) => {
                factors.chunk_by(usize::eq).map(power).collect::<Vec<_>>().join("*")
            }
            Some(Term::Sine(j, n)) => format!("sin({})", angle(j, n)),
            Some(Term::Cosine(j, n)) => format!("cos({})", angle(j, n)),
            None => self
                .functions
                .iter()
                .map(|all| format!("rbf{}", all.numbers[term - self.terms.len()]))
                .collect(),
        }
    }

    /// For each Gaussian, its term, its centre and its standard deviation along each variable, in the data's units.
    pub fn gaussians(&self) -> impl Iterator<Item = (usize, [Vec<f64>; 2])> {
        let in_units =
            |values: Vec<f64>| values.iter().zip(&self.scales).map(|(x, scale)| x * scale).collect();
        (self.terms.len()..self.size()).filter_map(move |term| {
            Some((term, self.functions.as_ref()?.gaussian(term - self.terms.len())?.map(in_units)))
        })
    }

    /// `14 terms: polynomials to degree 3, sines and cosines`.
    pub fn describe(&self) -> String {
        let (mut degree, mut waves) = (0, false);
        for term in &self.terms {
            match term {
                Term::Monomial(factors) => degree = factors.len(),
                Term::Sine(..) | Term::Cosine(..) => waves = true,
            }
        }
        let parts = [
            (degree == 1).then(|| "linear".into()),
            (degree > 1).then(|| format!("polynomials to degree {degree}")),
            waves.then(|| "sines and cosines".into()),
            self.functions.as_ref().map(|functions| match functions.kernel {
                Kernel::Polynomial { degree } => format!("a polynomial kernel of degree {degree}"),
                Kernel::Gaussian { .. } => "Gaussians".into(),
            }),
        ];
        format!(
            "{}: {}",
            counted(self.size(), "term"),
            parts.into_iter().flatten().collect::<Vec<String>>().join(", ")
        )
    }
}
