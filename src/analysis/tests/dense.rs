//! The whole fit against textbook DMD on the full matrix, computed with nalgebra alone.

use nalgebra::DMatrix;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::linalg::{C64, CMatrix, CVector};
use crate::testing::*;

struct Dense {
    sigma: Vec<f64>,
    eigenvalues: Vec<C64>,
    residuals: Vec<f64>,
    reconstruction: CMatrix,
}

fn solve(a: CMatrix, b: &CVector) -> CVector {
    let qr = a.qr();
    qr.r().solve_upper_triangular(&(qr.q().adjoint() * b)).unwrap()
}

fn dense_dmd(x: &CMatrix, rank: usize, delays: usize, first: bool, projected: bool) -> Dense {
    let (m, n) = x.shape();
    let stacked =
        |shift: usize| CMatrix::from_fn(m * delays, n - delays, |i, j| x[(i % m, j + i / m + shift)]);
    let svd = stacked(0).svd(true, true);
    let u = svd.u.unwrap().columns(0, rank).into_owned();
    let inverse =
        CMatrix::from_diagonal(&svd.singular_values.rows(0, rank).map(|sigma| C64::from(1.0 / sigma)));
    let image = stacked(1) * svd.v_t.unwrap().rows(0, rank).adjoint() * inverse;
    let operator = u.adjoint() * &image;
    let eigenvalues: Vec<C64> = operator.clone().schur().eigenvalues().unwrap().iter().copied().collect();
    // An eigenvector is the null vector of Ã − λ I.
    let null = |lambda: &C64| {
        (&operator - CMatrix::identity(rank, rank) * *lambda)
            .svd(false, true)
            .v_t
            .unwrap()
            .row(rank - 1)
            .adjoint()
    };
    let w = CMatrix::from_columns(&eigenvalues.iter().map(null).collect::<Vec<_>>());
    let residuals =
        (0..rank).map(|j| (&image * w.column(j) - &u * w.column(j) * eigenvalues[j]).norm()).collect();
    let modes = if projected { &u * &w } else { &image * &w };
    let terms = CMatrix::from_fn(m * n, rank, |i, j| modes[(i % m, j)] * eigenvalues[j].powi((i / m) as i32));
    let b = match first {
        true => solve(modes.clone(), &stacked(0).column(0).into()),
        false => solve(terms.clone(), &CVector::from_column_slice(x.as_slice())),
    };
    let reconstruction = CMatrix::from_column_slice(m, n, (terms * b).as_slice());
    Dense { sigma: svd.singular_values.iter().copied().collect(), eigenvalues, residuals, reconstruction }
}

/// Three waves, each `fall` times the last, on an offset, with noise well below the weakest.
fn waves(points: usize, frames: usize, complex: bool, fall: f64, seed: u64) -> (Data, CMatrix) {
    let shapes = noisy(DMatrix::zeros(points, 7), 1.0, seed);
    let noise = noisy(DMatrix::zeros(points, 2 * frames), 1e-3 * fall * fall, seed + 1);
    let x = CMatrix::from_fn(points, frames, |i, k| {
        let term = |j: usize| {
            let rate = C64::new(0.3 * (1.0 - j as f64) / frames as f64, 0.4 + 0.9 * j as f64);
            C64::new(shapes[(i, 2 * j)], shapes[(i, 2 * j + 1)])
                * (rate * k as f64).exp()
                * fall.powi(j as i32)
        };
        let value = (0..3).map(term).sum::<C64>()
            + shapes[(i, 6)]
            + C64::new(noise[(i, 2 * k)], noise[(i, 2 * k + 1)]);
        if complex { value } else { value.re.into() }
    });
    let point = |at: f64| (at * points as f64 / std::f64::consts::TAU).round() as usize;
    (
        if complex {
            Data::complex(points, frames, |at, k| x[(point(at), k as usize)])
        } else {
            Data::new(x.map(|z| z.re))
        },
        x,
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_fit_equals_textbook_dmd(
        (points, frames) in prop_oneof![(60..150usize, 20..30usize), (9..30usize, 30..50usize), (9..12usize, 200..260usize)],
        (complex, first, projected) in any::<(bool, bool, bool)>(),
        delays in 1..4usize,
        fall in prop_oneof![Just(0.5), Just(1e-2), Just(3e-5)],
        seed in 0..1000u64,
    ) {
        let (data, x) = waves(points, frames, complex, fall, seed);
        let rank = if complex { 4 } else { 7 };
        let dense = dense_dmd(&x, rank, delays, first, projected);
        let (amplitudes, kind) = (if first { "first" } else { "optimal" }, if projected { "projected" } else { "exact" });
        let analysis = data.fit(&format!("rank={rank} delays={delays} amplitudes={amplitudes} modes={kind}"));
        let (fit, found) = (&analysis.fits()[0], modes(&analysis));

        // Rounding in σ₁ moves the weakest mode by ε σ₁/σᵣ, or by its square where a Gram matrix was safe.
        let condition = dense.sigma[0] / dense.sigma[rank - 1];
        let tolerance = 1e-12 * condition * if dense.sigma[0] < 1e5 * dense.sigma[dense.sigma.len() - 1] { condition } else { 1.0 };
        for (ours, theirs) in fit.singular_values().iter().zip(&dense.sigma) {
            prop_assert!((ours - theirs).abs() < 1e-5 * theirs + 1e-13 * dense.sigma[0]);
        }
        for (eigenvalue, residual) in dense.eigenvalues.iter().zip(&dense.residuals) {
            let mode = found.iter().find(|mode| (mode.eigenvalue.unwrap() - eigenvalue).norm() < tolerance);
            prop_assert!(mode.is_some_and(|mode| (mode.residual.unwrap_or(*residual) - residual).abs() < 10.0 * tolerance), "{eigenvalue} in {found:?}");
        }

        let (errors, difference, mean) = (fit.errors(), &x - &dense.reconstruction, x.column_mean());
        let centred = |matrix: &CMatrix| CMatrix::from_fn(points, frames, |i, k| matrix[(i, k)] - mean[i]);
        let cosine = |a: &CMatrix, b: &CMatrix| a.dotc(b).re / (a.norm() * b.norm());
        let expected = [
            difference.norm() / x.norm(),
            cosine(&x, &dense.reconstruction),
            cosine(&centred(&x), &centred(&dense.reconstruction)),
            difference.mean().re,
            difference.add_scalar(-difference.mean()).norm_squared() / x.len() as f64,
            centred(&x).norm() / x.norm(),
        ];
        assert_near(&[errors.relative, errors.cosine, errors.centered_cosine, errors.mean, errors.variance, errors.mean_baseline], &expected, 1e-10);
        let typical = x.norm() / (frames as f64).sqrt();
        assert_near(&fit.scored.frame_errors, &difference.column_iter().map(|frame| frame.norm() / typical).collect::<Vec<_>>(), 1e-10);
    }
}
