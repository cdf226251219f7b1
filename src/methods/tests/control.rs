//! Control inputs, and several runs.

use nalgebra::DVector;
use serde_json::Value;

use super::*;
use crate::source::Controls;

fn square(rows: [f64; 4]) -> DMatrix<f64> {
    DMatrix::from_row_slice(2, 2, &rows)
}

/// x′ = A x + [0, 1]ᵀ u for all the inputs, as data of `frames` frames and as the whole motion.
fn driven(a: &DMatrix<f64>, inputs: DMatrix<f64>, frames: usize) -> (Data, DMatrix<f64>) {
    let mut states = vec![DVector::from_vec(vec![1.0, -2.0])];
    for input in &inputs {
        states.push(a * states.last().unwrap() + DVector::from_vec(vec![0.0, *input]));
    }
    let states = DMatrix::from_columns(&states);
    let mut data = Data::new(states.columns(0, frames).into());
    data.layout.controls = Some(Controls { names: vec!["u".into()], values: inputs });
    (data, states)
}

fn extra(analysis: &Analysis, name: &str) -> Vec<f64> {
    let rows = analysis.fits()[0].model().extras[name].as_array().unwrap();
    rows.iter().flat_map(|row| row.as_array().unwrap()).filter_map(Value::as_f64).collect()
}

#[test]
fn a_and_b_are_found_and_predict_under_new_inputs() {
    let (damped, integrator) = (square([0.9, 0.2, 0.0, 0.7]), square([1.0, 0.1, 0.0, 1.0]));
    for (a, frames, size, options) in [
        (&damped, 50, 1.0, ""),
        (&damped, 8, 1.0, "amplitudes=first"),
        (&damped, 3000, 30.0, "equal-weight"),
        (&damped, 50, 1.0, "center"),
        (&integrator, 40, 1.0, ""),
        (&square([0.8, 0.5, -0.5, 0.8]), 40, 1.0, ""),
    ] {
        let (data, states) = driven(a, noisy(DMatrix::zeros(1, frames + 20), size, frames as u64), frames);
        let analysis = data.fit(&format!("method=control forecast=20 {options}"));
        assert_near(&extra(&analysis, "A"), a.transpose().as_slice(), 1e-8);
        assert_near(&extra(&analysis, "B"), &[0.0, 1.0], 1e-8);
        let forecast = analysis.predicted(0, &(frames..frames + 20).collect::<Vec<_>>()).map(|z| z.re);
        assert_near(forecast.as_slice(), states.columns(frames, 20).into_owned().as_slice(), 1e-8);
        assert!(!analysis.warnings().concat().contains("inputs"));
    }
}

#[test]
fn delays_supply_a_state_that_is_not_measured() {
    let (both, states) = driven(&square([0.8, 0.5, -0.5, 0.8]), noisy(DMatrix::zeros(1, 80), 1.0, 2), 80);
    let mut one = Data::new(states.view((0, 0), (1, 80)).into());
    one.layout.controls = both.layout.controls;
    assert!(one.fit("method=control delays=2 holdout=20").fits()[0].errors().holdout.unwrap() < 1e-8);
    assert!(error(&one.fit("method=control")) > 0.1);
}

#[test]
fn missing_and_uninformative_inputs_are_named() {
    let (data, _) = driven(&square([0.9, 0.2, 0.0, 0.7]), DMatrix::from_element(1, 30, 1.0), 30);
    assert!(data.fit("method=control forecast=5").warnings().concat().contains("last values for 4 steps"));
    assert!(data.fit("method=control center").warnings().concat().contains("one choice of many"));
    for method in ["exact", "optimized", "pod", "sindy"] {
        let warnings = data.fit(&format!("method={method}")).warnings().concat();
        assert_eq!(warnings.matches("inputs are not used").count(), 1, "{method}");
    }
    assert!(Data::new(data.values).refusal("method=control").contains("without --control"));
}

#[test]
fn the_heater_explains_the_plate() {
    for (grid, seed) in [("122", "0"), ("30", "5")] {
        let mut settings = Settings::new(["sample:plate"]);
        settings.set("method", "control").unwrap().set("grid", grid).unwrap().set("seed", seed).unwrap();
        assert!(error(&Study::default().analyse(&settings, &Progress::default()).unwrap()) < 0.03);
    }
}

#[test]
fn no_step_joins_two_runs() {
    for length in [6, 20, 300] {
        let value = |i: usize, j: usize| {
            let (run, k) = ((j / length) as f64, (j % length) as f64);
            (1.0 + run) * 0.95f64.powf(k) * (0.3 * k + 2.0 * run - i as f64 * TAU / 4.0).cos()
        };
        let mut data = Data::new(DMatrix::from_fn(2, 3 * length, value));
        data.layout.breaks = vec![length, 2 * length];
        for method in ["exact", "forward-backward", "total-least-squares", "optimized", "bagged", "sparse"] {
            let analysis = data.fit(&format!("method={method}"));
            let moduli: Vec<f64> =
                modes(&analysis).iter().map(|mode| mode.eigenvalue.unwrap().norm()).collect();
            assert_near(&moduli, &[0.95; 2], 1e-10);
            assert!(error(&analysis) < 1e-9, "{method}");
        }
    }
}

#[test]
fn inputs_that_are_asked_for_choose_the_method() {
    let (data, _) = driven(&square([0.9, 0.2, 0.0, 0.7]), noisy(DMatrix::zeros(1, 50), 1.0, 1), 50);
    let analysis = data.fit("control=u");
    assert_near(&extra(&analysis, "B"), &[0.0, 1.0], 1e-8);
    assert!(analysis.choices().concat().contains("method control, because --control"));
    for options in ["", "control=u method=exact"] {
        assert_eq!(data.fit(options).fits()[0].resolved.method.name, "exact");
    }
}
