//! Long tables, and a file for each frame.

use super::*;
use crate::Error;
use crate::source::Geometry;

/// Three frames, each made from its number.
fn folder(text: impl Fn(usize) -> String, options: &[(&str, &str)]) -> Result<Opened> {
    open_files(&Vec::from_iter((0..3).map(|frame| (format!("data{frame}.txt"), text(frame)))), options)
}

/// A line for each node of a 2 × 3 grid, with y falling.
pub fn nodes(line: impl Fn(usize, usize) -> String) -> String {
    (0..6).map(|node| line(10 * (node % 3), 5 - 5 * (node / 3)) + "\n").collect()
}

fn value(frame: usize, x: usize, y: usize) -> f64 {
    (100 * frame + x * x + y) as f64 + 0.5
}

/// Every point holds the value of its own position.
#[track_caller]
fn assert_placed(opened: &Opened) {
    let Geometry::Grid(grid) = &opened.layout.geometry else { panic!("{:?}", opened.layout.geometry) };
    assert_eq!((opened.layout.geometry.shape(), opened.layout.frames), (vec![2, 3], 3));
    for (index, found) in opened.values[0].iter().enumerate() {
        let at = |axis: usize| {
            grid.axes[axis].coordinates.as_ref().unwrap()[grid.axes[axis].index(index % 6)] as usize
        };
        assert_eq!(*found, value(index / 6, at(1), at(0)));
    }
}

#[test]
fn a_long_table_is_pivoted() {
    let text = "station,time,level\nB 1,0,1.5\nB 1,1,2.5\nB 1,2,3.5\nA,2,6\nA,0,4\n";
    let Opened { layout, values } = table(text, &[]);
    assert_eq!(layout.names(), ["B 1", "A"]);
    assert_same(&values[0], &[1.5, 4.0, 2.5, f64::NAN, 3.5, 6.0]);
    assert_table_refused(&format!("{text}A,2,7\n"), "line 7: the time and location repeat those of line 5");

    assert_eq!(table(&text.replace("A,0", "a.,0"), &[]).layout.names(), ["B 1", "A"]);
    assert_eq!(table(&text.replace("B 1", "a"), &[]).layout.names(), ["a", "A"]);
    assert!(table(&text.replace("A,0", "Ä,0"), &[]).layout.warnings[0].contains("\"Ä\""));
    assert_table_refused(&text.replace("A,2", "\"A\nB\",2"), "line 5");

    let rows: String = (0..3).map(|f| nodes(|x, y| format!("{f},{x},{y},{}", value(f, x, y)))).collect();
    for header in ["t,x,y,u\n", "frame,x,y,u\n", ""] {
        assert_placed(&table(&format!("{header}{rows}"), &[]));
    }
}

#[test]
fn matrices_lose_their_metadata_and_trailing_separators() {
    let text = |f| {
        format!(
            "File: {f}.irb\nEmissivity;0,95\nTime:;12:00:0{f}\n\n2{f},5;21,25;22;19;\n23;2{f},75;;18;\n20;21;22,5;17;\n"
        )
    };
    let Opened { layout, values } = folder(text, &[]).unwrap();
    assert_eq!(layout.geometry.shape(), [3, 4]);
    assert_same(&values[0][24..32], &[22.5, 21.25, 22.0, 19.0, 23.0, 22.75, f64::NAN, 18.0]);
    assert_refused(
        folder(|f| text(f) + &"1;2;3;4;\n".repeat(f / 2), &[]),
        "data2.txt: frames differ in size",
    );

    let gradient = "NaN,2.1,2.3,2.9\n2.2,2.4,2.8,3.1\n2.3,2.7,2.9,3.6\n2.9,3.1,3.3,3.8\n";
    assert_eq!(folder(|_| gradient.into(), &[]).unwrap().layout.geometry.shape(), [4, 4]);
    assert_refused(folder(|_| gradient.replace("NaN", "２"), &[]), "line 1, column 1");

    let pandas = folder(|f| format!(",0,1,2\n0,{f}.5,7.5,1.5\n1,4.5,{f}.25,2.5\n"), &[]).unwrap();
    assert_eq!(pandas.values[0][6..12], [1.5, 7.5, 1.5, 4.5, 1.25, 2.5]);
}

#[test]
fn point_tables_form_a_grid_in_any_order() {
    let rows = |f| nodes(|x, y| format!("{x} {y} {} 1.5 9", value(f, x, y)));
    let bare = folder(rows, &[]).unwrap();
    assert_placed(&bare);
    assert_eq!(bare.layout.names(), ["u", "v"]);
    let shuffled = |f: usize| {
        let rows = rows(f);
        let mut lines: Vec<&str> = rows.lines().collect();
        lines.swap(f, 4);
        format!("# x y u v sig2noise\n{}", lines.join("\n"))
    };
    assert_placed(&folder(shuffled, &[]).unwrap());
    assert_eq!(table(&rows(0), &[]).layout.frames, 1);
    assert_refused(
        folder(|f| rows(f).replace("20 0", ["20 0", "30 0"][f / 2]), &[]),
        "data2.txt: its points are not",
    );
}

