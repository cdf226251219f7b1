//! Inputs that grow between looks, against the same files opened afresh.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tempfile::{TempDir, tempdir};

use crate::analysis::{Analysis, Study};
use crate::progress::Progress;
use crate::reduce::{Canvas, Region};
use crate::settings::Settings;

/// Frame `k` of two waves on an offset, with noise.
fn frame(k: usize, points: usize, noise: f64) -> Vec<f64> {
    let (mut random, t) = (Xoshiro256PlusPlus::seed_from_u64(k as u64), k as f64);
    let value = |x: f64| 3.0 + (0.9 * x - 0.4 * t).cos() + 0.995f64.powf(t) * (0.13 * x + 1.1 * t).sin();
    (0..points).map(|x| value(x as f64) + noise * random.random_range(-1.0..1.0)).collect()
}

fn header(kind: &str, shape: &[usize]) -> Vec<u8> {
    let shape: String = shape.iter().map(|length| format!("{length}, ")).collect();
    let text = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{text:<117}\n").as_bytes()].concat()
}

fn bytes(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn append(path: &Path, bytes: &[u8]) {
    File::options().create(true).append(true).open(path).unwrap().write_all(bytes).unwrap();
}

/// Destroys part of a file, and leaves its length and its time of change as they were.
fn spoil(path: &Path, range: std::ops::Range<usize>) {
    let file = File::options().write(true).open(path).unwrap();
    let modified = file.metadata().unwrap().modified().unwrap();
    file.write_all_at(&vec![0xff; range.len()], range.start as u64).unwrap();
    file.set_modified(modified).unwrap();
}

fn settings(path: &Path, options: &str) -> Settings {
    let mut settings = Settings::new([path]);
    for (name, value) in options.split_whitespace().map(|option| option.split_once('=').unwrap()) {
        settings.set(name, value).unwrap();
    }
    settings
}

struct Watch {
    study: Study,
    settings: Settings,
}

impl Watch {
    fn new(path: &Path, options: &str) -> Self {
        Self {
            study: Study::default().with_preview(),
            settings: settings(path, &format!("follow=on {options}")),
        }
    }

    fn poll(&mut self) -> bool {
        self.study.poll(&Progress::default()).unwrap()
    }

    fn look(&mut self) -> Result<Analysis, String> {
        self.poll();
        self.study.analyse(&self.settings, &Progress::default()).map_err(|error| error.to_string())
    }

    fn frames(&mut self) -> usize {
        self.look().unwrap().layout().frames
    }

    /// Checks the followed fit, its pictures and a probe against a fit of `finished` from scratch.
    #[track_caller]
    fn matches(&mut self, finished: &Path, options: &str) {
        let (followed, progress) = (self.look().unwrap(), Progress::default());
        let batch = Study::default().with_preview().analyse(&settings(finished, options), &progress).unwrap();
        let summary = |analysis: &Analysis| {
            let (fit, dataset, channel) =
                (&analysis.fits[0], &analysis.dataset, &analysis.dataset.channels[0]);
            let counts = [
                analysis.layout().frames,
                fit.rank(),
                fit.delays(),
                dataset.masked(),
                dataset.interpolated(),
            ];
            let errors = fit.errors();
            let mut values =
                vec![errors.relative, errors.mean, errors.variance, channel.range[0], channel.range[1]];
            values
                .extend(fit.singular_values().iter().take(fit.rank()).map(|s| s / fit.singular_values()[0]));
            values.extend(
                analysis.modes(fit).iter().flat_map(|m| [m.frequency, m.growth_rate, m.contribution]),
            );

            let newest = analysis.predicted(0, &[analysis.timeline.length() - 1]);
            let zoom = Region { columns: 1..3, ..Canvas::new(&analysis.layout().geometry).whole() };
            for patch in [channel.preview.as_deref().unwrap(), &channel.patch(&zoom, &progress).unwrap()] {
                values.extend(patch.pictures(&newest)[0].values.iter().flat_map(|z| [z.re, z.im]));
            }
            let figures = channel.detailed(&zoom, 500, &newest, &[1], &progress).unwrap();
            values.extend(figures.iter().flat_map(|picture| &picture.values).map(|z| z.re));
            (counts, values)
        };
        let ((counts, values), (expected_counts, expected)) = (summary(&followed), summary(&batch));
        assert_eq!((counts, values.len()), (expected_counts, expected.len()));
        for (index, (a, b)) in values.iter().zip(&expected).enumerate() {
            let close = (a - b).abs() <= 1e-7 * b.abs().max(1.0) || a == b || (a.is_nan() && b.is_nan());
            assert!(close, "value {index} is {a}, and in the batch fit {b}");
        }
    }
}

/// A folder to follow, and one that gets the same frames and is left whole.
fn folders() -> (TempDir, TempDir) {
    (tempdir().unwrap(), tempdir().unwrap())
}

#[test]
fn a_folder_is_followed_from_empty_and_no_frame_is_read_twice() {
    let picture = |k| {
        let pixels = frame(k, 600, 0.1).iter().map(|value| (40.0 * value) as u8).collect();
        let mut png = std::io::Cursor::new(Vec::new());
        image::GrayImage::from_raw(30, 20, pixels)
            .unwrap()
            .write_to(&mut png, image::ImageFormat::Png)
            .unwrap();
        png.into_inner()
    };
    let array = |k| [header("<f8", &[90, 100]), bytes(&frame(k, 9000, 0.1))].concat();
    let matrix = |k| {
        let row =
            |row: &[f64]| row.iter().map(|value| format!("{value:.5}")).collect::<Vec<_>>().join(" ") + "\n";
        frame(k, 600, 0.1).chunks(30).map(row).collect::<String>().into_bytes()
    };
    type Encode<'a> = &'a dyn Fn(usize) -> Vec<u8>;
    let formats: [(&str, Encode); 3] = [("png", &picture), ("npy", &array), ("txt", &matrix)];
    for (extension, encode) in formats {
        let (live, whole) = folders();
        let mut watch = Watch::new(live.path(), "memory=1MB");
        assert!(watch.look().err().unwrap().contains("no file"));
        for k in 0..20 {
            let (name, bytes) = (format!("f{k}.{extension}"), encode(k));
            let path = live.path().join(&name);
            fs::write(whole.path().join(name), &bytes).unwrap();
            let mut written = 0;
            for end in [0, bytes.len() / 2, bytes.len() - if extension == "png" { 30 } else { 3 }] {
                append(&path, &bytes[written..end]);
                written = end;
                assert_eq!(
                    watch.look().ok().map(|a| a.layout().frames),
                    Some(k).filter(|k| *k > 1),
                    "{extension}"
                );
                assert!(watch.study.waiting().unwrap().contains(&format!("f{k}.")));
            }
            append(&path, &bytes[written..]);
            if k > 0 {
                assert_eq!((watch.frames(), watch.poll(), watch.study.waiting()), (k + 1, false, None));
                spoil(&live.path().join(format!("f{}.{extension}", k - 1)), 0..bytes.len());
            }
        }
        watch.matches(whole.path(), "");
    }
}

#[test]
fn an_array_grows_whether_its_header_leads_or_lags() {
    for (stated, noise) in [(Some(0), 0.1), (Some(1000), 0.0), (None, 0.001)] {
        let folder = tempdir().unwrap();
        let (live, whole) = (folder.path().join("live.npy"), folder.path().join("whole.npy"));
        let (mut watch, mut all) = (Watch::new(&live, ""), Vec::new());
        assert!(watch.look().err().unwrap().contains("no such file"));
        append(&live, &header("<f8", &[stated.unwrap_or(0), 50, 60]));
        assert!(watch.look().err().unwrap().contains("no whole frame"));
        for end in [1, 2, 3, 45, 46, 50] {
            let new: Vec<u8> =
                (all.len() / 24_000..end).flat_map(|k| bytes(&frame(k, 3000, noise))).collect();
            append(&live, &new[..1001]);
            assert!(end == 1 || !watch.poll());
            append(&live, &new[1001..]);
            assert!(watch.poll());
            if stated.is_none() {
                File::options()
                    .write(true)
                    .open(&live)
                    .unwrap()
                    .write_all(&header("<f8", &[end, 50, 60]))
                    .unwrap();
            }
            all.extend(new);
            if end == 1 {
                assert!(watch.look().err().unwrap().contains("needs at least 2"));
            } else {
                assert_eq!(watch.frames(), end);
                spoil(&live, 128..600);
            }
        }
        fs::write(&whole, [header("<f8", &[50, 50, 60]), all].concat()).unwrap();
        watch.matches(&whole, "");
    }
}

#[test]
fn a_matrix_has_time_along_the_axis_that_grows() {
    let folder = tempdir().unwrap();
    let (path, all) =
        (folder.path().join("a.npy"), bytes(&(0..40).flat_map(|k| frame(k, 70, 0.1)).collect::<Vec<_>>()));
    append(&path, &[&header("<f8", &[40, 70]), &all[..560 * 3]].concat());
    let mut watch = Watch::new(&path, "");
    watch.look().unwrap();
    append(&path, &all[560 * 3..]);
    watch.matches(&path, "time-axis=first");
    assert!(watch.look().unwrap().replay().command_line(Some("fit")).contains("--time-axis first"));
}

#[test]
fn an_array_that_is_saved_longer_in_its_last_axis_has_time_there() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.npy");
    let mut watch = Watch::new(&path, "");
    for frames in [30, 40, 41] {
        let all: Vec<Vec<f64>> = (0..frames).map(|k| frame(k, 60, 0.1)).collect();
        let values: Vec<f64> = (0..60).flat_map(|point| all.iter().map(move |frame| frame[point])).collect();
        fs::write(&path, [header("<f8", &[6, 10, frames]), bytes(&values)].concat()).unwrap();
        watch.look().unwrap();
    }
    watch.matches(&path, "time-axis=last");
}

