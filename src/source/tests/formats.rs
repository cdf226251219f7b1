//! One travelling wave gives the same values and the same picture from every format.

use super::*;

const F32: f64 = 1e-5;
const BYTE: f64 = 0.5;

/// Inputs, options, the rounding of the format, and whether the file states the time step.
const REAL: &[(&str, &str, f64, bool)] = &[
    ("plain.npy", "", 1e-12, false),
    ("fortran-big.npy", "", F32, false),
    ("half.npy", "", 0.07, false),
    ("matrix.npy", "shape=5x7", 1e-12, false),
    ("npy", "", 1e-12, false),
    ("stored.npz", "", 1e-12, true),
    ("deflated.npz", "", 1e-12, true),
    ("two.npz", "var=u", 1e-12, true),
    ("v5.mat", "", 1e-12, true),
    ("struct.mat", "", 1e-12, true),
    ("struct.mat", "var=data.u", 1e-12, true),
    ("cells.mat", "", 1e-12, false),
    ("matrix.mat", "shape=5x7", 1e-12, false),
    ("big-endian.mat", "", BYTE, false),
    ("v73-struct.mat", "var=data.u", 1e-12, true),
    ("v73-cells.mat", "var=frames", 1e-12, false),
    ("plain-hdf5.mat", "", 1e-12, false),
    ("contiguous.h5", "var=/flow/u", 1e-12, true),
    ("chunked.h5", "var=gzip", F32, false),
    ("chunked.h5", "var=lzf", BYTE, false),
    ("chunked.h5", "var=virtual", 1e-12, false),
    ("contiguous.h5", "var=alias", 1e-12, true),
    ("chunked.h5", "var=link", 1e-12, true),
    ("npz", "", 1e-12, true),
    ("frames.h5", "", 1e-12, true),
    ("frames.h5", "var=step*/u1", 1e-12, true),
    ("bmp", "", BYTE, false),
    ("animated.png", "", BYTE, true),
];
const NETCDF: [&str; 5] = ["classic.nc", "cdf5.nc", "packed.nc", "time-last.nc", "days"];
/// With no memory, everything that is decoded goes through the temporary file.
const MEMORY: [&str; 2] = ["", "memory=0"];

fn step(source: &dyn Source) -> Option<f64> {
    let timing = &source.layout().timing;
    timing.times.as_ref().map(|times| (times[7] - times[0]) / 7.0).or(timing.step)
}

#[test]
fn real_frames_are_the_same_in_every_format() {
    for (name, options, tolerance, timed) in REAL {
        for memory in MEMORY {
            let source = open(name, &format!("{options} {memory}"));
            let layout = source.layout();
            assert_eq!((layout.frames, layout.variables.len(), layout.color), (8, 1, None), "{name}");
            assert_eq!(step(&*source), timed.then_some(0.25), "{name}");
            assert_eq!(layout.warnings, [""; 0], "{name}");
            assert_shows(&*source, 0, *tolerance, wave);
        }
    }
    assert_shows(&*open("png16", ""), 0, 0.5, |k, i, j| 256.0 * wave(k, i, j));
}

#[test]
fn netcdf_is_unpacked_masked_and_timed() {
    for (name, memory) in NETCDF.into_iter().flat_map(|name| MEMORY.map(|memory| (name, memory))) {
        let source = open(name, memory);
        let layout = source.layout();
        assert_eq!((step(&*source), layout.timing.unit.as_deref()), (Some(0.25), Some("days")), "{name}");
        assert_eq!((&*layout.variables[0].name, layout.variables[0].unit.as_deref()), ("u", Some("K")));
        assert_shows(&*source, 0, 0.0051, |k, i, j| if i + j == 0 { f64::NAN } else { wave(k, i, j) });
    }
}

#[test]
fn complex_frames_take_two_columns() {
    for (name, options) in
        [("complex.npy", ""), ("v7.mat", ""), ("v73-complex.mat", ""), ("chunked.h5", "var=complex")]
    {
        let part = |k: usize, i, j| {
            if k.is_multiple_of(2) { wave(k / 2, i, j) } else { 100.0 * phase(k / 2, i, j).sin() }
        };
        let source = open(name, options);
        assert!(source.layout().variables[0].complex);
        assert_shows(&*source, 0, 1e-12, part);
    }
}

#[test]
fn colour_is_three_variables() {
    for name in ["color.npy", "color"] {
        let source = open(name, "");
        assert_eq!(
            (source.layout().names(), source.layout().color),
            (vec!["red".into(), "green".into(), "blue".into()], Some(255.0))
        );
        assert_shows(&*source, 1, BYTE, |k, i, j| 255.0 - wave(k, i, j));
    }
}

#[test]
fn blank_frames_are_left_out_only_where_a_run_stopped() {
    for (variable, frames) in [
        ("within_chunk", 8),
        ("contiguous", 8),
        ("time_last", 8),
        ("rows", 8),
        ("unlimited", 8),
        ("pauses", 11),
    ] {
        let axis = if variable == "time_last" { "last" } else { "auto" };
        let source = open("stopped.h5", &format!("var={variable} time-axis={axis}"));
        assert_eq!((source.layout().frames, source.layout().geometry.points()), (frames, 35), "{variable}");
    }
    assert_eq!(open("chunked.h5", "var=partial").layout().frames, 6);
    assert_shows(
        &*open("stopped.h5", "var=hole"),
        0,
        1e-12,
        |k, i, j| if k == 2 { f64::NAN } else { wave(k, i, j) },
    );
}

#[test]
fn frames_that_were_never_written_are_left_out() {
    for name in ["unfinished.h5", "unfinished.nc"] {
        let source = open(name, "");
        assert_eq!((source.layout().frames, step(&*source)), (8, Some(0.25)), "{name}");
        assert_shows(&*source, 0, 1e-12, wave);
    }
    assert!(open("unfinished.h5", "").layout().warnings[0].contains("the last 3 frames"));
}

#[test]
fn any_block_agrees_with_the_whole() {
    let others = NETCDF.into_iter().chain(["v7.mat", "complex.npy"]).map(|name| (name, ""));
    for (name, options) in REAL.iter().map(|(name, options, ..)| (*name, *options)).chain(others) {
        let source = open(name, options);
        let (whole, parts) = (values(&*source, 0), source.layout().variables[0].parts());
        for (points, frames) in [(3..29, 2..7), (34..35, 0..8), (0..35, 7..8)] {
            let mut block = vec![-1.0; points.len() * frames.len() * parts];
            source.read(0, points.clone(), frames.clone(), &mut block).unwrap();
            let columns = whole.chunks(35).skip(frames.start * parts).take(frames.len() * parts);
            let expected = columns.flat_map(|column| &column[points.clone()]);
            assert!(block.iter().map(|v| v.to_bits()).eq(expected.map(|v| v.to_bits())), "{name}");
        }
    }
}
