//! The methods that make a pass of their own, checked on whole fields.

mod compressed;
mod tensor;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::analysis::{Analysis, Study};
use crate::linalg::{C64, CMatrix, CVector};
use crate::progress::Progress;
use crate::reduce::{Canvas, Region};
use crate::settings::Settings;
use crate::source::{Geometry, Grid, InMemory, Layout, Variable};
use crate::testing::Counted;

struct Bench {
    source: Arc<Counted>,
    study: Study,
}

impl Bench {
    fn new(grid: &Grid, values: &DMatrix<f64>) -> Self {
        let layout = Layout::new("", vec![Variable::real("u")], Geometry::Grid(grid.clone()), values.ncols());
        Self::of(InMemory { layout, values: vec![values.clone()] })
    }

    fn of(frames: InMemory) -> Self {
        let source = Arc::new(Counted(Arc::new(frames), AtomicUsize::new(0)));
        let mut study = Study::of(source.clone(), &Default::default());
        study.preview = true;
        Self { study, source }
    }

    /// Options are written `name=value`, with spaces between.
    fn settings(options: &str) -> Settings {
        let mut settings = Settings::default();
        for (name, value) in options.split_whitespace().map(|option| option.split_once('=').unwrap()) {
            settings.set(name, &value.replace(';', " ")).unwrap();
        }
        settings
    }

    fn fit(&mut self, options: &str) -> Analysis {
        self.study.analyse(&Self::settings(options), &Progress::default()).unwrap()
    }

    fn refusal(&mut self, options: &str) -> String {
        self.study.analyse(&Self::settings(options), &Progress::default()).err().unwrap().to_string()
    }
}

/// Σ Re(φ λᵏ), with Gaussian noise.
fn frames(modes: &[(C64, CVector)], count: usize, noise: f64, seed: u64) -> DMatrix<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut values = DMatrix::from_fn(modes[0].1.len(), count, |_, _| {
        noise * random.sample::<f64, _>(rand_distr::StandardNormal)
    });
    for (k, mut frame) in values.column_iter_mut().enumerate() {
        for (value, shape) in modes {
            let power = value.powi(k as i32);
            frame += shape.map(|z| (z * power).re);
        }
    }
    values
}

/// The fields of some coordinates at every point, as an export gets them.
fn fields(analysis: &Analysis, coordinates: &CMatrix) -> CMatrix {
    let part = |part: fn(C64) -> f64| {
        let all = Mutex::new(DMatrix::zeros(analysis.layout().geometry.points(), coordinates.ncols()));
        let sink = |points, values: DMatrix<f64>| {
            all.lock().unwrap().rows_range_mut(points).copy_from(&values);
            Ok(())
        };
        analysis.dataset.channels[0].fields(&coordinates.map(part), &Progress::default(), sink).unwrap();
        all.into_inner().unwrap()
    };
    part(|z| z.re).zip_map(&part(|z| z.im), C64::new)
}

/// The worst error of the eigenvalues, and of the modes at their best scale.
fn misses(analysis: &Analysis, modes: &[(C64, CVector)]) -> (f64, f64) {
    let miss = |(value, shape): &(C64, CVector)| {
        let distance = |c: &&crate::model::Component| (c.eigenvalue.unwrap().value - value).norm();
        let components = analysis.fits[0].model().components.iter();
        let nearest = components.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
        let found =
            fields(analysis, &CMatrix::from_columns(std::slice::from_ref(&nearest.shape))).normalize();
        let found = found.column(0);
        (distance(&nearest), (shape - found * found.dotc(shape)).norm() / shape.norm())
    };
    let worse = |a: f64, b: f64| if a > b || a.is_nan() { a } else { b };
    modes.iter().map(miss).fold((0.0, 0.0), |a, b| (worse(a.0, b.0), worse(a.1, b.1)))
}

