//! Damaged files give one printable line or a consistent layout, and never a panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::frames::nodes;
use super::spellings::CLEAN;
use super::*;

fn valid_files() -> Vec<String> {
    vec![
        CLEAN.into(),
        "Title\nDate;Time;a\n;;m\n31.01.2024;23:00;5,5\n01.02.2024;00:00;7\n01.02.2024;01:00;6\nTotal;;18\n"
            .into(),
        "t,site,u\n0,A,1\n0,B,2\n1,A,3\n1,B,4\n2,A,5\n2,B,7\n".into(),
        "x,0,0.5,1,1.5,2\n0,1,2,5,4,1\n1,3,1,2,2,6\n2,7,1,8,2,8\n".into(),
        "year,month,a\n2020,1,5\n2020,2,7\n".into(),
        "0\n1\n2\n3.5\n".into(),
        nodes(|x, y| format!("{x} {y} 1.5 2.5")),
        "#DaVis 8 2D-vector \"mm\"\n".to_owned() + &nodes(|x, y| format!("{x}\t{y}\t1,5\t0")),
        "VARIABLES=\"X\", \"Y\", \"U\", \"CHC\"\n".to_owned() + &nodes(|x, y| format!("{x}, {y}, 1.5, 1")),
    ]
}

const PIECES: [&str; 22] = [
    "", "", "", ",", ";", "\t", " ", "\n", "\r", "\"", ".", "-", ":", "/", "é", "\x1b[2J", "nan", "1e999",
    "#", "9", "t", ",,,,\n",
];
const OPTIONS: [(&str, &str); 10] = [
    ("header", "auto"),
    ("header", "none"),
    ("header", "2"),
    ("time-axis", "last"),
    ("time-column", "1"),
    ("var", "2"),
    ("decimal", "comma"),
    ("times", "@side.txt"),
    ("control", "@side.txt"),
    ("weights", "@side.txt"),
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_edit_is_read_or_refused(
        valid in select(valid_files()),
        edits in prop::collection::vec((any::<Index>(), 0..12usize, select(&PIECES[..])), 1..5),
        option in select(&OPTIONS[..]),
        place in 0..3usize,
    ) {
        let mut bytes = valid.clone().into_bytes();
        for (at, length, piece) in edits {
            let start = at.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length * length / 8), piece.bytes());
        }
        let (damaged, valid) = (&bytes[..], valid.as_bytes());
        let files = match place {
            _ if option.1.starts_with('@') => vec![("data.txt", CLEAN.as_bytes()), ("side.txt", damaged)],
            0 => vec![("data0.txt", damaged), ("data1.txt", valid)],
            1 => vec![("data0.txt", valid), ("data1.txt", damaged)],
            _ => vec![("data.txt", damaged)],
        };
        match open_files(&files, &[option]) {
            Err(error) => prop_assert_eq!(crate::text::printable(&error.to_string()), error.to_string()),
            Ok(Opened { layout, .. }) => {
                prop_assert!(layout.frames > 0 && layout.geometry.points() > 0);
                let rising = |times: Vec<f64>| times.len() == layout.frames && times.is_sorted_by(|a, b| a < b);
                prop_assert!(layout.timing.times.clone().is_none_or(rising));
            }
        }
    }

    #[test]
    fn a_spoiled_cell_is_reported_on_its_line(row in 0..30usize, column in 0..3usize, junk in select(&["x7", "1.2.3", "4e", "5 6", "7,7"][..])) {
        let cell = |k: usize, c: usize| if (k, c) == (row, column) { junk.into() } else { format!("{}.5", k + c * (k % 7)) };
        let text: String = (0..30).map(|k| format!("{},{},{}\n", cell(k, 0), cell(k, 1), cell(k, 2))).collect();
        let message = open_files(&[("data.csv", format!("t,a,b\n{text}"))], &[]).err().map(|error| error.to_string());
        let line = format!("line {}", row + 2);
        prop_assert!(message.as_ref().is_some_and(|message| message.contains(&line)), "{message:?}");
    }
}
