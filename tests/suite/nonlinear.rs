//! `dmdx sindy`, and the explorer's views of nonlinear models, on the real program.

use std::fs;

use serde_json::Value;

use crate::pty::Session;

#[test]
fn a_table_of_lorenz_data_gives_its_equations_in_its_own_names() {
    let folder = tempfile::tempdir().unwrap();
    let script = "dmdx generate lorenz --out a.csv && (echo time,flow,tilt,heat; tail -n +2 a.csv) > b.csv \
                  && dmdx sindy b.csv > text && dmdx sindy b.csv --json > json \
                  && dmdx generate lorenz --out c.npy && dmdx sindy c.npy --dt 0.002 > bare";
    assert!(Session::shell(&folder, script, (120, 36)).finish().success());
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let expected = "dflow/dt = -10 flow + 10 tilt\n\
                    dtilt/dt = 28 flow - tilt - flow*heat\n\
                    dheat/dt = -2.667 heat + flow*tilt\n";
    assert!(read("text").starts_with(expected), "{}", read("text"));
    assert!(read("bare").starts_with("dx0/dt = -10 x0 + 10 x1\n"), "{}", read("bare"));
    let last = &serde_json::from_str::<Value>(&read("json")).unwrap()["equations"][2];
    assert_eq!(last["variable"], "heat");
    assert!((last["terms"]["flow*tilt"].as_f64().unwrap() - 1.0).abs() < 1e-6);
}

#[test]
fn the_equations_follow_the_keys_and_can_become_the_model() {
    let folder = tempfile::tempdir().unwrap();
    let mut explorer = Session::dmdx(&folder, "sample:polynomial --tab 6");
    explorer.wait_for("3 terms (auto)").wait_for("dx2/dt = -x2 + x1^2").wait_for("The simulation has error");
    explorer.press("-").wait_for("2 terms ·").press("++").wait_for("4 terms ·");
    explorer.press("a").wait_for("3 terms (auto)");
    explorer.press("\r5v").wait_for("sindy · rank 2").wait_for("Model · x2 against x1");
    explorer.press("6+").wait_for("4 terms ·").press("1").wait_for("· 4 of ");
}

#[test]
fn eigenfunctions_and_portraits_are_drawn_at_any_size() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, title) in [
        (
            "sample:pendulum --method extended --tab 4 --view eigenfunction",
            "eigenfunction, omega against theta",
        ),
        ("sample:pendulum --var theta --tab 5 --view phase", "later against theta"),
        ("sample:cylinder --tab 5 --view phase --forecast 9", "POD 2 against POD 1"),
        ("sample:cylinder --tab 6", "in POD coordinates"),
    ] {
        let mut explorer = Session::dmdx(&folder, arguments);
        explorer.wait_for_frame(title);
        for (columns, rows) in [(2, 2), (9, 5), (30, 8), (80, 24)] {
            let drawn = explorer.output.len();
            explorer.resize(columns, rows);
            explorer.wait_until("a new frame", |session| {
                session.output.len() > drawn && session.frame_is_whole()
            });
        }
        assert!(explorer.press("q").finish().success(), "{arguments}");
    }
}

#[test]
fn reports_name_the_time_unit_and_the_gaps_and_leave_out_what_does_not_apply() {
    let folder = tempfile::tempdir().unwrap();
    let row = |k: i32| match (f64::from(k) * 0.1, k) {
        (t, 50) => format!("{t},NaN,{}\n", t.cos()),
        (t, _) => format!("{t},{},{}\n", t.sin(), t.cos()),
    };
    let rows: String = (0..200).map(row).collect();
    fs::write(folder.path().join("a.csv"), format!("time (ms),x,y\n{rows}")).unwrap();
    let script = "dmdx sindy a.csv --json > json && dmdx fit a.csv --method sindy > fit \
                  && dmdx sweep a.csv --method sindy > sweep && dmdx sweep a.csv --method sindy --json > swept \
                  && dmdx sindy --help > help";
    assert!(Session::shell(&folder, script, (120, 36)).finish().success());
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&read("json")).unwrap()["time_unit"], "ms");
    assert!(read("json").contains("1 point interpolated"));
    assert!(read("fit").contains("ms, in the equations"));
    assert!(!read("sweep").contains("POD bound") && read("swept").contains(r#""pod_bound": null"#));
    assert!(read("help").contains("--holdout <") && !read("help").contains("--forecast <"));
    Session::dmdx(&folder, "a.csv --tab 6").wait_for("dt in ms");
}
