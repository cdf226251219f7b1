//! Y₁ and Y₂, each frame beside its successor, made small in both directions.
//!
//! DMD sees these matrices only through inner products. So a long record is replaced by a few
//! columns with the same products between rows, and a tall stack of delays by a few rows with the
//! same products between columns.

use std::sync::OnceLock;

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::{Principal, Snapshots, fold_frames};
use crate::error::{Error, Result};
use crate::linalg::{
    CMatrix, Route, Scalar, Spectrum, Summary, Svd, View, energy, gram, mul, mul_mixed, scale_columns, svd,
};
use crate::parallel::split;
use crate::progress::Progress;
use crate::text::{counted, grouped};

/// The most rows and columns, whichever are fewer, that a stack of delays may have.
const LARGEST_STACK: usize = 5000;

/// The pairs of frames for one number of delays, and the SVD that serves every rank.
pub struct Pairs<T> {
    pub delays: usize,
    /// Y₁ and Y₂, stacked, each without its own mean in a centred fit.
    pub before: DMatrix<T>,
    pub after: DMatrix<T>,
    /// The first stacked frame of each run, or in a centred fit its change to the next.
    pub first: DMatrix<T>,
    /// Of Y₁.
    pub svd: Svd<T>,
    /// Y₂ V Σ⁻¹, up to the numerical rank.
    pub image: DMatrix<T>,
    /// Ã = U* Y₂ V Σ⁻¹. Its leading blocks are Ã at the lower ranks.
    pub operator: DMatrix<T>,
    /// ‖Y₁‖² before centring, within the basis.
    pub energy: f64,
    /// The size below which a singular value is only rounding.
    pub floor: f64,
    /// The number of pairs in the data.
    pub count: usize,
    /// Gives the first frame of a stack, if that is not simply its leading rows.
    first_frame: Option<DMatrix<T>>,
    directions: usize,
    joint: OnceLock<DMatrix<T>>,
    principal: OnceLock<Principal<T>>,
}

/// Y₁, Y₂, the first two stacked frames of each run, and the map from a stack to its first frame.
type Stacked<T> = (DMatrix<T>, DMatrix<T>, [DMatrix<T>; 2], Option<DMatrix<T>>);

impl<T: Scalar> Pairs<T> {
    pub(super) fn new(snapshots: &Snapshots<T>, delays: usize, progress: &Progress) -> Result<Self> {
        let directions = snapshots.coordinates.nrows();
        if delays >= snapshots.shortest() {
            let frames = counted(snapshots.shortest(), "fitted frame");
            return Err(Error::invalid(format!("--delays {delays} needs more than the {frames}")));
        }
        let starts: Vec<usize> =
            snapshots.runs.iter().flat_map(|run| run.columns.start..run.columns.end - delays).collect();
        let (rows, count) = (directions * delays, starts.len());
        if delays > 1 && rows.min(count) > LARGEST_STACK {
            let (size, limit) = (format!("{} × {}", grouped(rows), grouped(count)), grouped(LARGEST_STACK));
            return Err(Error::invalid(format!(
                "--delays {delays} makes a matrix of {size}; one side must be within {limit}"
            )));
        }
        progress.begin(&format!("Decomposing, with {}", counted(delays, "delay")), 0);
        let (mut before, mut after, [first, second], first_frame) = if count > 3 * (rows + directions) {
            few_columns(snapshots, delays, &starts, progress)?
        } else if delays > 1 && rows > count + snapshots.runs.len() {
            few_rows(snapshots, delays, progress)?
        } else {
            let [before, after] =
                [0, 1].map(|shift| stack(snapshots, delays, starts.iter().map(|j| j + shift)));
            (before, after, first_two(snapshots, delays), None)
        };
        // A compressed record was centred before its columns were mixed.
        if snapshots.center && before.ncols() == count {
            for matrix in [&mut before, &mut after] {
                let mean = matrix.column_mean();
                subtract(matrix, &mean);
            }
        }
        progress.check()?;

        let sums: Vec<f64> = snapshots.energies.windows(delays).map(|window| window.iter().sum()).collect();
        let energy: f64 = starts.iter().map(|j| sums[*j]).sum();
        let floor = snapshots.precision.max(1e-13) * energy.sqrt();
        if energy == 0.0 {
            return Err(Error::invalid(
                "every fitted frame but the last is zero, so there is nothing to fit",
            ));
        }
        let svd = svd(&before)?;
        let rank = svd.sigma.iter().take_while(|sigma| **sigma > floor).count();
        let inverse = scale_columns(svd.v.columns(0, rank).into(), |j| T::from_real(1.0 / svd.sigma[j]));
        let image = mul(&after, &inverse);
        let operator = mul(View::of(&svd.u).columns(0..rank).adjoint(), &image);
        let first = if snapshots.center { second - first } else { first };
        Ok(Self {
            delays,
            before,
            after,
            first,
            svd,
            image,
            operator,
            energy,
            floor,
            count,
            first_frame,
            directions,
            joint: OnceLock::new(),
            principal: OnceLock::new(),
        })
    }