#[test]
fn a_file_that_is_saved_again_with_other_values_is_read_again() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.npy");
    let save = |frames: usize, changed: std::ops::Range<usize>| {
        let value = |k| frame(if changed.contains(&k) { 1000 + k } else { k }, 200, 0.1);
        let all: Vec<f64> = (0..frames).flat_map(value).collect();
        fs::write(&path, [header("<f8", &[frames, 10, 20]), bytes(&all)].concat()).unwrap();
    };
    let mut watch = Watch::new(&path, "");
    for (frames, changed) in [(40, 0..0), (45, 17..18), (46, 17..18)] {
        save(frames, changed);
        watch.matches(&path, "");
    }
}

#[test]
fn a_long_table_waits_for_its_rows_and_a_schedule_may_run_ahead() {
    let folder = tempdir().unwrap();
    let (path, schedule) = (folder.path().join("long.csv"), folder.path().join("times.txt"));
    fs::write(&schedule, (0..60).map(|k| format!("{}\n", 3 * k)).collect::<String>()).unwrap();
    let rows = |k: usize, sites: std::ops::Range<usize>| {
        sites.map(|site| format!("{k},s{site},{:.5}\n", frame(k, 12, 0.01)[site])).collect::<String>()
    };
    append(&path, b"time,site,level\n");
    (0..20).for_each(|k| append(&path, rows(k, 0..12).as_bytes()));
    append(&path, rows(20, 0..5).as_bytes());
    let mut watch = Watch::new(&path, "");
    assert!(watch.frames() == 20 && watch.study.waiting().unwrap().contains("lacks much of level"));
    append(&path, rows(20, 5..12).as_bytes());
    watch.matches(&path, "");
    assert_eq!(watch.study.waiting(), None);
    let timed = Watch::new(&path, &format!("times={}", schedule.display())).look().unwrap();
    assert_eq!((timed.layout().frames, timed.timeline.dt), (21, 3.0));
}

