//! The recipes of docs/export.md, and the layout of the arrays.

use super::*;

fn assert_close(found: &[C64], expected: impl IntoIterator<Item = C64>, tolerance: f64) {
    let expected: Vec<C64> = expected.into_iter().collect();
    let size = expected.iter().map(|value| value.norm()).fold(0.0, f64::max);
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        let close = (found - expected).norm() <= tolerance * size;
        assert!(close || (found.is_nan() && expected.is_nan()), "{found} is not {expected}");
    }
}

/// Checks both recipes, and gives the reconstruction.
fn rebuilt(folder: &Path) -> Vec<C64> {
    let result: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join(RESULT)).unwrap()).unwrap();
    let [modes, values, amplitudes, anchors, times, offset, courses, reconstruction] =
        ["modes", "eigenvalues", "amplitudes", "anchors", "times", "offset", "courses", "reconstruction"]
            .map(|name| load(folder, name).1);
    let runs =
        if result["input"]["runs"] == 1 { vec![C64::ZERO; times.len()] } else { load(folder, "runs").1 };
    let (rank, points, dt) =
        (values.len(), modes.len() / values.len(), result["input"]["dt"].as_f64().unwrap());
    let formula = |frame: usize, j: usize| {
        let term = runs[frame].re as usize * rank + j;
        let elapsed = times[frame] - anchors[term];
        let drifts = result["fits"][0]["modes"][j]["drift"] == true;
        amplitudes[term] * if drifts { elapsed } else { values[j].powi((elapsed.re / dt).round() as i32) }
    };
    let tabulated = |frame: usize, j: usize| courses[frame * rank + j];
    for course in [&formula as &dyn Fn(usize, usize) -> C64, &tabulated] {
        let value = |(frame, point): (usize, usize)| {
            let terms = (0..rank).map(|j| modes[j * points + point] * course(frame, j));
            offset[runs[frame].re as usize * points + point] + terms.sum::<C64>()
        };
        assert_close(
            &reconstruction,
            (0..times.len() * points).map(|i| value((i / points, i % points))),
            1e-9,
        );
    }
    reconstruction
}

/// The export of a field follows the recipes, and gives the field back over `frames` frames.
fn round_trip(value: impl Fn(usize, usize) -> f64, options: &str, frames: usize) {
    let reconstruction = rebuilt(exported(field(&value), options).path());
    assert_close(&reconstruction, (0..frames * 64).map(|i| value(i % 64, i / 64).into()), 1e-7);
}

#[test]
fn held_out_and_forecast_frames_follow_with_nan_at_masked_points() {
    round_trip(|j, k| if j % 9 == 0 { f64::NAN } else { wave(j, k) }, "dt=0.01 holdout=5 forecast=7", 47);
}

#[test]
fn a_centred_fit_has_its_levels_in_the_offset_and_may_drift() {
    round_trip(|j, k| 3.0 + wave(j, k) + 0.002 * (j * k) as f64, "center=on dt=0.5", 40);
}

#[test]
fn delayed_growing_and_vanishing_modes_rebuild() {
    let x = |j: usize| TAU * j as f64 / 64.0;
    round_trip(|j, k| x(j).sin() * (0.3 * k as f64).cos() * 1.05f64.powi(k as i32), "", 40);
    round_trip(|j, k| if k == 0 { x(j).sin() } else { 0.0 }, "", 40);
}

#[test]
fn modes_have_unit_norm_in_extreme_units_and_with_weights() {
    let weight = |j: usize| 1.0 + j as f64;
    let mut source = field(|j, k| 1e150 * wave(j, k));
    source.layout.weights = Some((0..64).map(weight).collect());
    let folder = exported(source, "");
    assert_close(&rebuilt(folder.path()), (0..40 * 64).map(|i| (1e150 * wave(i % 64, i / 64)).into()), 1e-9);
    let norm: f64 =
        load(folder.path(), "modes").1[..64].iter().enumerate().map(|(j, z)| weight(j) * z.norm_sqr()).sum();
    assert!((norm - 1.0).abs() < 1e-9);
}

#[test]
fn complex_data_stays_complex() {
    let value = |j: usize, k: usize| C64::cis(0.2 * j as f64 - 0.3 * k as f64);
    let mut source = data(Geometry::Grid(Grid::row_major(&[100])), &["u"], |_, _, _| 0.0);
    source.layout.variables[0].complex = true;
    source.values[0] = DMatrix::from_fn(100, 80, |j, c| [value(j, c / 2).re, value(j, c / 2).im][c % 2]);
    assert_close(&rebuilt(exported(source, "").path()), (0..4000).map(|i| value(i % 100, i / 100)), 1e-9);
}

#[test]
fn runs_have_their_own_amplitudes_and_left_out_modes_have_none() {
    let mut source = field(|j, k| 9.0 + if k < 25 { wave(j, k) } else { 2.0 * wave(j + 7, k - 25) });
    source.layout.breaks = vec![25];
    let folder = exported(source, "drop-modes=1 forecast=2");
    assert_eq!(load(folder.path(), "amplitudes").0, [2, 3]);
    assert_close(&rebuilt(folder.path()), vec![C64::from(9.0); 44 * 64], 1e-8);
}

#[test]
fn joint_variables_in_fortran_order_come_out_in_numpy_order_with_the_variable_last() {
    let value = |v: usize, j: usize, k: usize| [1.0, 50.0][v] * wave(j + 5 * v, k);
    let folder =
        exported(data(Geometry::Grid(Grid::column_major(&[3, 4, 5])), &["u", "v"], value), "equal-weight=on");
    assert_eq!(load(folder.path(), "reconstruction").0, [40, 3, 4, 5, 2]);
    let expected = |i: usize| value(i % 2, i / 40 % 3 + 3 * (i / 10 % 4) + 12 * (i / 2 % 5), i / 120).into();
    assert_close(&rebuilt(folder.path()), (0..40 * 120).map(expected), 1e-9);
}

#[test]
fn separate_columns_get_a_folder_each_and_their_names_stay_text() {
    let value = |j: usize, k: usize| ((j + 1) as f64 * 0.3 * k as f64).cos();
    let mut source =
        data(Geometry::Channels(vec!["../a".into(), "<b>&\x1b".into()]), &["u"], |_, j, k| value(j, k));
    source.layout.timing.unit = Some("=<i>".into());
    let folder = exported(source, "channels=separate");
    for (j, name) in ["a", "b"].into_iter().enumerate() {
        assert_close(&rebuilt(&folder.path().join(name)), (0..40).map(|k| value(j, k).into()), 1e-8);
    }
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(
        read("b/comparison.svg").contains("&lt;b&gt;&amp;\u{fffd}")
            && !read("b/comparison.svg").contains("<i>")
    );
    assert!(read("b/modes.csv").ends_with(",'=<i>\n"));
}

#[test]
fn a_method_with_a_basis_of_its_own_exports_like_any_other() {
    round_trip(wave, "method=tensor", 40);
}
