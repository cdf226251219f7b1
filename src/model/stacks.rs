//! Stacks of consecutive frames, whole or made small.
//!
//! DMD sees Y₁ and Y₂ only through inner products. So a long record is replaced by a few columns with
//! the same products between rows, and a tall stack by a few rows with the same products between columns.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::{Snapshots, fold_frames};
use crate::error::Result;
use crate::linalg::{Route, Scalar, Summary, Triangle, View, add_product, column, gram, mul};
use crate::parallel::split;
use crate::progress::Progress;

/// Y₁, Y₂, the first two stacked frames of each run, and the map from a stack to its first frame.
type Stacked<T> = (DMatrix<T>, DMatrix<T>, [DMatrix<T>; 2], Option<DMatrix<T>>);

/// A column for each start, with `copies` consecutive frames on top of each other.
pub fn stack<T: Scalar>(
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

pub fn first_two<T: Scalar>(snapshots: &Snapshots<T>, delays: usize) -> [DMatrix<T>; 2] {
    [0, 1].map(|shift| stack(snapshots, delays, snapshots.runs.iter().map(|run| run.columns.start + shift)))
}

pub fn subtract<T: Scalar>(matrix: &mut DMatrix<T>, mean: &DVector<T>) {
    matrix.column_iter_mut().for_each(|mut column| column -= mean);
}

/// Stacks of one more frame, H, hold Y₁ on top and Y₂ at the bottom. If H* = Q R, then R* has
/// the same products between rows as H.
pub fn few_columns<T: Scalar>(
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
    let leaf = starts.len().div_ceil(16).max(4 * piece);
    let all = |route| match route {
        // Subtracting means from a Gram matrix would cancel its digits.
        Route::Gram if means.is_none() => lagged_gram(snapshots, delays, progress).map(Summary::from_gram),
        _ => split(0..starts.len(), leaf, &|range| summarise(route, &starts[range]), &Summary::merge),
    };
    let small = Triangle::either_way(Route::Gram, all)?.into_lower();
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
        let piece = |frames: Range<usize>| {
            let own = snapshots.frames(index, frames.clone()).adjoint();
            (gram(own), mul(snapshots.stacks(index, frames.start + 1..frames.end + 1, delays), own))
        };
        let (own, later) = fold_frames(0..count, progress, piece, |a, b| (a.0 + b.0, a.1 + b.1))?;
        let mut blocks = later.insert_rows(0, k, T::zero());
        blocks.rows_mut(0, k).copy_from(&own);
        for shift in 0..=delays {
            let copies = delays + 1 - shift;
            if shift > 0 {
                blocks = blocks.remove_rows(copies * k, k);
                for (frame, sign) in [(count + shift - 1, 1.0), (shift - 1, -1.0)] {
                    let signed = snapshots.frames(index, frame..frame + 1).to_matrix().scale(sign);
                    let stack = snapshots.stacks(index, frame..frame + 1, copies);
                    add_product(&mut blocks, stack, View::of(&signed).adjoint());
                }
            }
            let mut target = whole.view_mut((shift * k, shift * k), blocks.shape());
            target += &blocks;
        }
    }
    Ok(whole)
}

/// The stacks are reduced just as the frames were. Their Gram matrix is a sum of shifted pieces of
/// the frames' own.
pub fn few_rows<T: Scalar>(
    snapshots: &Snapshots<T>,
    delays: usize,
    progress: &Progress,
) -> Result<Stacked<T>> {
    let ranges = snapshots.runs.iter().map(|run| run.columns.start..run.columns.end - delays + 1);
    let starts: Vec<usize> = ranges.clone().flatten().collect();
    let (n, products) = (starts.len(), gram(&*snapshots.coordinates));
    let mut shifted = DMatrix::<T>::zeros(n, n);
    for (j, mut sums) in shifted.column_iter_mut().enumerate() {
        progress.check()?;
        for shift in 0..delays {
            let products = &column(&products, starts[j] + shift)[shift..];
            sums.as_mut_slice()[j..].iter_mut().zip(&starts[j..]).for_each(|(sum, i)| *sum += products[*i]);
        }
    }
    let copy = |shift: usize| stack(snapshots, 1, starts.iter().map(|j| j + shift));
    let summarise = |route| {
        if route == Route::Gram {
            return Ok(Summary::from_gram(std::mem::take(&mut shifted)));
        }
        let mut summary = Summary::new(route, n);
        for shift in 0..delays {
            progress.check()?;
            summary.add_in_place(copy(shift).as_mut_slice());
        }
        Ok(summary)
    };
    let [small, lift] = Triangle::either_way(Route::Gram, summarise)?.basis()?;

    let (mut firsts, mut befores) = (Vec::new(), Vec::new());
    for range in ranges {
        let first = befores.len() + firsts.len();
        firsts.push(first);
        befores.extend(first..first + range.len() - 1);
    }
    let select = |columns: &[usize], shift: usize| {
        small.select_columns(&columns.iter().map(|j| j + shift).collect::<Vec<_>>())
    };
    let first_frame = mul(&copy(0), &lift);
    Ok((
        select(&befores, 0),
        select(&befores, 1),
        [select(&firsts, 0), select(&firsts, 1)],
        Some(first_frame),
    ))
}
