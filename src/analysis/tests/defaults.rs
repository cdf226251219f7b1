//! Data on which plain DMD goes silently wrong, under default settings.

use std::f64::consts::TAU;

use nalgebra::DMatrix;

use crate::analysis::Analysis;
use crate::linalg::C64;
use crate::report::{fit_json, fit_text};
use crate::testing::*;

/// Points and frames: wide, tall and long.
const SIZES: [(usize, usize); 4] = [(64, 100), (300, 100), (2500, 61), (16, 700)];

/// A field of x and t, 0.01 apart, at each size.
fn at_each_size(value: impl Fn(f64, f64) -> f64) -> [DMatrix<f64>; 4] {
    SIZES.map(|(points, frames)| field(points, frames, |x, k| value(x, 0.01 * k)))
}

fn fit(values: DMatrix<f64>) -> Analysis {
    Data::new(values).fit("dt=0.01")
}

fn rank(analysis: &Analysis) -> usize {
    analysis.fits()[0].rank()
}

fn eigenvalues(analysis: &Analysis) -> Vec<f64> {
    let mut parts: Vec<f64> = modes(analysis).iter().map(|mode| mode.eigenvalue.unwrap().re).collect();
    parts.sort_by(f64::total_cmp);
    parts
}

/// The frequencies of the strongest oscillations, rising.
fn strongest(analysis: &Analysis, count: usize) -> Vec<f64> {
    let mut found: Vec<f64> =
        modes(analysis).iter().map(|mode| mode.frequency).filter(|f| *f > 0.0).take(count).collect();
    found.sort_by(f64::total_cmp);
    found
}

#[track_caller]
fn assert_is_the_wave(analysis: &Analysis, tolerance: f64) {
    assert_eq!(rank(analysis), 2);
    assert_near(
        &[modes(analysis)[0].frequency, modes(analysis)[0].growth_rate, error(analysis)],
        &[5.0, -0.5, 0.0],
        tolerance,
    );
    assert_eq!(analysis.warnings(), [""; 0]);
}

#[track_caller]
fn assert_finite(analysis: &Analysis) {
    let frames: Vec<usize> = (0..analysis.timeline.length()).collect();
    assert!(analysis.predicted(0, &frames).iter().all(|value| value.is_finite()));
    assert!(modes(analysis).iter().all(|mode| mode.amplitude.is_finite() && mode.contribution.is_finite()));
    assert!(
        !fit_text(analysis).contains("NaN") && !fit_json(analysis)["fits"][0]["error"]["relative"].is_null()
    );
}

#[test]
fn a_travelling_wave_at_any_scale_and_any_start() {
    for values in at_each_size(wave) {
        let amplitude = modes(&fit(values.clone()))[0].amplitude;
        for scale in [1.0, 1e-150, 1e150, 1e-300, 1e300] {
            let analysis = fit(&values * scale);
            assert_is_the_wave(&analysis, 1e-10);
            assert_near(&[modes(&analysis)[0].amplitude / scale / amplitude], &[1.0], 1e-10);
        }
        let mut late = Data::new(values);
        late.layout.timing.times = Some((0..late.layout.frames).map(|k| 1000.0 + 0.01 * k as f64).collect());
        assert_is_the_wave(&late.fit(""), 1e-10);
    }
}

#[test]
fn single_precision_makes_no_modes() {
    for values in at_each_size(|x, t| f64::from((wave(x, t) + 300.0) as f32)) {
        let mut data = Data::new(values);
        data.layout.variables[0].precision = f64::from(f32::EPSILON);
        let analysis = data.fit("dt=0.01");
        assert_eq!(rank(&analysis), 3);
        assert_near(&[eigenvalues(&analysis)[2], frequencies(&analysis)[0]], &[1.0, 5.0], 1e-3);
    }
}