#[test]
fn a_table_takes_each_row_once_it_has_ended() {
    let folder = tempdir().unwrap();
    let (live, whole) = (folder.path().join("live.csv"), folder.path().join("whole.csv"));
    let row = |k: usize| {
        let cell = |(i, value): (usize, &f64)| {
            if i == 1 && k % 97 < 2 { String::new() } else { format!("{value:.6}") }
        };
        let cells: Vec<String> = frame(k, 6, 0.01).iter().enumerate().map(cell).collect();
        format!("{:.1},{}\r\n", k as f64 / 10.0, cells.join(","))
    };
    let write = |text: &str| [&live, &whole].into_iter().for_each(|path| append(path, text.as_bytes()));
    let mut watch = Watch::new(&live, "rank=5 delays=2");
    write("time,a,b,c,d,e,f\r\n");
    assert!(watch.look().is_err());
    let mut rows = 0;
    for end in [30, 31, 400, 486, 487, 488, 600] {
        let text: String = (rows..end).map(row).collect();
        write(&text[..text.len() - 4]);
        assert_eq!(watch.frames(), end - 1);
        write(&text[text.len() - 4..]);
        watch.matches(&whole, "rank=5 delays=2");
        if end >= 400 {
            spoil(&live, 130..250);
        }
        rows = end;
    }
    write("60.0,1,2,x,4,5,6\r\n");
    assert_eq!(watch.frames(), 600);
    assert!(watch.study.waiting().unwrap().contains("line 602"));
}

