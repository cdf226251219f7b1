//! What keys do.

use std::time::Duration;

use nalgebra::DMatrix;

use super::Explorer;
use crate::source::{Geometry, Grid};
use crate::testing::{Data, field, noisy, wave};

fn noisy_wave() -> Data {
    let mut data = Data::new(noisy(field(400, 60, |x, k| 2.0 + wave(x, 0.01 * k)), 0.05, 1));
    data.layout.geometry = Geometry::Grid(Grid::row_major(&[16, 25]));
    data
}

#[test]
fn the_rank_is_stepped_typed_undone_and_automatic_again() {
    let mut explorer = Explorer::of(&noisy_wave(), "");
    explorer.press("").shows(&["rank 3 (auto)"]);
    explorer.press("+ =").shows(&["rank 5 ·"]);
    explorer.press("r 12 Enter").shows(&["rank 12 ·"]);
    explorer.press("r twelve Enter").shows(&["expected auto, full"]);
    explorer.press("Esc u").shows(&["rank 5 ·"]);
    explorer.press("- - - - - - -").shows(&["rank 1 ·", "the fit is no better than the mean"]);
    explorer.press("a").shows(&["rank 3 (auto)"]);
    assert_eq!(explorer.state.replay().command_line(None), "dmdx");
    explorer.press("r 20 Enter b").shows(&[
        "rank 3 ·",
        "hold-out",
        "within 1% of the best on the last 12 frames",
    ]);
}

#[test]
fn a_held_key_needs_one_fit_and_keeps_the_delays() {
    let mut explorer =
        Explorer::of(&Data::new(noisy(field(64, 100, |x, k| x.sin() * (0.3 * k).cos()), 0.05, 2)), "tab=3");
    let delays = explorer.state.scene().unwrap().fit.delays();
    explorer.rush(&"+ ".repeat(30));
    assert_eq!((explorer.work(), delays > 1), (1, true));
    explorer.press("").shows(&[&format!("rank 32 · {delays} delays")]);
    explorer.press("r 1 Enter").shows(&[&format!("rank 1 · {delays} delays")]);
}

#[test]
fn a_refused_setting_is_a_message_and_leaves_the_fit_as_it_was() {
    let mut explorer = Explorer::of(&noisy_wave(), "rank=4");
    explorer.press("H 59 Enter").shows(&["--holdout 59 leaves 1 of the 60 frames", "rank 4 ·"]);
    assert!(!explorer.press("Esc").has("--holdout"));
    assert_eq!(explorer.state.replay().command_line(None), "dmdx --rank 4");
}

#[test]
fn the_form_changes_the_clock_and_the_picker_opens_a_sample() {
    let mut explorer = Explorer::of(&noisy_wave(), "");
    explorer.press("s Enter 0.01 Enter Esc 4").shows(&["#1 5", " Hz"]);
    explorer.press("o nothing.npy Enter Esc o sample:lorenz Enter 1").shows(&["sample:lorenz", "3 channels"]);
    assert_eq!(explorer.state.replay().command_line(None), "dmdx sample:lorenz");
}

#[test]
fn modes_are_left_out_kept_alone_and_followed_across_ranks() {
    let mut explorer = Explorer::sample("cylinder", "rank=9 tab=3");
    let error = |explorer: &Explorer| explorer.state.scene().unwrap().fit.errors().relative;
    let whole = error(&explorer);
    explorer.press("Down x").shows(&["1 left out"]);
    assert!(error(&explorer) > 2.0 * whole);
    explorer.press("X").shows(&["4 left out"]);
    explorer.press("X");
    assert_eq!(error(&explorer), whole);
    assert!(!explorer.press("x + + + + 4 v").shows(&["#3 0.338 U/D"]).has("left out"));
    explorer.press("3 f frequency>0.6 Enter").shows(&["3 of 7 with frequency>0.6"]);
}

#[test]
fn a_pinned_fit_stays_beside_the_current_one() {
    let mut explorer = Explorer::sample("cylinder", "rank=3");
    explorer.press("p + + 5").shows(&["Pinned · rank 3", "Now · rank 5"]);
    explorer.press("3").shows(&["○ pinned"]);
    let replay = explorer.state.replay();
    assert!(replay.command_line(None).ends_with("--pin rank=3"));
    assert_eq!(Explorer::start(replay, Default::default()).screen(80, 24).0, explorer.screen(80, 24).0);
    assert!(!explorer.press("p 5").has("Pinned"));
}

