use super::*;

#[test]
fn the_lorenz_system_is_linearised_at_its_equilibrium() {
    let options = format!("method=lando :about={0},{0},27", 72f64.sqrt());
    for (seed, start) in LORENZ_STARTS.iter().enumerate() {
        let clean = Data::solve(lorenz, start, 0.002, 5001);
        for (data, more, tolerance) in [
            (clean.clone(), "", 1e-4),
            (clean.clone(), ":time=discrete", 0.02),
            (clean.noisy(0.01, seed as u64), "", 0.02),
        ] {
            let analysis = data.fit(&format!("{options} {more}")).unwrap();
            for rate in [C64::new(-13.8546, 0.0), C64::new(0.094, 10.1945), C64::new(0.094, -10.1945)] {
                assert!(distance(&analysis, rate) < tolerance * rate.norm(), "{start:?} {more}: {rate}");
            }
        }
    }
}

#[test]
fn chaos_is_forecast_from_the_last_fitted_frame() {
    let data = Data::solve(lorenz, &LORENZ_STARTS[1], 0.01, 6000);
    assert!(data.holdout("method=lando holdout=100") < 1e-3);
    assert!(data.holdout("method=lando holdout=100 :kernel=gaussian") < 0.05);
}

#[test]
fn the_modes_are_about_a_state_of_rest_by_default() {
    let shifted = |x: &[f64]| vec![-0.1 * (x[0] - 1.0), (x[0] - 1.0).powi(2) - x[1]];
    let data = Data::joined([[3.0, -1.0], [-1.0, 4.0]].map(|start| Data::solve(shifted, &start, 0.1, 150)));
    let analysis = data.fit("method=lando").unwrap();
    assert!(distance(&analysis, (-0.1).into()) < 1e-5 && distance(&analysis, (-1.0).into()) < 1e-5);
    assert!(refusal(data.fit("method=lando :about=1")).contains("a number for each of x, y"));
}

#[test]
fn a_map_that_settles_has_the_slope_of_its_fixed_point() {
    let analysis = Data::logistic(2.8, 0.05).fit("method=lando").unwrap();
    assert!((analysis.modes(&analysis.fits()[0])[0].eigenvalue.unwrap() + 0.8).norm() < 1e-6);
}

#[test]
fn gaussians_warn_of_a_state_that_is_far_from_the_data() {
    let swing = Data::solve(pendulum, &[2.0, 0.0], 0.1, 200);
    for (about, far) in [("0,0", true), ("2,0", false)] {
        let analysis = swing.fit(&format!("method=lando :kernel=gaussian :about={about}")).unwrap();
        assert_eq!(analysis.warnings().iter().any(|warning| warning.contains("nearest frame")), far);
    }
}

#[test]
fn more_variables_than_the_frames_give_terms_for_do_no_harm() {
    let mut settings = Settings::new(["sample:cylinder"]);
    settings.set("method", "lando").unwrap();
    for point in Study::default().sweep(&settings, 23..=25, &Progress::default()).unwrap().remove(0).ranks {
        assert!(point.error.relative < 0.02, "{point:?}");
    }
}

#[test]
fn variables_that_are_only_noise_do_not_make_the_simulation_stray() {
    let waves = Data::solve(|x| vec![x[1], -x[0]], &[1.0, 0.0], 0.1, 400).field().noisy(0.05, 1);
    let analysis = waves.fit("method=lando rank=10").unwrap();
    assert!(analysis.fits()[0].errors().relative < 0.1 * analysis.fits()[0].errors().mean_baseline);
}
