//! Frames at the ends that are zero, or missing.

use super::*;

/// Options that name a file of `count` times.
fn times_file(folder: &tempfile::TempDir, count: usize) -> String {
    let path = folder.path().join("times.txt");
    std::fs::write(&path, String::from_iter((0..count).map(|k| format!("{k}\n")))).unwrap();
    format!("times={}", path.display())
}

#[test]
fn zeros_that_were_written_are_kept() {
    for (name, variables, frames) in [
        ("zeros.h5", "ended,whole", 11),
        ("zeros.h5", "whole,ended", 11),
        ("zeros.h5", "fading", 11),
        ("zeros.h5", "chunks", 11),
        ("zeros-timed.h5", "ended", 11),
        ("zeros-timed.h5", "stopped", 8),
    ] {
        let layout = open(name, &format!("var={variables}")).layout().clone();
        assert_eq!((layout.frames, layout.warnings.is_empty()), (frames, frames == 11), "{variables}");
    }
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(open("zeros.h5", &format!("var=ended {}", times_file(&folder, 11))).layout().frames, 11);
    assert_eq!(
        open("unfinished.nc", "").layout().warnings,
        ["left out, as never written: the last 2 frames"]
    );
}

#[test]
fn missing_frames_are_left_out_only_at_the_ends() {
    let source = open("ends.npz", "control=heat");
    let layout = source.layout();
    assert_shows(&*source, 0, 1e-4, |k, i, j| match k + 1 {
        6 if (i, j) != (0, 0) => f64::NAN,
        3 => f64::NAN,
        frame => wave(frame, i, j),
    });
    assert_eq!(layout.timing.times, Some(vec![0.25, 0.5, 0.75, 1.0, 1.25, 1.5]));
    assert_eq!(layout.controls.as_ref().unwrap().values.as_slice(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    assert!(layout.warnings[0].contains("the first 1 frame and the last 1 frame"), "{:?}", layout.warnings);

    let described = crate::source::describe(&settings([fixture("ends.npz")], "").read, &Progress::default());
    assert_eq!(described.unwrap().frames, 6);
    let runs = open("ends.npz ends.npz", "runs=on");
    assert_eq!(runs.layout().runs(), [0..6, 6..12]);
    assert_eq!(values(&*runs, 0)[6 * 35..7 * 35], values(&*source, 0)[..35]);
}

#[test]
fn times_may_be_given_for_all_frames_or_for_those_kept() {
    let folder = tempfile::tempdir().unwrap();
    for (count, first) in [(8, 1.0), (6, 0.0)] {
        let source = open("ends.npz", &format!("time-axis=last {}", times_file(&folder, count)));
        assert_eq!(source.layout().timing.times, Some(Vec::from_iter((0..6).map(|k| first + f64::from(k)))));
    }
}

#[test]
fn stated_sides_or_times_settle_which_axis_of_a_tall_matrix_is_time() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(open("tall.npy", "").layout().frames, 70);
    assert_eq!(open("tall.npy", &times_file(&folder, 8)).layout().frames, 8);
    assert_eq!(open("tall.mat", "").layout().frames, 8);
}
