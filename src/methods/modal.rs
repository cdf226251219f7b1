//! A simulated state as a sum of modes: with A W = W Λ, the courses are W⁻¹ z. They are no
//! exponentials, since inputs or nonlinear terms drive them.

use nalgebra::DMatrix;

use crate::error::Result;
use crate::linalg::{C64, CMatrix, Scalar, View, column, least_squares, mul, mul_mixed};
use crate::model::{Component, Course, Eigenvalue, Model};

/// Eigenvectors that are more nearly dependent than this do not span the state.
const DEPENDENT: f64 = 1e-6;
/// The frames that are converted at a time.
const PIECE: usize = 1024;

pub struct Modal {
    /// The transpose of W⁻¹.
    pub left: CMatrix,
    /// Whether the modes give the state back. A repeated eigenvalue, as of a double integrator, can
    /// leave too few.
    pub complete: bool,
}

impl Modal {
    pub fn new(w: &CMatrix) -> Result<Self> {
        let identity = CMatrix::identity(w.nrows(), w.nrows());
        let inverse = least_squares(w, &identity, DEPENDENT)?;
        Ok(Self { complete: (mul(w, &inverse) - identity).norm() < DEPENDENT, left: inverse.transpose() })
    }

    /// A component for each column of `shapes`, from each run's states, a column for each step.
    pub fn components<T: Scalar>(
        &self,
        shapes: &CMatrix,
        eigenvalues: &[Eigenvalue],
        paths: &[DMatrix<T>],
    ) -> Vec<Component> {
        let mut tables: Vec<Vec<Vec<C64>>> = vec![vec![Vec::new(); paths.len()]; eigenvalues.len()];
        for (run, path) in paths.iter().enumerate() {
            tables.iter_mut().for_each(|tables| tables[run].reserve_exact(path.ncols()));
            for first in (0..path.ncols()).step_by(PIECE) {
                let piece = View::of(path).columns(first..path.ncols().min(first + PIECE));
                let courses = mul_mixed(piece.transpose(), &self.left);
                for (j, (tables, eigenvalue)) in tables.iter_mut().zip(eigenvalues).enumerate() {
                    let real = !T::COMPLEX && eigenvalue.value.im == 0.0;
                    tables[run]
                        .extend(column(&courses, j).iter().map(|z| if real { z.re.into() } else { *z }));
                }
            }
        }
        let component = |(j, tables)| {
            Component::new(shapes.column(j).into(), Course::Table(tables), Some(eigenvalues[j]))
        };
        tables.into_iter().enumerate().map(component).collect()
    }
}

/// Adds a multiple of what a model of one run predicts to all its frames, without a copy as long as they.
pub fn add_prediction<T: Scalar>(frames: &mut DMatrix<T>, model: &Model, factor: T) {
    let (rows, count) = frames.shape();
    for first in (0..count).step_by(PIECE) {
        let piece: DMatrix<T> = model.predict(0, &(first..count.min(first + PIECE)).collect::<Vec<_>>());
        frames.as_mut_slice()[first * rows..]
            .iter_mut()
            .zip(piece.as_slice())
            .for_each(|(x, y)| *x += factor * *y);
    }
}
