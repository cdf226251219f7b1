//! Job control, resizing, idleness, and names that try to steer the terminal.

use std::fs;

use rustix::process::Signal;

use super::{SMALL, scratch};
use crate::pty::Session;

/// A script for a shell with job control.
fn with_jobs(folder: &tempfile::TempDir, then: &str) -> Session {
    let mut session = Session::shell(folder, &format!("set -m; dmdx {SMALL} --rank 3; {then}"), (80, 24));
    session.wait_for_frame("rank 3");
    session
}

#[test]
fn ctrl_z_gives_the_terminal_back_and_fg_repaints() {
    for resume in ["fg", "bg; until grep -q Stopped listed; do sleep 0.02; jobs >listed; done; fg"] {
        let folder = scratch();
        let mut session = with_jobs(&folder, &format!("echo at the prompt; read line; {resume}"));
        session.press("\x1a").wait_for("at the prompt").assert_restored();
        session.resize(100, 30);
        session.press("\r").wait_for_frame("rank 3");
        assert!(session.screen().alternate_screen() && session.screen().hide_cursor());
        assert!(session.text().lines().nth(29).is_some_and(|line| line.contains("quit")));
        assert!(session.press("+").wait_for("rank 4").press("q").finish().success());
        session.assert_restored();
    }
}

#[test]
fn a_suspended_explorer_can_be_killed() {
    let folder = scratch();
    let script = "kill %1; bg; while kill -0 %1 2>/dev/null; do sleep 0.02; jobs >/dev/null; done; echo gone";
    let mut session = with_jobs(&folder, script);
    session.press("\x1a").wait_for("gone").assert_restored();
}

#[test]
fn ctrl_z_does_not_stop_it_where_no_shell_could_resume_it() {
    let folder = scratch();
    let mut session = Session::dmdx(&folder, SMALL);
    session.wait_for("(auto)").press("\x1a").wait_for("no shell");
    assert!(session.press("q").finish().success());
}

#[test]
fn it_takes_the_terminal_again_after_being_stopped_from_outside() {
    let folder = scratch();
    let mut session = Session::dmdx(&folder, SMALL);
    session.wait_for_frame("(auto)").signal(Signal::STOP);
    let before = session.output.len();
    session.signal(Signal::CONT);
    session.wait_for_repaint(before).wait_for("(auto)");
    assert!(session.press("q").finish().success());
    session.assert_restored();
}

#[test]
fn every_tab_and_pop_up_takes_every_size() {
    let folder = scratch();
    let mut session = Session::shell(&folder, &format!("exec dmdx {SMALL}"), (0, 0));
    session.wait_for_frame("(auto)");
    let sizes =
        [(0, 9), (0, 0), (9, 0), (1, 1), (2, 2), (3, 5), (8, 4), (200, 3), (3, 60), (17, 8), (41, 13)];
    for keys in ["1", "2", "3", "4", "5", "L?", "\x1b[27us", "\x1b[27uo", "\x1b[27ue", "\x1b[27u"] {
        session.press(keys);
        for (cols, rows) in sizes.into_iter().chain([(90, 30)]) {
            let before = session.output.len();
            session.resize(cols, rows);
            session.wait_for_repaint(before);
        }
        let footer =
            |session: &mut Session| session.text().lines().nth(29).is_some_and(|line| line.len() > 9);
        session.wait_until("a footer in the last row", footer);
    }
    assert!(session.press("q").finish().success());
    session.assert_restored();
}

#[test]
fn esc_counts_when_the_next_key_arrives_with_it() {
    let folder = scratch();
    let mut session = Session::dmdx(&folder, &format!("{SMALL} --rank 3"));
    session.wait_for("rank 3").press("e").wait_for("Export to").press("\x1b+").wait_for("rank 4");
}

/// A program that wakes by the clock never shows the same counts for 300 turns, of 5 ms or more.
#[test]
#[cfg(target_os = "linux")]
fn an_idle_explorer_neither_wakes_nor_writes() {
    let folder = scratch();
    let mut session = Session::dmdx(&folder, SMALL);
    session.wait_for("(auto)").press("L2+ 5 ").wait_for_frame("Reconstruction");
    let threads = format!("/proc/{}/task", session.pid());
    let activity = |session: &Session| {
        let statuses = fs::read_dir(&threads).unwrap().flatten();
        let statuses = statuses.flat_map(|thread| fs::read_to_string(thread.path().join("status")));
        let statuses: String = statuses.collect();
        let switches = statuses.lines().filter(|line| line.contains("ctxt_switches"));
        (!statuses.contains("(running)")).then(|| (switches.collect::<String>(), session.output.len()))
    };
    let (mut last, mut turns) = (None, 0);
    session.wait_until("it is still", |session| {
        let now = activity(session);
        turns = if now.is_some() && now == last { turns + 1 } else { 0 };
        last = now;
        turns == 300
    });
}

#[test]
fn control_characters_in_names_never_reach_the_terminal() {
    const TRICKS: &str = "\x1b]0;title\x07\x1b[5m\u{9b}6n\u{202e}\x0e";
    let folder = scratch();
    let rows = (0..40).map(|k| format!("{},{}\n", (0.3 * f64::from(k)).sin(), (0.3 * f64::from(k)).cos()));
    let table = format!("\"left{TRICKS}\",\"right{TRICKS}\"\n{}", rows.collect::<String>());
    fs::write(folder.path().join(format!("table{TRICKS}.csv")), table).unwrap();
    fs::write(folder.path().join(format!("broken{TRICKS}.npy")), "no array").unwrap();

    let script = "dmdx table*; dmdx broken*; for command in info fit sweep; do dmdx $command table*; done";
    let mut session = Session::shell(&folder, script, (200, 50));
    session.wait_for("left").wait_for("table");
    for keys in ["Lc", "2", "3", "4", "5", "i", "\x1b[27uobroken"] {
        session.press_and_repaint(keys);
    }
    session.press("\r").wait_for("did not work").press("\x03");
    assert!(session.finish().success());
    let output = String::from_utf8_lossy(&session.output);
    for trick in ["\x1b]", "\x07", "\x1b[5m", "\u{9b}", "\u{202e}", "\x0e"] {
        assert!(!output.contains(trick), "{trick:?} got through");
    }
}
