//! Extended DMD (Williams, Kevrekidis and Rowley 2015), and its kernel form (Williams, Rowley and
//! Kevrekidis 2015).
//!
//! With the dictionary at each frame, Ψ₁ = U Σ V*, and at its successor, Ψ₂: K = U* Ψ₂ V Σ⁻¹ and
//! K ξ = λ ξ. The eigenfunctions are φ(x) = ψ(x) V Σ⁻¹ ξ, and the modes v give x = Σ v φ(x). A
//! residual is ‖φ(x′) − λ φ(x)‖ / ‖φ(x)‖ over the data (Colbrook and Townsend 2024).
//!
//! The kernel form takes as its dictionary the kernel functions of those frames that span the rest,
//! so that nothing is as large as the frames squared.

use nalgebra::DMatrix;

use super::contents::{self, CENTERS, Contents, DEGREE, DICTIONARY, HARMONICS, TOLERANCE, WIDTH};
use super::dictionary::Dictionary;
use super::states::States;
use super::summary::summarise;
use crate::error::{Error, Result};
use crate::linalg::{C64, CMatrix, Svd, View, eigen, least_squares, mul, mul_mixed, svd};
use crate::methods::amplitudes::{self, Eigenmodes};
use crate::methods::{Method, Param, Problem, Recipe};
use crate::model::{Component, Course, Eigenvalue, Model, Term};
use crate::progress::Progress;
use crate::settings::Amplitudes;

const KERNEL: Param = Param {
    name: "kernel",
    default: "none",
    help: "polynomial or gaussian, for the kernel form in place of a dictionary",
};
const CUTOFF: Param = Param {
    name: "cutoff",
    default: "1e-10",
    help: "Share of the dictionary's largest singular value below which one is dropped",
};

pub const EXTENDED: Method = Method {
    name: "extended",
    summary: "A linear step between nonlinear functions (Koopman)",
    params: &[DICTIONARY, DEGREE, HARMONICS, CENTERS, WIDTH, KERNEL, TOLERANCE, CUTOFF],
    refuses: &[super::COMPLEX, super::CENTER, super::PROJECTED],
    own_rank: true,
    adds_mean: true,
    real: fit,
    slow: true,
    ..Method::BASE
};

/// The most terms that the automatic degree may take.
const MOST_AUTOMATIC: usize = 360;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Dictionary,
    PolynomialKernel,
    GaussianKernel,
}

/// The Koopman operator within one dictionary.
struct Koopman {
    dictionary: Dictionary,
    operator: DMatrix<f64>,
    eigenvalues: Vec<Eigenvalue>,
    /// The terms' weights in each eigenfunction, a column for each.
    eigenfunctions: CMatrix,
    /// A column for each eigenvalue: its share of each variable and, in the last row, of the constant 1.
    modes: CMatrix,
    residuals: Vec<f64>,
}

impl Koopman {
    fn new(contents: &Contents, states: &States, cutoff: f64, progress: &Progress) -> Result<Self> {
        let dictionary = Dictionary::new(contents, states, states.moments().0, progress)?;
        let (p, d) = (dictionary.size(), states.count());
        let spans = states.runs.iter().map(|run| run.rows.start..run.rows.end - 1);
        let table = summarise(spans, 2 * p + d + 1, None, progress, |rows, out| {
            let (n, mut terms) = (rows.len(), vec![0.0; p * (rows.len() + 1)]);
            dictionary.fill(&states.slices(rows.start..rows.end + 1), &mut terms);
            let (before, after) =
                (terms.chunks_exact(n + 1).map(|t| &t[..n]), terms.chunks_exact(n + 1).map(|t| &t[1..]));
            let ones = vec![1.0; n];
            let columns = before.chain(after).chain(states.slices(rows)).chain([&ones[..]]);
            out.chunks_exact_mut(n).zip(columns).for_each(|(out, column)| out.copy_from_slice(column));
        })?;

        progress.begin("Finding eigenfunctions", 0);
        let (before, factors) = table.unit_columns(p);
        let Svd { u, sigma, v } = svd(&before)?;
        let rank = sigma.iter().take_while(|value| **value > cutoff * sigma[0]).count();
        let whiten = DMatrix::from_fn(p, rank, |i, j| factors[i] * v[(i, j)] / sigma[j]);
        let (u, r) = (View::of(&u).columns(0..rank), View::of(&table.r));
        let image = mul(r.columns(p..2 * p), &whiten);
        let operator = mul(u.transpose(), &image);
        progress.check()?;
        let (values, xi) = eigen(&operator)?;
        progress.check()?;

        let escaping = mul_mixed(&(image - mul(u, &operator)), &xi);
        let observed = mul(u.transpose(), r.columns(2 * p..2 * p + d + 1)).map(C64::from);
        let mut modes = least_squares(&xi, &observed, 1e-13)?.transpose();
        (0..rank).filter(|j| values[*j].im == 0.0).for_each(|j| modes.column_mut(j).apply(|z| z.im = 0.0));
        Ok(Self {
            eigenfunctions: mul_mixed(&whiten, &xi),
            eigenvalues: values.into_iter().map(Eigenvalue::new).collect(),
            residuals: escaping.column_iter().map(|column| column.norm()).collect(),
            dictionary,
            operator,
            modes,
        })
    }

    /// The eigenfunctions at the first state of each run, a row for each run.
    fn starts(&self, states: &States) -> CMatrix {
        let firsts =
            states.values.select_rows(&states.runs.iter().map(|run| run.rows.start).collect::<Vec<_>>());
        mul_mixed(&self.dictionary.evaluate(&firsts), &self.eigenfunctions)
    }

