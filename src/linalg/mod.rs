//! Large products and factorizations: nalgebra matrices in and out, computed by faer.
//!
//! No other module names faer. Everything here works alike on real and complex matrices.

mod cholesky;
mod factor;
mod product;
mod tall;

use nalgebra::{DMatrix, DVector};

pub use cholesky::Cholesky;
pub use factor::{Svd, data_svd, eigen, hermitian_eigen, least_squares, svd};
pub use product::{View, add_product, gram, mul, mul_mixed, mul_parts};
pub use tall::{Route, Spectrum, Summary, Triangle};

/// A double-precision complex number.
pub type C64 = num_complex::Complex64;
/// A complex matrix.
pub type CMatrix = DMatrix<C64>;
/// A complex column.
pub type CVector = DVector<C64>;

/// `f64` or [`C64`].
pub trait Scalar:
    nalgebra::ComplexField<RealField = f64> + faer::traits::ComplexField<Real = f64> + Copy + bytemuck::Pod
{
    const COMPLEX: bool;

    fn to_c64(self) -> C64 {
        C64::new(self.real(), self.imaginary())
    }

    /// The number itself, or its real part.
    fn from_c64(value: C64) -> Self;
}

impl Scalar for f64 {
    const COMPLEX: bool = false;

    fn from_c64(value: C64) -> Self {
        value.re
    }
}

impl Scalar for C64 {
    const COMPLEX: bool = true;

    fn from_c64(value: C64) -> Self {
        value
    }
}

/// Σ |x|².
pub fn energy<T: Scalar>(values: &[T]) -> f64 {
    dot(values, values)
}

/// Re Σ conj(a) b.
pub fn dot<T: Scalar>(a: &[T], b: &[T]) -> f64 {
    let (a, b): (&[f64], &[f64]) = (bytemuck::cast_slice(a), bytemuck::cast_slice(b));
    let (a, b) = (faer::RowRef::from_slice(a), faer::ColRef::from_slice(b));
    faer::linalg::matmul::dot::inner_prod(a, faer::Conj::No, b, faer::Conj::No)
}

/// One column as a slice.
pub fn column<T>(matrix: &DMatrix<T>, j: usize) -> &[T] {
    &matrix.data.as_slice()[j * matrix.nrows()..][..matrix.nrows()]
}

/// The columns of `matrix`, each multiplied by its factor.
pub fn scale_columns<T: Scalar>(mut matrix: DMatrix<T>, factor: impl Fn(usize) -> T) -> DMatrix<T> {
    let rows = matrix.nrows().max(1);
    for (j, column) in matrix.as_mut_slice().chunks_exact_mut(rows).enumerate() {
        let factor = factor(j);
        column.iter_mut().for_each(|value| *value *= factor);
    }
    matrix
}

/// The real part of each column, followed by its imaginary part if that is wanted.
pub fn split_parts(matrix: &CMatrix, imaginary: bool) -> DMatrix<f64> {
    let parts = 1 + usize::from(imaginary);
    let mut values = Vec::with_capacity(parts * matrix.len());
    for j in 0..matrix.ncols() {
        values.extend(column(matrix, j).iter().map(|value| value.re));
        if imaginary {
            values.extend(column(matrix, j).iter().map(|value| value.im));
        }
    }
    DMatrix::from_vec(matrix.nrows(), parts * matrix.ncols(), values)
}

/// Threads pay only for large work, and not inside work that is already parallel.
fn parallelism(operations: usize) -> faer::Par {
    let worth_it = operations > 50_000_000 && rayon::current_thread_index().is_none();
    if worth_it && rayon::current_num_threads() > 1 { faer::Par::rayon(0) } else { faer::Par::Seq }
}

/// Work that is mostly matrix–vector products gains from threads only at a larger size.
fn iteration_threads(rows: usize, columns: usize) -> faer::Par {
    parallelism(rows * columns * rows.min(columns) / 4)
}

fn writable<T>(matrix: &mut DMatrix<T>) -> faer::MatMut<'_, T> {
    let (rows, columns) = matrix.shape();
    faer::MatMut::from_column_major_slice_mut(matrix.data.as_mut_slice(), rows, columns)
}
