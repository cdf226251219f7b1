//! The triangular factor and the spectrum of a tall matrix that arrives in row blocks.

use faer::linalg::householder::make_householder_in_place;
use faer::linalg::matmul::matmul_with_conj;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Conj, MatMut, MatRef, Par};
use nalgebra::DMatrix;

use super::product::add_lower_gram;
use super::{Cholesky, Scalar, View, svd, writable};
use crate::error::Result;

/// Columns whose reflections are applied together, as matrix products.
const PANEL: usize = 16;

/// How rows are summed up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// A* A: fast, but it squares the condition number.
    Gram,
    /// The R of a Householder QR, updated block by block (TSQR): accurate on any data.
    Qr,
}

/// An n × n stand-in for all the rows seen so far. Summaries of disjoint rows merge.
pub struct Summary<T> {
    route: Route,
    matrix: DMatrix<T>,
}

/// A = U diag(σ) V*, without U. σ falls.
pub struct Spectrum<T> {
    pub sigma: Vec<f64>,
    pub v: DMatrix<T>,
}

/// The R of A = Q R, by the route that it took.
pub enum Triangle<T> {
    /// Far from singular, or the route would have been unsafe.
    Gram(Cholesky<T>),
    Qr(DMatrix<T>),
}

impl<T: Scalar> Triangle<T> {
    /// Summarises by Gram matrix where that proves safe, and by QR otherwise.
    pub fn either_way(first: Route, mut summarise: impl FnMut(Route) -> Result<Summary<T>>) -> Result<Self> {
        if first == Route::Gram
            && let Some(factor) = Cholesky::of_gram(summarise(Route::Gram)?.matrix)
        {
            return Ok(Self::Gram(factor));
        }
        Ok(Self::Qr(summarise(Route::Qr)?.matrix))
    }

    /// R*.
    pub fn into_lower(self) -> DMatrix<T> {
        match self {
            Self::Gram(factor) => factor.into_lower(),
            Self::Qr(r) => r.adjoint(),
        }
    }

    /// The Y of [`Self::basis`] alone.
    pub fn coordinates(self) -> Result<DMatrix<T>> {
        match self {
            Self::Gram(factor) => Ok(factor.into_lower().adjoint()),
            qr => qr.basis().map(|[coordinates, _]| coordinates),
        }
    }

    /// The coordinates Y and the lift L of A = Q Y and Q = A L, for an orthonormal Q without the
    /// directions that are only the rounding of the arithmetic.
    pub fn basis(self) -> Result<[DMatrix<T>; 2]> {
        match self {
            Self::Gram(factor) => {
                let lift = factor.solve_upper(DMatrix::identity(factor.order(), factor.order()));
                Ok([factor.into_lower().adjoint(), lift])
            }
            Self::Qr(r) => {
                let spectrum = Spectrum::of(&r)?.trimmed();
                Ok([spectrum.coordinates(), spectrum.lift()])
            }
        }
    }
}

impl<T: Scalar> Spectrum<T> {
    /// From the R of A.
    pub fn of(r: &DMatrix<T>) -> Result<Self> {
        svd(r).map(|factors| Self { sigma: factors.sigma, v: factors.v })
    }

    /// From A itself.
    pub fn of_tall(a: View<T>) -> Result<Self> {
        let mut summary = Summary::new(Route::Qr, a.ncols());
        summary.add(a);
        Self::of(&summary.matrix)
    }

    /// Drops the directions that are only the rounding of the arithmetic.
    pub fn trimmed(mut self) -> Self {
        let count = self.sigma.iter().take_while(|s| **s > 1e-15 * self.sigma[0]).count();
        self.sigma.truncate(count);
        Self { v: self.v.columns(0, count).into(), sigma: self.sigma }
    }

    /// diag(σ) V*: the columns of A in the basis U.
    pub fn coordinates(&self) -> DMatrix<T> {
        super::scale_columns(self.v.clone(), |j| T::from_real(self.sigma[j])).adjoint()
    }

    /// V diag(σ)⁻¹, so that U = A · lift.
    pub fn lift(&self) -> DMatrix<T> {
        super::scale_columns(self.v.clone(), |j| T::from_real(1.0 / self.sigma[j]))
    }
}

impl<T: Scalar> Summary<T> {
    pub fn new(route: Route, columns: usize) -> Self {
        Self { route, matrix: DMatrix::zeros(columns, columns) }
    }

