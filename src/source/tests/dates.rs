//! The dates of frames, from the file to the time line.

use super::*;
use crate::analysis::Timeline;

/// The first and the last chosen frame, as they are shown.
pub fn ends(paths: impl IntoIterator<Item = PathBuf>, options: &str) -> String {
    let settings = settings(paths, options);
    let source = crate::source::open(&settings.read, &Progress::default()).unwrap();
    let timeline = Timeline::new(source.layout(), &settings.fit).unwrap();
    let ends = [0, timeline.length() - 1].map(|at| timeline.clock().show_instant(timeline.at(at).time));
    ends.join(" to ")
}

fn of_tables(tables: &[&str], options: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let write = |(index, times): (usize, &&str)| {
        let path = folder.path().join(format!("part{index}.csv"));
        let rows = times.split(',').map(|time| format!("{time},1.5\n"));
        std::fs::write(&path, format!("time,u\n{}", rows.collect::<String>())).unwrap();
        path
    };
    ends(tables.iter().enumerate().map(write), options)
}

#[test]
fn dates_survive_windows_and_chains_but_not_a_stated_step() {
    for (options, expected) in [
        ("", "2000-01-01 00:00 to 2000-01-02 18:00"),
        ("frames=1::4", "2000-01-01 to 2000-01-02"),
        ("dt=2", "t = 0 days to t = 14 days"),
        ("time-unit=s", "t = 0 s to t = 1.75 s"),
    ] {
        assert_eq!(ends([fixture("days")], options), expected);
    }
    let runs = ["days/day2.nc", "days/day1.nc"].map(fixture);
    assert_eq!(ends(runs, "runs=on"), "2000-01-02 00:00 to 2000-01-01 18:00");
    assert_eq!(ends([fixture("months.npz")], ""), "2023-11 to 2024-06");
}

#[test]
fn a_table_shows_only_dates_that_are_sure() {
    for (tables, expected) in [
        (
            &["2024-02-28,2024-02-29", "2024-03-01 00:00,2024-03-01 12:00"][..],
            "2024-02-28 00:00 to 2024-03-01 12:00",
        ),
        (&["2024-01-01T00:00+01:00,2024-01-02T00:00+01:00"], "2023-12-31 23:00 UTC to 2024-01-01 23:00 UTC"),
        (&["01/02/2024 10:00,01/02/2024 11:00"], "t = 0 hours to t = 1 h"),
        (
            &[
                "01/11/2024 10:00,01/11/2024 11:00",
                "01/12/2024 10:00,01/12/2024 11:00",
                "01/13/2024 10:00,01/13/2024 11:00",
            ],
            "2024-01-11 10:00 to 2024-01-13 11:00",
        ),
        (&["10:00:00,10:00:01"], "t = 0 s to t = 1 s"),
    ] {
        assert_eq!(of_tables(tables, ""), expected);
    }
}

#[test]
fn files_are_joined_across_zones_and_units_but_not_calendars() {
    let both = ["absolute.nc", "zoned.nc"].map(fixture);
    assert_eq!(ends(both, ""), "2020-01-31 00:00 UTC to 2020-02-01 12:00 UTC");
    let cause = open("zoned.nc noleap.nc", "").layout().bad_times.clone().unwrap();
    assert!(cause.contains("noleap calendar") && cause.contains("cannot be lined up"), "{cause}");
}
