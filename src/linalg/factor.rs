//! Factorizations of matrices that fit in memory.

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::svd::{self as faer_svd, ComputeSvdVectors::Thin};
use faer::{Auto, Par};
use nalgebra::DMatrix;

use super::{C64, CMatrix, Cholesky, Scalar, View, gram, iteration_threads, mul, scale_columns, writable};
use crate::error::{Error, Result};

/// A = U diag(σ) V*, thin, with σ falling.
pub struct Svd<T> {
    pub u: DMatrix<T>,
    pub sigma: Vec<f64>,
    pub v: DMatrix<T>,
}

fn diverged(what: &str) -> Error {
    Error::invalid(format!("the {what} did not converge"))
}

/// A copy scaled by a power of two to entries near 1, and that scale. The iterations below lose
/// their way on entries that are not finite or whose squares leave the range of f64.
fn balanced<T: Scalar>(a: View<T>) -> Result<(DMatrix<T>, f64)> {
    let mut a = a.to_matrix();
    let parts: &mut [f64] = bytemuck::cast_slice_mut(a.as_mut_slice());
    if !parts.iter().all(|x| x.is_finite()) {
        return Err(Error::invalid("the computation overflowed"));
    }
    let largest = parts.iter().fold(f64::MIN_POSITIVE, |largest, x| largest.max(x.abs()));
    let scale = largest.log2().floor().exp2();
    parts.iter_mut().for_each(|x| *x /= scale);
    Ok((a, scale))
}

/// Whether A V = U diag(values), with U and V orthonormal, judged on one fixed combination of the
/// columns. A has entries near 1.
///
/// faer's divide and conquer returns NaN or worse for some matrices with close or tiny values, and
/// reports success. So each result is checked, and a bad one is done again by plain QR iteration.
fn holds<T: Scalar>(a: &DMatrix<T>, u: &DMatrix<T>, values: &[T], v: &DMatrix<T>) -> bool {
    let x = DMatrix::from_fn(values.len(), 1, |j, _| T::from_real(1.5 + (j as f64).sin()));
    let scaled = DMatrix::from_fn(values.len(), 1, |j, _| x[j] * values[j]);
    let tolerance = 2e-15 * (values.len() + 10) as f64 * x.norm();
    let orthonormal =
        |q: &DMatrix<T>| (mul(View::of(q).adjoint(), &mul(q, &x)) - &x).norm() <= 100.0 * tolerance;
    let largest = values.iter().map(|value| value.modulus()).fold(0.0, f64::max);
    (mul(a, &mul(v, &x)) - mul(u, &scaled)).norm() <= tolerance * largest && orthonormal(u) && orthonormal(v)
}

/// The sizes from which divide and conquer is used: faer's usual one, and then never.
const ATTEMPTS: [usize; 2] = [128, usize::MAX];

pub fn svd<'a, T: Scalar>(a: impl Into<View<'a, T>>) -> Result<Svd<T>> {
    let (a, scale) = balanced(a.into())?;
    let (m, n) = a.shape();
    let (k, threads) = (m.min(n), iteration_threads(m, n));
    let (mut u, mut v, mut sigma) = (DMatrix::zeros(m, k), DMatrix::zeros(n, k), vec![T::zero(); k]);
    let attempt = |recursion_threshold| {
        // faer would begin an oblong matrix with its QR, which erases the smallest singular values.
        let params = faer_svd::SvdParams {
            recursion_threshold,
            qr_ratio_threshold: f64::INFINITY,
            ..Auto::<T>::auto()
        };
        let mut scratch =
            MemBuffer::new(faer_svd::svd_scratch::<T>(m, n, Thin, Thin, threads, params.into()));
        let (values, stack) = (DiagMut::from_slice_mut(&mut sigma), MemStack::new(&mut scratch));
        let vectors = (Some(writable(&mut u)), Some(writable(&mut v)));
        let outcome =
            faer_svd::svd(View::of(&a).values, values, vectors.0, vectors.1, threads, stack, params.into());
        outcome.is_ok() && holds(&a, &u, &sigma, &v)
    };
    if !a.is_empty() && !ATTEMPTS.into_iter().any(attempt) {
        return Err(diverged("singular value decomposition"));
    }
    Ok(Svd { u, sigma: sigma.iter().map(|s| s.real() * scale).collect(), v })
}

/// The SVD of frames. Noise keeps their singular values close enough for a Gram matrix, whose
/// eigenvectors come three times sooner. The least σ may then be off by 1e-6 of itself, and so may
/// the orthogonality of its vector on the longer side.
pub fn data_svd<T: Scalar>(a: &DMatrix<T>) -> Result<Svd<T>> {
    let is_wide = a.nrows() <= a.ncols();
    let tall = if is_wide { View::of(a).adjoint() } else { View::of(a) };
    let worth_it = tall.ncols() >= 64 || tall.nrows() >= 20_000;
    let products = worth_it.then(|| gram(tall));
    let Some(products) = products.filter(|products| Cholesky::of_gram(products.clone()).is_some()) else {
        return svd(a);
    };
    let (squares, short) = hermitian_eigen(&products)?;
    let sigma: Vec<f64> = squares.iter().map(|square| square.sqrt()).collect();
    let long = scale_columns(mul(tall, &short), |j| T::from_real(1.0 / sigma[j]));
    Ok(if is_wide { Svd { u: short, sigma, v: long } } else { Svd { u: long, sigma, v: short } })
}

/// The X of least norm that minimises ‖A X − B‖, ignoring singular values below `cutoff` σ₁.
pub fn least_squares<T: Scalar>(a: &DMatrix<T>, b: &DMatrix<T>, cutoff: f64) -> Result<DMatrix<T>> {
    let Svd { u, sigma, v } = svd(a)?;
    let inverse = |j: usize| T::from_real(if sigma[j] > cutoff * sigma[0] { 1.0 / sigma[j] } else { 0.0 });
    Ok(mul(&scale_columns(v, inverse), &mul(View::of(&u).adjoint(), b)))
}

