//! `dmdx info`, and fits of the array and picture fixtures.

use std::error::Error;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/arrays");
/// The fixtures' wave turns by half a radian from frame to frame.
const CYCLES_PER_FRAME: f64 = 0.5 / std::f64::consts::TAU;

fn dmdx(folder: impl AsRef<Path>, arguments: &str) -> Outcome<Output> {
    Ok(Command::new(env!("CARGO_BIN_EXE_dmdx")).current_dir(folder).args(arguments.split(' ')).output()?)
}

fn report(folder: impl AsRef<Path>, arguments: &str) -> Outcome<Value> {
    let output = dmdx(folder, &format!("{arguments} --json"))?;
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn highest_frequency(report: &Value) -> f64 {
    let modes = report["fits"][0]["modes"].as_array().into_iter().flatten();
    modes.filter_map(|mode| mode["frequency"].as_f64()).fold(0.0, f64::max)
}

#[test]
fn every_format_gives_the_frequency_of_the_wave() -> Outcome {
    for (input, tolerance) in [
        ("plain.npy --dt 0.25", 1e-10),
        ("deflated.npz", 1e-10),
        ("struct.mat", 1e-10),
        ("v73-struct.mat", 1e-10),
        ("frames.h5", 1e-10),
        ("classic.nc", 1e-6),
        ("packed.nc", 1e-4),
        ("png16 --dt 0.25", 1e-4),
        ("bmp --dt 0.25", 1e-2),
    ] {
        let found = highest_frequency(&report(FIXTURES, &format!("fit {input} --rank 3"))?);
        assert!((found - CYCLES_PER_FRAME / 0.25).abs() < tolerance, "{input}: {found}");
    }
    Ok(())
}

#[test]
fn a_stated_step_keeps_a_hole_in_the_frame_numbers() -> Outcome {
    let frames = [0, 5, 10, 20, 25, 30, 35].map(|number| format!("npy/f{number}.npy")).join(" ");
    let fit = report(FIXTURES, &format!("fit {frames} --dt 2 --frames 3:"))?;
    // A mode is anchored at the first or the last frame, which are numbers 4 and 7 of the wave.
    assert!([json!(8.0), json!(14.0)].contains(&fit["fits"][0]["modes"][0]["anchor"]), "{fit}");
    assert!(fit["warnings"].to_string().contains("from 10 to 20"));
    Ok(())
}

#[test]
fn repeated_times_are_refused_unless_a_step_replaces_them() -> Outcome {
    let refused = dmdx(FIXTURES, "fit repeated.npz")?;
    assert_eq!(refused.status.code(), Some(1));
    assert!(String::from_utf8(refused.stderr)?.contains("frame 4 has 1 and frame 5 has 1"));
    let found = highest_frequency(&report(FIXTURES, "fit repeated.npz --dt 1")?);
    assert!((found - CYCLES_PER_FRAME).abs() < 1e-10);
    Ok(())
}

#[test]
fn info_gives_commands_that_work_for_an_ambiguous_file() -> Outcome {
    let info = report(FIXTURES, "info two.npz")?;
    let commands = ["u", "v", "u,v"].map(|names| format!("dmdx fit two.npz --var {names}"));
    assert_eq!((&info["input"], &info["commands"]), (&Value::Null, &json!(commands)));
    assert_eq!(report(FIXTURES, &commands[2]["dmdx ".len()..])?["input"]["variables"], json!(["u", "v"]));
    assert_eq!(report(FIXTURES, "info piv.npz")?["commands"][0], "dmdx fit piv.npz --var u_raw,v_raw");
    Ok(())
}

#[test]
fn info_describes_times_and_a_single_frame() -> Outcome {
    let text = String::from_utf8(dmdx(FIXTURES, "info days")?.stdout)?;
    assert!(text.contains("5 × 7 points") && text.contains("8 frames, 0.25 days apart"), "{text}");
    let single = report(FIXTURES, "info color/f0.png")?;
    assert_eq!((&single["input"]["frames"], &single["commands"]), (&json!(1), &json!([])));
    Ok(())
}

#[test]
fn info_prints_no_escape_from_a_name_in_the_file() -> Outcome {
    let mut bytes = std::fs::read(Path::new(FIXTURES).join("classic.nc"))?;
    let place = bytes.windows(8).position(|name| name == b"lat_bnds").ok_or("no such variable")?;
    bytes[place..place + 4].copy_from_slice(b"\x1b[2J");
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("odd.nc"), bytes)?;
    assert!(String::from_utf8(dmdx(&folder, "info odd.nc")?.stdout)?.contains("\u{fffd}[2Jbnds"));
    Ok(())
}
