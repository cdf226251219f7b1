//! Long tables of many blocks, in any order and with any memory.

use super::*;

const FRAMES: usize = 400;
const POINTS: usize = 60;

/// The time and the location of a frame and a point.
type Line = fn(usize, usize) -> String;

fn value(frame: usize, point: usize) -> f64 {
    (1000 * frame + point) as f64 + 0.25
}

/// A line for each frame and point but one, taken `stride` cells apart.
fn rows(stride: usize, line: Line) -> String {
    let cells = (0..FRAMES * POINTS).map(|row| row * stride % (FRAMES * POINTS)).filter(|cell| *cell != 7777);
    let row =
        |(frame, point)| format!("{},{},{}\n", line(frame, point), value(frame, point), -value(frame, point));
    cells.map(|cell| (cell / POINTS, cell % POINTS)).map(row).collect()
}

#[test]
fn order_and_memory_change_nothing() {
    let forms: [(&str, Line); 4] = [
        ("time,site", |frame, point| format!("{frame},s{point}")),
        ("date,clock,town", |frame, point| {
            format!("2024-03-{:02},{}:00:00,s{point}", 1 + frame / 24, frame % 24)
        }),
        ("year,month,depth", |frame, point| format!("{},{},{point}", 1990 + frame / 12, 1 + frame % 12)),
        ("frame,x,y", |frame, point| format!("{frame},{},{}", point % 10, point / 10)),
    ];
    for (header, line) in forms {
        for (stride, memory) in [(1, "1G"), (1, "0"), (7919, "500k"), (7919, "0")] {
            let text = format!("{header},u,v\n{}", rows(stride, line));
            let Opened { layout, values } = table(&text, &[("memory", memory), ("var", "u,v")]);
            assert_eq!((layout.frames, layout.geometry.points()), (FRAMES, POINTS), "{header}");
            let place = |point: usize| match &layout.geometry {
                crate::source::Geometry::Channels(names) => names[point][1..].parse().unwrap(),
                crate::source::Geometry::Grid(grid) => grid.axes.iter().fold(0, |before, axis| {
                    10 * before + axis.coordinates.as_ref().unwrap()[axis.index(point)] as usize
                }),
                other => panic!("{other:?}"),
            };
            for (cell, (u, v)) in values[0].iter().zip(&values[1]).enumerate() {
                let (frame, point) = (cell / POINTS, place(cell % POINTS));
                let right = (*u, *v) == (value(frame, point), -value(frame, point));
                assert!(if frame * POINTS + point == 7777 { u.is_nan() } else { right }, "{header}: {cell}");
            }
        }
    }
}

#[test]
fn a_clash_between_blocks_names_both_lines() {
    let rows = rows(1, |frame, point| format!("{frame},s{point}")).replace('\n', "\r\r\n");
    let opened = open_files(&[("data.csv", format!("time,site,u,v\n{rows}0,s2,1,1\n"))], &[("var", "u")]);
    assert_refused(opened, "line 48000: the time and location repeat those of line 6");
}

#[test]
fn a_time_of_day_comes_again_on_the_next() {
    let row = |row: usize| format!("{}:00:00,s{},{row}.5\n", row / 2 * 6 % 24, row % 2);
    let Opened { layout, .. } = table(&format!("time,site,u\n{}", String::from_iter((0..12).map(row))), &[]);
    assert_eq!(layout.timing.times, Some(vec![0.0, 6.0, 12.0, 18.0, 24.0, 30.0]));
}

#[test]
fn controls_go_with_the_frames_and_weights_with_the_points() {
    let text = "time,site,u,heat,area\n1,b,1.5,7,3\n0,a,2.5,6,2\n0,b,3.5,6,3\n1,a,4.5,7,2\n";
    let Opened { layout, values } = table(text, &[("control", "heat"), ("weights", "area")]);
    assert_eq!(values, [[3.5, 2.5, 1.5, 4.5]]);
    assert_eq!(
        (layout.controls.unwrap().values.as_slice(), layout.weights),
        (&[6.0, 7.0][..], Some(vec![3.0, 2.0]))
    );
}

/// A table of three sites in 14 frames, whose rows come in the order of `cell`.
fn sites(cell: fn(usize) -> usize, time: Line) -> String {
    let row =
        |cell: usize| format!("{},s{},{}\n", time(cell / 3, cell % 3), cell % 3, value(cell / 3, cell % 3));
    format!("time,site,u\n{}", String::from_iter((0..42).map(cell).map(row)))
}

#[test]
fn times_that_do_not_repeat_exactly_still_make_frames() {
    let orders: [fn(usize) -> usize; 3] = [|row| row, |row| row % 14 * 3 + row / 14, |row| row * 25 % 42];
    let times: [(Line, bool); 5] = [
        (|frame, _| format!("{}:00:00", 6 + frame), false),
        (|frame, _| format!("{}:00:00", (18 + frame) % 24), false),
        (|frame, site| format!("{}", frame as f64 + 1e-12 * site as f64), false),
        (|frame, site| format!("{}", frame as f64 + 1e-12 * (site % 2) as f64), false),
        (|frame, site| format!("2024-01-01 {frame:02}:00:{:02}", 10 * site), true),
    ];
    for (order, (time, warns)) in orders.into_iter().flat_map(|order| times.map(|time| (order, time))) {
        let text = sites(order, time);
        let Opened { layout, values } = table(&text, &[]);
        assert_eq!(layout.names(), ["s0", "s1", "s2"], "{text}");
        assert_same(&values[0], &Vec::from_iter((0..42).map(|cell| value(cell / 3, cell % 3))));
        let times = layout.timing.times.unwrap();
        assert!(times.iter().zip(0..).all(|(time, k)| (time - f64::from(k)).abs() < 1e-9), "{text}");
        assert_eq!(layout.warnings.iter().any(|warning| warning.contains("up to")), warns, "{text}");
    }
}

#[test]
fn names_that_take_turns_are_not_fitted_as_one_channel_unasked() {
    let text = sites(|row| row, |frame, site| format!("{}", 3 * frame + site));
    assert_table_refused(&text, "goes through 3 names");
    assert_eq!(table(&text, &[("time-axis", "first")]).layout.frames, 42);
    let days = text.replace("site", "when").replace("s0", "Mon").replace("s1", "Tue").replace("s2", "Wed");
    assert_eq!(table(&days, &[]).layout.frames, 42);
    let two_days = sites(|row| row % 14 * 3 + row / 14, |frame, _| format!("{}:00:00", 3 * frame % 21));
    assert_table_refused(&two_days, "goes through 3 names");
}

#[test]
fn the_locations_of_several_files_are_matched_by_name() {
    let files = [
        ("data1.csv", "time,site,u\n0,a,1\n0,b,2\n1,a,3\n1,b,4\n"),
        ("data2.csv", "time,site,u\n2,c,5\n2,B,6\n2,a,7\n3,a,8\n3,B,9\n3,c,10\n"),
    ];
    let (Opened { layout, values }, none) = (open_files(&files, &[]).unwrap(), f64::NAN);
    assert_eq!(layout.names(), ["a", "b", "c"]);
    assert_same(&values[0], &[1.0, 2.0, none, 3.0, 4.0, none, 7.0, 6.0, 5.0, 8.0, 9.0, 10.0]);
}
