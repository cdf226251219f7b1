//! The built-in samples against figures from NumPy and from theory.

use std::f64::consts::PI;

use crate::analysis::{Analysis, Study};
use crate::progress::Progress;
use crate::testing::*;

fn fit(name: &str, options: &str) -> Analysis {
    Study::default().analyse(&sample(name, options), &Progress::default()).unwrap()
}

/// σ₁, σᵣ, σᵣ₊₁; then max |λ|, and the cosine and error with first and with optimal amplitudes.
fn check_field(name: &str, rank: usize, sigma: [f64; 3], figures: [f64; 5]) {
    let mut study = Study::default();
    let [first, optimal] = ["first", "optimal"].map(|amplitudes| {
        let settings = sample(name, &format!("grid=1000 rank={rank} amplitudes={amplitudes}"));
        study.analyse(&settings, &Progress::default()).unwrap()
    });
    let values = first.fits()[0].singular_values();
    assert_near(&[values[0], values[rank - 1], values[rank]], &sigma, 5.1e-4);
    let largest = modes(&first).iter().map(|mode| mode.eigenvalue.unwrap().norm()).fold(0.0, f64::max);
    let [a, b] = [first, optimal].map(|analysis| analysis.fits()[0].errors());
    assert_near(&[largest, a.cosine, a.relative, b.cosine, b.relative], &figures, 5.1e-7);
}

#[test]
fn the_four_test_functions_match_numpy() {
    check_field(
        "ackley",
        9,
        [154072.904, 1365.204, 651.481],
        [1.014241, 0.999825, 0.026093, 0.999935, 0.011423],
    );
    check_field(
        "rastrigin",
        7,
        [238079.888, 12347.356, 1602.803],
        [1.013451, 0.999073, 0.068220, 0.999192, 0.040203],
    );
    check_field(
        "griewank",
        2,
        [150202.135, 2979.842, 530.157],
        [1.011696, 0.998923, 0.046818, 0.999321, 0.036838],
    );
    check_field(
        "schaffer",
        1,
        [5000.322, 5000.322, 403.791],
        [1.000057, 0.891559, 0.452994, 0.891559, 0.452904],
    );
}

#[test]
fn noise_lowers_the_automatic_rank_and_the_fit_is_nearer_the_clean_field() {
    let analysis = fit("rastrigin", "noise=0.1");
    let fit = &analysis.fits()[0];
    assert_eq!((fit.rank(), fit.delays()), (7, 1));
    assert!(fit.clean.as_ref().unwrap().errors.relative < 0.5 * fit.errors().relative);
}

#[test]
fn the_plate_cools_at_the_rates_of_the_heat_equation() {
    let rates: Vec<f64> = modes(&fit("heat", ""))
        .iter()
        .zip([2.0, 10.0, 26.0])
        .map(|(mode, n)| mode.growth_rate / (-n * PI * PI))
        .collect();
    assert_near(&rates, &[1.0; 3], 1e-4);
    assert_near(&[error(&fit("heat", "rank=2"))], &[0.004565], 5.1e-7);
}

#[test]
fn the_wake_is_a_steady_mode_and_harmonics() {
    let analysis = fit("cylinder", "strouhal=1,1");
    let rows = analysis.listed(&analysis.fits()[0], &Default::default());
    let strouhal = rows[1].1.strouhal.unwrap();
    assert!((0.16..0.2).contains(&strouhal));
    for (harmonic, (_, mode)) in rows.iter().take(4).enumerate() {
        assert_near(
            &[mode.frequency / strouhal, mode.eigenvalue.unwrap().norm()],
            &[harmonic as f64, 1.0],
            1e-4,
        );
    }
}

#[test]
fn colour_frames_are_fitted_in_each_colour_space() {
    let shape = |options| {
        fit("plate-rgb", options)
            .fits()
            .iter()
            .map(|fit| format!("{} {}", fit.variables().join("+"), fit.rank()))
            .collect::<Vec<_>>()
    };
    assert_eq!(shape("rank=21,18,18"), ["red 21", "green 18", "blue 18"]);
    assert_eq!(shape("grid=30 rank=5 channels=joint"), ["red+green+blue 5"]);
    assert_eq!(shape("grid=30 rank=5 color-space=gray"), ["gray 5"]);
    assert_eq!(shape("grid=30 rank=1 color-space=hsv"), ["hue 1", "saturation 1", "value 1"]);
    let [scalar, temperature] = [fit("plate-rgb", "rank=3 palette=jet"), fit("plate", "rank=3")];
    assert_near(&[error(&scalar)], &[error(&temperature)], 0.01);
}
