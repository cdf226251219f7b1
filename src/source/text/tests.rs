//! Tables as people save them, against the values that were written.

mod damage;
mod frames;
mod long;
mod options;
mod spellings;

use std::path::Path;

use crate::error::Result;
use crate::source::{Layout, open};
use crate::{Progress, Settings};

/// What was read: each variable's values, frame after frame.
struct Opened {
    layout: Layout,
    values: Vec<Vec<f64>>,
}

/// Writes files and opens those whose names start with `data`. In `options`, `@` is their folder.
fn open_files(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)], options: &[(&str, &str)]) -> Result<Opened> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    let names =
        files.iter().map(|(name, _)| name.as_ref()).filter(|name| name.to_string_lossy().starts_with("data"));
    let mut settings = Settings::new(names.map(|name| folder.path().join(name)));
    for (name, value) in options {
        settings.set(name, &value.replace('@', &format!("{}/", folder.path().display()))).unwrap();
    }
    let source = open(&settings.read, &Progress::default())?;
    let layout = source.layout().clone();
    if let Some(cause) = layout.bad_times {
        return Err(crate::Error::invalid(cause));
    }
    let points = layout.geometry.points();
    let mut values = vec![vec![0.0; points * layout.frames]; layout.variables.len()];
    for (variable, out) in values.iter_mut().enumerate() {
        // In two parts, so that offsets are exercised.
        let (early, late) = out.split_at_mut(points * (layout.frames / 2));
        source.read(variable, 0..points, 0..layout.frames / 2, early)?;
        source.read(variable, 0..points, layout.frames / 2..layout.frames, late)?;
    }
    Ok(Opened { layout, values })
}

fn table(text: &str, options: &[(&str, &str)]) -> Opened {
    open_files(&[("data.csv", text)], options).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[track_caller]
fn assert_refused(result: Result<Opened>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("accepted, instead of: {words}")).to_string();
    assert!(message.contains(words), "{message}");
}

#[track_caller]
fn assert_table_refused(text: &str, words: &str) {
    assert_refused(open_files(&[("data.csv", text)], &[]), words);
}

/// Equal, with missing values in the same places.
#[track_caller]
fn assert_same(values: &[f64], expected: &[f64]) {
    assert_eq!(format!("{values:?}"), format!("{expected:?}"));
}
