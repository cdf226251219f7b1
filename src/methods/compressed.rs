//! Compressed DMD (Brunton, Proctor, Tu and Kutz 2015): a fit from a random subset of the points.
//!
//! C picks the points, and Z = C X. With Z₁ ≈ U Σ V*, Ã = U* Z₂ V Σ⁻¹ and Ã W = W Λ, the eigenvalues
//! are those of the whole field. The modes come in one of two ways.
//!
//! - From all the data: Φ = X₂ V Σ⁻¹ W.
//! - From the subset alone: Φ = Ψ S, with Ψ the Fourier basis and S sparse. The paper seeks each
//!   mode's coefficients apart. Here one set of wavenumbers serves all frames, so that recovery is
//!   linear and holds for every rank, and the fit is exact DMD of the recovered frames.

use std::sync::Mutex;

use nalgebra::DMatrix;
use rand::SeedableRng;
use rand::seq::index;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;

use super::exact::Step;
use super::fourier::Recovery;
use super::look::{self, Look};
use super::{Field, Method, Param, Problem, Recipe};
use crate::error::{Error, Result};
use crate::linalg::{Scalar, View, add_product, gram, hermitian_eigen, mul, scale_columns};
use crate::model::{Model, Pairs, Snapshots};
use crate::progress::{Progress, lock};
use crate::reduce::{Findings, Holes, Reduced};
use crate::source::{Geometry, Grid};
use crate::text::{counted, grouped, percent};

pub const COMPRESSED: Method = Method {
    name: "compressed",
    summary: "Fits a random subset of the points",
    params: &[POINTS, LIFT, SEED],
    automatic_delays: true,
    needs: |geometry| matches!(geometry, Geometry::Channels(_)).then_some("a field, not named channels"),
    look: Some(look),
    subset: |geometry, recipe| choose(recipe, geometry.points(), false).ok(),
    real: fit,
    complex: fit,
    ..Method::BASE
};

const POINTS: Param = Param {
    name: "points",
    default: "auto",
    help: "Points to use, as a number or a percentage; auto is 5% and at least 500",
};
const LIFT: Param = Param {
    name: "lift",
    default: "auto",
    help: "Where modes come from: data (all points) or fourier (the subset alone, as a few plane waves)",
};
const SEED: Param = Param { name: "seed", default: "0", help: "Seed of the subset" };

const FEWEST_AUTOMATIC: usize = 500;
/// Fewer points leave too few to check a recovery on.
const FEWEST_TO_RECOVER: usize = 20;
/// A recovery that misses the points set aside by more than this is not to be trusted.
const POOR_RECOVERY: f64 = 0.2;

fn look(look: &Look) -> Result<Vec<Reduced>> {
    let refuse =
        |why: &str| Error::invalid(format!("the method compressed does not work here, because {why}"));
    let lift = LIFT.choice(look.recipe, &[("auto", None), ("data", Some(false)), ("fourier", Some(true))])?;
    let seed = seed(look.recipe)?;
    let grid = match &look.dataset.layout().geometry {
        Geometry::Channels(_) => return Err(refuse("named channels are not samples of one field")),
        Geometry::Scattered { .. } if lift == Some(true) => return Err(refuse("lift=fourier needs a grid")),
        Geometry::Scattered { .. } => None,
        Geometry::Grid(grid) => Some(grid),
    };
    let first = look.dataset.channels[0].present(look.progress)?;
    let sparse = grid.is_some_and(|grid| is_sprinkled(grid, &first));

    look.each(|lens| {
        let present = lens.channel.present(look.progress)?;
        let chosen = choose(look.recipe, present.len(), sparse)?;
        let (count, points) = (chosen.len(), Vec::from_iter(chosen.into_iter().map(|index| present[index])));

        let subset = format!("{} of {}", grouped(count), counted(present.len(), "point"));
        let mut findings = Findings { extras: vec![("sampled_points", json!(count))], ..Findings::default() };
        let Some(grid) = grid.filter(|_| lift.unwrap_or(sparse)) else {
            findings.notes.push(("subset", format!("{subset}; modes from all of them")));
            let seen = lens.through(&points, findings)?;
            return seen.ok_or_else(|| refuse("every point of the subset is zero; raise --param points"));
        };
        if count < FEWEST_TO_RECOVER {
            return Err(refuse(&format!("lift=fourier needs at least {FEWEST_TO_RECOVER} points")));
        }
        let patterns = patterns(&lens.sample(&points)?, count, look.fitted, look.progress)?;
        let recovery = Recovery::find(grid, points, &patterns, seed, look.progress)?;
        let (waves, miss) = (counted(recovery.waves(), "Fourier component"), percent(recovery.miss));
        findings.notes.push(("subset", format!("{subset}; {waves}, off by {miss} at points set aside")));
        findings.extras.push(("fourier_components", json!(recovery.waves())));
        findings.extras.push(("recovery_error", json!(recovery.miss)));
        if lift.is_none() {
            let why = "only a sprinkling of points was measured; pictures show the others as recovered";
            findings.choices.push(("modes from a Fourier basis".into(), why.into()));
        }
        if recovery.miss > POOR_RECOVERY {
            findings.warnings.push(format!(
                "the Fourier recovery is off by {miss}: the field is noisy, or not sparse enough for {subset}"
            ));
        }
        lens.filter(lens.copy()?, |frame| recovery.apply(frame), Holes::Filled, findings)
    })
}