/// The eigenvalues, falling, and eigenvectors of a Hermitian matrix, from its lower triangle.
pub fn hermitian_eigen<T: Scalar>(a: &DMatrix<T>) -> Result<(Vec<f64>, DMatrix<T>)> {
    let (a, scale) = balanced(View::of(&super::product::mirrored(a.clone())))?;
    let (n, threads) = (a.nrows(), iteration_threads(a.nrows(), a.nrows()));
    let (mut values, mut vectors) = (vec![T::zero(); n], DMatrix::zeros(n, n));
    let attempt = |recursion_threshold| {
        let params = evd::SelfAdjointEvdParams { recursion_threshold, ..Auto::<T>::auto() };
        let mut scratch = MemBuffer::new(evd::self_adjoint_evd_scratch::<T>(
            n,
            ComputeEigenvectors::Yes,
            threads,
            params.into(),
        ));
        let (diagonal, stack) = (DiagMut::from_slice_mut(&mut values), MemStack::new(&mut scratch));
        let outcome = evd::self_adjoint_evd(
            View::of(&a).values,
            diagonal,
            Some(writable(&mut vectors)),
            threads,
            stack,
            params.into(),
        );
        outcome.is_ok() && holds(&a, &vectors, &values, &vectors)
    };
    if !ATTEMPTS.into_iter().any(attempt) {
        return Err(diverged("eigenvalue decomposition"));
    }
    (0..n / 2).for_each(|j| vectors.swap_columns(j, n - 1 - j));
    Ok((values.iter().rev().map(|value| value.real() * scale).collect(), vectors))
}

/// A W = W diag(λ), with columns of unit norm.
///
/// For a real A, real eigenvalues and their vectors are exactly real, and the others come as exact
/// conjugates, adjacent, with the positive imaginary part first.
pub fn eigen<T: Scalar>(a: &DMatrix<T>) -> Result<(Vec<C64>, CMatrix)> {
    let (a, scale) = balanced(View::of(a))?;
    if a.is_empty() {
        return Ok((Vec::new(), CMatrix::zeros(0, 0)));
    }
    // An exactly repeated eigenvalue can make the vectors NaN. A change within rounding splits it.
    let attempt = |nudge: f64| {
        let a = a.map_with_location(|i, j, value| {
            value + T::from_real(nudge * ((3 * i + 7 * j + 1) as f64).sin())
        });
        let solved = if T::COMPLEX { complex_eigen(&a.map(T::to_c64)) } else { real_eigen(&a.map(T::real)) };
        solved.ok().filter(|(values, vectors)| values.iter().chain(vectors).all(|z| z.is_finite()))
    };
    let (values, mut vectors) = [0.0, 1e-15, 1e-14]
        .into_iter()
        .find_map(attempt)
        .ok_or_else(|| diverged("eigenvalue decomposition"))?;
    for mut vector in vectors.column_iter_mut() {
        // Back-substitution for a repeated eigenvalue gives entries whose squares overflow.
        let largest = vector.iter().map(|z| z.l1_norm()).fold(f64::MIN_POSITIVE, f64::max);
        vector *= C64::from(1.0 / largest);
        vector.normalize_mut();
    }
    Ok((values.iter().map(|value| value * scale).collect(), vectors))
}

fn eigen_scratch<T: Scalar>(n: usize, threads: Par) -> MemBuffer {
    let (left, right) = (ComputeEigenvectors::No, ComputeEigenvectors::Yes);
    MemBuffer::new(evd::evd_scratch::<T>(n, left, right, threads, Default::default()))
}

fn complex_eigen(a: &CMatrix) -> Result<(Vec<C64>, CMatrix), evd::EvdError> {
    let (n, threads) = (a.nrows(), iteration_threads(a.nrows(), a.nrows()));
    let (mut values, mut vectors) = (vec![C64::ZERO; n], CMatrix::zeros(n, n));
    evd::evd_cplx(
        View::of(a).values,
        DiagMut::from_slice_mut(&mut values),
        None,
        Some(writable(&mut vectors)),
        threads,
        MemStack::new(&mut eigen_scratch::<C64>(n, threads)),
        Default::default(),
    )?;
    Ok((values, vectors))
}

fn real_eigen(a: &DMatrix<f64>) -> Result<(Vec<C64>, CMatrix), evd::EvdError> {
    let (n, threads) = (a.nrows(), iteration_threads(a.nrows(), a.nrows()));
    let (mut re, mut im, mut packed) = (vec![0.0; n], vec![0.0; n], DMatrix::zeros(n, n));
    evd::evd_real(
        View::of(a).values,
        DiagMut::from_slice_mut(&mut re),
        DiagMut::from_slice_mut(&mut im),
        None,
        Some(writable(&mut packed)),
        threads,
        MemStack::new(&mut eigen_scratch::<f64>(n, threads)),
        Default::default(),
    )?;
    // As in LAPACK, a pair's two columns hold the real and imaginary parts of its first vector.
    let (mut values, mut vectors) = (Vec::with_capacity(n), packed.map(C64::from));
    while values.len() < n {
        let j = values.len();
        values.push(C64::new(re[j], im[j].abs()));
        if im[j] != 0.0 {
            values.push(values[j].conj());
            for i in 0..n {
                vectors[(i, j)] = C64::new(packed[(i, j)], im[j].signum() * packed[(i, j + 1)]);
                vectors[(i, j + 1)] = vectors[(i, j)].conj();
            }
        }
    }
    Ok((values, vectors))
}