#[test]
fn centring_removes_an_offset_and_holds_a_drift() {
    for values in at_each_size(|x, t| wave(x, t) + 3.0) {
        assert_is_the_wave(&Data::new(values).fit("dt=0.01 center"), 1e-8);
    }
    for values in at_each_size(|x, t| wave(x, t) + 3.0 + t * (2.0 * x).cos()) {
        for amplitudes in ["optimal", "first"] {
            let analysis = Data::new(values.clone()).fit(&format!("center amplitudes={amplitudes}"));
            assert!(
                rank(&analysis) == 3
                    && error(&analysis) < 1e-8
                    && modes(&analysis).iter().any(|mode| mode.drift)
            );
        }
        assert!(error(&fit(values)) < 1e-6);
    }
}

#[test]
fn complex_data_has_no_conjugates() {
    for (points, frames) in SIZES {
        let analysis = Data::complex(points, frames, |x, k| C64::cis(x - 0.05 * TAU * k)).fit("dt=0.01");
        assert_near(&modes(&analysis).iter().map(|mode| mode.frequency).collect::<Vec<_>>(), &[-5.0], 1e-10);
    }
}

#[test]
fn a_standing_wave_gets_delays() {
    for frequency in [5.0, 2.3, 17.0, 41.0] {
        for (seed, values) in
            at_each_size(|x, t| x.sin() * (TAU * frequency * t).cos()).into_iter().enumerate()
        {
            assert_near(&frequencies(&fit(values.clone())), &[frequency], 1e-8);
            for (deviation, tolerance) in [(0.005, 0.01), (0.05, 0.01), (0.2, 0.05)] {
                assert_near(
                    &strongest(&fit(noisy(values.clone(), deviation, seed as u64)), 1),
                    &[frequency],
                    tolerance,
                );
            }
        }
    }
}

#[test]
fn one_sensor_shows_both_its_tones() {
    for (tones, frames) in [([5.0, 13.0], 100), ([3.0, 31.0], 70), ([5.0, 7.0], 3000), ([11.0, 19.5], 250)] {
        let values = field(1, frames, |_, k| {
            (TAU * tones[0] * 0.01 * k).sin() + 0.5 * (TAU * tones[1] * 0.01 * k).sin()
        });
        assert_near(&frequencies(&fit(values.clone())), &tones, 1e-8);
        for seed in 0..12 {
            let deviation = [0.05, 0.05, 0.005, 0.1][seed as usize % 4];
            assert_near(
                &strongest(&fit(noisy(values.clone(), deviation, seed)), 2),
                &tones,
                0.1f64.max(2.0 * deviation),
            );
        }
    }
}

#[test]
fn a_weak_standing_wave_is_not_hidden_by_a_travelling_one() {
    for (strength, number) in [(0.1, 1.0), (0.1, 3.0), (0.01, 2.0)] {
        for values in at_each_size(|x, t| wave(x, t) + strength * (number * x).sin() * (13.0 * TAU * t).cos())
        {
            assert_near(&frequencies(&fit(values)), &[5.0, 13.0], 1e-8);
        }
    }
}

#[test]
fn clean_data_keeps_its_rank_in_few_frames_or_channels() {
    for (waves, frames, points) in [(4, 14, 64), (4, 11, 500), (7, 20, 64)] {
        let values =
            field(points, frames, |x, k| (1..=waves).map(|n| (f64::from(n) * (x - 0.37 * k)).cos()).sum());
        let analysis = fit(values);
        assert!(rank(&analysis) == 2 * waves as usize && error(&analysis) < 1e-8);
    }
    let rotation =
        Data::new(DMatrix::from_fn(2, 100, |i, k| (0.3 * k as f64 - i as f64 * TAU / 4.0).cos())).fit("");
    assert_eq!((rank(&rotation), rotation.fits()[0].delays()), (2, 1));
    assert!((modes(&rotation)[0].eigenvalue.unwrap() - C64::cis(0.3)).norm() < 1e-12);
}

