//! Simulated data and shorthands, for the tests of every layer.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::analysis::{Analysis, Mode, Study};
use crate::error::Result;
use crate::linalg::C64;
use crate::progress::Progress;
use crate::settings::Settings;
use crate::source::{Geometry, Grid, InMemory, Layout, Source, Variable};

/// `value(x, frame)` at points spread over one period.
pub fn field(points: usize, frames: usize, value: impl Fn(f64, f64) -> f64) -> DMatrix<f64> {
    DMatrix::from_fn(points, frames, |j, k| value(TAU * j as f64 / points as f64, k as f64))
}

/// A travelling wave of 5 Hz with a growth rate of −0.5.
pub fn wave(x: f64, t: f64) -> f64 {
    (-0.5 * t).exp() * (x - 5.0 * TAU * t).cos()
}

pub fn noisy(values: DMatrix<f64>, deviation: f64, seed: u64) -> DMatrix<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    values.map(|value| value + deviation * random.sample::<f64, _>(StandardNormal))
}

#[derive(Clone)]
pub struct Data {
    pub layout: Layout,
    pub values: DMatrix<f64>,
}

impl Data {
    pub fn new(values: DMatrix<f64>) -> Self {
        let geometry = match values.nrows() {
            rows @ ..=3 => {
                Geometry::Channels(["a", "b", "c"][..rows].iter().map(|name| (*name).into()).collect())
            }
            rows => Geometry::Grid(Grid::row_major(&[rows])),
        };
        Self { layout: Layout::new("simulated", vec![Variable::real("u")], geometry, values.ncols()), values }
    }

    /// Complex frames, from `value(x, frame)`.
    pub fn complex(points: usize, frames: usize, value: impl Fn(f64, f64) -> C64) -> Self {
        let part = |x, column: f64| {
            let z = value(x, (column / 2.0).floor());
            if column % 2.0 == 0.0 { z.re } else { z.im }
        };
        let mut data = Self::new(field(points, 2 * frames, part));
        (data.layout.frames, data.layout.variables[0].complex) = (frames, true);
        data
    }

    pub fn source(&self) -> Arc<dyn Source> {
        Arc::new(InMemory { layout: self.layout.clone(), values: vec![self.values.clone()] })
    }

    pub fn study(&self, options: &str) -> (Study, Settings) {
        let settings = settings(options);
        (Study::of(self.source(), &settings.read), settings)
    }

    pub fn try_fit(&self, options: &str) -> Result<Analysis> {
        let (mut study, settings) = self.study(options);
        study.analyse(&settings, &Progress::default())
    }

    #[track_caller]
    pub fn fit(&self, options: &str) -> Analysis {
        self.try_fit(options).unwrap_or_else(|error| panic!("{options}: {error}"))
    }

    #[track_caller]
    pub fn refusal(&self, options: &str) -> String {
        self.try_fit(options).err().unwrap().to_string()
    }
}

pub fn modes(analysis: &Analysis) -> Vec<Mode> {
    analysis.modes(&analysis.fits()[0])
}

pub fn error(analysis: &Analysis) -> f64 {
    analysis.fits()[0].errors().relative
}

/// The positive frequencies, rising.
pub fn frequencies(analysis: &Analysis) -> Vec<f64> {
    let mut frequencies: Vec<f64> =
        modes(analysis).iter().map(|mode| mode.frequency).filter(|f| *f > 0.0).collect();
    frequencies.sort_by(f64::total_cmp);
    frequencies
}

#[track_caller]
pub fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let near =
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "{found:?} is not within {tolerance} of {expected:?}");
}

/// Settings for a built-in sample, with options written as for [`settings`].
pub fn sample(name: &str, options: &str) -> Settings {
    let mut settings = settings(options);
    settings.read.inputs = vec![format!("sample:{name}").into()];
    settings
}

/// `options` are written `name=value`, with spaces between them; a capital marks a method's parameter.
pub fn settings(options: &str) -> Settings {
    let (mut settings, mut params) = (Settings::default(), Vec::new());
    for option in options.split_whitespace() {
        match option.split_once('=').unwrap_or((option, "on")) {
            _ if option.starts_with(char::is_uppercase) => params.push(option.to_lowercase()),
            (name, value) => drop(settings.set(name, value).unwrap()),
        }
    }
    settings.set("param", &params.join(" ")).unwrap();
    settings
}

/// A source that counts the values read from it.
pub struct Counted(pub Arc<dyn Source>, pub AtomicUsize);

impl Source for Counted {
    fn layout(&self) -> &Layout {
        self.0.layout()
    }

    fn read(
        &self,
        variable: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
    ) -> Result<()> {
        self.1.fetch_add(out.len(), Relaxed);
        self.0.read(variable, points, frames, out)
    }
}