/// Whether most points lack a neighbour, as a random sample's do and those of a sea among land do not.
fn is_sprinkled(grid: &Grid, present: &[usize]) -> bool {
    let is_alone = |point: &&usize| {
        let mut inner = grid.axes.iter().filter(|axis| axis.index(**point) + 1 < axis.length);
        inner.any(|axis| present.binary_search(&(*point + axis.stride)).is_err())
    };
    let all: usize = grid.axes.iter().map(|axis| axis.length).product();
    2 * present.len() <= all && 2 * present.iter().filter(is_alone).count() > present.len()
}

fn seed(recipe: &Recipe) -> Result<u64> {
    SEED.parse(recipe, "a whole number", |text| text.parse().ok())
}

/// The subset, as rising indices into the points that are present. Data that is a sample already is
/// used whole.
fn choose(recipe: &Recipe, present: usize, sparse: bool) -> Result<Vec<usize>> {
    let count = POINTS.parse(recipe, "auto, a number of points, or a percentage up to 100%", |text| {
        match text.strip_suffix('%') {
            _ if text == "auto" => Some(if sparse { present } else { (present / 20).max(FEWEST_AUTOMATIC) }),
            Some(share) => {
                let share =
                    share.trim().parse::<f64>().ok().filter(|share| *share > 0.0 && *share <= 100.0)?;
                Some((present as f64 * share / 100.0).ceil() as usize)
            }
            None => text.parse().ok().filter(|count| *count > 0),
        }
    })?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed(recipe)?);
    let mut chosen = index::sample(&mut random, present, count.min(present)).into_vec();
    chosen.sort_unstable();
    Ok(chosen)
}

/// A few fields on the subset that hold all its strong patterns: its leading POD modes, each at its
/// own strength, with the later ones added onto the first.
fn patterns(sample: &Reduced, points: usize, fitted: &[usize], progress: &Progress) -> Result<DMatrix<f64>> {
    const FIELDS: usize = 12;
    let y = sample.parts(fitted);
    if y.is_empty() {
        return Ok(DMatrix::zeros(points, 1));
    }
    let (mut energies, u) = hermitian_eigen(&gram(View::of(&y).transpose()))?;
    energies.truncate(y.ncols());
    // Far into the noise, a mode would only blur the others.
    let (median, least) = (energies[energies.len() / 2], 1e-14 * energies[0]);
    let floor = if energies.len() < 2 * FIELDS { least } else { (2.0 * median).max(least) };
    let strong = energies.iter().take_while(|energy| **energy > floor).count().max(1);
    let mut mixed = DMatrix::zeros(y.nrows(), strong.min(FIELDS));
    for (j, energy) in energies.iter().enumerate().take(strong) {
        // The first frame fixes the sign, which would otherwise depend on the basis.
        let strength = energy.max(0.0).sqrt().copysign(u.column(j).dot(&y.column(0)));
        mixed.column_mut(j % FIELDS).axpy(strength, &u.column(j), 1.0);
    }
    let fields = Mutex::new(DMatrix::zeros(points, mixed.ncols()));
    sample.fields(&mixed, &progress.quiet(), |rows, values| {
        lock(&fields).rows_range_mut(rows).copy_from(&(values / sample.unit()));
        Ok(())
    })?;
    Ok(lock(&fields).clone())
}

