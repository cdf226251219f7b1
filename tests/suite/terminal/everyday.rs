//! Opening, a few keys and leaving; and what happens without a terminal.

use std::process::{Command, Stdio};

use super::{SMALL, scratch};
use crate::pty::Session;

#[test]
fn it_opens_on_the_cylinder_and_every_tab_has_its_key() {
    let folder = scratch();
    let mut session = Session::dmdx(&folder, "");
    session.wait_for_frame("(auto)");
    assert!(session.screen().alternate_screen() && session.screen().hide_cursor());
    assert!(session.text().contains("sample:cylinder") && session.text().contains('▀'));
    for (key, title) in [("2", "Singular"), ("\t", "Eigenvalues"), ("5", "Compare"), ("\x1b[Z", "Modes")] {
        session.press(key).wait_until(title, |session| {
            let cells = (0..120).filter_map(|x| session.screen().cell(0, x)).filter(|cell| cell.inverse());
            cells.map(vt100::Cell::contents).collect::<String>().contains(title)
        });
    }
    assert!(session.press("q").finish().success());
    session.assert_restored();
    assert_eq!(session.text().trim(), "dmdx sample:cylinder --tab 4");
}

/// All that can be seen of each cell. A blank shows no foreground.
fn looks(session: &Session) -> Vec<(String, Option<vt100::Color>, vt100::Color)> {
    let look = |cell: &vt100::Cell| {
        let text = cell.contents().trim();
        (text.into(), (!text.is_empty()).then(|| cell.fgcolor()), cell.bgcolor())
    };
    (0..36).flat_map(|y| (0..120).filter_map(move |x| session.screen().cell(y, x))).map(look).collect()
}

#[test]
fn the_command_printed_on_leaving_restores_the_screen() {
    let folder = scratch();
    let name = "it's a $file.npy";
    std::fs::copy(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/arrays/plain.npy"),
        folder.path().join(name),
    )
    .unwrap();
    for input in [SMALL, "*.npy"] {
        let mut first = Session::dmdx(&folder, &format!("{input} --rank 1"));
        first.wait_for("rank 1 ").press("++-").wait_for("rank 2 ");
        first.press("3\x1b[Bv\x1b[C\x1b[C4?").wait_for_frame("Quit").press("?");
        first.wait_until("the help to close", |first| {
            first.frame_is_whole() && !first.text().contains("Quit")
        });
        let screen = looks(&first);
        assert!(first.press("\x03").finish().success());
        first.assert_restored();

        let command = first.text();
        assert!(command.contains("--rank 2") && command.contains("--frame 2"), "{command}");
        let mut second = Session::shell(&folder, &command, (120, 36));
        second.wait_until("the same screen", |second| looks(second) == screen);
        assert!(second.press("q").finish().success());
        assert_eq!(second.text(), command);
    }
}

#[test]
fn bad_input_gets_one_line_and_status_1() {
    let folder = scratch();
    std::fs::write(folder.path().join("broken.npy"), "not an array").unwrap();
    for (arguments, cause) in [
        ("missing.npy", "missing.npy"),
        ("broken.npy", "broken.npy"),
        ("sample:heat --colormap x", "colormap"),
    ] {
        let mut session = Session::dmdx(&folder, arguments);
        assert_eq!(session.finish().exit_code(), 1);
        session.assert_restored();
        let text = session.text();
        assert!(text.starts_with("error: ") && text.contains(cause) && text.lines().count() == 1, "{text}");
    }
}

#[test]
fn without_a_terminal_it_prints_the_report_of_fit() {
    let folder = scratch();
    let script = format!(
        "dmdx {SMALL} >piped; dmdx {SMALL} </dev/null; dmdx fit {SMALL} >fit; TERM=dumb dmdx {SMALL}"
    );
    let mut session = Session::shell(&folder, &script, (200, 200));
    assert!(session.finish().success());
    let [piped, fit] =
        ["piped", "fit"].map(|name| std::fs::read_to_string(folder.path().join(name)).unwrap());
    assert!(fit.contains("rank") && piped == fit, "{piped}");
    assert_eq!(session.text().matches(fit.lines().next().unwrap()).count(), 2, "{}", session.text());
}

#[test]
fn a_closed_pipe_ends_a_report_quietly() {
    for command in ["", "fit", "fit --json", "sweep", "info"].map(|command| format!("{command} {SMALL}")) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut dmdx = Command::new(env!("CARGO_BIN_EXE_dmdx"));
        let output =
            dmdx.args(command.split_whitespace()).stdin(Stdio::null()).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{command}: {output:?}");
    }
}
