use super::*;

type Terms = &'static [(&'static str, f64)];

const LORENZ: [Terms; 3] = [
    &[("x", -10.0), ("y", 10.0)],
    &[("x", 28.0), ("y", -1.0), ("x*z", -1.0)],
    &[("z", -8.0 / 3.0), ("x*y", 1.0)],
];

const VAN_DER_POL: [Terms; 2] = [&[("y", 1.0)], &[("x", -1.0), ("y", 2.0), ("x^2*y", -2.0)]];

fn van_der_pol(x: &[f64]) -> Vec<f64> {
    vec![x[1], 2.0 * (1.0 - x[0] * x[0]) * x[1] - x[0]]
}

#[track_caller]
fn check(data: &Data, options: &str, expected: &[Terms], tolerance: f64) {
    let found = data.equations(options).unwrap().found;
    for (equation, terms) in found.equations.iter().zip(expected) {
        let agree = |((name, value), truth): (&(String, f64), &(&str, f64))| {
            name == truth.0 && (value / truth.1 - 1.0).abs() < tolerance
        };
        let same = equation.terms.len() == terms.len() && equation.terms.iter().zip(*terms).all(agree);
        assert!(same, "{options}: {}", found.line(equation));
    }
}

#[test]
fn the_lorenz_system_has_its_seven_terms() {
    for (seed, start) in LORENZ_STARTS.iter().enumerate() {
        let data = Data::solve(lorenz, start, 0.002, 10_001);
        check(&data, "", &LORENZ, 1e-5);
        for options in [":degree=3 :solver=l1", ":derivative=finite-difference", ":derivative=savitzky-golay"]
        {
            check(&data, options, &LORENZ, 0.01);
        }
        let noisy = data.noisy(0.01, seed as u64);
        for options in ["", ":degree=3", ":degree=3 :solver=l1", ":degree=3 :derivative=savitzky-golay"] {
            check(&noisy, options, &LORENZ, 0.05);
        }
    }
}

#[test]
fn total_variation_copes_with_noise_where_differences_fail() {
    let noisy = Data::solve(lorenz, &LORENZ_STARTS[0], 0.002, 5001).noisy(0.01, 1);
    let residual = |options: &str| noisy.equations(options).unwrap().found.equations[0].residual;
    assert!(residual(":derivative=total-variation") < 0.2 * residual(":derivative=finite-difference"));
    check(&noisy, ":derivative=total-variation :degree=2 :terms=7", &LORENZ, 0.15);
}

#[test]
fn coarse_and_uneven_times_give_the_same_terms() {
    check(&Data::solve(lorenz, &LORENZ_STARTS[0], 0.03, 700), "", &LORENZ, 0.01);
    let times = (0..2000).map(|k| 0.01 * (f64::from(k) + 0.4 * (1.7 * f64::from(k)).sin())).collect();
    check(&Data::at(lorenz, &LORENZ_STARTS[1], times), "", &LORENZ, 0.001);
}

#[test]
fn the_terms_do_not_depend_on_units() {
    let units = DMatrix::from_diagonal(&DVector::from_vec(vec![1e-3, 1.0, 1e4]));
    let data = Data::solve(lorenz, &LORENZ_STARTS[2], 0.005, 3000).map(|x| &units * x);
    let expected: [Terms; 3] = [
        &[("x", -1e-2), ("y", 1e-5)],
        &[("x", 28.0), ("y", -1e-3), ("x*z", -1e-4)],
        &[("z", -8e-3 / 3.0), ("x*y", 1e4)],
    ];
    check(&data, "dt=5", &expected, 1e-4);
    check(&data, "dt=5 equal-weight=on :threshold=0.001", &expected, 1e-4);
}

#[test]
fn the_logistic_map_is_found_in_discrete_time() {
    for start in [0.5, 0.123, 0.9] {
        let data = Data::logistic(3.9, start);
        for options in ["", ":time=discrete"] {
            check(&data, options, &[&[("x", 3.9), ("x^2", -3.9)]], 1e-9);
        }
    }
}

#[test]
fn small_terms_survive() {
    for start in [[2.0, 0.0], [-30.0, 70.0]] {
        let data = Data::solve(
            |x| vec![-0.002 * x[0] + 0.01 * x[1], -0.01 * x[0] - 0.002 * x[1]],
            &start,
            2.0,
            1000,
        );
        let expected: [Terms; 2] = [&[("x", -0.002), ("y", 0.01)], &[("x", -0.01), ("y", -0.002)]];
        check(&data, "", &expected, 1e-6);
        check(&data.noisy(0.01, 3), "", &expected, 0.05);
    }
}

#[test]
fn the_dictionary_grows_where_the_data_needs_it() {
    check(&Data::solve(van_der_pol, &[0.5, 0.0], 0.02, 1500), "", &VAN_DER_POL, 1e-4);
    check(&Data::solve(pendulum, &[2.0, 0.0], 0.1, 401), "", &[&[("y", 1.0)], &[("sin(x)", -1.0)]], 1e-4);
    // On a circle, x³ + x y² is x.
    check(
        &Data::solve(|x| vec![x[1], -x[0]], &[1.0, 0.0], 0.1, 300),
        ":degree=3",
        &[&[("y", 1.0)], &[("x", -1.0)]],
        1e-6,
    );
}

#[test]
fn linear_terms_in_discrete_time_without_a_threshold_are_dmd() {
    for start in LORENZ_STARTS {
        let data = Data::solve(lorenz, &start, 0.01, 500);
        let (sindy, exact) = (
            data.fit("method=sindy :dictionary=linear :time=discrete :threshold=0").unwrap(),
            data.fit("delays=1").unwrap(),
        );
        let modes = exact.modes(&exact.fits()[0]);
        assert_eq!(modes.len(), 3);
        assert!(modes.iter().all(|mode| distance(&sindy, mode.eigenvalue.unwrap().ln() / 0.01) < 1e-7));
    }
}