#[test]
fn awkward_eigenvalues_stay_finite() {
    for (points, frames) in SIZES {
        let flipping =
            fit(field(points, frames, |x, k| x.sin() * (-0.8f64).powf(k) + x.cos() * 0.9f64.powf(k)));
        assert_near(&frequencies(&flipping), &[50.0], 1e-9);
        let impulse = fit(field(points, frames, |x, k| if k == 0.0 { x.sin() } else { 0.0 }));
        assert_near(&eigenvalues(&impulse), &[0.0], 1e-12);
        let rising = fit(field(points, frames, |x, k| x.cos() * (1.0 - 0.9f64.powf(k))));
        assert_near(&eigenvalues(&rising), &[0.9, 1.0], 1e-8);
        let constant = fit(field(points, frames, |_, _| 7.0));
        assert_near(&eigenvalues(&constant), &[1.0], 1e-12);
        for analysis in [flipping, impulse, rising, constant] {
            assert_finite(&analysis);
            assert!(error(&analysis) < 1e-8 && analysis.warnings().is_empty());
        }
    }
    let scaled = |base: f64, k: f64| (k * base.ln() - 1999.0 * 1.5f64.ln()).exp();
    let exploding = Data::new(field(64, 2000, |x, k| x.sin() * scaled(1.5, k) + x.cos() * scaled(0.3, k)))
        .fit("forecast=3000");
    assert_near(&[modes(&exploding)[0].eigenvalue.unwrap().re, error(&exploding)], &[1.5, 0.0], 1e-9);
    assert_finite(&exploding);
    assert_eq!(exploding.warnings(), ["the forecast diverges"]);
}

#[test]
fn missing_points_are_masked_and_gaps_are_filled() {
    for mut values in at_each_size(wave) {
        values.rows_mut(3, 5).fill(f64::NAN);
        let analysis = fit(values.clone());
        assert_is_the_wave(&analysis, 1e-10);
        values[(10, 20)] = f64::INFINITY;
        let gappy = fit(values);
        assert_eq!(
            [analysis.dataset.masked(), gappy.dataset.masked(), gappy.dataset.interpolated()],
            [5, 5, 1]
        );
        assert_near(&strongest(&gappy, 1), &[5.0], 1e-3);
    }
}

#[test]
fn nothing_to_fit_is_said_plainly() {
    for (points, frames) in SIZES {
        assert!(Data::new(DMatrix::zeros(points, frames)).refusal("").contains("every value is zero"));
        assert!(Data::new(field(points, 1, wave)).refusal("").contains("has 1 frame"));
        assert!(Data::new(field(points, frames, |_, _| f64::NAN)).refusal("").contains("missing"));
        let centred = Data::new(field(points, frames, |x, _| x)).fit("center");
        assert!(rank(&centred) == 0 && error(&centred) < 1e-14);
    }
    for (seed, (points, frames)) in
        SIZES.into_iter().chain([(1, 100), (1, 1000), (3, 60), (40, 14)]).enumerate()
    {
        let noise = noisy(DMatrix::zeros(points, frames), 1.0, seed as u64);
        assert_eq!(fit(noise.clone()).warnings(), ["nothing rises above the noise"], "{points} × {frames}");
        assert_eq!(
            fit(noise.add_scalar(20.0)).warnings(),
            ["the fit is no better than the mean"],
            "{points} × {frames}"
        );
    }
}

#[test]
fn a_rank_by_energy_or_beyond_the_data_is_resolved() {
    let sigma = [10.0, 1.0, 0.1];
    let values = field(64, 101, |x, k| {
        (0..3).map(|i| sigma[i] * ((i + 1) as f64 * x).sin() * ((i + 1) as f64 * TAU * k / 100.0).cos()).sum()
    });
    assert_eq!(
        ["98%", "99.5%", "100% delays=1"]
            .map(|share| rank(&Data::new(values.clone()).fit(&format!("rank={share}")))),
        [1, 2, 3]
    );
    let analysis = Data::new(field(64, 100, |x, k| wave(x, 0.01 * k))).fit("rank=500");
    assert_eq!(analysis.warnings(), ["rank 2 is used instead of 500, because the rest is only rounding"]);
}

#[test]
fn a_short_record_of_two_populations_beats_its_mean() {
    for (seed, period) in [9.7, 7.2, 11.0].into_iter().enumerate() {
        let cycle = |lag: f64, k: f64| 20.0 * (1.2 * (TAU * (k - lag) / period).sin()).exp();
        let analysis = Data::new(noisy(
            DMatrix::from_fn(2, 21, |i, k| cycle(1.5 * i as f64, k as f64)),
            3.0,
            seed as u64,
        ))
        .fit("");
        assert!(error(&analysis) < 0.6 * analysis.fits()[0].errors().mean_baseline);
        assert_near(&[1.0 / strongest(&analysis, 1)[0]], &[period], 0.5);
    }
}

