//! `dmdx fit --out` and `dmdx completions`, on the real program.
#![cfg(test)]

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output};

use rustix::process::{Pid, Signal, kill_process};

/// A shell in `folder`, in which `dmdx` is the program under test.
fn shell(folder: &Path, script: &str) -> Command {
    let programs = Path::new(env!("CARGO_BIN_EXE_dmdx")).parent().unwrap();
    let mut shell = Command::new("bash");
    shell.current_dir(folder).arg("-c").arg(format!("PATH=\"$0:$PATH\"; {script}")).arg(programs);
    shell
}

fn run(folder: &Path, script: &str) -> Output {
    shell(folder, script).output().unwrap()
}

fn is_empty(folder: &Path) -> bool {
    folder.read_dir().unwrap().next().is_none()
}

#[test]
fn the_replay_command_gives_the_exported_json_and_the_figures_decode() {
    let folder = tempfile::tempdir().unwrap();
    let fit = "dmdx fit sample:heat --grid 12 --length 8 --holdout 25% --forecast 1 --out 'a b'";
    assert!(run(folder.path(), fit).status.success());
    let out = folder.path().join("a b");
    let saved = std::fs::read(out.join("result.json")).unwrap();
    let result: serde_json::Value = serde_json::from_slice(&saved).unwrap();
    assert_eq!(run(folder.path(), &format!("{} --json", result["command"].as_str().unwrap())).stdout, saved);
    for name in ["singular-values.png", "eigenvalues.png", "error-rank.png", "modes.png", "comparison.gif"] {
        let picture = image::open(out.join(name)).unwrap().into_rgb8();
        assert!(
            picture[(0, 0)].0 == [255; 3] && picture.pixels().any(|pixel| pixel[0] != pixel[2]),
            "{name}"
        );
    }
    // The refusal comes before the input is even looked for.
    let again = run(folder.path(), "dmdx fit missing.npy --out 'a b'");
    assert!(again.status.code() == Some(1) && String::from_utf8_lossy(&again.stderr).contains("--force"));
}

#[test]
fn a_write_that_fails_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let output = run(folder.path(), "ulimit -f 20; dmdx fit sample:heat --grid 30 --length 20 --out new/out");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("error: new/out/modes.npy: "));
    assert!(is_empty(folder.path()));
}

#[test]
fn a_limit_on_file_size_is_reported_for_the_temporary_file_too() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.csv"), "1.5,2.5,4.5\n".repeat(5000)).unwrap();
    let output = run(folder.path(), "ulimit -f 20; dmdx fit a.csv --memory 1KB");
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains("temporary"), "{output:?}");
}

#[test]
fn a_signal_ends_the_process_and_leaves_nothing() {
    let generate = "exec dmdx generate ackley --grid 1000 --out a.npy";
    let fit = "exec dmdx fit sample:heat --grid 100 --forecast 5000 --save reconstruction --out out";
    for (script, awaited, signal) in
        [(generate, "", Signal::TERM), (fit, "out", Signal::TERM), (fit, "out", Signal::HUP)]
    {
        let folder = tempfile::tempdir().unwrap();
        let mut child = shell(folder.path(), script).spawn().unwrap();
        while !folder.path().join(awaited).read_dir().is_ok_and(|mut files| files.next().is_some()) {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        // Under `nohup` a hang-up is rightly ignored, so another signal follows it.
        [signal, Signal::TERM]
            .into_iter()
            .for_each(|signal| kill_process(Pid::from_child(&child), signal).unwrap());
        assert!(child.wait().unwrap().signal().is_some());
        assert!(is_empty(folder.path()));
    }
}

#[test]
fn bash_completes_keywords() {
    let script = r#"eval "$(dmdx completions bash)"
        COMP_WORDS=(dmdx fit --rank f); COMP_CWORD=3; _dmdx dmdx f --rank; echo "${COMPREPLY[@]}""#;
    assert_eq!(run(Path::new("."), script).stdout, b"full\n");
}
