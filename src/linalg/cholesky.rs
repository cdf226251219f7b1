//! The Cholesky factorization, and what it tells of a Gram matrix.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place_with_conj, solve_upper_triangular_in_place_with_conj,
};
use faer::{Conj, Par};
use nalgebra::DMatrix;

use super::{Scalar, View, iteration_threads, mul, parallelism, writable};

/// A Gram matrix gives σ a relative error of about ε (σ₁/σ)², which is 1e-6 at this σ/σ₁.
const GRAM_LIMIT: f64 = 1e-5;

/// A = L L* for a Hermitian positive definite A.
pub struct Cholesky<T>(DMatrix<T>);

impl<T: Scalar> Cholesky<T> {
    /// Reads the lower triangle. Gives `None` if A is not positive definite to working precision.
    pub fn new(mut a: DMatrix<T>) -> Option<Self> {
        let (n, threads) = (a.nrows(), iteration_threads(a.nrows(), a.nrows()));
        let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<T>(n, threads, Default::default()));
        let stack = MemStack::new(&mut scratch);
        cholesky_in_place(writable(&mut a), Default::default(), threads, stack, Default::default()).ok()?;
        a.fill_upper_triangle(T::zero(), 1);
        Some(Self(a))
    }

    /// The same for A = X* X, and `None` too if forming it has lost the small singular values of X.
    pub fn of_gram(a: DMatrix<T>) -> Option<Self> {
        let factor = Self::new(a)?;
        let l = View::of(&factor.0);
        let largest = norm_estimate(l.nrows(), |x| mul(l, &mul(l.adjoint(), &x)));
        let inverse = norm_estimate(l.nrows(), |x| factor.solve(x));
        (largest * inverse * GRAM_LIMIT * GRAM_LIMIT < 1.0).then_some(factor)
    }

    /// The smallest Lᵢᵢ², which bounds the smallest eigenvalue from above.
    pub fn smallest_pivot(&self) -> f64 {
        (0..self.0.nrows()).map(|i| self.0[(i, i)].modulus_squared()).fold(f64::INFINITY, f64::min)
    }

    pub(super) fn order(&self) -> usize {
        self.0.nrows()
    }

    /// L.
    pub fn into_lower(self) -> DMatrix<T> {
        self.0
    }

    /// A⁻¹ B.
    pub fn solve(&self, mut b: DMatrix<T>) -> DMatrix<T> {
        solve_lower_triangular_in_place_with_conj(
            View::of(&self.0).values,
            Conj::No,
            writable(&mut b),
            Par::Seq,
        );
        self.solve_upper(b)
    }

    /// (L*)⁻¹ B.
    pub(super) fn solve_upper(&self, mut b: DMatrix<T>) -> DMatrix<T> {
        let (upper, threads) =
            (View::of(&self.0).values.transpose(), parallelism(self.0.len() * b.ncols() / 2));
        solve_upper_triangular_in_place_with_conj(upper, Conj::Yes, writable(&mut b), threads);
        b
    }
}

/// The largest eigenvalue of a positive definite map, from below, by a few steps of the power method.
fn norm_estimate<T: Scalar>(size: usize, map: impl Fn(DMatrix<T>) -> DMatrix<T>) -> f64 {
    let mut x = DMatrix::from_fn(size, 1, |j, _| T::from_real(0.3 + ((j * j) as f64).sin()));
    for _ in 0..5 {
        x = map(x.normalize());
    }
    x.norm()
}
