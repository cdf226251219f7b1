//! Folders as people leave them.

use tempfile::TempDir;

use super::*;

/// A folder with copies of fixtures under new names.
fn folder<'a>(files: impl IntoIterator<Item = (String, &'a str)>) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, source) in files {
        std::fs::copy(fixture(source), folder.path().join(name)).unwrap();
    }
    folder
}

fn opened(folder: &TempDir) -> Result<Arc<dyn Source>> {
    open_paths([folder.path().into()], "")
}

#[test]
fn notes_and_stray_files_are_left_out() {
    let frames = (0..4).map(|k| (format!("f{k}.bmp"), "bmp/f0.bmp"));
    let others =
        ["._f0.bmp", "README.txt", "background.bmp", "Thumbs.db"].map(|name| (name.into(), "make.py"));
    let source = opened(&folder(frames.chain(others))).unwrap();
    assert_eq!(source.layout().frames, 4);
    assert!(source.layout().choices.concat().ends_with(": background.bmp"));
}

#[test]
fn a_folder_with_one_data_file_opens_it() {
    let folder = folder([("wave.nc".into(), "packed.nc"), ("plot.png".into(), "color/f0.png")]);
    assert_eq!(opened(&folder).unwrap().layout().frames, 8);
    assert!(crate::source::looks_openable(folder.path()));
    assert!(!crate::source::looks_openable(TempDir::new().unwrap().path()));
}

#[test]
fn two_series_are_not_mixed() {
    let folder = folder((0..6).map(|k| (format!("{}{}.npy", ["u", "v"][k % 2], k / 2), "npy/f0.npy")));
    assert!(opened(&folder).err().unwrap().to_string().contains("u*.npy and v*.npy"));
}

#[test]
fn a_hole_is_reported_and_keeps_its_place_in_time() {
    let source = opened(&folder([1, 2, 3, 5, 6].map(|k| (format!("f{k}.npy"), "npy/f0.npy")))).unwrap();
    assert_eq!(source.layout().timing.times, Some(vec![0.0, 1.0, 2.0, 4.0, 5.0]));
    assert!(source.layout().warnings[0].contains("from 3 to 5"));
}

#[test]
fn dates_in_the_names_give_the_times() {
    for (extension, frame) in [("npy", "npy/f0.npy"), ("bmp", "bmp/f0.bmp")] {
        let folder =
            folder(["20240228", "20240229", "20240302"].map(|day| (format!("sst_{day}.{extension}"), frame)));
        assert_eq!(super::dates::ends([folder.path().into()], ""), "2024-02-28 to 2024-03-02");
    }
}

#[test]
fn a_grey_first_frame_does_not_hide_the_colour_of_the_rest() {
    let files = [("0.png".into(), "bmp/f0.bmp"), ("1.png".into(), "color/f1.png")];
    let green = |k, i, j| if k == 0 { wave(k, i, j) } else { 255.0 - wave(k, i, j) };
    assert_shows(&*opened(&folder(files)).unwrap(), 1, 0.5, green);
}

#[test]
fn more_files_than_can_be_open_are_read_in_place() {
    let folder = folder((0..300).map(|k| (format!("f{k}.npy"), "npy/f0.npy")));
    assert_shows(&*open_paths([folder.path().into()], "memory=0").unwrap(), 0, 1e-12, |_, i, j| {
        wave(0, i, j)
    });
}

#[test]
fn a_file_that_shrinks_after_opening_is_an_error() {
    let folder = folder([("wave.npy".into(), "plain.npy")]);
    let source = opened(&folder).unwrap();
    std::fs::write(folder.path().join("wave.npy"), "").unwrap();
    assert!(source.read(0, 0..1, 0..1, &mut [0.0]).unwrap_err().to_string().contains("ends before"));
}

#[test]
fn a_temporary_disk_without_room_is_named() {
    let message = crate::source::bytes::Room::new(0).take_disk(u64::MAX / 2).unwrap_err().to_string();
    assert!(message.contains("temporary disk is full") && message.contains("TMPDIR"), "{message}");
}

#[test]
fn negative_numbers_and_dates_keep_their_order() {
    for names in
        [["t-0.2", "t-0.1", "t0.0", "t0.1"], ["30-01-2024", "31-01-2024", "01-02-2024", "02-02-2024"]]
    {
        let source = opened(&folder(names.map(|name| (format!("{name}.bmp"), "bmp/f0.bmp")))).unwrap();
        let order = format!(
            "the files are taken in the order {}.bmp, {}.bmp, …, {}.bmp",
            names[0], names[1], names[3]
        );
        assert_eq!((source.layout().frames, source.layout().choices.last()), (4, Some(&order)));
    }
}
