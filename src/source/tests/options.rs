//! Choosing variables, axes, weights and runs.

use super::*;
use crate::Error;

#[test]
fn several_candidates_ask_for_a_choice_and_stack_when_named() {
    let Err(Error::AmbiguousVariable { candidates, .. }) = open_paths([fixture("two.npz")], "") else {
        panic!()
    };
    assert_eq!(candidates, ["u", "v"]);
    let listed = crate::source::variables(&Settings::new([fixture("two.npz")]).read, &Progress::default());
    assert_eq!(listed.unwrap(), [("u".into(), vec![8, 5, 7]), ("v".into(), vec![8, 5, 7])]);
    assert_shows(&*open("two.npz", "var=u,v"), 1, 1e-12, |k, i, j| -wave(k, i, j));
}

#[test]
fn the_reason_for_the_time_axis_is_given() {
    for (name, options, reason) in [
        ("time-last.nc", "", "the last axis (8 frames), because its dimension is when"),
        ("stored.npz", "", "the last axis (8 frames), because t has that length"),
        ("deflated.npz", "", "the last axis (8 frames), because the other lengths are those of"),
        ("scattered.npz", "", "the first axis (8 frames), because the other lengths are those of x and y"),
        (
            "square.npz",
            "",
            "the last axis (7 frames), because the lengths of the other arrays fit axes 1 and 2",
        ),
        ("matrix.npy", "", "a column for each frame"),
        ("matrix.npy", "shape=2x4", "the first axis (35 frames), because that leaves frames of the size"),
    ] {
        let choices = open(name, options).layout().choices.join("\n");
        assert!(choices.contains(reason), "{name}: {choices}");
    }
    assert_eq!(open("plain.npy", "time-axis=last").layout().geometry.shape(), [8, 5]);
}

#[test]
fn vectors_become_channels_and_positions_scatter_points() {
    let source = open("vectors.npz", "");
    assert_eq!(source.layout().names(), ["s0", "s1", "s2", "s3"]);
    assert!(values(&*source, 0).iter().enumerate().all(|(i, v)| (v - wave(i / 4, 0, i % 4)).abs() < 1e-12));
    let Geometry::Scattered { x, y, .. } = open("scattered.npz", "").layout().geometry.clone() else {
        panic!()
    };
    assert_eq!((x[8], y[8]), (0.5, 1.5));
}

#[test]
fn weights_follow_the_points() {
    for (name, weights, per_column) in [("deflated.npz", "area", 1.0), ("time-last.nc", "gw", 0.0)] {
        let source = open(name, &format!("weights={weights}"));
        for (point, row, column) in pixels(&*source) {
            let expected = (10.0 + row as f64) * (1.0 + per_column * column as f64);
            assert_eq!(source.layout().weights.as_ref().unwrap()[point], expected, "{name}");
        }
    }
}

#[test]
fn controls_can_lie_beside_the_data() {
    let controls = open("two.npz", "var=u control=heater").layout().controls.clone().unwrap();
    assert_eq!((controls.values.shape(), controls.values[(0, 6)]), ((1, 8), 2.25));
}

#[test]
fn each_input_is_a_run() {
    let source = open("plain.npy npy plain.npy", "runs=on");
    assert_eq!(source.layout().runs(), [0..8, 8..16, 16..24]);
    assert_shows(&*source, 0, 1e-12, |k, i, j| wave(k % 8, i, j));
}

#[test]
fn times_that_do_not_rise_are_set_aside_with_the_reason() {
    for (names, cause) in
        [("repeated.npz", "frame 4 has 1 and frame 5 has 1"), ("classic.nc packed.nc", "--runs")]
    {
        let layout = open(names, "").layout().clone();
        assert!(layout.timing.times.is_none() && layout.bad_times.unwrap().contains(cause));
    }
}

#[test]
fn refusals_name_the_cause() {
    for (names, options, cause) in [
        ("pickled.npy", "", "pickled Python objects"),
        ("two.npz", "var=w", "there is no variable w; the file holds u, v, t, heater"),
        ("two.npz", "var=u,t", "u has 8x5x7 and t has 8"),
        ("two.npz", "var=u weights=t", "the weights t (8) do not match a frame (5x7)"),
        ("struct.mat", "var=data.label", "it is text"),
        ("matrix.npy", "shape=6x6", "--shape 6x6 does not fit"),
        ("npy/f0.npy plain.npy", "", "frames differ in size"),
        ("bmp/f0.bmp png16/f0.png", "", "frames differ in depth"),
        ("plain.npy v5.mat", "", "its format is not that of"),
        ("plain.npy fortran-big.npy", "runs=on", "Fortran order"),
        ("missing.npy", "", "no such file"),
        ("make.py", "", "known extension"),
    ] {
        let message = refusal(names, options);
        assert!(message.contains(cause) && !message.contains('\n'), "{names}: {message}");
    }
}

#[test]
fn a_single_column_is_one_sensor() {
    let source = open("sensor.npy", "");
    assert_eq!((source.layout().frames, source.layout().geometry.points()), (8, 1));
}

#[test]
fn times_of_another_length_are_reported() {
    assert!(open("few-times.npz", "").layout().warnings[0].contains("6 times for 8 frames"));
}

#[test]
fn sides_in_the_file_fold_flat_frames() {
    assert_shows(&*open("sides.mat", ""), 0, 0.0, |k, i, _| (10 * i + k) as f64);
}

#[test]
fn a_few_columns_are_channels() {
    let layout = open("channels.npy", "").layout().clone();
    assert!(layout.frames == 70 && layout.choices[0].contains("more likely channels"));
    assert_eq!(open("channels.npy", "time-axis=last").layout().frames, 4);
    assert_eq!(open("simulink.mat", "").layout().timing.times.as_ref().map(Vec::len), Some(8));
}

#[test]
fn a_rate_settles_the_step_and_its_unit() {
    let layout = open("solver-step.npz", "").layout().clone();
    assert!(layout.timing.step == Some(0.25) && layout.warnings[0].contains("disagrees with fs"));
    assert_eq!(open("milliseconds.npz", "").layout().timing.unit.as_deref(), Some("ms"));
}

#[test]
fn an_underscore_may_be_a_decimal_point() {
    let source = open("fenicsx.h5", "");
    assert_eq!(source.layout().frames, 8);
    assert_shows(&*source, 0, 0.5, wave);
}

#[test]
fn maps_have_north_at_the_top() {
    for variable in ["var=wrapped", "var=curved"] {
        assert_shows(&*open("maps.nc", variable), 0, 1e-4, wave);
    }
    let Geometry::Grid(grid) = open("maps.nc", "var=members").layout().geometry.clone() else { panic!() };
    assert_eq!(Vec::from_iter(grid.axes.iter().map(|axis| axis.coordinates.is_some())), [false, true, true]);
}

#[test]
fn what_lies_differently_is_not_joined() {
    assert!(refusal("placed.npz flipped.npz", "").contains("its y runs the other way"));
    assert!(refusal("placed.npz moved.npz", "").contains("its y is not that of the first"));
    assert_eq!(open("placed.npz moved.npz", "shape=5x7").layout().frames, 16);
    assert!(refusal("maps.nc", "var=pair,turned").contains("turned has (time, eta, lat)"));
    assert!(refusal("sensor.npy channels.npy", "").ends_with("has 8x1"));
}