fn fit<T: Field>(problem: &Problem<T>) -> Result<Model> {
    let (subset, recipe) = (look::seen(problem)?, problem.recipe);
    if subset.filtered {
        return look::fit_filtered(problem);
    }
    let pairs = subset.pairs(recipe.delays, problem.progress)?;
    let rank = recipe.rank.min(pairs.numerical_rank());
    let weights = weights(subset, &pairs, rank);
    let [u, image] = [0, 1].map(|shift| combine(problem, shift, &weights));
    // Over all the points U has longer columns than on the subset, and residuals are for unit ones.
    let scale = (rank as f64).sqrt() / u.norm();
    let (u, image) = (u.scale(scale), image.scale(scale));
    Step { u: View::of(&u), image: View::of(&image), ..Step::exact(&pairs, rank) }.model(problem)
}

/// Calls `visit` with each block of the stacked Y₁, or Y₂ for a `shift` of 1, and its top left corner.
fn each_block<T: Scalar>(
    snapshots: &Snapshots<T>,
    delays: usize,
    shift: usize,
    mut visit: impl FnMut(View<T>, usize, usize),
) {
    let mut left = 0;
    for (index, run) in snapshots.runs.iter().enumerate() {
        let count = run.columns.len() - delays;
        for delay in 0..delays {
            let block = snapshots.frames(index, delay + shift..delay + shift + count);
            visit(block, delay * block.nrows(), left);
        }
        left += count;
    }
}

/// V Σ⁻¹, with a row for each pair of frames.
fn weights<T: Scalar>(subset: &Snapshots<T>, pairs: &Pairs<T>, rank: usize) -> DMatrix<T> {
    let inverse = |matrix| scale_columns(matrix, |j| T::from_real(1.0 / pairs.svd.sigma[j]));
    let mut v: DMatrix<T> = pairs.svd.v.columns(0, rank).into();
    if v.nrows() != pairs.count {
        // The pairs of a long record were mixed into a few, so V = Z₁* U Σ⁻¹ comes from the frames.
        v = DMatrix::zeros(pairs.count, rank);
        each_block(subset, pairs.delays, 0, |block, top, left| {
            let u = View::of(&pairs.svd.u).columns(0..rank).rows(top..top + block.nrows());
            let mut rows = v.rows_mut(left, block.ncols());
            rows += inverse(mul(block.adjoint(), u));
        });
    }
    if subset.center {
        let mean = v.row_mean();
        v.row_iter_mut().for_each(|mut row| row -= &mean);
    }
    inverse(v)
}

/// X₁ or X₂ times `weights`, in the stacked coordinates of the whole data's pairs.
fn combine<T: Scalar>(problem: &Problem<T>, shift: usize, weights: &DMatrix<T>) -> DMatrix<T> {
    let frames = if shift == 0 { &problem.pairs.before } else { &problem.pairs.after };
    if frames.ncols() == weights.nrows() {
        return mul(frames, weights);
    }
    let k = problem.snapshots.coordinates.nrows();
    let mut stacks = vec![DMatrix::zeros(k, weights.ncols()); problem.pairs.delays];
    each_block(problem.snapshots, problem.pairs.delays, shift, |block, top, left| {
        add_product(&mut stacks[top / k], block, View::of(weights).rows(left..left + block.ncols()));
    });
    DMatrix::from_fn(frames.nrows(), weights.ncols(), |i, j| stacks[i / k][(i % k, j)])
}
