//! Files from their real producers, written by `tests/fixtures/arrays/make.py`.

mod damage;
mod dates;
mod ends;
mod folders;
mod formats;
pub mod frames;
mod options;

use std::path::PathBuf;
use std::sync::Arc;

use super::{Geometry, Source};
use crate::{Progress, Result, Settings};

fn fixture(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/arrays").join(name)
}

/// Inputs with options such as `var=u runs=on`.
fn settings(paths: impl IntoIterator<Item = PathBuf>, options: &str) -> Settings {
    let mut settings = Settings::new(paths);
    for (name, value) in options.split_whitespace().filter_map(|option| option.split_once('=')) {
        settings.set(name, value).unwrap();
    }
    settings
}

fn open_paths(paths: impl IntoIterator<Item = PathBuf>, options: &str) -> Result<Arc<dyn Source>> {
    super::open(&settings(paths, options).read, &Progress::default())
}

fn open(names: &str, options: &str) -> Arc<dyn Source> {
    open_paths(names.split(' ').map(fixture), options).unwrap_or_else(|error| panic!("{names}: {error}"))
}

fn refusal(names: &str, options: &str) -> String {
    open_paths(names.split(' ').map(fixture), options).err().unwrap().to_string()
}

fn phase(frame: usize, row: usize, column: usize) -> f64 {
    0.9 * column as f64 + 0.4 * row as f64 - 0.5 * frame as f64
}

fn wave(frame: usize, row: usize, column: usize) -> f64 {
    120.0 + 100.0 * phase(frame, row, column).cos()
}

/// All columns of a variable.
fn values(source: &dyn Source, variable: usize) -> Vec<f64> {
    let layout = source.layout();
    let points = layout.geometry.points();
    let mut out = vec![-1.0; points * layout.frames * layout.variables[variable].parts()];
    source.read(variable, 0..points, 0..layout.frames, &mut out).unwrap();
    out
}

/// The point that a picture of the source shows in each row and column, from the top left.
fn pixels(source: &dyn Source) -> Vec<(usize, usize, usize)> {
    let Geometry::Grid(grid) = &source.layout().geometry else { panic!("not a grid") };
    let [y, x] = &grid.axes[..] else { panic!("not a picture") };
    assert_eq!((y.length, x.length), (5, 7));
    let rises = |axis: &super::Axis| axis.coordinates.as_ref().map(|at| at[0] < at[1]);
    let pixel = |point| {
        let row = if rises(y) == Some(true) { 4 - y.index(point) } else { y.index(point) };
        (point, row, if rises(x) == Some(false) { 6 - x.index(point) } else { x.index(point) })
    };
    (0..35).map(pixel).collect()
}

/// Checks each column of a variable as a picture. NaN is expected where `expected` gives it.
fn assert_shows(
    source: &dyn Source,
    variable: usize,
    tolerance: f64,
    expected: impl Fn(usize, usize, usize) -> f64,
) {
    let format = &source.layout().format;
    for (frame, values) in values(source, variable).chunks(35).enumerate() {
        for (point, row, column) in pixels(source) {
            let (found, expected) = (values[point], expected(frame, row, column));
            let agree = (found - expected).abs() <= tolerance || (found.is_nan() && expected.is_nan());
            assert!(agree, "{format}: frame {frame}, row {row}, column {column}: {found}, not {expected}");
        }
    }
}
