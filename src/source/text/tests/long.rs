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
