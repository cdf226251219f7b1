//! One table with a frame in each row or column.

use super::*;
use crate::source::Geometry;

pub const CLEAN: &str = "t,a,b\n0,1234.5,-2\n0.5,0.25,4\n1,-3.5,6.75\n1.5,8,1\n";
const VALUES: [f64; 8] = [1234.5, -2.0, 0.25, 4.0, -3.5, 6.75, 8.0, 1.0];

#[test]
fn every_spelling_gives_the_clean_table() {
    let each_line =
        |edit: fn(&str) -> String| CLEAN.lines().map(|line| edit(line) + "\n").collect::<String>();
    let body = CLEAN.split_once('\n').unwrap().1;
    let spellings = [
        CLEAN.into(),
        CLEAN.trim_end().into(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n \n,,\n"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', ", "),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', " ").replace('.', ","),
        CLEAN.replace(',', ";").replace('.', ",").replace("1234", "1.234"),
        CLEAN.replace("1234.5", "\"1,234.5\""),
        CLEAN.replace("1234.5", "1.2345D+03").replace('-', "−"),
        CLEAN.to_uppercase().replace("A,B", "a,b"),
        each_line(|line| format!("{line},")),
        each_line(|line| format!("\"{}\"", line.replace(',', "\", \""))),
        each_line(|line| format!("\"{}\"", line.replace(',', "\",\"").replace('.', ","))),
        each_line(|line| format!("{line},{}", if line.starts_with('t') { "note" } else { "Site 1" })),
        format!("\u{feff}{CLEAN}"),
        format!("sep=,\n{CLEAN}"),
        format!("```csv\n{CLEAN}```\n"),
        format!("# made on Monday, at noon, by the logger\n# {CLEAN}"),
        format!("# t,a,b\n{}", body.replace(',', " ")),
        format!("Wind tunnel, run 3,\n\nExported,2024-01-31,\nRate,100,Hz\n\n{CLEAN}"),
        format!(",Probes,\n{CLEAN}"),
        format!("t,a,b\ns,m/s,-\n{body}"),
        format!("t (s) a [m] b [m]\n{}", body.replace(',', " ")),
        format!("t,\"a\n(m)\",\"b\n(m)\"\n{body}"),
        format!("{CLEAN}Mean,309.8,2.4\nSD,616.5,3.8\n"),
        format!("{CLEAN},309.8,2.4\n"),
        CLEAN.replace("\n1,", "\nt,a,b\n1,"),
        format!("{CLEAN}\nTotal,1239.25,9.75\nEnd of data\n"),
        "t,a,b\n1.5,8,1\n1,-3.5,6.75\n0.5,0.25,4\n0,1234.5,-2\n".into(),
        ",a,t,b\n0,1234.5,0,-2\n1,0.25,0.5,4\n2,-3.5,1,6.75\n3,8,1.5,1\n".into(),
        "\"t\" \"a\" \"b\"\n\"1\" 0 1234.5 -2\n\"2\" 0.5 0.25 4\n\"3\" 1 -3.5 6.75\n\"4\" 1.5 8 1\n".into(),
    ];
    for text in spellings {
        let Opened { layout, values } = table(&text, &[]);
        assert_eq!(layout.names(), ["a", "b"], "{text}");
        assert_eq!(layout.timing.times, Some(vec![0.0, 0.5, 1.0, 1.5]), "{text}");
        assert_eq!(values[0], VALUES, "{text}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(open_files(&[("data.TXT", utf16)], &[]).unwrap().values[0], VALUES);
    assert_eq!(table(body, &[]).values[0], VALUES);
}

#[test]
fn empty_cells_are_missing_values() {
    let opened = table("a,b\n,1.5\nNaN,#N/A\n#N/A,2\n3.5,\n", &[]);
    assert_same(&opened.values[0], &[f64::NAN, 1.5, f64::NAN, f64::NAN, f64::NAN, 2.0, 3.5, f64::NAN]);
}

#[test]
fn dates_become_elapsed_time() {
    let cases = [
        ("date,a\n2024-02-28,5\n2024-02-29,7\n2024-03-01,6\n", "days"),
        ("date,a\n20240228,5\n20240229,7\n20240301,6\n", "days"),
        ("year,month,day,a\n2024,2,28,5\n2024,2,29,7\n2024,3,1,6\n", "days"),
        ("Date;Time;a\n31.01.2024;23:00;5\n01.02.2024;00:00;7\n01.02.2024;01:00;6\n", "hours"),
        ("when a\n2024-01-31 23:59:00 5\n2024-02-01 00:00:00 7\n2024-02-01 00:01:00 6\n", "minutes"),
        ("a,clock\n5,11:59:59 PM\n7,12:00:00 AM\n6,12:00:01 AM\n", "s"),
        ("time_ms,a\n0,5\n1,7\n2,6\n", "ms"),
    ];
    for (text, unit) in cases {
        let Opened { layout, values } = table(text, &[]);
        assert_eq!(
            (layout.timing.times, layout.timing.unit),
            (Some(vec![0.0, 1.0, 2.0]), Some(unit.into())),
            "{text}"
        );
        assert_eq!(values[0], [5.0, 7.0, 6.0], "{text}");
    }
}

#[test]
fn what_is_ambiguous_names_the_option_that_settles_it() {
    let cases: [(_, _, _, &[f64]); 5] = [
        (
            "d,a\n01/02/2024,5\n01/03/2024,7\n01/04/2024,6\n",
            "line 2: the date is 2024-02-01 with --date-order dmy",
            ("date-order", "mdy"),
            &[5.0, 7.0, 6.0],
        ),
        (
            "a;b\n987;2\n1.234;1\n",
            "line 3, column \"a\": \"1.234\" is 1.234 with --decimal point",
            ("decimal", "comma"),
            &[987.0, 2.0, 1234.0, 1.0],
        ),
        ("1,5\n3,25\n2,5\n", "--decimal comma", ("decimal", "comma"), &[1.5, 3.25, 2.5]),
        ("0,1\n-0.5,0.5\n0.5,2.5\n", "--header none", ("header", "1"), &[-0.5, 0.5, 0.5, 2.5]),
        ("0 3\n1 2\n3 4\n4 1\n7 5\n", "--time-column 1", ("time-column", "1"), &[3.0, 2.0, 4.0, 1.0, 5.0]),
    ];
    for (text, message, option, values) in cases {
        assert_table_refused(text, message);
        assert_eq!(table(text, &[option]).values[0], values);
    }
}

#[test]
fn faults_are_refused_with_their_place() {
    assert_table_refused(&CLEAN.replace("0.25,", ""), "line 3: 2 cells, but the other rows have 3");
    assert_table_refused(&CLEAN.replace(",-2", ",-2,7"), "line 2: 4 cells");
    assert_table_refused(&CLEAN.replace("\n1,", "\n0.5,"), "line 4: the time (0.5) repeats that of line 3");
    assert_table_refused(&CLEAN.replace("\n1,", "\n0.2,"), "line 4: the time (0.2) is out of order");
    assert_table_refused(&CLEAN.replace("\n1,", "\n,"), "line 4: column \"t\" has no value");
    assert_table_refused(
        &CLEAN.replace("1234.5", "about 12"),
        "line 2, column \"a\": \"about 12\" is not a number",
    );
    assert_table_refused(&CLEAN.replace("\n0,", "\nabout 0,"), "line 2, column \"t\"");
    assert_table_refused(&CLEAN.replace("\n1.5,", "\nabout 1.5,"), "line 5, column \"t\"");
    assert_table_refused(&CLEAN.repeat(2), "line 7: the time (0) is out of order");
    assert_table_refused(
        "t,a,b\n0,1 V,2\n1,2 V,4\n2,3 V,1\n",
        "line 2: \"1 V\" in column \"a\" is not a number",
    );
    assert_table_refused("t,a\n0,1,3,5\n0,2,4,25\n0,3,2,75\n", "line 1 names 2 columns, but the rows have 4");
    assert_table_refused("t,a,b\n", "no rows of numbers");
}

#[test]
fn a_state_named_x_and_y_stays_data_and_var_picks_columns() {
    let text = "x,y,T\n1,2,20.5\n0.5,3,19\n2,1,22\n";
    assert_eq!(
        table(text, &[]).layout.geometry,
        Geometry::Channels(vec!["x".into(), "y".into(), "T".into()])
    );
    assert_eq!(table(text, &[("var", "T,X")]).values[0], [20.5, 1.0, 19.0, 0.5, 22.0, 2.0]);
    assert_refused(open_files(&[("data.csv", text)], &[("var", "q")]), "the columns are x, y, T");
}

fn wide_value(frame: usize, point: usize) -> f64 {
    ((frame * 7 + point * point * 13) % 101) as f64 + 0.25
}

fn row(cells: impl Iterator<Item = f64>) -> String {
    cells.map(|value| value.to_string()).collect::<Vec<_>>().join(",") + "\n"
}

#[test]
fn a_wide_table_is_a_field_whichever_way_time_runs() {
    let expected: Vec<f64> = (0..60).map(|i| wide_value(i / 12, i % 12)).collect();
    let frame = |f: usize| row((0..12).map(|p| wide_value(f, p)));
    let point = |p: usize| row((0..5).map(|f| wide_value(f, p)));
    let (positions, times) = (row((0..12).map(|p| p as f64 / 4.0)), row((0..5).map(|f| f as f64 / 2.0)));
    let numbered = row((0..12).map(f64::from));
    let cases: [(String, &[_], bool); 6] = [
        ((0..5).map(frame).collect(), &[], false),
        (numbered.clone() + &(0..5).map(frame).collect::<String>(), &[], false),
        (
            format!(",{numbered}") + &(0..5).map(|f| format!("{f},{}", frame(f))).collect::<String>(),
            &[],
            false,
        ),
        (
            format!("t,{positions}")
                + &(0..5).map(|f| format!("{},{}", f as f64 / 2.0, frame(f))).collect::<String>(),
            &[],
            true,
        ),
        (format!("x,{times}") + &(0..12).map(|p| format!("{p},{}", point(p))).collect::<String>(), &[], true),
        ((0..12).map(point).collect(), &[("time-axis", "last")], false),
    ];
    for (text, options, timed) in cases {
        let Opened { layout, values } = table(&text, options);
        assert!(matches!(layout.geometry, Geometry::Grid(_)), "{text}");
        assert_eq!(values[0], expected, "{text}");
        assert_eq!(layout.timing.times, timed.then(|| vec![0.0, 0.5, 1.0, 1.5, 2.0]), "{text}");
        assert_eq!(table(&text, &[options, &[("shape", "3x4")]].concat()).layout.geometry.shape(), [3, 4]);
    }
}

#[test]
fn a_table_of_many_blocks_keeps_its_order_and_line_numbers() {
    let lines = (0..60_000).map(|k| format!("{k},{},{}\r\n", wide_value(k, 1), wide_value(k, 2)));
    let text = format!("t,a,b\r\n{}", lines.collect::<String>());
    let expected: Vec<f64> = (0..120_000).map(|i| wide_value(i / 2, 1 + i % 2)).collect();
    assert!(table(&text, &[("memory", "300kB")]).values[0] == expected);
    assert_table_refused(
        &text.replace("\n50000,", "\n50000,x").replace("\n59000,", "\n59000,y"),
        "line 50002,",
    );
}

#[test]
fn a_counter_of_any_name_is_no_channel() {
    let rows: String =
        (0..8).map(|k| format!("{},{},{},{}\n", k + 1, 0.5 * k as f64, k * k, 3 - k)).collect();
    let text = format!("Sweep #,time,a,b\n{rows}");
    assert_eq!(table(&text, &[]).layout.names(), ["a", "b"]);
    assert_eq!(table(&text, &[("var", "Sweep #")]).layout.names(), ["Sweep #"]);
    let shuffled = ",time,site,value\n3,1,b,4\n0,0,a,1\n2,1,a,3\n1,0,b,2\n";
    assert_eq!(table(shuffled, &[]).values, [[2.0, 1.0, 4.0, 3.0]]);
}

#[test]
fn a_clock_of_two_parts_says_how_it_is_read() {
    let choices = table("Time,a\n00:00,1\n00:05,4\n00:10,2\n", &[]).layout.choices.concat();
    assert!(choices.contains("hours:minutes") && choices.contains("--time-unit s"), "{choices}");
}

#[test]
fn the_habits_of_instruments_give_the_clean_result() {
    let clean = table(CLEAN, &[]).values;
    let rows = |row: fn(&str, &str, &str) -> String| {
        let cells = CLEAN.lines().skip(1).map(|line| Vec::from_iter(line.split(',')));
        String::from_iter(cells.map(|cells| row(cells[0], cells[1], cells[2]) + "\n"))
    };
    for text in [
        format!("# Time\n{}", rows(|t, a, b| format!("{t} ({a} {b})"))),
        format!("Time A,A,Time B,B\n{}", rows(|t, a, b| format!("{t},{a},{t},{b}"))),
        format!("X_Value\tV0\tV1\tComment\n{}", rows(|t, a, b| format!("{t}\t{a}\t{b}"))),
    ] {
        assert_eq!(table(&text, &[]).values, clean, "{text}");
    }
    let events = format!("t,a,b,End\n{}2,,,Logged\n", rows(|t, a, b| format!("{t},{a},{b},")));
    assert_eq!(table(&events, &[("var", "a,b")]).values[0][..8], clean[0]);
}