#[test]
fn zooming_reads_single_pixels_that_the_preview_averages_away() {
    let mut data = Data::new(DMatrix::from_fn(512 * 512, 3, |point, k| {
        ((point + point / 512) % 2) as f64 * 0.5f64.powi(k as i32)
    }));
    data.layout.geometry = Geometry::Grid(Grid::row_major(&[512, 512]));
    let mut explorer = Explorer::of(&data, "probe=100,300");
    let extremes = |explorer: &Explorer| {
        let values = explorer.state.scene().unwrap().original(0).unwrap().values;
        values.iter().filter(|value| (value.re - 0.5).abs() > 0.49).count()
    };
    assert_eq!(extremes(&explorer), 0);
    explorer.press("z z z z z z z z z Enter Right Down").shows(&["Probe x 301, y 101"]);
    assert_eq!(extremes(&explorer), 16);
    explorer.press("Enter Right Right Esc");
    assert!(explorer.state.replay().command_line(None).ends_with("--zoom 98:102,300:304 --probe 101,303"));
    explorer.press("Z Z Z Z Z Z Z 5").shows(&["Difference (rms)"]);
}

#[test]
fn playback_skips_to_the_clock_and_runs_on_into_the_forecast() {
    let mut explorer = Explorer::of(&noisy_wave(), "tab=5 holdout=10 forecast=20");
    explorer.press("Space");
    let start = explorer.state.playing.unwrap();
    for (milliseconds, text) in [(160, "frame 3"), (2600, "frame 52 · held out"), (3200, "forecast +5")] {
        assert!(explorer.state.tick(start + Duration::from_millis(milliseconds)));
        explorer.press("").shows(&[text]);
    }
    explorer.press("Space").shows(&["not recorded"]);
    assert!(explorer.state.next_tick().is_none());
}

#[test]
fn the_background_view_isolates_what_moves() {
    let mut explorer = Explorer::sample("video", "tab=5 frame=30");
    explorer.press("v").shows(&["Background", "Foreground"]);
    let screen = explorer.screen(200, 50);
    let strong = |cell: &ratatui::buffer::Cell| matches!(cell.bg, ratatui::style::Color::Rgb(r, g, _) if r > g.saturating_add(60));
    let title = screen.bounds(|at, cell| cell.symbol() == "F" && screen.0[(at.x + 1, at.y)].symbol() == "o");
    let moving =
        screen.bounds(|at, cell| at.y > title.y && at.x >= title.x && at.x < title.x + 64 && strong(cell));
    assert!(moving.width < 16 && moving.height < 8, "{moving}");
}

#[test]
fn rank_keys_act_on_all_colours_or_on_the_one_that_is_shown() {
    let mut explorer = Explorer::sample("plate-rgb", "grid=24 rank=5,4,3 delays=1");
    explorer.press("+ 3").shows(&["rank 6,5,4", "● red ● green ● blue"]);
    explorer.press("c c +").shows(&["green · exact · rank 6"]);
    explorer.press("c c").shows(&["rank 6,6,4"]);
}

#[test]
fn an_earlier_export_is_replaced_only_once_confirmed() {
    let (mut explorer, folder) = (Explorer::sample("heat", "grid=6 rank=2"), tempfile::tempdir().unwrap());
    let keys = format!("e {} Enter", folder.path().display());
    explorer.press(&keys).shows(&["Exported"]);
    let result = || std::fs::read_to_string(folder.path().join("result.json")).unwrap();
    explorer.press(&format!("+ {keys}")).shows(&["Enter replaces it"]);
    assert!(result().contains("--rank 2"));
    explorer.press("Enter");
    assert!(result().contains("--rank 3"));
    std::fs::remove_file(folder.path().join("dmdx-files.json")).unwrap();
    explorer.press(&format!("+ {keys} Enter")).shows(&["modes.csv"]);
    assert!(result().contains("--rank 3"));
}
