//! Dictionaries: lists of functions of the state.

use nalgebra::DMatrix;

use super::contents::{Centres, Contents};
use super::kernel::Kernel;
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
    /// With its number, and its standardised centre.
    Kernel(Kernel, usize, Vec<f64>),
}

/// Where monomials have their zero. Only those about the origin read as the terms of an equation,
/// and those about the mean span the same functions with less rounding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum About {
    Origin,
    Mean,
}

#[derive(Clone)]
pub struct Dictionary {
    /// Monomials by rising degree, then sines and cosines, then kernel functions.
    terms: Vec<Term>,
    origin: Vec<f64>,
    mean: Vec<f64>,
    /// The reciprocals of the standard deviations.
    sharpness: Vec<f64>,
    scales: Vec<f64>,
}

impl Dictionary {
    pub fn new(contents: &Contents, states: &States, about: About, progress: &Progress) -> Result<Self> {
        contents.admit(states)?;
        let (count, (mean, deviations)) = (states.count(), states.moments());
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
        if let Some(Centres { kernel, most, tolerance }) = contents.centres {
            let centres = kernel.centres(states, most, tolerance, progress)?;
            terms.extend(
                centres.into_iter().enumerate().map(|(i, centre)| Term::Kernel(kernel, i + 1, centre)),
            );
        }
        let origin = if about == About::Mean { mean.clone() } else { vec![0.0; count] };
        let sharpness = deviations.iter().map(|deviation| deviation.recip()).collect();
        Ok(Self { terms, origin, mean, sharpness, scales: states.scales.clone() })
    }

    pub fn size(&self) -> usize {
        self.terms.len()
    }

    pub fn select(&self, terms: &[usize]) -> Self {
        Self { terms: terms.iter().map(|i| self.terms[*i].clone()).collect(), ..self.clone() }
    }

    /// One term at one state, whose variables `x` gives.
    pub fn at(&self, term: usize, x: impl Fn(usize) -> f64) -> f64 {
        match &self.terms[term] {
            Term::Monomial(factors) => factors.iter().map(|j| x(*j) - self.origin[*j]).product(),
            Term::Sine(j, n) => (*n as f64 * self.scales[*j] * x(*j)).sin(),
            Term::Cosine(j, n) => (*n as f64 * self.scales[*j] * x(*j)).cos(),
            Term::Kernel(kernel, _, centre) => {
                kernel.between(|j| (x(j) - self.mean[j]) * self.sharpness[j], centre)
            }
        }
    }

    /// Writes one term after the other to `out`, each at all the states that `variables` hold.
    pub fn fill(&self, variables: &[&[f64]], out: &mut [f64]) {
        for (index, (term, out)) in
            self.terms.iter().zip(out.chunks_exact_mut(variables[0].len())).enumerate()
        {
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
                    .for_each(|(i, value)| *value = self.at(index, |j| variables[j][i]));
            }
        }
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

    /// A coefficient of a term, as it reads when the variables are in the units of the data.
    pub fn in_units(&self, term: usize, coefficient: f64) -> f64 {
        match &self.terms[term] {
            Term::Monomial(factors) => factors.iter().fold(coefficient, |value, j| value / self.scales[*j]),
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
        match &self.terms[term] {
            Term::Monomial(factors) if factors.is_empty() => "1".into(),
            Term::Monomial(factors) => factors.chunk_by(usize::eq).map(power).collect::<Vec<_>>().join("*"),
            Term::Sine(j, n) => format!("sin({})", angle(j, n)),
            Term::Cosine(j, n) => format!("cos({})", angle(j, n)),
            Term::Kernel(_, number, _) => format!("rbf{number}"),
        }
    }

    /// For each Gaussian, its centre and its standard deviation along each variable, in the data's units.
    pub fn gaussians(&self) -> impl Iterator<Item = (usize, Vec<f64>, Vec<f64>)> {
        self.terms.iter().enumerate().filter_map(|(term, kind)| {
            let Term::Kernel(Kernel::Gaussian { width }, _, centre) = kind else { return None };
            let reach = width * (centre.len() as f64).sqrt();
            let along = |j: usize| {
                let (deviation, scale) = (self.sharpness[j].recip(), self.scales[j]);
                ((self.mean[j] + centre[j] * deviation) * scale, reach * deviation * scale)
            };
            let (centre, widths) = (0..centre.len()).map(along).unzip();
            Some((term, centre, widths))
        })
    }

    /// `14 terms: polynomials to degree 3, sines and cosines`.
    pub fn describe(&self) -> String {
        let (mut degree, mut waves, mut kernel) = (0, false, None);
        for term in &self.terms {
            match term {
                Term::Monomial(factors) => degree = factors.len(),
                Term::Sine(..) | Term::Cosine(..) => waves = true,
                Term::Kernel(kind, ..) => kernel = Some(kind),
            }
        }
        let parts = [
            (degree == 1).then(|| "linear".into()),
            (degree > 1).then(|| format!("polynomials to degree {degree}")),
            waves.then(|| "sines and cosines".into()),
            kernel.map(|kernel| match kernel {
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