#[test]
fn vectors_that_a_piv_program_rejects_are_missing() {
    let header =
        "TITLE=\"run\" VARIABLES=\"X mm\", \"Y mm\", \"U m/s\", \"V m/s\", \"CHC\", ZONE I=3, J=2, F=POINT\n";
    let insight = |f| {
        header.to_owned()
            + &nodes(|x, y| format!("{x}, {y}, 1.5, 2.5, {}", if (f, x, y) == (1, 10, 5) { -1 } else { 1 }))
    };
    let header =
        "#DaVis 8.1.6 2D-vector 32 2 3 \"position\" \"mm\" \"position\" \"mm\" \"velocity\" \"m/s\"\n";
    let davis = |f| {
        header.to_owned()
            + &nodes(|x, y| {
                format!("{x},5\t{y}\t{}", if (f, x, y) == (1, 10, 5) { "0\t-0" } else { "1,5\t0" })
            })
    };
    for Opened { layout, values } in [folder(insight, &[]).unwrap(), folder(davis, &[]).unwrap()] {
        assert_eq!((layout.variables.len(), layout.variables[1].unit.as_deref()), (2, Some("m/s")));
        assert_eq!(Vec::from_iter((0..18).filter(|index| values[0][*index].is_nan())), [7]);
    }
}

#[test]
fn scattered_points_keep_their_order_and_ask_for_a_variable() {
    let text = |f| {
        let header = "\"U:0\",\"U:1\",\"p\",\"area\",\"Time\",\"Points:0\",\"Points:1\",\"Points:2\"";
        format!("{header}\n{f},1,5,2,0.{f},0.3,1,0\n4,{f},6,3,0.{f},0.1,7,0\n8,9,{f},4,0.{f},0.9,2,0\n")
    };
    assert!(
        matches!(folder(text, &[]), Err(Error::AmbiguousVariable { candidates, .. }) if candidates == ["U:0", "U:1", "p", "area"])
    );
    let Opened { layout, values } = folder(text, &[("var", "U"), ("weights", "area")]).unwrap();
    assert_eq!(layout.geometry, Geometry::scattered(vec![0.3, 0.1, 0.9], vec![1.0, 7.0, 2.0]));
    assert_eq!((layout.timing.times, layout.weights), (Some(vec![0.0, 0.1, 0.2]), Some(vec![2.0, 3.0, 4.0])));
    assert_eq!(values[1][6..], [1.0, 2.0, 9.0]);
}

#[test]
fn the_parts_of_one_log_follow_each_other() {
    let opened = folder(|f| format!("t,a\n{f},1.5\n{f}.5,{f}\n"), &[]).unwrap();
    assert_eq!(opened.layout.timing.times, Some(vec![0.0, 0.5, 1.0, 1.5, 2.0, 2.5]));
    let dated =
        folder(|f| format!("date,a\n2024-01-0{0} 00:00,1.5\n2024-01-0{0} 12:00,{f}\n", f + 1), &[]).unwrap();
    assert_eq!(dated.layout.timing.times, Some(vec![0.0, 12.0, 24.0, 36.0, 48.0, 60.0]));
    assert_eq!(dated.values[0], [1.5, 0.0, 1.5, 1.0, 1.5, 2.0]);
}

#[test]
fn tecplot_zones_give_their_times() {
    let header =
        |f| format!("VARIABLES = x, y, p\nZONE T=\"a\", I=3, J=2\n STRANDID=1, SolutionTime={f}.5E-1\n");
    let opened = folder(|f| header(f) + &nodes(|x, y| format!("{x} {y} {}", value(f, x, y))), &[]).unwrap();
    assert_placed(&opened);
    assert_eq!(opened.layout.timing.times, Some(vec![0.05, 0.15, 0.25]));
}

#[test]
fn comsol_has_a_column_for_each_time() {
    let rows = nodes(|x, y| format!("{x}  {y}  {}  {}  {}", value(0, x, y), value(1, x, y), value(2, x, y)));
    let text = format!("% Model: a.mph\n% x  y  T (K) @ t=0  T (K) @ t=0.5  T (K) @ t=1\n{rows}");
    let opened = table(&text, &[]);
    assert_placed(&opened);
    assert_eq!(opened.layout.timing.times, Some(vec![0.0, 0.5, 1.0]));
    assert_table_refused(&text.replace("t=0.5", "t=0"), "several expressions");
}

#[test]
fn pivlab_has_a_line_of_remarks_above_its_titles() {
    let header = "PIVlab\nFRAME: 0, filenames: A & B, factor xy (px -> m): 1, factor uv: 1\n\
                  x [m],y [m],u [m/s],v [m/s],Vector type [-]\n";
    let rows = |f| header.to_owned() + &nodes(|x, y| format!("{x},{y},{},0.5,1", value(f, x, y)));
    assert_placed(&folder(rows, &[]).unwrap());
}

#[test]
fn records_of_different_lengths_are_pointed_to_runs() {
    for header in ["a,b,c\n", "x,y,u\n"] {
        let rows = |f: usize| {
            String::from_iter((0..7 + f).map(|k| format!("{}.5,{}.25,{f}.5\n", k * k % 5, (k + f) % 3)))
        };
        assert_refused(folder(|f| header.to_owned() + &rows(f), &[]), "pass --runs");
    }
}
