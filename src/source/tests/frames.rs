//! Text, TIFF, GIF and video, written by `tests/fixtures/frames/make_frames.py`.

use std::path::Path;
use std::process::Command;

use super::*;
use crate::{C64, Study};

/// Whether video can be tested here. Continuous integration must not skip it.
pub fn has_ffmpeg() -> bool {
    let found = Command::new("ffmpeg").arg("-version").output().is_ok();
    assert!(found || std::env::var_os("CI").is_none(), "ffmpeg is needed when CI is set");
    if !found {
        // Written directly, since the test harness hides what a passing test prints.
        std::io::Write::write_all(&mut std::io::stderr(), b"note: no ffmpeg, so a video test is skipped\n")
            .unwrap();
    }
    found
}

/// Writes a video whose frames fill a pipe many times over.
pub fn write_long_video(path: &Path) {
    let options = "-v error -f lavfi -i testsrc=size=320x240:rate=30000/1001 -frames:v 60 -c:v mpeg4";
    assert!(Command::new("ffmpeg").args(options.split(' ')).arg(path).status().unwrap().success());
}

fn frames(name: &str, options: &str) -> Arc<dyn Source> {
    open(&format!("../frames/{name}"), options)
}

fn assert_wave(name: &str, options: &str, tolerance: f64, step: Option<f64>) {
    for memory in ["", "memory=0"] {
        let source = frames(name, &format!("{options} {memory}"));
        let layout = source.layout();
        assert_eq!((layout.frames, layout.variables.len(), layout.color), (8, 1, None), "{name}");
        assert_eq!(
            layout.timing.times.as_ref().map(|times| times[7] / 7.0).or(layout.timing.step),
            step,
            "{name}"
        );
        assert_shows(&*source, 0, tolerance, wave);
    }
    let described = crate::source::describe(
        &Settings::new([fixture(&format!("../frames/{name}"))]).read,
        &Progress::default(),
    );
    assert_eq!(described.unwrap().frames, 8, "{name}");
}

fn assert_colors(name: &str) {
    let source = frames(name, "");
    assert_eq!((source.layout().frames, source.layout().color), (8, Some(255.0)), "{name}");
    assert_shows(&*source, 0, 0.5, wave);
    assert_shows(&*source, 1, 0.5, |k, i, j| 255.0 - wave(k, i, j));
    assert_shows(&*source, 2, 0.0, |k, i, j| (wave(k, i, j).round() / 2.0).floor());
}

#[test]
fn each_kind_of_text_holds_the_wave() {
    assert_wave("wide.csv", "shape=5x7", 1e-12, Some(0.25));
    assert_wave("long.csv", "", 1e-5, Some(0.25));
    assert_wave("matrices", "", 1e-5, None);
    assert_wave("points", "", 1e-5, None);
}

#[test]
fn each_kind_of_tiff_holds_the_wave() {
    assert_wave("big.tif", "", 1e-12, None);
    assert_wave("float.tif", "", 1e-5, None);
    assert_wave("imagej.tif", "", 1e-5, Some(0.25));
    for name in ["inverted.tif", "lut.tif", "thumbnail.tif", "tiff"] {
        assert_wave(name, "", 0.5, None);
    }
    ["rgb.tif", "planar.tif", "palette.tif"].into_iter().for_each(assert_colors);
    assert_eq!(open("../frames/float.tif ../frames/float.tif", "").layout().frames, 16);
}

#[test]
fn slices_and_channels_are_not_taken_for_frames() {
    for name in ["hyperstack.tif", "shaped.tif", "volume.ome.tif"] {
        let source = frames(name, "var=channel2");
        assert_eq!((source.layout().frames, source.layout().geometry.shape()), (8, vec![2, 5, 7]), "{name}");
        for (index, value) in values(&*source, 0).into_iter().enumerate() {
            let expected =
                wave(index / 70, index / 7 % 5, index % 7) + 1000.0 * (index / 35 % 2) as f64 + 5000.0;
            assert!((value - expected).abs() < 1e-3, "{name}");
        }
        assert_eq!(frames(name, "").layout().names(), ["channel1", "channel2"]);
    }
}