#[test]
fn modes_that_fill_most_of_the_spectrum_are_not_taken_for_noise() {
    let sensor =
        field(1, 200, |_, k| (1..=12).map(|j| (TAU * 0.031 * f64::from(j) * k).sin() / f64::from(j)).sum());
    assert!(error(&fit(sensor)) < 1e-8);
    for (frames, deviation) in [(14, 1e-6), (14, 1e-3), (16, 1e-2)] {
        let waves = field(64, frames, |x, k| (1..=4).map(|n| (f64::from(n) * (x - 0.6 * k)).cos()).sum());
        let analysis = fit(noisy(waves, deviation, 1));
        assert!(rank(&analysis) == 8 && error(&analysis) < deviation && analysis.warnings().is_empty());
    }
}

#[test]
fn a_slow_standing_wave_gets_the_delays_that_it_needs() {
    let analysis = fit(noisy(field(32, 1000, |x, k| x.sin() * (TAU * 0.002 * k).sin()), 0.2, 1));
    assert_near(&frequencies(&analysis), &[0.2], 0.005);
    let late =
        fit(field(64, 100, |x, k| if k < 20.0 { 0.0 } else { (-0.03 * k).exp() * (x - 0.3 * k).cos() }));
    assert!(error(&late) < 0.1 || !late.warnings().is_empty());
}

#[test]
fn a_year_of_hourly_readings_shows_its_day_week_and_year() {
    let cycles = [(8766.0, 8.0), (168.0, 2.0), (24.0, 4.0)];
    let reading = |_, hour: f64| {
        10.0 + cycles.iter().map(|(period, size)| size * (TAU * hour / period).sin()).sum::<f64>()
    };
    let analysis = Data::new(noisy(field(1, 8760, reading), 0.5, 1)).fit("");
    let ratios: Vec<f64> =
        frequencies(&analysis).iter().zip(cycles).map(|(f, (period, _))| f * period).collect();
    assert_near(&ratios, &[1.0; 3], 0.05);
    assert!(error(&analysis) < 0.06 && analysis.warnings().is_empty());
}

#[test]
fn a_turbulent_field_is_not_learned_by_heart() {
    let (mut courses, shapes) =
        (noisy(DMatrix::zeros(30, 500), 1.0, 1), noisy(DMatrix::zeros(900, 30), 1.0, 2));
    for k in 1..500 {
        let next = 0.95 * courses.column(k - 1) + courses.column(k);
        courses.set_column(k, &next);
    }
    let data = Data::new(noisy(shapes * courses, 0.5, 3));
    let (chosen, stacked) = (data.fit("holdout=10%"), data.fit("holdout=10% delays=128"));
    assert_eq!((rank(&chosen), chosen.fits()[0].delays()), (30, 1));
    let holdout = |analysis: &Analysis| analysis.fits()[0].errors().holdout.unwrap();
    assert!(error(&stacked) < error(&chosen) && holdout(&stacked) > holdout(&chosen));
}

#[test]
fn columns_in_other_units_are_all_heard() {
    let unit = noisy(DMatrix::from_fn(2, 300, |i, k| (TAU * [0.03, 0.11][i] * k as f64).sin()), 0.02, 1);
    let data =
        Data::new(DMatrix::from_fn(2, 300, |i, k| [101325.0, 0.0][i] + [50.0, 1e-4][i] * unit[(i, k)]));
    let analysis = data.fit("dt=0.01");
    assert_near(&frequencies(&analysis), &[3.0, 11.0], 0.01);
    let strain = analysis.reconstruction(0).unwrap().row(1).map(|z| z.re) - data.values.row(1);
    assert!(strain.norm() < 0.1 * data.values.row(1).norm());
    assert!(!data.fit("own-units rank=2 delays=1").choices().concat().contains("equal weight"));
}
