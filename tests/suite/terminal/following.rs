//! `--follow` on a folder that fills while the explorer runs.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use super::scratch;
use crate::pty::Session;

/// A travelling wave, as a Netpbm picture.
fn picture(frame: usize) -> Vec<u8> {
    let pixel = |point: usize| (128.0 + 100.0 * (0.3 * (point % 60) as f64 - 0.5 * frame as f64).cos()) as u8;
    b"P5 60 40 255\n".iter().copied().chain((0..2400).map(pixel)).collect()
}

fn record(folder: &Path, frames: Range<usize>) {
    std::fs::create_dir_all(folder).expect("a folder");
    frames.for_each(|k| std::fs::write(folder.join(format!("f{k}.pgm")), picture(k)).expect("a frame"));
}

#[test]
fn it_waits_keeps_to_the_newest_frame_and_lets_the_user_look_back() {
    let home = scratch();
    let folder = home.path().join("run");
    let mut session = Session::dmdx(&home, "run --follow");
    session.wait_for("Waiting for frames");
    record(&folder, 0..12);
    session.wait_for("following 12 frames").wait_for("frame 11");

    std::fs::write(folder.join("f12.pgm"), &picture(12)[..900]).expect("half a frame");
    session.wait_for_frame("Waiting: f12.pgm");
    assert!(session.text().contains("following 12 frames"));
    let drawn = session.output.len();
    (0..120).for_each(|_| _ = session.read());
    assert_eq!(session.output.len(), drawn, "it drew while nothing arrived");
    record(&folder, 12..15);
    session.wait_for("following 15 frames").wait_for("frame 14");

    session.press("\x1b[D").wait_for("frame 13");
    record(&folder, 15..20);
    session.wait_for_frame("following 20 frames");
    assert!(session.text().contains("frame 13") && !session.text().contains("Waiting"), "{}", session.text());
    session.press("\x1b[F").wait_for("frame 19");
    record(&folder, 20..21);
    session.wait_for("frame 20");

    assert!(session.press("q").finish().success());
    session.assert_restored();
    assert_eq!(session.text().trim(), "dmdx run --follow");
}

#[test]
fn a_pinned_fit_is_made_again_for_the_new_frames() {
    let home = scratch();
    record(&home.path().join("run"), 0..12);
    let mut session = Session::dmdx(&home, "run --follow --rank 3 --tab 5 --pin rank=1");
    session.wait_for("Now · rank 3");
    record(&home.path().join("run"), 12..15);
    session.wait_for("following 15 frames").wait_for_frame("frame 14");
    assert!(
        session.text().contains("Pinned · rank 1") && !session.text().contains("not in"),
        "{}",
        session.text()
    );
}

#[test]
fn a_setting_that_cannot_work_is_not_taken_for_a_lack_of_frames() {
    let home = scratch();
    record(&home.path().join("run"), 0..12);
    let mut session = Session::dmdx(&home, "run --follow --method tensor --param ranks=1,2,3");
    session.wait_for("ranks").wait_for("other settings").press("m\x1b[H\r").wait_for("following 12 frames");
}

#[test]
fn the_export_of_a_followed_matrix_names_the_axis_that_grows() {
    let home = scratch();
    let header = format!("{:117}\n", "{'descr': '|u1', 'fortran_order': False, 'shape': (20, 2400)}");
    let frames = |frames: Range<usize>| Vec::from_iter(frames.flat_map(|frame| picture(frame).split_off(13)));
    let mut file = std::fs::File::create(home.path().join("a.npy")).expect("a file");
    file.write_all(&[b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &frames(0..12)].concat())
        .expect("an array");
    let mut session = Session::dmdx(&home, "a.npy --follow --rank 3 --delays 1");
    session.wait_for("following ");
    file.write_all(&frames(12..20)).expect("more frames");
    session.wait_for("following 20 frames").press("e\r").wait_for("Exported");
    let result = std::fs::read_to_string(home.path().join("dmdx-results/result.json")).expect("a result");
    assert!(result.contains("--time-axis first"), "{result}");
}

#[test]
fn a_sample_cannot_be_followed() {
    let home = scratch();
    let mut session = Session::dmdx(&home, "sample:heat --follow");
    assert!(!session.finish().success());
    assert!(session.text().contains("--follow needs one folder, or one file"));
}