    /// Takes in a block of rows, stored column after column, and may overwrite it.
    pub fn add_in_place(&mut self, block: &mut [T]) {
        let (rows, columns) = (block.len() / self.matrix.ncols(), self.matrix.ncols());
        match self.route {
            Route::Gram => add_lower_gram(&mut self.matrix, View::from_slice(block, rows, columns)),
            Route::Qr => {
                absorb(writable(&mut self.matrix), MatMut::from_column_major_slice_mut(block, rows, columns))
            }
        }
    }

    pub fn add(&mut self, block: View<T>) {
        match self.route {
            Route::Gram => add_lower_gram(&mut self.matrix, block),
            Route::Qr => self.add_in_place(block.to_matrix().as_mut_slice()),
        }
    }

    pub fn merge(mut self, mut other: Self) -> Self {
        match self.route {
            Route::Gram => self.matrix += other.matrix,
            Route::Qr => self.add_in_place(other.matrix.as_mut_slice()),
        }
        self
    }

    /// R, or the lower triangle of A* A.
    pub fn into_matrix(self) -> DMatrix<T> {
        self.matrix
    }

    /// Takes the lower triangle of A* A, however it was found.
    pub fn from_gram(matrix: DMatrix<T>) -> Self {
        Self { route: Route::Gram, matrix }
    }

    /// The route that these rows suggest for a matrix that they were drawn from.
    pub fn suggested_route(self) -> Route {
        if Cholesky::of_gram(self.matrix).is_some() { Route::Gram } else { Route::Qr }
    }
}

/// Replaces the upper triangular `r` by the R factor of `[r; b]`, as LAPACK's xTPQRT does.
///
/// faer's own QR will not serve: it treats a column as dependent below 16 ε times the number of
/// rows, which erases singular values under about 1e-11 σ₁.
fn absorb<T: Scalar>(mut r: MatMut<T>, mut b: MatMut<T>) {
    let n = r.ncols();
    for start in (0..n).step_by(PANEL) {
        let width = PANEL.min(n - start);
        let (mut v, rest) = b.rb_mut().subcols_mut(start, n - start).split_at_col_mut(width);
        let (corner, top) = r.rb_mut().submatrix_mut(start, start, width, n - start).split_at_col_mut(width);
        let mut t = [T::zero(); PANEL * PANEL];
        let mut t = MatMut::from_column_major_slice_mut(&mut t[..width * width], width, width);
        factor_panel(corner, v.rb_mut(), t.rb_mut());
        reflect(v.rb(), t.rb(), top, rest);
    }
}

/// Factors `[r; v]` by halves. Afterwards Q = I − [I; v] t [I; v]*.
fn factor_panel<T: Scalar>(mut r: MatMut<T>, v: MatMut<T>, mut t: MatMut<T>) {
    let half = r.ncols() / 2;
    if half == 0 {
        // faer's τ is the reciprocal of LAPACK's.
        t[(0, 0)] = T::from_real(1.0 / make_householder_in_place(&mut r[(0, 0)], v.col_mut(0)).tau);
        return;
    }
    let (r11, r12, _, r22) = r.split_at_mut(half, half);
    let (mut t11, t12, _, mut t22) = t.split_at_mut(half, half);
    let (mut v1, mut v2) = v.split_at_col_mut(half);
    factor_panel(r11, v1.rb_mut(), t11.rb_mut());
    reflect(v1.rb(), t11.rb(), r12, v2.rb_mut());
    factor_panel(r22, v2.rb_mut(), t22.rb_mut());
    let mut overlap = DMatrix::zeros(half, v2.ncols());
    accumulate(writable(&mut overlap), v1.rb().transpose(), Conj::Yes, v2.rb(), T::one());
    accumulate(t12, t11.rb(), Conj::No, View::of(&super::mul(&overlap, plain(t22.rb()))).values, -T::one());
}

/// Applies Q* to `[top; rest]`.
fn reflect<T: Scalar>(v: MatRef<T>, t: MatRef<T>, mut top: MatMut<T>, rest: MatMut<T>) {
    let mut w = plain(top.rb()).to_matrix();
    accumulate(writable(&mut w), v.transpose(), Conj::Yes, rest.rb(), T::one());
    let w = super::mul(plain(t).adjoint(), &w);
    top -= View::of(&w).values;
    accumulate(rest, v, Conj::No, View::of(&w).values, -T::one());
}

fn plain<T>(values: MatRef<'_, T>) -> View<'_, T> {
    View { values, conjugate: Conj::No }
}

fn accumulate<T: Scalar>(sum: MatMut<T>, a: MatRef<T>, conjugate: Conj, b: MatRef<T>, factor: T) {
    matmul_with_conj(sum, Accum::Add, a, conjugate, b, Conj::No, factor, Par::Seq);
}
