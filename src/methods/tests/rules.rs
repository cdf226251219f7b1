//! What all these methods have in common.

use super::*;
use crate::error::Error;
use crate::source::Controls;

const PREDICTING: [&str; 6] =
    ["forward-backward", "total-least-squares", "optimized", "bagged", "sparse", "control"];
const DESCRIBING: [&str; 2] = ["multiresolution", "pod"];

fn with_input(mut data: Data) -> Data {
    let values = noisy(DMatrix::zeros(1, data.layout.frames), 1.0, 9);
    data.layout.controls = Some(Controls { names: vec!["idle".into()], values });
    data
}

fn clean_wave() -> Data {
    with_input(Data::new(field(16, 100, |x, k| wave(x, 0.01 * k))))
}

#[test]
fn predicting_methods_forecast_centre_and_take_complex_data() {
    let offset = with_input(Data::new(clean_wave().values.add_scalar(3.0)));
    // A column for the real and for the imaginary part of each frame of exp(i (x − 10 π t)).
    let mut complex =
        Data::new(field(16, 200, |x, j| (x - 0.05 * TAU * (j / 2.0).floor() - j % 2.0 * TAU / 4.0).cos()));
    (complex.layout.frames, complex.layout.variables[0].complex) = (100, true);
    for method in PREDICTING {
        for (data, options, truth) in [
            (&clean_wave(), "", [5.0, -0.5]),
            (&offset, "center", [5.0, -0.5]),
            (&with_input(complex.clone()), "", [-5.0, 0.0]),
        ] {
            let analysis = data.fit(&format!("method={method} dt=0.01 holdout=20 forecast=5 {options}"));
            let mode = modes(&analysis)[0];
            assert_near(&[mode.frequency, mode.growth_rate], &truth, 1e-8);
            assert!(analysis.fits()[0].errors().holdout.unwrap() < 1e-8, "{method} {options}");
        }
    }
    for method in DESCRIBING {
        assert!(error(&complex.fit(&format!("method={method}"))) < 1e-8);
        assert!(offset.refusal(&format!("method={method} forecast=3")).contains("with --forecast, because"));
    }
}

#[test]
fn awkward_data_gives_a_finite_error_or_a_reason() {
    let cases = [
        field(16, 30, |_, _| 2.0),
        field(16, 30, |x, k| x.sin() * f64::from(k == 0.0)),
        field(16, 30, |x, k| x.sin() * (-0.8f64).powf(k) + x.cos() * 0.9f64.powf(k)),
        field(16, 30, |x, k| x.cos() + x.sin() * k),
        field(16, 600, |x, k| x.sin() * 1.5f64.powf(k - 599.0)),
        field(16, 30, |x, k| 1e150 * wave(x, 0.01 * k)),
        field(16, 2, wave),
        field(1, 3, |_, k| k + 1.0),
        noisy(DMatrix::zeros(16, 30), 1.0, 0),
    ];
    for (index, values) in cases.into_iter().enumerate() {
        let data = with_input(Data::new(values));
        for method in PREDICTING.into_iter().chain(DESCRIBING) {
            for options in ["", "center", "rank=full", "stabilize"] {
                let trials = if method == "bagged" { "Trials=4" } else { "" };
                match data.try_fit(&format!("method={method} {options} {trials}")) {
                    Ok(analysis) => assert!(error(&analysis).is_finite(), "case {index}, {method} {options}"),
                    Err(error) => {
                        let reasons = ["does not work", "too few for rank", "cannot tell"];
                        assert!(
                            reasons.iter().any(|words| error.to_string().contains(words)),
                            "case {index}, {method} {options}: {error}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn every_method_sweeps_and_can_be_cancelled() {
    let data = with_input(Data::new(noisy(clean_wave().values, 0.05, 1)));
    for method in PREDICTING.into_iter().chain(DESCRIBING) {
        let ((mut study, mut settings), progress) =
            (data.study(&format!("method={method} rank=2")), Progress::default());
        let points = study.sweep(&settings, 1..=2, &progress).unwrap().remove(0).ranks;
        assert_eq!(
            points.last().unwrap().error.relative,
            error(&study.analyse(&settings, &progress).unwrap())
        );
        progress.cancel();
        assert!(matches!(
            study.analyse(settings.set("rank", "3").unwrap(), &progress),
            Err(Error::Cancelled)
        ));
    }
}

#[test]
fn a_bad_parameter_is_named_with_what_was_expected() {
    let data = clean_wave();
    assert_eq!(
        data.refusal("method=bagged Trials=1"),
        "--param trials=1: expected a whole number from 2 to 10000"
    );
    assert!(data.refusal("method=optimized Eigenvalues=x").ends_with("one of free, stable, oscillating"));
    assert!(data.refusal("method=sparse Trials=5").ends_with("it has modes"));
}

#[test]
fn the_comparison_agrees_with_single_fits() {
    let data = Data::new(noisy(clean_wave().values, 0.2, 2));
    let (mut study, settings) = data.study("rank=2");
    let rows = study.compare(&settings, &Progress::default(), |_| {}).unwrap();
    let row = |method: &str| rows.iter().find(|row| row.method == method).unwrap();
    assert_eq!(row("optimized").error, Some(error(&data.fit("rank=2 method=optimized"))));
    assert_eq!(row("exact").holdout, data.fit("rank=2 holdout=20%").fits()[0].errors().holdout);
    assert!(row("pod").holdout.is_none() && row("pod").error < row("optimized").error);
    assert!(row("control").refusal.as_ref().unwrap().contains("--control"));
}