#[test]
fn more_terms_never_fit_worse() {
    let data = Data::solve(lorenz, &LORENZ_STARTS[0], 0.01, 1000).noisy(0.01, 2);
    let mut before = [f64::INFINITY; 3];
    for terms in 1..=12 {
        let found = data.equations(&format!(":terms={terms}")).unwrap().found;
        assert_eq!(found.equations.iter().map(|equation| equation.terms.len()).sum::<usize>(), terms);
        for (equation, before) in found.equations.iter().zip(&mut before) {
            assert!(equation.residual <= *before);
            *before = equation.residual;
        }
    }
}

#[test]
fn a_simulation_that_blows_up_stops_and_says_so() {
    // x = 1/(1 − t) ends at frame 200.
    let analysis =
        Data::solve(|x| vec![x[0] * x[0]], &[1.0], 0.005, 150).fit("method=sindy forecast=200").unwrap();
    assert!(
        analysis.warnings().iter().any(|warning| warning.contains("blows up after frame 183")),
        "{:?}",
        analysis.warnings()
    );
    assert!(analysis.fits()[0].model().predict::<f64>(0, &[349])[0] < 12.0);
}

#[test]
fn the_wake_of_a_cylinder_is_a_few_oscillators() {
    let settings = Settings::new(["sample:cylinder"]);
    let Discovery { found, trial, .. } =
        Study::default().equations(&settings, 0, &Progress::default()).unwrap();
    assert!(
        found.ladder.at <= 3 * found.equations.len() && trial.error < 0.1,
        "{} {}",
        found.ladder.at,
        trial.error
    );
}

#[test]
fn a_map_that_settles_is_still_a_map() {
    check(&Data::logistic(2.8, 0.05), "", &[&[("x", 2.8), ("x^2", -2.8)]], 1e-8);
    check(&Data::logistic(2.5, 0.05), "", &[&[("x", 2.5), ("x^2", -2.5)]], 1e-8);
    let forced = Data::logistic(2.8, 0.05).equations(":time=continuous :terms=0").unwrap();
    assert!(forced.found.equations[0].residual > 0.99);
}

#[test]
fn a_large_offset_is_fitted_about_its_level_and_multiplied_out() {
    let oscillator = Data::solve(van_der_pol, &[0.1, 0.0], 0.02, 2000);
    let shifted = |data: Data, offset: f64| {
        data.map(|x| x.map_with_location(|i, _, x| if i == 0 { x + offset } else { x }))
    };
    let found = shifted(oscillator.clone(), 1000.0).equations("").unwrap().found;
    let line = found.line(&found.equations[1]);
    assert!(line.contains("- 1.99999"), "{line}");

    // y′ = 2 (1 − (x − c)²) y − (x − c).
    const C: f64 = 101_325.0;
    let expected: [Terms; 2] = [
        &[("y", 1.0)],
        &[("1", C), ("x", -1.0), ("y", 2.0 - 2.0 * C * C), ("x*y", 4.0 * C), ("x^2*y", -2.0)],
    ];
    check(&shifted(oscillator.clone(), C), "", &expected, 1e-4);
    check(&shifted(oscillator.clone().noisy(0.01, 1), C), "", &expected, 0.03);
    assert!(shifted(oscillator, C).holdout("method=sindy holdout=300") < 1e-8);

    let map = shifted(Data::logistic(3.9, 0.3), C);
    check(&map, "", &[&[("1", C - 3.9 * C * (1.0 + C)), ("x", 3.9 * (1.0 + 2.0 * C)), ("x^2", -3.9)]], 1e-8);
}

#[test]
fn one_sensor_is_told_of_delays() {
    let sensor = Data::solve(van_der_pol, &[0.1, 0.0], 0.02, 2000).map(|x| x.rows(0, 1).into());
    let warnings = sensor.equations("").unwrap().warnings;
    assert!(warnings[0].contains("--delays"), "{warnings:?}");
}

#[test]
fn smoothing_does_not_blur_sharp_turns_into_terms() {
    for seed in 0..3 {
        let noisy = Data::solve(van_der_pol, &[0.5, 0.0], 0.02, 2000).noisy(0.02, seed);
        check(&noisy, ":derivative=savitzky-golay", &VAN_DER_POL, 0.05);
    }
}

#[test]
fn a_short_record_keeps_the_weak_form() {
    let rate = |x: &[f64]| vec![1.1 * x[0] - 0.4 * x[0] * x[1], 0.1 * x[0] * x[1] - 0.4 * x[1]];
    let expected: [Terms; 2] = [&[("x", 1.1), ("x*y", -0.4)], &[("y", -0.4), ("x*y", 0.1)]];
    check(&Data::solve(rate, &[10.0, 5.0], 1.0, 50), "", &expected, 0.03);
}

#[test]
fn a_small_term_that_keeps_the_system_bounded_is_kept() {
    let rate = |x: &[f64]| vec![-x[1] - x[2], x[0] + 0.2 * x[1], 0.2 + x[2] * (x[0] - 5.7)];
    let clean = Data::solve(rate, &[1.0, 5.0, 0.1], 0.05, 3000);
    // Only some draws of the noise hide the constant.
    let mut draws = (0..60).map(|seed| clean.clone().noisy(0.05, seed).equations("").unwrap());
    let rescued = |draw: &Discovery| draw.choices.iter().any(|choice| choice.contains("blows up with fewer"));
    let Discovery { found, trial, .. } = draws.find(rescued).unwrap();
    assert!(trial.blown().is_none());
    assert_eq!(found.equations[2].terms[0].0, "1");
}
