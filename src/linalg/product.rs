//! Views of matrices, and their products.

use std::ops::Range;

use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularLower};
use faer::linalg::matmul::{matmul_with_conj, triangular};
use faer::{Accum, Conj, MatRef};
use nalgebra::{DMatrix, DVector};

use super::{C64, CMatrix, Scalar, parallelism, split_parts, writable};

/// Part of a matrix, perhaps transposed or conjugated, without a copy.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    pub(super) values: MatRef<'a, T>,
    pub(super) conjugate: Conj,
}

impl<'a, T> From<&'a DMatrix<T>> for View<'a, T> {
    fn from(matrix: &'a DMatrix<T>) -> Self {
        Self::of(matrix)
    }
}

impl<'a, T> From<&'a DVector<T>> for View<'a, T> {
    fn from(vector: &'a DVector<T>) -> Self {
        Self::from_slice(vector.data.as_slice(), vector.nrows(), 1)
    }
}

impl<'a, T> View<'a, T> {
    pub fn of(matrix: &'a DMatrix<T>) -> Self {
        Self::from_slice(matrix.data.as_slice(), matrix.nrows(), matrix.ncols())
    }

    /// A matrix stored column after column.
    pub fn from_slice(values: &'a [T], rows: usize, columns: usize) -> Self {
        Self { values: MatRef::from_column_major_slice(values, rows, columns), conjugate: Conj::No }
    }

    /// Columns that start `stride` apart, and so overlap if they are longer than that.
    pub fn strided(values: &'a [T], rows: usize, columns: usize, stride: usize) -> Self {
        let values = MatRef::from_column_major_slice_with_stride(values, rows, columns, stride);
        Self { values, conjugate: Conj::No }
    }

    pub fn nrows(&self) -> usize {
        self.values.nrows()
    }

    pub fn ncols(&self) -> usize {
        self.values.ncols()
    }

    pub fn rows(self, rows: Range<usize>) -> Self {
        Self { values: self.values.subrows(rows.start, rows.len()), ..self }
    }

    pub fn columns(self, columns: Range<usize>) -> Self {
        Self { values: self.values.subcols(columns.start, columns.len()), ..self }
    }

    pub fn transpose(self) -> Self {
        Self { values: self.values.transpose(), ..self }
    }

    pub fn adjoint(self) -> Self {
        Self { values: self.values.transpose(), conjugate: self.conjugate.compose(Conj::Yes) }
    }
}

impl<T: Scalar> View<'_, T> {
    pub fn to_matrix(self) -> DMatrix<T> {
        let mut matrix = DMatrix::zeros(self.nrows(), self.ncols());
        writable(&mut matrix).copy_from(self.values);
        if T::COMPLEX && self.conjugate == Conj::Yes {
            matrix.conjugate_mut();
        }
        matrix
    }
}

/// A B.
pub fn mul<'a, T: Scalar>(a: impl Into<View<'a, T>>, b: impl Into<View<'a, T>>) -> DMatrix<T> {
    product(a.into(), b.into())
}

fn product<T: Scalar>(a: View<T>, b: View<T>) -> DMatrix<T> {
    let mut out = DMatrix::zeros(a.nrows(), b.ncols());
    add_product(&mut out, a, b);
    out
}

/// Adds A B to `sum`.
pub fn add_product<T: Scalar>(sum: &mut DMatrix<T>, a: View<T>, b: View<T>) {
    let threads = parallelism(a.nrows() * a.ncols() * b.ncols());
    matmul_with_conj(
        writable(sum),
        Accum::Add,
        a.values,
        a.conjugate,
        b.values,
        b.conjugate,
        T::one(),
        threads,
    );
}

/// A B for a complex B, at the cost of two real products where A is real.
pub fn mul_mixed<'a, T: Scalar>(a: impl Into<View<'a, T>>, b: &CMatrix) -> CMatrix {
    let a = a.into();
    if T::COMPLEX {
        return product(a, View::of(&b.map(T::from_c64))).map(T::to_c64);
    }
    let parts = product(a, real_view(&split_parts(b, true)));
    CMatrix::from_fn(a.nrows(), b.ncols(), |i, j| {
        C64::new(parts[(i, 2 * j)].real(), parts[(i, 2 * j + 1)].real())
    })
}

/// A Bᵀ as `T`: all of it, or only its real part, at half the cost.
pub fn mul_parts<T: Scalar>(a: &CMatrix, b: &CMatrix) -> DMatrix<T> {
    if T::COMPLEX {
        return product(View::of(a), View::of(b).transpose()).map(T::from_c64);
    }
    product(real_view(&split_parts(&a.conjugate(), true)), real_view(&split_parts(b, true)).transpose())
}

/// A real matrix under the name `T`, where that is f64.
fn real_view<T: Scalar>(matrix: &DMatrix<f64>) -> View<'_, T> {
    View::from_slice(bytemuck::cast_slice(matrix.as_slice()), matrix.nrows(), matrix.ncols())
}

/// A* A.
pub fn gram<'a, T: Scalar>(a: impl Into<View<'a, T>>) -> DMatrix<T> {
    let a = a.into();
    let mut out = DMatrix::zeros(a.ncols(), a.ncols());
    add_lower_gram(&mut out, a);
    mirrored(out)
}

/// The Hermitian matrix with this lower triangle.
pub(super) fn mirrored<T: Scalar>(mut matrix: DMatrix<T>) -> DMatrix<T> {
    for j in 0..matrix.ncols() {
        matrix[(j, j)] = T::from_real(matrix[(j, j)].real());
        (0..j).for_each(|i| matrix[(i, j)] = matrix[(j, i)].conjugate());
    }
    matrix
}

/// Adds the lower triangle of A* A to `sum`.
pub(super) fn add_lower_gram<T: Scalar>(sum: &mut DMatrix<T>, a: View<T>) {
    let (left, threads) = (a.adjoint(), parallelism(a.nrows() * a.ncols() * a.ncols() / 2));
    triangular::matmul_with_conj(
        writable(sum),
        TriangularLower,
        Accum::Add,
        left.values,
        Rectangular,
        left.conjugate,
        a.values,
        Rectangular,
        a.conjugate,
        T::one(),
        threads,
    );
}