    /// The number of singular values above rounding. It is 0 for constant data that is centred.
    pub fn numerical_rank(&self) -> usize {
        self.operator.nrows()
    }

    /// The first frame of each stacked column, in the coordinates of the snapshots.
    pub fn unstack(&self, stacked: &CMatrix) -> CMatrix {
        match &self.first_frame {
            Some(map) => mul_mixed(map, stacked),
            None => stacked.rows(0, self.directions).into(),
        }
    }

    /// The right singular vectors of [Y₁; Y₂].
    pub fn joint_directions(&self) -> Result<&DMatrix<T>> {
        kept(&self.joint, || {
            let rows = self.before.nrows();
            let mut both = self.before.clone().resize_vertically(2 * rows, T::zero());
            both.rows_mut(rows, rows).copy_from(&self.after);
            Ok(svd(&both)?.v)
        })
    }

    /// The POD of all stacks of the snapshots that these pairs were made from.
    pub fn principal(&self, snapshots: &Snapshots<T>) -> Result<&Principal<T>> {
        kept(&self.principal, || Principal::new(snapshots, self.delays))
    }

    /// ‖Y₂ − A Y₁‖² for the best A of all: what no linear step explains.
    pub fn unexplained(&self) -> f64 {
        let explained = mul(&self.after, View::of(&self.svd.v).columns(0..self.numerical_rank()));
        energy(self.after.as_slice()) - energy(explained.as_slice())
    }
}

/// A value that is worked out on first use, and then serves every rank.
fn kept<V>(slot: &OnceLock<V>, compute: impl FnOnce() -> Result<V>) -> Result<&V> {
    slot.get().map_or_else(|| compute().map(|value| slot.get_or_init(|| value)), Ok)
}

/// A column for each start, with `copies` consecutive frames on top of each other.
pub(super) fn stack<T: Scalar>(
    snapshots: &Snapshots<T>,
    copies: usize,
    starts: impl Iterator<Item = usize>,
) -> DMatrix<T> {
    let (k, mut values, mut count) = (snapshots.coordinates.nrows(), Vec::new(), 0);
    values.reserve(starts.size_hint().0 * k * copies);
    for start in starts {
        values.extend_from_slice(&snapshots.coordinates.as_slice()[start * k..][..copies * k]);
        count += 1;
    }
    DMatrix::from_vec(k * copies, count, values)
}

fn first_two<T: Scalar>(snapshots: &Snapshots<T>, delays: usize) -> [DMatrix<T>; 2] {
    [0, 1].map(|shift| stack(snapshots, delays, snapshots.runs.iter().map(|run| run.columns.start + shift)))
}

pub(super) fn subtract<T: Scalar>(matrix: &mut DMatrix<T>, mean: &DVector<T>) {
    matrix.column_iter_mut().for_each(|mut column| column -= mean);
}

/// Stacks of one more frame, H, hold Y₁ on top and Y₂ at the bottom. If H* = U Σ V*, then V Σ has
/// the same products between rows as H.
fn few_columns<T: Scalar>(
    snapshots: &Snapshots<T>,
    delays: usize,
    starts: &[usize],
    progress: &Progress,
) -> Result<Stacked<T>> {
    let k = snapshots.coordinates.nrows();
    let (rows, piece) = (k * (delays + 1), 1000);
    let means = snapshots.center.then(|| {
        let means: Vec<_> =
            (0..=delays).map(|shift| snapshots.mean(starts.iter().map(|j| j + shift))).collect();
        DVector::from_iterator(rows, means.iter().flatten().copied())
    });
    let summarise = |route, starts: &[usize]| {
        let mut summary = Summary::new(route, rows);
        for starts in starts.chunks(piece) {
            progress.check()?;
            let mut block = stack(snapshots, delays + 1, starts.iter().copied());
            means.iter().for_each(|means| subtract(&mut block, means));
            summary.add(View::of(&block).adjoint());
        }
        Ok(summary)
    };
    let mut likely = summarise(Route::Gram, &starts[..starts.len().min(4 * rows)])?.suggested_route();
    let mut spectrum = None;
    // Subtracting means from a Gram matrix would cancel its digits.
    if likely == Route::Gram && means.is_none() {
        (spectrum, likely) = (Spectrum::from_gram(&lagged_gram(snapshots, delays, progress)?)?, Route::Qr);
    }
    let leaf = starts.len().div_ceil(16).max(4 * piece);
    let all =
        |route| split(0..starts.len(), leaf, &|range| summarise(route, &starts[range]), &Summary::merge);
    let spectrum = spectrum.map_or_else(|| Spectrum::either_way(likely, all), Ok)?;
    let small = spectrum.coordinates().adjoint();
    Ok((small.rows(0, rows - k).into(), small.rows(k, rows - k).into(), first_two(snapshots, delays), None))
}