    /// The root mean square error, in deviations, of predicting the fitted frames from the first ones.
    fn miss(&self, states: &States) -> f64 {
        let (starts, deviations) = (self.starts(states), states.moments().1);
        let rows: Vec<usize> = states.sample(0).collect();
        let courses = CMatrix::from_fn(self.eigenvalues.len(), rows.len(), |j, i| {
            let run = states.runs.partition_point(|run| run.rows.end <= rows[i]);
            starts[(run, j)] * self.eigenvalues[j].power((rows[i] - states.runs[run].rows.start) as f64)
        });
        let predicted = mul(&self.modes, &courses);
        let miss = |j, i: usize| (predicted[(j, i)].re - states.values[(rows[i], j)]) / deviations[j];
        DMatrix::from_fn(states.count(), rows.len(), miss).norm()
            / ((states.count() * rows.len()) as f64).sqrt()
    }
}

fn fit(problem: &Problem<f64>) -> Result<Model> {
    let Problem { snapshots, recipe, progress, .. } = *problem;
    let states = States::new(snapshots, recipe, progress)?;
    let (koopman, chosen) = choose(&states, recipe, progress)?;

    let count = states.count();
    let constant = states.frames(&DMatrix::zeros(count, 1));
    let modes = states.shapes(&koopman.modes.rows(0, count).into())
        + mul(&constant, &koopman.modes.rows(count, 1).into_owned());
    let settled =
        |eigenvalue: &Eigenvalue| if recipe.stabilize { eigenvalue.stabilized() } else { *eigenvalue };
    let eigenvalues: Vec<Eigenvalue> = koopman.eigenvalues.iter().map(settled).collect();
    let mut model = if recipe.amplitudes == Amplitudes::First {
        let starts = koopman.starts(&states);
        let component = |j: usize| {
            let terms =
                starts.column(j).iter().map(|&amplitude| Term { amplitude, ..Term::default() }).collect();
            let component =
                Component::new(modes.column(j).into(), Course::Exponential(terms), Some(eigenvalues[j]));
            Component { residual: Some(koopman.residuals[j]), ..component }
        };
        Model::new(snapshots, (0..eigenvalues.len()).map(component).collect())
    } else {
        progress.begin("Fitting amplitudes", 0);
        // The modes are frames already, whatever the delays.
        let (pairs, residuals) = (snapshots.pairs(1, progress)?, Some(koopman.residuals));
        let found = Eigenmodes { eigenvalues: eigenvalues.clone(), modes, residuals };
        amplitudes::model(&Problem { pairs: &pairs, ..*problem }, found)?
    };

    let Koopman { dictionary, operator, eigenfunctions, .. } = koopman;
    model.operator = Some(operator.map(C64::from));
    model.notes.push(("dictionary", dictionary.describe()));
    model.choices.extend(chosen);
    model.extras.insert("terms".into(), dictionary.size().into());
    model.eigenfunctions =
        states.eigenfunctions(eigenvalues.iter().map(|l| l.value).collect(), move |at, j| {
            mul_mixed(&dictionary.evaluate(at), &eigenfunctions.columns(j, 1).into()).as_slice().into()
        });
    states.describe(&mut model);
    Ok(model)
}

/// The dictionary that is asked for. An automatic degree rises while that clearly predicts better.
fn choose(
    states: &States,
    recipe: &Recipe,
    progress: &Progress,
) -> Result<(Koopman, Option<(String, String)>)> {
    let forms = [
        ("none", Form::Dictionary),
        ("polynomial", Form::PolynomialKernel),
        ("gaussian", Form::GaussianKernel),
    ];
    let (form, cutoff) = (KERNEL.choice(recipe, &forms)?, CUTOFF.number(recipe, 1e-15..=0.5)?);
    if form != Form::Dictionary && DICTIONARY.text(recipe) != "auto" {
        return Err(Error::invalid("a kernel takes the place of the dictionary; give only one of the two"));
    }
    let contents = |degree: usize| match form {
        Form::Dictionary => Contents::read(recipe, states, degree),
        Form::PolynomialKernel => Contents::of_kernel(recipe, states, Some(degree)),
        Form::GaussianKernel => Contents::of_kernel(recipe, states, None),
    };
    let attempt = |degree: usize| Koopman::new(&contents(degree)?, states, cutoff, progress);
    let asked = contents::degree(recipe)?;
    if asked.is_some() || !(form == Form::PolynomialKernel || contents(2)?.degree == 2) {
        return Ok((attempt(asked.unwrap_or(2))?, None));
    }

    let quadratic = Contents::polynomial(2).size(states.count());
    if quadratic > (states.pairs() / 2).min(MOST_AUTOMATIC) && form == Form::Dictionary {
        return Ok((attempt(1)?, Some(("degree 1".into(), "the frames are too few for more terms".into()))));
    }
    let (mut best, mut degree) = (attempt(2)?, 2);
    let mut least = best.miss(states);
    for higher in contents::higher_degrees(states, 4) {
        // A symmetry can make every other degree useless, so two are tried.
        if least < 1e-5 || higher > degree + 2 {
            break;
        }
        let other = attempt(higher)?;
        let miss = other.miss(states);
        if miss < 0.8 * least {
            (best, degree, least) = (other, higher, miss);
        }
    }
    Ok((best, Some(contents::chosen_degree(degree))))
}
