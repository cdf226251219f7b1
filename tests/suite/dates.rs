//! Data with a calendar shows its instants as dates.
#![cfg(test)]

use std::fs;

use serde_json::{Value, json};

use crate::pty::Session;

#[test]
fn reports_figures_and_the_explorer_give_dates() {
    let folder = tempfile::tempdir().unwrap();
    let row = |day: u8| {
        format!("2023-12-{day:02},{},{}\n", (0.5 * f64::from(day)).cos(), (0.5 * f64::from(day)).sin())
    };
    fs::write(folder.path().join("a.csv"), format!("date,x,y\n{}", String::from_iter((1..=30).map(row))))
        .unwrap();
    let script = "dmdx info a.csv > info && dmdx fit a.csv --forecast 5 --out out > fit \
                  && dmdx fit a.csv --dt 1 > undated";
    assert!(Session::shell(&folder, script, (120, 36)).finish().success());
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(["info", "fit"].iter().all(|name| read(name).contains("2023-12-01 to 2023-12-30")));
    assert!(!read("undated").contains("2023"));

    let result: Value = serde_json::from_str(&read("out/result.json")).unwrap();
    assert_eq!(result["input"]["date_range"], json!(["2023-12-01", "2023-12-30"]));
    assert_eq!(
        result["fits"][0]["modes"][0]["anchor"].as_f64().map(|time| time < 30.0 * 86400.0),
        Some(true)
    );
    assert_eq!(result["input"]["time_origin"], "2023-12-01 00:00:00");
    let figure = read("out/comparison.svg");
    assert!(figure.contains("Time, from 2023-12-01") && figure.contains(" Dec\n"), "{figure}");

    let mut explorer = Session::dmdx(&folder, "a.csv --forecast 5 --tab 5");
    explorer.wait_for("frame 0 · 2023-12-01").wait_for(" Dec").press("\x1b[F").wait_for("2024-01-04");
}
