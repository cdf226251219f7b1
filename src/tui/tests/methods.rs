//! What the explorer adds for particular methods.

use nalgebra::DMatrix;

use super::Explorer;
use crate::methods::METHODS;
use crate::source::Controls;
use crate::testing::{Data, field, noisy, wave};

fn two_waves() -> Data {
    Data::new(noisy(field(48, 64, |x, k| wave(x, 0.01 * k) + 0.5 * wave(2.0 * x, 0.02 * k)), 0.1, 1))
}

#[test]
fn the_picker_compares_and_says_why_a_method_does_not_apply() {
    let mut explorer = Explorer::of(&two_waves(), "");
    explorer.press("m c").shows(&["hold-out", "best", "does not apply"]);
    explorer.press("Down Down Down Down Down Down Down").shows(&["without --control"]);
    explorer.press("Up Up Up Enter").shows(&["optimized · rank 4"]);
}

#[test]
fn the_rank_keys_step_the_modes_that_sparse_keeps() {
    let mut explorer = Explorer::of(&two_waves(), "method=sparse rank=12 delays=1 tab=2");
    explorer.press("").shows(&["rank 12 · modes 4"]);
    explorer.rush("- -");
    assert_eq!(explorer.work(), 1, "the sweep serves every number of modes");
    explorer.press("").shows(&["rank 12 · modes 2"]);
    explorer.press("a").shows(&["rank 12 · modes 4"]);
}

#[test]
fn a_level_is_left_out_and_put_back() {
    let mut explorer = Explorer::of(&two_waves(), "method=multiresolution tab=3");
    let error = |explorer: &Explorer| explorer.state.scene().unwrap().fit.errors().relative;
    let whole = error(&explorer);
    explorer.press("w").shows(&["Levels", "××××", "left out"]);
    assert!(error(&explorer) > 2.0 * whole);
    explorer.press("w");
    assert_eq!(error(&explorer), whole);
}

#[test]
fn the_band_of_a_bagged_forecast_widens_and_holds_the_truth() {
    let data = Data::new(noisy(field(1, 80, |_, k| (0.4 * k).cos()), 0.1, 3));
    let mut explorer = Explorer::of(&data, "method=bagged forecast=200 tab=5");
    explorer.press("").shows(&["95%"]);
    let (analysis, positions) = (explorer.state.analysis.as_ref().unwrap(), [40, 279]);
    let widths = analysis.band(0, &positions, Clone::clone).unwrap();
    assert!(widths[0] < 0.1 && widths[1] > 2.0 * widths[0], "{widths:?}");
    assert!((analysis.predicted(0, &positions)[1].re - (0.4f64 * 279.0).cos()).abs() < widths[1]);
}

#[test]
fn every_method_draws_on_every_tab_at_any_size() {
    for (method, tab, text) in [
        ("control", "4", "B · heater"),
        ("pod", "3", "no eigenvalues"),
        ("bagged", "3", "95%"),
        ("multiresolution", "3", "Levels"),
    ] {
        let mut explorer = Explorer::sample("plate", &format!("grid=24 method={method}"));
        explorer.press(tab).shows(&[text]);
        for key in ["1", "2", "3", "v", "v", "4", "Down", "5"] {
            explorer.press(key);
            [(1, 1), (20, 6), (41, 13), (240, 60)]
                .into_iter()
                .for_each(|(width, height)| drop(explorer.screen(width, height)));
        }
    }
}

#[test]
fn the_picker_has_room_for_every_summary() {
    let summaries: Vec<&str> = METHODS.iter().map(|method| method.summary).collect();
    Explorer::of(&two_waves(), "").press("m").shows(&summaries);
}

#[test]
fn a_small_value_has_a_bar_and_zero_has_none() {
    let (inputs, mut states) = (noisy(DMatrix::zeros(1, 60), 1.0, 1), DMatrix::from_element(3, 60, 1.0));
    for k in 1..60 {
        for (i, (a, b)) in [(0.9, 1.0), (0.8, 0.0), (0.5, 300.0)].into_iter().enumerate() {
            states[(i, k)] = a * states[(i, k - 1)] + b * inputs[k - 1];
        }
    }
    let mut data = Data::new(states);
    data.layout.controls = Some(Controls { names: vec!["u".into()], values: inputs });
    let explorer = Explorer::of(&data, "method=control rank=3 tab=4");
    for width in [60, 61] {
        let lines = explorer.screen(width, 30).lines();
        let title = lines.iter().position(|line| line.contains("B · u")).unwrap();
        let bars = [1, 2].map(|row| lines[title + row].matches('▇').count());
        assert_eq!(bars, [1, 0], "{}", lines.join("\n"));
    }
}
