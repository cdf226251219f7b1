//! What the explorer adds for particular methods.

use nalgebra::DMatrix;

use super::Explorer;
use crate::linalg::{C64, mul_mixed};
use crate::methods::METHODS;
use crate::source::{Controls, Geometry, Grid};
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
    explorer.press("").shows(&["rank 12 · 4 of 12 modes"]);
    explorer.rush("- -");
    assert_eq!(explorer.work(), 1, "the sweep serves every number of modes");
    explorer.press("").shows(&["rank 12 · 2 of 12 modes"]);
    explorer.press("3").shows(&["2 modes kept; a ± pair is two"]);
    explorer.press("s Down Down Down Down Down Enter").shows(&["modes=auto: The most modes to keep"]);
    explorer.press("Esc Esc a").shows(&["rank 12 · 4 of 12 modes"]);
}

#[test]
fn a_level_is_left_out_and_put_back() {
    let mut explorer = Explorer::of(&two_waves(), "method=multiresolution tab=3");
    let error = |explorer: &Explorer| explorer.state.scene().unwrap().fit.errors().relative;
    let whole = error(&explorer);
    explorer.press("w").shows(&["Levels", "××××", "left out"]);
    assert!(error(&explorer) > 2.0 * whole);
    let compared =
        explorer.press("m c").lines().into_iter().find(|line| line.contains("│ multiresolution")).unwrap();
    assert!(compared.contains(&crate::text::percent(whole)), "{compared}");
    explorer.press("Esc w");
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
fn the_picker_dims_just_the_methods_that_refuse_and_has_room_for_every_summary() {
    let mut uneven = two_waves();
    uneven.layout.timing.times = Some((0..64).map(|k| f64::from(k) + 0.2 * f64::from(k % 2)).collect());
    let mut table = Data::new(noisy(field(3, 64, |x, k| wave(x, 0.01 * k)), 0.01, 1));
    table.layout.geometry = Geometry::Channels(["a", "b", "c"].map(String::from).into());
    let mut picture = two_waves();
    picture.layout.geometry = Geometry::Grid(Grid::row_major(&[6, 8]));
    let complex = Data::complex(30, 40, |x, k| C64::cis(x - 0.3 * k));
    for (data, options) in [(uneven, ""), (table, "center"), (picture, "holdout=5"), (complex, "")] {
        let screen = Explorer::of(&data, &format!("{options} rank=2")).press("m");
        // Training would take too long here.
        for method in METHODS.iter().filter(|method| method.name != "autoencoder") {
            let refused = data.try_fit(&format!("{options} rank=2 method={}", method.name)).is_err();
            assert_eq!(screen.has(&format!("{:21}(", method.name)), refused, "{} {options}", method.name);
            assert_eq!(screen.has(method.summary), !refused, "{}", method.name);
        }
    }
}

#[test]
fn a_pin_outlasts_a_method_with_a_basis_of_its_own() {
    let mut data = Data::new(noisy(field(256 * 256, 8, |x, k| 2.0 + wave(3.0 * x, 0.01 * k)), 0.2, 1));
    data.layout.geometry = Geometry::Grid(Grid::row_major(&[256, 256]));
    let mut explorer = Explorer::of(&data, "rank=3 delays=1 tab=5 probe=9,9");
    let pinned = |explorer: &Explorer| {
        let scene = explorer.state.scene().unwrap();
        let (of, y) = scene.pinned(0, &[5]).unwrap();
        (scene.pictures_in(of, 0, &y), mul_mixed(&scene.probed(of).unwrap().1, &y))
    };
    explorer.press("p z z");
    let before = pinned(&explorer);
    for method in ["tensor", "compressed"] {
        explorer.state.set("method", method).unwrap();
        explorer.work();
        explorer.screen(160, 40).shows(&["Pinned · exact", &format!("Now · {method}"), "━ pinned"]);
        assert!(pinned(&explorer) == before);
    }
    explorer.state.set("crop", "0:20,0:20").unwrap();
    explorer.work();
    assert!(!explorer.press("").shows(&["Unpinned"]).has("Pinned"));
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
