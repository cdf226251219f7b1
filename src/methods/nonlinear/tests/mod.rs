//! Simulated systems whose equations, eigenvalues or frequencies are known.

mod autoencoder;
mod extended;
mod lando;
mod sindy;

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::SplitMix64;

use crate::analysis::{Analysis, Discovery, Study};
use crate::error::Result;
use crate::linalg::C64;
use crate::progress::Progress;
use crate::settings::Settings;
use crate::source::{Geometry, Grid, InMemory, Layout, Variable};

/// Runs of one system, a column for each frame.
#[derive(Clone)]
struct Data {
    runs: Vec<DMatrix<f64>>,
    times: Vec<f64>,
}

fn lorenz(x: &[f64]) -> Vec<f64> {
    vec![10.0 * (x[1] - x[0]), x[0] * (28.0 - x[2]) - x[1], x[0] * x[1] - 8.0 / 3.0 * x[2]]
}

fn pendulum(x: &[f64]) -> Vec<f64> {
    vec![x[1], -x[0].sin()]
}

fn polynomial(x: &[f64]) -> Vec<f64> {
    vec![-0.1 * x[0], x[0] * x[0] - x[1]]
}

const LORENZ_STARTS: [[f64; 3]; 3] = [[-8.0, 8.0, 27.0], [1.0, 1.0, 1.0], [12.0, -3.0, 35.0]];

impl Data {
    fn at(rate: fn(&[f64]) -> Vec<f64>, start: &[f64], times: Vec<f64>) -> Self {
        let rate = |x: DVector<f64>| DVector::from_vec(rate(x.as_slice()));
        let mut states = vec![DVector::from_column_slice(start)];
        for pair in times.windows(2) {
            let count = ((pair[1] - pair[0]) / 0.005).ceil().min(20.0);
            let h = (pair[1] - pair[0]) / count;
            states.push((0..count as usize).fold(states[states.len() - 1].clone(), |x, _| {
                let k1 = rate(x.clone());
                let k2 = rate(&x + &k1 * (h / 2.0));
                let k3 = rate(&x + &k2 * (h / 2.0));
                let k4 = rate(&x + &k3 * h);
                x + (k1 + (k2 + k3) * 2.0 + k4) * (h / 6.0)
            }));
        }
        Self { runs: vec![DMatrix::from_columns(&states)], times }
    }

    fn solve(rate: fn(&[f64]) -> Vec<f64>, start: &[f64], dt: f64, frames: usize) -> Self {
        Self::at(rate, start, (0..frames).map(|k| k as f64 * dt).collect())
    }

    fn logistic(growth: f64, start: f64) -> Self {
        let values = std::iter::successors(Some(start), |x| Some(growth * x * (1.0 - x))).take(300).collect();
        Self { runs: vec![DMatrix::from_vec(1, 300, values)], times: (0..300).map(f64::from).collect() }
    }

    fn joined(parts: impl IntoIterator<Item = Self>) -> Self {
        let (runs, times): (Vec<_>, Vec<_>) = parts.into_iter().map(|part| (part.runs, part.times)).unzip();
        Self { runs: runs.concat(), times: times.concat() }
    }

    fn map(mut self, map: impl Fn(DMatrix<f64>) -> DMatrix<f64>) -> Self {
        self.runs = self.runs.into_iter().map(map).collect();
        self
    }

    /// With noise of this fraction of each channel's deviation.
    fn noisy(self, fraction: f64, seed: u64) -> Self {
        self.map(|x| {
            let (mut random, sizes) = (SplitMix64::seed_from_u64(seed), x.column_variance().map(f64::sqrt));
            x.map_with_location(|i, _, value| {
                value + fraction * sizes[i] * random.sample::<f64, _>(StandardNormal)
            })
        })
    }

    /// The two channels as the strengths of two waves on a line, over a steady background.
    fn field(self) -> Self {
        let wave = |i: usize, n: usize| (i as f64 * n as f64 * std::f64::consts::TAU / 64.0).sin();
        self.map(|x| {
            DMatrix::from_fn(64, x.ncols(), |i, k| 3.0 + x[(0, k)] * wave(i, 1) + x[(1, k)] * wave(i, 2))
        })
    }