#[test]
fn a_gif_takes_its_times_from_its_delays() {
    assert_wave("gray.gif", "", 0.5, Some(0.25));
    assert_colors("color.gif");
    assert_eq!(
        frames("color.gif", "").layout().timing.times,
        Some(vec![0.0, 0.25, 0.75, 1.0, 1.5, 1.75, 2.25, 2.5])
    );
}

#[test]
fn each_kind_of_video_holds_the_wave() {
    if has_ffmpeg() {
        assert_wave("gray.avi", "", 0.5, Some(0.25));
        // Video levels run from 16 to 235, which costs a second rounding.
        assert_wave("h264.mp4", "", 1.6, Some(0.25));
        assert_colors("color.mov");
        assert_shows(&*frames("words.mkv", ""), 0, 0.5, |k, i, j| 256.0 * wave(k, i, j));
        let uneven = frames("uneven.mkv", "");
        assert_eq!(uneven.layout().timing.times, Some(vec![0.0, 0.25, 0.5, 0.75, 1.5, 1.75, 2.0, 2.25]));
        assert_shows(&*uneven, 0, 0.5, wave);
    }
}

#[test]
fn a_video_is_read_whole_or_refused() {
    if !has_ffmpeg() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (whole, other) = (folder.path().join("-a:b %d.mkv"), folder.path().join("other.mkv"));
    write_long_video(&whole);
    let source = open_paths([whole.clone()], "").unwrap();
    assert_eq!(source.layout().frames, 60);
    assert!((source.layout().timing.step.unwrap() - 1.001 / 30.0).abs() < 1e-9);

    let bytes = std::fs::read(&whole).unwrap();
    std::fs::write(&other, &bytes[..bytes.len() / 2]).unwrap();
    assert!(open_paths([other.clone()], "").err().unwrap().to_string().contains("ffmpeg cannot decode it"));

    std::fs::write(folder.path().join("part.mkv"), &bytes).unwrap();
    std::fs::write(&other, "ffconcat version 1.0\nfile part.mkv\n").unwrap();
    assert!(open_paths([other], "").err().unwrap().to_string().contains("playlists are not followed"));

    let progress = Progress::default();
    progress.cancel();
    assert!(matches!(
        crate::source::open(&Settings::new([whole]).read, &progress),
        Err(crate::Error::Cancelled)
    ));
}

#[test]
fn frames_in_any_format_give_the_eigenvalues_of_the_wave() {
    // With the error that each format's rounding allows.
    let mut cases = vec![
        ("wide.csv", 1e-10),
        ("long.csv", 1e-6),
        ("matrices", 1e-6),
        ("points", 1e-6),
        ("big.tif", 1e-10),
        ("imagej.tif", 1e-6),
        ("tiff", 2e-3),
        ("gray.gif", 2e-3),
    ];
    if has_ffmpeg() {
        cases.extend([("words.mkv", 1e-5), ("gray.avi", 2e-3), ("h264.mp4", 4e-3)]);
    }
    for (name, tolerance) in cases {
        let mut settings = Settings::new([fixture("../frames").join(name)]);
        settings.set("rank", "3").unwrap().set("delays", "1").unwrap();
        let analysis = Study::default().analyse(&settings, &Progress::default()).unwrap();
        let modes = analysis.modes(&analysis.fits()[0]);
        // A steady offset, and a phase that moves by 0.5 a frame.
        for expected in [0.0, 0.5, -0.5].map(|angle| C64::from_polar(1.0, angle)) {
            let found = modes.iter().any(|mode| (mode.eigenvalue.unwrap() - expected).norm() < tolerance);
            assert!(found, "{name}: {expected} is not among {modes:?}");
        }
    }
}

#[test]
fn a_video_that_is_cut_in_its_index_is_called_so() {
    if has_ffmpeg() {
        let bytes = std::fs::read(fixture("../frames/h264.mp4")).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let (path, track) = (folder.path().join("cut.mp4"), memchr::memmem::rfind(&bytes, b"trak").unwrap());
        std::fs::write(&path, &bytes[..track - 4]).unwrap();
        let message = open_paths([path], "").err().unwrap().to_string();
        assert!(message.contains("cut short"), "{message}");
    }
}
