//! Every way to be ended, whatever the explorer is doing, leaves nothing behind.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use rustix::process::{Pid, Signal, test_kill_process};

use super::{FIXTURES, SMALL, scratch};
use crate::pty::Session;

#[derive(Clone, Copy, Debug)]
enum Ending {
    Quit,
    Signal(Signal),
    HangUp,
    /// The shell ignores SIGHUP and stays, so that no signal comes.
    SilentHangUp,
}

const ENDINGS: [Ending; 6] = [
    Ending::Quit,
    Ending::Signal(Signal::TERM),
    Ending::Signal(Signal::INT),
    Ending::Signal(Signal::HUP),
    Ending::HangUp,
    Ending::SilentHangUp,
];

/// Runs `dmdx ARGUMENTS` once for each ending, which comes after `prepare`, and before `check`.
/// Both are given its folder, which is also the one for temporary files.
fn end_every_way(
    setup: &str,
    arguments: &str,
    prepare: impl Fn(&mut Session, &Path),
    check: impl Fn(&mut Session, &Path),
) {
    for ending in ENDINGS {
        let script = match ending {
            Ending::SilentHangUp => format!("{setup} trap '' HUP; dmdx {arguments}; exit $?"),
            _ => format!("{setup} exec dmdx {arguments}"),
        };
        let folder = scratch();
        let mut session = Session::shell(&folder, &script, (80, 24));
        prepare(&mut session, folder.path());
        let status = match ending {
            Ending::Quit => {
                session.press("q");
                0
            }
            Ending::Signal(signal) => {
                session.signal(signal);
                128 + signal.as_raw()
            }
            Ending::HangUp | Ending::SilentHangUp => {
                session.hang_up();
                128 + Signal::HUP.as_raw()
            }
        };
        assert_eq!(session.finish().exit_code(), status as u32, "{ending:?}:\n{}", session.text());
        if matches!(ending, Ending::Quit | Ending::Signal(_)) {
            session.assert_restored();
            assert!(session.text().lines().all(|line| !line.contains("panicked")), "{}", session.text());
        }
        check(&mut session, folder.path());
    }
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into()).collect()
}

fn is_empty(_: &mut Session, folder: &Path) {
    assert_eq!(names(folder), [""; 0]);
}

#[test]
fn while_idle() {
    end_every_way("", SMALL, |session, _| _ = session.wait_for_frame("(auto)"), is_empty);
}

#[test]
fn while_playing() {
    let play = |session: &mut Session, _: &Path| {
        let first = session.wait_for_frame("(auto)").press("5").wait_for_frame("Reconstruction").text();
        session.press(" ").wait_until("another frame", |session| session.text() != first);
    };
    end_every_way("", SMALL, play, is_empty);
}

#[test]
fn while_reading() {
    let endless = "sample:ackley --grid 1000 --length 1500 --threads 1";
    end_every_way("", endless, |session, _| _ = session.wait_for("Reading"), is_empty);
}

#[test]
fn while_ffmpeg_decodes() {
    if Command::new("ffmpeg").arg("-version").output().is_err() {
        return;
    }
    // The real ffmpeg, but it notes its process number and plays the video in an endless loop.
    let programs = scratch();
    let (wrapper, note) = (programs.path().join("ffmpeg"), programs.path().join("pid"));
    let script =
        "#!/bin/sh\necho $$ >\"${0%/*}/pid\"\nPATH=${PATH#*:} exec ffmpeg -re -stream_loop -1 \"$@\"\n";
    fs::write(&wrapper, script).unwrap();
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    let ffmpeg = || Pid::from_raw(fs::read_to_string(&note).ok()?.trim().parse().ok()?);
    end_every_way(
        &format!("PATH='{}':$PATH;", programs.path().display()),
        &format!("'{FIXTURES}/frames/gray.avi' --memory 1k"),
        |session, _| _ = session.wait_for("Decoding video").wait_until("ffmpeg", |_| ffmpeg().is_some()),
        |session, folder| {
            let pid = ffmpeg().unwrap();
            fs::remove_file(&note).unwrap();
            let is_zombie =
                || fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|s| s.contains(") Z"));
            session.hang_up();
            session.wait_until("ffmpeg to end", |_| test_kill_process(pid).is_err() || is_zombie());
            is_empty(session, folder);
        },
    );
}

#[test]
fn while_exporting() {
    let export = |session: &mut Session, folder: &Path| {
        session.wait_for("(auto)").press("eout\t\r");
        let has_files = |name: &String| !names(&folder.join(name)).is_empty();
        session.wait_until("the first file", |_| names(folder).iter().any(has_files));
    };
    // The export takes seconds. Should it finish all the same, it must be whole.
    let all_or_nothing = |session: &mut Session, folder: &Path| {
        let written = names(&folder.join("out"));
        if written.contains(&"result.json".into()) {
            assert!(written.iter().all(|name| !name.starts_with('.')), "{written:?}");
            fs::remove_dir_all(folder.join("out")).unwrap();
        }
        is_empty(session, folder);
    };
    end_every_way("", &format!("{SMALL} --forecast 20000 --stabilize"), export, all_or_nothing);
}

#[test]
fn a_terminal_that_has_stopped_reading_does_not_hold_it_up() {
    let folder = scratch();
    let mut session = Session::shell(&folder, &format!("exec dmdx {SMALL} --color truecolor"), (400, 150));
    // One frame of this size is more than the kernel holds.
    session.wait_for("▀").press("5 ").signal(Signal::TERM);
    assert_eq!(session.finish_unread().exit_code(), 128 + Signal::TERM.as_raw() as u32);
}