#[test]
fn masks_gaps_weights_and_odd_values_end_as_in_the_batch_fit() {
    for (kind, parts, scale) in [("<f8", 1, 1.0), ("<c16", 2, 1e-120)] {
        let (live, side) = folders();
        let weights = side.path().join("weights.npy");
        let areas: Vec<f64> = (0..2400).map(|point| f64::from(point % 7)).collect();
        fs::write(&weights, [header("<f8", &[40, 60]), bytes(&areas)].concat()).unwrap();
        let options = format!("rank=5 delays=1 crop=:,1: weights={}", weights.display());
        let mut watch = Watch::new(live.path(), &options);
        for k in 0..24 {
            let mut values = frame(k, 2400 * parts, 0.1);
            for (point, value) in values.chunks_mut(parts).enumerate() {
                // Land, a sensor that starts late, one that dies, and dropouts.
                let missing = point < 70
                    || (point == 100 && k < 4)
                    || (point == 101 && k > 8)
                    || (point + 31 * k) % 211 == 0;
                value.iter_mut().for_each(|value| *value = if missing { f64::NAN } else { *value * scale });
            }
            fs::write(
                live.path().join(format!("f{k}.npy")),
                [header(kind, &[40, 60]), bytes(&values)].concat(),
            )
            .unwrap();
            if k > 5 && k % 5 != 0 {
                watch.matches(live.path(), &options);
            }
        }
    }
}

#[test]
fn frames_out_of_order_and_a_new_recording_start_afresh() {
    let folder = tempdir().unwrap();
    let write = |k: usize, from: usize| {
        let array = [header("<f8", &[50, 50]), bytes(&frame(from, 2500, 0.1))].concat();
        fs::write(folder.path().join(format!("f{k}.npy")), array).unwrap();
    };
    let mut watch = Watch::new(folder.path(), "rank=5");
    (0..14).filter(|k| *k != 11).for_each(|k| write(k, k));
    assert!(watch.look().unwrap().timeline.uneven.is_some());
    write(11, 11);
    watch.matches(folder.path(), "rank=5");
    fs::remove_file(folder.path().join("f0.npy")).unwrap();
    (1..15).for_each(|k| write(k, 2 * k));
    watch.matches(folder.path(), "rank=5");

    watch.settings.set("method", "tensor").unwrap();
    write(15, 30);
    watch.matches(folder.path(), "rank=5 method=tensor");
}

#[test]
fn a_cancelled_update_can_be_repeated() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.npy");
    let add =
        |frames: std::ops::Range<usize>| frames.for_each(|k| append(&path, &bytes(&frame(k, 2500, 0.1))));
    append(&path, &header("<f8", &[20, 50, 50]));
    add(0..12);
    let (mut watch, cancelled) = (Watch::new(&path, ""), Progress::default());
    watch.look().unwrap();
    add(12..20);
    cancelled.cancel();
    assert!(watch.poll() && watch.study.analyse(&watch.settings, &cancelled).is_err());
    watch.matches(&path, "");
}

#[test]
fn a_basis_that_outgrows_the_memory_is_cut_and_says_so() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.npy");
    append(&path, &header("<f8", &[320, 20, 25]));
    let mut watch = Watch::new(&path, "memory=1MB rank=5 delays=1");
    for k in 0..320 {
        append(&path, &bytes(&frame(k, 500, 0.1)));
        if k % 80 == 79 {
            assert!(watch.look().unwrap().dataset.channels[0].frames.coordinates.directions() < 200);
        }
    }
    let followed = watch.look().unwrap();
    let batch = Study::default().analyse(&settings(&path, "rank=5 delays=1"), &Progress::default()).unwrap();
    assert!(followed.choices().iter().any(|choice| choice.contains("cut at 100")));
    assert!((followed.fits[0].errors().relative / batch.fits[0].errors().relative - 1.0).abs() < 1e-3);
    let frequency = |analysis: &Analysis| analysis.modes(&analysis.fits[0])[1].frequency;
    assert!((frequency(&followed) - frequency(&batch)).abs() < 1e-6);
}

#[test]
fn only_one_folder_or_file_can_be_followed() {
    assert!(
        Watch::new("sample:heat".as_ref(), "").look().err().unwrap().contains("--follow needs one folder")
    );
}
