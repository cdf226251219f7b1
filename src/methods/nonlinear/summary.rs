//! Reduces a table with a row for each frame to a square one with the same products between columns.
//! The table is made in pieces that fit the cache, and is never whole.

use std::f64::consts::PI;
use std::ops::Range;

use nalgebra::DMatrix;

use crate::error::{Error, Result};
use crate::linalg::{Route, Summary, View, mul};
use crate::parallel::split;
use crate::progress::Progress;

/// A window is this many times as long as the distance to the next.
pub const OVERLAP: usize = 4;
/// The frames of one piece, roughly.
const PIECE: usize = 1024;

/// The R of the table's QR factorization, and the number of rows that it stands for.
pub struct Table {
    pub r: DMatrix<f64>,
    pub rows: usize,
}

/// `fill` writes the columns, one after the other, for some frames within one of `spans`. With a
/// `hop`, rows are first averaged over smooth windows that start this many frames apart.
pub fn summarise(
    spans: impl Iterator<Item = Range<usize>>,
    columns: usize,
    hop: Option<usize>,
    progress: &Progress,
    fill: impl Fn(Range<usize>, &mut [f64]) + Sync,
) -> Result<Table> {
    let (stride, extra) = hop.map_or((1, 0), |hop| (hop, OVERLAP - 1));
    let (most, mut pieces, mut rows) = ((PIECE / stride).max(8 * extra), Vec::new(), 0);
    for span in spans {
        let count = (span.len() / stride).saturating_sub(extra);
        rows += count;
        let piece = |first: usize| {
            span.start + first * stride..span.start + (count.min(first + most) + extra) * stride
        };
        pieces.extend((0..count).step_by(most).map(piece));
    }
    // A Hann window with a sum of 1, in as many parts as overlap.
    let length = (OVERLAP * stride) as f64;
    let weight = |part, i| (PI * ((part * stride + i) as f64 + 0.5) / length).sin().powi(2) * 2.0 / length;
    let window = DMatrix::from_fn(OVERLAP, stride, weight);

    progress.begin("Evaluating the dictionary", pieces.len());
    let some = |range: Range<usize>| {
        let (mut summary, mut values) = (Summary::new(Route::Qr, columns), Vec::new());
        for frames in &pieces[range] {
            values.resize(frames.len() * columns, 0.0);
            fill(frames.clone(), &mut values);
            if hop.is_some() {
                let hops = frames.len() / stride;
                let parts = mul(&window, View::from_slice(&values, stride, hops * columns));
                let mean =
                    |row, j| (0..OVERLAP).map(|part| parts[(part, j * hops + row + part)]).sum::<f64>();
                summary.add_in_place(DMatrix::from_fn(hops - extra, columns, mean).as_mut_slice());
            } else {
                summary.add_in_place(&mut values);
            }
            progress.advance(1)?;
        }
        Ok(summary)
    };
    let r = split(0..pieces.len(), pieces.len().div_ceil(8).max(4), &some, &Summary::merge)?.into_matrix();
    if r.iter().all(|value| value.is_finite()) {
        Ok(Table { r, rows })
    } else {
        Err(Error::invalid("the terms of the dictionary overflow; ask for a lower degree"))
    }
}

impl Table {
    /// The first columns, each with a norm of 1 or else 0, and the factors that made them so.
    pub fn unit_columns(&self, count: usize) -> (DMatrix<f64>, Vec<f64>) {
        let columns = self.r.columns(0, count);
        let inverse = |norm: f64| if norm.is_normal() { norm.recip() } else { 0.0 };
        let factors: Vec<f64> = columns.column_iter().map(|column| inverse(column.norm())).collect();
        (crate::linalg::scale_columns(columns.into(), |j| factors[j]), factors)
    }
}
