//! Whole exports of simulated data, read back with another library.

mod rebuild;
mod safety;

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use nalgebra::DMatrix;

use super::*;
use crate::linalg::C64;
use crate::source::{Geometry, Grid, InMemory, Layout, Variable};

/// A damped travelling wave, at point `j` of frame `k`.
pub fn wave(j: usize, k: usize) -> f64 {
    (-0.005 * k as f64).exp() * (TAU * j as f64 / 64.0 - 0.1 * PI * k as f64).cos()
}

/// 40 frames of the named variables; `value` takes the variable, the point and the frame.
pub fn data(geometry: Geometry, names: &[&str], value: impl Fn(usize, usize, usize) -> f64) -> InMemory {
    let values =
        (0..names.len()).map(|v| DMatrix::from_fn(geometry.points(), 40, |j, k| value(v, j, k))).collect();
    let variables = names.iter().copied().map(Variable::real).collect();
    InMemory { layout: Layout::new("test", variables, geometry, 40), values }
}

pub fn field(value: impl Fn(usize, usize) -> f64) -> InMemory {
    data(Geometry::Grid(Grid::row_major(&[4, 16])), &["u"], |_, j, k| value(j, k))
}

/// `options` are `name=value`, separated by spaces.
pub fn analyse(source: InMemory, options: &str) -> (Study, Analysis) {
    let mut settings = Settings::default();
    for (name, value) in options.split_whitespace().filter_map(|option| option.split_once('=')) {
        settings.set(name, value).unwrap();
    }
    let mut study = Study::of(Arc::new(source), &settings.read);
    let analysis = study.analyse(&settings, &Progress::default()).unwrap();
    (study, analysis)
}

fn request(folder: &Path, existing: Existing) -> Request {
    Request { folder: folder.into(), reconstruction: true, existing }
}

fn exported(source: InMemory, options: &str) -> tempfile::TempDir {
    let (folder, (mut study, analysis)) = (tempfile::tempdir().unwrap(), analyse(source, options));
    export(&mut study, &analysis, &request(folder.path(), Existing::Keep), &Progress::default()).unwrap();
    folder
}

/// The shape and the values of an array, real or complex.
fn load(folder: &Path, name: &str) -> (Vec<u64>, Vec<C64>) {
    let bytes = std::fs::read(folder.join(format!("{name}.npy"))).unwrap();
    let array = npyz::NpyFile::new(&bytes[..]).unwrap();
    let (shape, parts) = (array.shape().to_vec(), if array.dtype().descr().contains("c16") { 2 } else { 1 });
    let numbers: Vec<f64> =
        bytemuck::pod_collect_to_vec(&bytes[bytes.len() - 8 * parts * array.len() as usize..]);
    (shape, numbers.chunks(parts).map(|z| C64::new(z[0], z.get(1).copied().unwrap_or(0.0))).collect())
}

/// Everything below a folder; a folder's own content is empty.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        all.extend(path.is_dir().then(|| contents(&path)).into_iter().flatten());
        all.insert(path.clone(), std::fs::read(path).unwrap_or_default());
    }
    all
}
