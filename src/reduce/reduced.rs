//! One variable after the pass: X = Q Y, with Q real and orthonormal.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::blocks::Reader;
use super::subset::Subset;
use super::{Patch, Seen};
use crate::error::Result;
use crate::linalg::{C64, CMatrix, Scalar, View, mul};
use crate::progress::Progress;

/// Y, with a column for each frame.
#[derive(Clone)]
pub enum Coordinates {
    Real(Arc<DMatrix<f64>>),
    Complex(Arc<CMatrix>),
}

impl Coordinates {
    /// The number of directions in the basis.
    pub fn directions(&self) -> usize {
        match self {
            Self::Real(y) => y.nrows(),
            Self::Complex(y) => y.nrows(),
        }
    }

    pub fn is_zero(&self, rows: Range<usize>) -> bool {
        match self {
            Self::Real(y) => y.rows_range(rows).iter().all(|value| *value == 0.0),
            Self::Complex(y) => y.rows_range(rows).iter().all(|value| *value == C64::ZERO),
        }
    }

    /// The columns for some frames.
    pub fn select<T: Scalar>(&self, frames: &[usize]) -> DMatrix<T> {
        fn gather<S: Scalar, T: Scalar>(y: &DMatrix<S>, frames: &[usize]) -> DMatrix<T> {
            let mut values = Vec::with_capacity(y.nrows() * frames.len());
            for &frame in frames {
                values
                    .extend(crate::linalg::column(y, frame).iter().map(|value| T::from_c64(value.to_c64())));
            }
            DMatrix::from_vec(y.nrows(), frames.len(), values)
        }
        match self {
            Self::Real(y) => gather(y, frames),
            Self::Complex(y) => gather(y, frames),
        }
    }

    /// All of Y without a copy, if it is of this type.
    pub fn shared<T: Scalar>(&self) -> Option<Arc<DMatrix<T>>> {
        let any: Arc<dyn std::any::Any + Send + Sync> = match self {
            Self::Real(y) => y.clone(),
            Self::Complex(y) => y.clone(),
        };
        any.downcast().ok()
    }
}

/// Frames, split into their part in the basis and the rest.
#[derive(Clone)]
pub struct Projection {
    pub coordinates: Coordinates,
    /// The energy of each frame outside the basis, where there is any.
    pub outside: Option<Vec<f64>>,
}

impl Projection {
    /// From a column, and an energy, for each part of each frame.
    pub(super) fn new(columns: DMatrix<f64>, outside: Option<Vec<f64>>, complex: bool) -> Self {
        if !complex {
            return Self { coordinates: Coordinates::Real(Arc::new(columns)), outside };
        }
        let value = |i, frame: usize| C64::new(columns[(i, 2 * frame)], columns[(i, 2 * frame + 1)]);
        Self {
            coordinates: Coordinates::Complex(Arc::new(CMatrix::from_fn(
                columns.nrows(),
                columns.ncols() / 2,
                value,
            ))),
            outside: outside.map(|parts| parts.chunks(2).map(|frame| frame.iter().sum()).collect()),
        }
    }
}

/// How coordinates become values at the points.
#[derive(Clone)]
pub(super) enum Basis {
    /// Q = X L, which is never formed.
    Implicit(DMatrix<f64>),
    /// A coordinate is a point's value, once multiplied by its scale. A masked point has NaN.
    Identity(DVector<f64>),
}

/// All that a fit needs to know of one variable, and the way back from coordinates to fields.
#[derive(Clone)]
pub struct Reduced {
    pub frames: Projection,
    /// The frames without their added noise, in the same basis.
    pub clean: Option<Projection>,
    /// The number of directions sought, if the basis was cut short.
    pub cut: Option<usize>,
    /// The relative size below which the data is only rounding.
    pub precision: f64,
    /// The weighted sum of each basis field over the points.
    pub sums: DVector<f64>,
    /// The total weight of the points that are not masked.
    pub measure: f64,
    /// The least and the greatest value.
    pub range: [f64; 2],
    pub masked: usize,
    pub interpolated: usize,
    /// The whole frame at about screen size, if the plan asked for it.
    pub preview: Option<Arc<Patch>>,
    /// The frames as a method sees them, once it has made a pass of its own.
    pub seen: Option<Seen>,
    pub(super) subset: Option<Arc<Subset>>,
    pub(super) basis: Basis,
    /// The columns that the lift combines, where those are not the frames.
    pub(super) span: Option<Reader>,
    pub(super) reader: Reader,
}

impl Reduced {
    /// What one unit of the coordinates is worth. It is 1 unless the values are extremely large or
    /// small. Fields that are lifted from coordinates include it.
    pub fn unit(&self) -> f64 {
        self.reader.unit
    }

    /// The X of Q = X L.
    pub(super) fn spanning(&self) -> &Reader {
        self.span.as_ref().unwrap_or(&self.reader)
    }

    /// Whether the coordinates are the values themselves, but for weights.
    pub fn is_identity(&self) -> bool {
        matches!(self.basis, Basis::Identity(_))
    }

    /// The fields Q y at full resolution, for each column y. `sink` gets them by blocks of points,
    /// in any order and from several threads, with NaN at masked points.
    pub fn fields(
        &self,
        coordinates: &DMatrix<f64>,
        progress: &Progress,
        sink: impl Fn(Range<usize>, DMatrix<f64>) -> Result<()> + Sync,
    ) -> Result<()> {
        let points = 0..self.reader.points();
        match &self.basis {
            Basis::Identity(scales) => {
                let value = |i, j| coordinates[(i, j)] * scales[i] * self.unit();
                sink(points.clone(), DMatrix::from_fn(points.len(), coordinates.ncols(), value))?;
                progress.advance(points.len())
            }
            Basis::Implicit(lift) => {
                // With few directions and many fields, it is cheaper to form the block of Q first.
                let (frames, directions, count) = (lift.nrows(), lift.ncols(), coordinates.ncols());
                let weights =
                    (frames * count <= directions * (frames + count)).then(|| mul(lift, coordinates));
                self.spanning().each(points, progress, |block| {
                    let mut fields = match &weights {
                        Some(weights) => mul(block.view(), weights),
                        None => mul(&mul(block.view(), lift), coordinates),
                    } * self.unit();
                    block.masked.iter().for_each(|&row| fields.row_mut(row).fill(f64::NAN));
                    sink(block.points, fields)
                })
            }
        }
    }

    /// One point's value in every frame, and its row of Q. Both are NaN if it is masked.
    pub fn history(&self, point: usize) -> Result<(Vec<C64>, DMatrix<f64>)> {
        let mut buffer = Vec::new();
        let block = self.reader.read(point..point + 1, &mut buffer)?;
        let unit = if block.masked.is_empty() { self.unit() } else { f64::NAN };
        let frames = block.values.chunks_exact(self.reader.parts());
        let values =
            frames.map(|parts| C64::new(parts[0], parts.get(1).copied().unwrap_or(0.0)) * unit).collect();
        let block = match &self.span {
            Some(span) => span.read(point..point + 1, &mut buffer)?,
            None => block,
        };
        let unit = if block.masked.is_empty() { self.unit() } else { f64::NAN };
        let row = match &self.basis {
            Basis::Implicit(lift) => mul(block.view(), View::of(lift)),
            Basis::Identity(scales) => {
                DMatrix::from_fn(1, scales.len(), |_, j| if j == point { scales[j] } else { 0.0 })
            }
        };
        Ok((values, row * unit))
    }
}