/// The stated error, the pictures, a probe and the difference map all agree with the whole fields.
fn assert_consistent(analysis: &Analysis, data: &DMatrix<f64>) {
    let predicted = analysis.predicted(0, &Vec::from_iter(0..data.ncols()));
    let rebuilt = fields(analysis, &predicted).map(|z| z.re);
    let norm =
        |values: &DMatrix<f64>| values.iter().filter(|v| !v.is_nan()).map(|v| v * v).sum::<f64>().sqrt();
    let (error, stated) = (norm(&(data - &rebuilt)) / norm(data), analysis.fits[0].errors().relative);
    assert!((error - stated).abs() < 1e-7, "{stated} is stated, but the fields have {error}");

    let (channel, canvas) = (&analysis.dataset.channels[0], Canvas::new(&analysis.layout().geometry));
    let (frame, progress) = (predicted.columns(3, 1).into_owned(), Progress::default());
    let zoom = Region { rows: 2..7, columns: 1..6, ..canvas.whole() };
    let same = |a: f64, b: f64| (a - b).abs() < 1e-7 || (a.is_nan() && b.is_nan());
    let zoomed = channel.patch(&zoom, &progress).unwrap().pictures(&frame).remove(0);
    let whole = channel.preview.as_ref().unwrap().pictures(&frame).remove(0);
    let figure = channel.detailed(&zoom, 500, &frame, &[], &progress).unwrap().remove(0);
    let difference = channel.difference(&zoom, 3, &frame, &progress).unwrap();
    for (cell, (row, column)) in (2..7).flat_map(|row| (1..6).map(move |column| (row, column))).enumerate() {
        let point = canvas.point_at([zoom.slice, row, column]);
        let (history, basis) = channel.history(point).unwrap();
        assert!(same(figure.values[cell].re, rebuilt[(point, 3)]));
        assert!(same(zoomed.values[cell].re, rebuilt[(point, 3)]));
        assert!(same(whole.values[row * whole.width + column].re, rebuilt[(point, 3)]));
        assert!(same((basis * frame.map(|z| z.re))[0], rebuilt[(point, 3)]));
        assert!(history.len() == data.ncols() && same(history[3].re, data[(point, 3)]));
        let missed = (data[(point, 3)] - rebuilt[(point, 3)]).abs();
        assert!(difference.as_ref().is_none_or(|map| same(map.values[cell].re, missed)));
    }
}

/// The largest distance between the eigenvalues, and between the reconstructions, of two fits.
fn distance(a: &Analysis, b: &Analysis) -> f64 {
    let all = Vec::from_iter(0..a.timeline.length());
    let [x, y] = [a, b].map(|analysis| fields(analysis, &analysis.predicted(0, &all)));
    let [a, b] = [a, b].map(|analysis| analysis.modes(&analysis.fits[0]));
    assert_eq!(a.len(), b.len());
    let apart = a.iter().zip(&b).map(|(a, b)| (a.eigenvalue.unwrap() - b.eigenvalue.unwrap()).norm());
    (&x - y).norm() / x.norm() + apart.fold(0.0, f64::max)
}

#[test]
fn ranks_and_a_change_of_method_take_no_new_pass() {
    let grid = Grid::row_major(&[30, 40]);
    let mut bench = Bench::new(&grid, &frames(&compressed::waves(&grid, 1), 30, 0.05, 1));
    for method in ["method=tensor", "method=compressed", "method=compressed param=lift=fourier"] {
        bench.fit(method);
        let read = bench.source.1.load(Relaxed);
        for options in ["rank=2", "rank=9 center=on", "delays=2", "drop-modes=0 forecast=5"] {
            bench.fit("method=exact");
            bench.fit(&format!("{method} {options}"));
        }
        let sweep = bench.study.sweep(&Bench::settings(method), 1..=8, &Progress::default()).unwrap();
        assert_eq!(bench.source.1.load(Relaxed), read, "{method}");
        assert_eq!(
            sweep[0].ranks[5].error.relative,
            bench.fit(&format!("{method} rank=6")).fits[0].errors().relative
        );
    }
}

#[test]
fn held_out_frames_do_not_shape_the_fit() {
    let grid = Grid::row_major(&[30, 40]);
    let values = frames(&compressed::waves(&grid, 2), 40, 0.1, 2);
    let mut other = values.clone();
    other.columns_mut(30, 10).copy_from(&frames(&compressed::waves(&grid, 3), 10, 3.0, 3));
    for method in ["method=tensor", "method=compressed", "method=compressed param=lift=fourier"] {
        let [a, b] =
            [&values, &other].map(|x| Bench::new(&grid, x).fit(&format!("{method} rank=6 holdout=10")));
        assert!(distance(&a, &b) < 1e-7, "{method}");
        assert!(a.fits[0].errors().holdout.unwrap() < 0.2 && b.fits[0].errors().holdout.unwrap() > 0.9);
    }
}

#[test]
fn complex_variables_of_extreme_size_are_fitted_jointly() {
    let grid = Grid::row_major(&[24, 32]);
    let (value, shape) = compressed::waves(&grid, 4).remove(0);
    let part = |i: usize, j: usize| {
        let z = shape[i] * value.powi(j as i32 / 2);
        if j.is_multiple_of(2) { z.re } else { z.im }
    };
    let values = DMatrix::from_fn(shape.len(), 40, part);
    let variables = ["u", "v", "w"].map(|name| Variable { complex: true, ..Variable::real(name) });
    let layout = Layout::new("", variables.into(), Geometry::Grid(grid), 20);
    let mut bench =
        Bench::of(InMemory { layout, values: vec![&values * 1e150, &values * 3e149, values * 0.0] });
    for method in ["method=tensor", "method=compressed", "method=compressed param=lift=fourier"] {
        let analysis = bench.fit(method);
        let modes = analysis.modes(&analysis.fits[0]);
        assert!(modes.len() == 1 && (modes[0].eigenvalue.unwrap() - value).norm() < 1e-9, "{method}");
        assert!(analysis.fits[0].errors().relative < 1e-9, "{method}");
    }
}
