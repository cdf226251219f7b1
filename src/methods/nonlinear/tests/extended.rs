use super::*;

#[test]
fn the_polynomial_system_has_its_koopman_rates() {
    for start in [[2.0, -1.0], [-1.0, 4.0], [0.5, 0.0]] {
        for options in ["", ":degree=2", ":kernel=polynomial :degree=2", "amplitudes=first"] {
            let analysis =
                Data::solve(polynomial, &start, 0.1, 201).fit(&format!("method=extended {options}")).unwrap();
            for rate in [-0.1, -0.2, -1.0] {
                assert!(distance(&analysis, rate.into()) < 1e-6, "{start:?} {options}: {rate}");
            }
            assert!(analysis.fits()[0].errors().relative < 1e-6, "{start:?} {options}");
        }
    }
}

#[test]
fn the_fast_eigenfunction_vanishes_on_the_slow_manifold() {
    let data = Data::joined(
        [[2.0, -1.0], [-1.0, 4.0], [0.5, 3.0]].map(|start| Data::solve(polynomial, &start, 0.1, 60)),
    );
    let analysis = data.fit("method=extended :degree=2").unwrap();
    let eigenfunctions = analysis.fits()[0].model().eigenfunctions.clone().unwrap();
    let points = [[0.0, 1.0], [1.0, 1.25], [-2.0, 0.0], [1.5, 4.0]];
    let values = eigenfunctions.of((-0.1f64).exp().into(), &points);
    for ([x, y], value) in points.into_iter().zip(&values) {
        assert!((value / values[0] - (y - 1.25 * x * x)).norm() < 1e-6);
    }
}

#[test]
fn a_richer_dictionary_forecasts_the_pendulum_better() {
    for start in [[2.0, 0.0], [0.0, 1.2], [-2.5, 0.3]] {
        let data = Data::solve(pendulum, &start, 0.1, 401);
        let error = |options: &str| data.holdout(&format!("method=extended holdout=100 {options}"));
        let errors = [1, 3, 5].map(|degree| error(&format!(":degree={degree}")));
        assert!(errors[1] < 0.2 * errors[0] && errors[2] < 0.2 * errors[1], "{start:?}: {errors:?}");
        for options in
            ["", ":dictionary=trigonometric :harmonics=2", ":dictionary=radial", ":kernel=gaussian"]
        {
            assert!(
                error(options) < 0.7 * errors[0],
                "{start:?} {options}: {} against {}",
                error(options),
                errors[0]
            );
        }
    }
}

#[test]
fn delays_complete_the_state_of_one_sensor() {
    let angle = Data::solve(pendulum, &[2.0, 0.0], 0.1, 401).map(|x| x.remove_row(1));
    assert!(angle.holdout("method=extended holdout=100 delays=2") < 1e-3);
}