/// The lower triangle of H H*, without forming H. Its first column of blocks holds the products of
/// the frames with their successors. Each further block differs from the one above and to its left
/// only by a frame at each end of a run.
fn lagged_gram<T: Scalar>(
    snapshots: &Snapshots<T>,
    delays: usize,
    progress: &Progress,
) -> Result<DMatrix<T>> {
    let k = snapshots.coordinates.nrows();
    let mut whole = DMatrix::zeros(k * (delays + 1), k * (delays + 1));
    for (index, run) in snapshots.runs.iter().enumerate() {
        let count = run.columns.len() - delays;
        let product = |frames: &Range<usize>, lag: usize| {
            mul(
                snapshots.frames(index, frames.start + lag..frames.end + lag),
                snapshots.frames(index, frames.clone()).adjoint(),
            )
        };
        let piece = |frames: Range<usize>| -> Vec<_> {
            let own = gram(snapshots.frames(index, frames.clone()).adjoint());
            [own].into_iter().chain((1..=delays).map(|lag| product(&frames, lag))).collect()
        };
        let add = |a: Vec<DMatrix<T>>, b: Vec<DMatrix<T>>| a.into_iter().zip(b).map(|(a, b)| a + b).collect();
        for (lag, mut block) in fold_frames(0..count, progress, piece, add)?.into_iter().enumerate() {
            for shift in 0..=delays - lag {
                if shift > 0 {
                    block +=
                        product(&(count + shift - 1..count + shift), lag) - product(&(shift - 1..shift), lag);
                }
                whole
                    .view_mut(((shift + lag) * k, shift * k), (k, k))
                    .zip_apply(&block, |sum, value| *sum += value);
            }
        }
    }
    Ok(whole)
}

/// The stacks are reduced just as the frames were. Their Gram matrix is a sum of shifted pieces of
/// the frames' own.
fn few_rows<T: Scalar>(snapshots: &Snapshots<T>, delays: usize, progress: &Progress) -> Result<Stacked<T>> {
    let ranges = snapshots.runs.iter().map(|run| run.columns.start..run.columns.end - delays + 1);
    let starts: Vec<usize> = ranges.clone().flatten().collect();
    let (n, products) = (starts.len(), gram(&*snapshots.coordinates));
    let mut shifted = DMatrix::<T>::zeros(n, n);
    for (j, mut sums) in shifted.column_iter_mut().enumerate() {
        progress.check()?;
        for shift in 0..delays {
            let products = &crate::linalg::column(&products, starts[j] + shift)[shift..];
            sums.as_mut_slice()[j..].iter_mut().zip(&starts[j..]).for_each(|(sum, i)| *sum += products[*i]);
        }
    }
    let copy = |shift: usize| stack(snapshots, 1, starts.iter().map(|j| j + shift));
    let spectrum = match Spectrum::from_gram(&shifted)? {
        Some(spectrum) => spectrum,
        None => Spectrum::either_way(Route::Qr, |route| {
            let mut summary = Summary::new(route, n);
            for shift in 0..delays {
                progress.check()?;
                summary.add_in_place(copy(shift).as_mut_slice());
            }
            Ok(summary)
        })?,
    }
    .trimmed();

    let (mut firsts, mut befores) = (Vec::new(), Vec::new());
    for range in ranges {
        let first = befores.len() + firsts.len();
        firsts.push(first);
        befores.extend(first..first + range.len() - 1);
    }
    let small = spectrum.coordinates();
    let select = |columns: &[usize], shift: usize| {
        small.select_columns(&columns.iter().map(|j| j + shift).collect::<Vec<_>>())
    };
    let first_frame = mul(&copy(0), &spectrum.lift());
    Ok((
        select(&befores, 0),
        select(&befores, 1),
        [select(&firsts, 0), select(&firsts, 1)],
        Some(first_frame),
    ))
}