    /// Options are written as `holdout=10`, and parameters as `:degree=3`.
    fn study(&self, options: &str) -> Result<(Study, Settings)> {
        let (points, frames) = (self.runs[0].nrows(), self.times.len());
        let geometry = match points {
            ..=3 => Geometry::Channels(["x", "y", "z"][..points].iter().map(|name| (*name).into()).collect()),
            _ => Geometry::Grid(Grid::row_major(&[points])),
        };
        let mut layout = Layout::new("Simulated", vec![Variable::real("state")], geometry, frames);
        layout.timing.times = Some(self.times.clone());
        layout.breaks =
            (1..self.runs.len()).map(|run| self.runs[..run].iter().map(DMatrix::ncols).sum()).collect();
        let values = vec![DMatrix::from_iterator(points, frames, self.runs.iter().flatten().copied())];
        let mut settings = Settings::default();
        for (name, value) in options.split(' ').filter_map(|word| word.split_once('=')) {
            match name.strip_prefix(':') {
                Some(name) => drop(settings.fit.params.0.insert(name.into(), value.into())),
                None => drop(settings.set(name, value)?),
            }
        }
        Ok((Study::of(Arc::new(InMemory { layout, values }), &settings.read), settings))
    }

    fn fit(&self, options: &str) -> Result<Analysis> {
        self.study(options).and_then(|(mut study, settings)| study.analyse(&settings, &Progress::default()))
    }

    fn equations(&self, options: &str) -> Result<Discovery> {
        self.study(options)
            .and_then(|(mut study, settings)| study.equations(&settings, 0, &Progress::default()))
    }

    fn holdout(&self, options: &str) -> f64 {
        self.fit(options).unwrap().fits()[0].errors().holdout.unwrap()
    }
}

/// How far the nearest of a fit's rates, per unit of time, is from `rate`.
fn distance(analysis: &Analysis, rate: C64) -> f64 {
    let modes = analysis.modes(&analysis.fits()[0]);
    let rates = modes.iter().map(|mode| C64::new(mode.growth_rate, mode.frequency * std::f64::consts::TAU));
    rates.map(|found| (found - rate).norm()).fold(f64::INFINITY, f64::min)
}

fn refusal<T>(result: Result<T>) -> String {
    result.err().unwrap().to_string()
}

#[test]
fn a_field_is_forecast_through_its_leading_coordinates() {
    let field = Data::solve(pendulum, &[2.0, 0.0], 0.1, 401).field();
    let linear = field.holdout("holdout=100 delays=1");
    for method in ["extended", "lando", "sindy"] {
        let error = field.holdout(&format!("holdout=100 method={method}"));
        assert!(error < 0.2 * linear, "{method}: {error} against {linear}");
    }
}

#[test]
fn a_sweep_stays_above_its_bound() {
    let field = Data::solve(pendulum, &[2.0, 0.0], 0.1, 200).field();
    for method in ["extended", "lando", "sindy"] {
        let (mut study, settings) = field.study(&format!("method={method}")).unwrap();
        let points = study.sweep(&settings, 1..=2, &Progress::default()).unwrap().remove(0).ranks;
        assert!(
            points.iter().all(|point| point.error.relative > 0.99 * point.pod_bound.unwrap_or(0.0)),
            "{points:?}"
        );
        assert!(points[1].error.relative < points[0].error.relative, "{points:?}");
    }
}

#[test]
fn a_dictionary_that_is_too_large_is_refused_with_its_size() {
    let short = Data::solve(lorenz, &LORENZ_STARTS[0], 0.01, 40);
    for method in ["extended", "sindy"] {
        let message = refusal(short.fit(&format!("method={method} :degree=5")));
        assert!(message.contains("56 terms in 3 variables, but the data has only 39 steps"), "{message}");
    }
    let message = refusal(short.fit("method=extended :degree=12 delays=6"));
    assert!(message.contains("86,493,225 terms in 18 variables (23.5 GB"), "{message}");
}

#[test]
fn awkward_data_gives_a_model_or_a_message() {
    let swing = Data::solve(pendulum, &[1.0, 0.0], 0.1, 60);
    let cases = [
        swing.clone().map(|x| x * 1e150),
        swing.clone().map(|x| x * 1e-150),
        swing.clone().map(|x| x.insert_row(2, 0.0)),
        swing.clone().map(|x| x.insert_row(2, 7.0)),
        swing.clone().map(|x| x.remove_row(1)),
        swing.clone().map(|x| x.map(|_| 1.0)),
        swing.clone().map(|x| x.map(|_| 1.0)).field(),
        swing.noisy(100.0, 1),
        Data::solve(pendulum, &[1.0, 0.0], 0.1, 2),
        Data::solve(pendulum, &[1.0, 0.0], 0.1, 5),
        Data::solve(pendulum, &[1.0, 0.0], 0.1, 9),
    ];
    for (index, data) in cases.iter().enumerate() {
        for method in [
            "extended",
            "extended :kernel=gaussian",
            "lando",
            "sindy",
            "sindy :solver=l1 :derivative=total-variation",
        ] {
            match data.fit(&format!("forecast=5 method={method}")) {
                Ok(analysis) => assert!(analysis.fits()[0].errors().relative.is_finite(), "{index} {method}"),
                Err(error) => {
                    assert!(index > 4 && !error.to_string().contains("overflow"), "{index} {method}: {error}")
                }
            }
        }
    }
}
