//! `--times`, `--control` and `--weights`.

use super::spellings::CLEAN;
use super::*;

fn with(option: &str, name: &str, content: impl AsRef<[u8]>) -> Result<Opened> {
    open_files(&[("data.csv", CLEAN.as_bytes()), (name, content.as_ref())], &[(option, &format!("@{name}"))])
}

fn npy(shape: &str, fortran: bool, values: &[f64]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header =
        format!("{:<117}\n", format!("{{'descr': '<f8', 'fortran_order': {order}, 'shape': ({shape}), }}"));
    let values = values.iter().flat_map(|value| value.to_le_bytes());
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(header.bytes()).chain(values).collect()
}

#[test]
fn times_come_from_a_column_a_row_or_an_array() {
    let expected = vec![0.0, 0.05, 0.1, 0.25];
    let texts = [
        "0\n0.05\n0.1\n0.25\n",
        "0\n0,05\n0,1\n0,25\n",
        "0, 0.05, 0.1, 0.25",
        "frame,Time (s)\n1,0\n2,0.05\n3,0.1\n4,0.25\n",
        "a.png 0\nb.png 0.05\nc.png 0.1\nd.png 0.25\n",
        "10:00:00.00\n10:00:00.05\n10:00:00.10\n10:00:00.25\n",
    ];
    for text in texts {
        let times = with("times", "times.log", text).unwrap().layout.timing.times.unwrap();
        assert!(times.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-9), "{text}");
    }
    assert_eq!(
        with("times", "t.npy", npy("4,", false, &expected)).unwrap().layout.timing.times,
        Some(expected)
    );
    assert_refused(
        with("times", "t.txt", "0\n1\n2\n"),
        "t.txt: the file holds 3 times, but the data has 4 frames",
    );
    assert_refused(with("times", "t.txt", "0\n1\n1\n2\n"), "line 3: the time (1) repeats");
    assert_refused(with("times", "t.txt", "3\n2\n1\n0\n"), "the times fall");
}

#[test]
fn control_inputs_are_not_channels_and_may_outlast_the_data() {
    let Opened { layout, .. } = table(CLEAN, &[("control", "b")]);
    assert_eq!(layout.names(), ["a"]);
    assert_eq!(layout.controls.unwrap().values.as_slice(), [-2.0, 4.0, 6.75, 1.0]);

    let longer = with("control", "u.csv", "t,heater\n0,on\n0.5,on\n1,off\n1.5,off\n2,on\n")
        .unwrap()
        .layout
        .controls
        .unwrap();
    assert_eq!(
        (longer.names, longer.values.as_slice()),
        (vec!["heater".into()], &[1.0, 1.0, 0.0, 0.0, 1.0][..])
    );
    let pairs = [1.0, 5.0, 0.0, 6.0, 3.0, 2.0, 2.0, 8.0];
    for file in [npy("4, 2", false, &pairs), npy("2, 4", true, &pairs)] {
        assert_eq!(with("control", "u.npy", file).unwrap().layout.controls.unwrap().values.as_slice(), pairs);
    }
    assert_refused(with("control", "u.csv", "1\n0\n"), "2 rows of control inputs, but the data has 4 frames");
    assert_refused(
        with("control", "u.csv", "t,u\n0,1\n0.1,0\n0.2,1\n0.3,1\n0.4,0\n"),
        "line 3: the time is not that of frame 1",
    );
    assert_refused(open_files(&[("data.csv", CLEAN)], &[("control", "@gone.csv")]), "no such file");
}

#[test]
fn weights_follow_the_points_of_a_frame() {
    // In Fortran order a frame of 2 × 3 is stored column by column.
    let data = npy("4, 2, 3", true, &[1.0; 24]);
    for (name, file) in [
        ("w.csv", b"1,2,7\n4,5.5,6\n".to_vec()),
        ("w.npy", npy("2, 3", false, &[1.0, 2.0, 7.0, 4.0, 5.5, 6.0])),
    ] {
        let opened =
            open_files(&[("data.npy", &data), (name, &file)], &[("weights", &format!("@{name}"))]).unwrap();
        assert_eq!(opened.layout.weights, Some(vec![1.0, 4.0, 2.0, 5.5, 7.0, 6.0]));
    }
    assert_refused(with("weights", "w.txt", "1\n2\n3\n"), "match neither a frame (2)");
    assert_refused(with("weights", "w.txt", "1\n-2\n"), "not negative");
}
