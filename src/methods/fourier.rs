//! Recovers whole fields from some of their points, as sums of a few plane waves.
//!
//! The waves are chosen by simultaneous orthogonal matching pursuit (Tropp, Gilbert and Strauss
//! 2006), and their number by the error at points that are set aside. Over a set of points, the inner
//! product of two waves is the transform of its indicator at the difference of their wavenumbers. So
//! all the work is transforms, and no matrix of points by waves is formed.

use std::sync::Arc;

use nalgebra::DMatrix;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use rustfft::{Fft, FftPlanner};

use crate::error::Result;
use crate::linalg::{C64, energy};
use crate::progress::Progress;
use crate::source::{Axis, Grid};

const MOST_WAVES: usize = 1500;
/// One point in this many is set aside.
const ASIDE: usize = 8;
/// On the points, at least this share of a new wave's energy must be unlike the waves before it.
const DISTINCT: f64 = 0.1;
/// Rounds without a gain before the search ends.
const PATIENCE: usize = 4;
/// A relative error that is only rounding.
const EXACT: f64 = 1e-12;

/// The discrete Fourier transform of a grid. Wavenumbers are numbered as its points are.
struct Transform {
    axes: Vec<(Axis, Arc<dyn Fft<f64>>)>,
    size: usize,
}

impl Transform {
    fn new(grid: &Grid) -> Self {
        let mut planner = FftPlanner::new();
        let axes = grid.axes.iter().map(|axis| (axis.clone(), planner.plan_fft_forward(axis.length)));
        Self { axes: axes.collect(), size: grid.axes.iter().map(|axis| axis.length).product() }
    }

    /// The transform of a field that is zero but for some values.
    fn of(&self, values: impl Iterator<Item = (usize, C64)>) -> Vec<C64> {
        const LINES: usize = 16;
        let mut field = vec![C64::ZERO; self.size];
        values.for_each(|(point, value)| field[point] = value);
        for &(Axis { length, stride, .. }, ref fft) in &self.axes {
            if stride == 1 {
                fft.process(&mut field);
                continue;
            }
            // Neighbouring lines are gathered together, since they share their cache lines.
            let mut buffer = vec![C64::ZERO; LINES * length];
            for slab in field.chunks_exact_mut(length * stride) {
                for first in (0..stride).step_by(LINES) {
                    let count = LINES.min(stride - first);
                    let places = || (0..length).flat_map(|i| (0..count).map(move |line| (i, line)));
                    places()
                        .for_each(|(i, line)| buffer[line * length + i] = slab[i * stride + first + line]);
                    fft.process(&mut buffer[..count * length]);
                    places()
                        .for_each(|(i, line)| slab[i * stride + first + line] = buffer[line * length + i]);
                }
            }
        }
        field
    }

    /// The wavenumber a − b.
    fn minus(&self, a: usize, b: usize) -> usize {
        let along = |axis: &Axis| (axis.index(a) + axis.length - axis.index(b)) % axis.length * axis.stride;
        self.axes.iter().map(|(axis, _)| along(axis)).sum()
    }

    /// The cycles of a wave for each point, summed over the axes.
    fn fineness(&self, wave: usize) -> f64 {
        let along =
            |axis: &Axis| axis.index(wave).min(axis.length - axis.index(wave)) as f64 / axis.length as f64;
        self.axes.iter().map(|(axis, _)| along(axis)).sum()
    }
}

/// Least squares by some waves on some points. With each wave comes its opposite, so that the real
/// and imaginary parts of a field are fitted each by itself.
struct Waves {
    transform: Arc<Transform>,
    points: Vec<usize>,
    /// The transform of the points' indicator.
    overlaps: Vec<C64>,
    chosen: Vec<usize>,
    /// The rows of the Cholesky factor of the waves' inner products.
    factor: Vec<Vec<C64>>,
}

impl Waves {
    fn new(transform: &Arc<Transform>, points: Vec<usize>) -> Self {
        let overlaps = transform.of(points.iter().map(|point| (*point, C64::ONE)));
        Self { transform: transform.clone(), points, overlaps, chosen: Vec::new(), factor: Vec::new() }
    }

    /// Solves L x = b in place.
    fn forward(&self, b: &mut [C64]) {
        for (i, row) in self.factor.iter().enumerate() {
            let known: C64 = row[..i].iter().zip(&*b).map(|(l, x)| l * x).sum();
            b[i] = (b[i] - known) / row[i].re;
        }
    }

    /// Adds a wave if more than `distinct` of it is new on the points.
    fn push(&mut self, wave: usize, distinct: f64) -> bool {
        let overlap = |other: &usize| self.overlaps[self.transform.minus(*other, wave)];
        let mut row: Vec<C64> = self.chosen.iter().map(overlap).collect();
        self.forward(&mut row);
        let pivot = self.points.len() as f64 - energy(&row);
        let is_new = pivot > distinct * self.points.len() as f64;
        if is_new {
            self.factor.push(row.iter().map(C64::conj).chain([pivot.sqrt().into()]).collect());
            self.chosen.push(wave);
        }
        is_new
    }

    /// Adds a wave and its opposite, or neither.
    fn push_pair(&mut self, wave: usize) {
        let (count, opposite) = (self.chosen.len(), self.transform.minus(0, wave));
        if self.push(wave, DISTINCT) && opposite != wave && !self.push(opposite, DISTINCT) {
            self.chosen.truncate(count);
            self.factor.truncate(count);
        }
    }

    /// The whole field that best matches the values whose transform this is.
    fn fit(&self, spectrum: &[C64]) -> Vec<C64> {
        let mut b: Vec<C64> = self.chosen.iter().map(|wave| spectrum[*wave]).collect();
        self.forward(&mut b);
        for (i, row) in self.factor.iter().enumerate().rev() {
            let x = b[i] / row[i].re;
            b[..i].iter_mut().zip(row).for_each(|(b, l)| *b -= l.conj() * x);
            b[i] = x;
        }
        // The inverse transform is the forward one at the opposite wavenumbers.
        self.transform.of(self.chosen.iter().map(|wave| self.transform.minus(0, *wave)).zip(b))
    }
}

/// A linear map from the values at some points to a whole field.
pub struct Recovery {
    waves: Waves,
    /// The relative error at the points that were set aside, about their mean.
    pub miss: f64,
}

impl Recovery {
    /// Finds the waves that `patterns` are made of. It has a row for each of `points`.
    pub fn find(
        grid: &Grid,
        points: Vec<usize>,
        patterns: &DMatrix<f64>,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let transform = Arc::new(Transform::new(grid));
        let mut rows: Vec<usize> = (0..points.len()).collect();
        rows.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let (aside, used) = rows.split_at(points.len().div_ceil(ASIDE));
        // Two real patterns go through each transform.
        let value = |row: usize, pair: usize| {
            C64::new(patterns[(row, 2 * pair)], patterns.get((row, 2 * pair + 1)).copied().unwrap_or(0.0))
        };
        let spectrum = |pair| transform.of(used.iter().map(|row| (points[*row], value(*row, pair))));
        let spectra: Vec<Vec<C64>> = (0..patterns.ncols().div_ceil(2)).map(spectrum).collect();

        let mut waves = Waves::new(&transform, used.iter().map(|row| points[*row]).collect());
        waves.push_pair(0);
        let most = (used.len() / 3).min(MOST_WAVES);
        let (mut errors, mut best) = (Vec::<(usize, f64)>::new(), 0);
        progress.begin("Seeking Fourier components", 0);
        loop {
            progress.check()?;
            let judge = |(pair, spectrum): (usize, &Vec<C64>)| {
                let field = waves.fit(spectrum);
                let left = |row: &usize| (points[*row], value(*row, pair) - field[points[*row]]);
                let error: f64 = aside.iter().map(|row| left(row).1.norm_sqr()).sum();
                (error, transform.of(used.iter().map(left)))
            };
            let (misses, residuals): (Vec<f64>, Vec<_>) = spectra.par_iter().enumerate().map(judge).unzip();
            let (count, error) = (waves.chosen.len(), misses.iter().sum::<f64>().sqrt());
            errors.push((count, error));
            if error < errors[best].1 {
                best = errors.len() - 1;
            }
            if error <= EXACT * patterns.norm() || count >= most || errors.len() > best + PATIENCE {
                break;
            }
            let goal = (count + count.div_ceil(3)).min(most);
            for wave in strongest(&transform, &residuals, 4 * goal) {
                if waves.chosen.len() < goal {
                    waves.push_pair(wave);
                }
            }
            if waves.chosen.len() == count {
                break;
            }
        }

        // More points can only make the waves more distinct.
        let mut all = Waves::new(&transform, points);
        waves.chosen[..errors[best].0].iter().for_each(|wave| _ = all.push(*wave, 0.0));
        let is_exact = errors[best].1 <= EXACT * patterns.norm();
        Ok(Self { waves: all, miss: if is_exact { 0.0 } else { errors[best].1 / errors[0].1 } })
    }

    pub fn waves(&self) -> usize {
        self.waves.chosen.len()
    }

    /// The field recovered from this one's values at the points. Its other values are not looked at.
    pub fn apply(&self, field: Vec<f64>) -> Vec<f64> {
        let Waves { transform, points, .. } = &self.waves;
        let spectrum = transform.of(points.iter().map(|point| (*point, field[*point].into())));
        self.waves.fit(&spectrum).iter().map(|value| value.re).collect()
    }
}

/// The waves that hold most of the residuals, falling. Points on a lattice cannot tell a wave from
/// its aliases, so the smoother of two equals comes first.
fn strongest(transform: &Transform, residuals: &[Vec<C64>], count: usize) -> Vec<usize> {
    let power = |wave: usize| (residuals.iter().map(|residual| residual[wave].norm_sqr()).sum::<f64>(), wave);
    let mut powers: Vec<(f64, usize)> = (0..transform.size).map(power).collect();
    let falling = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0);
    // Aliases tie, so a list of candidates must be long enough to hold all those of its best.
    let candidates = (count + 4096).min(powers.len());
    powers.select_nth_unstable_by(candidates - 1, falling);
    powers.truncate(candidates);
    powers.iter_mut().for_each(|(power, wave)| *power /= 1.0 + 0.1 * transform.fineness(*wave));
    powers.sort_by(falling);
    powers.into_iter().take(count).map(|(_, wave)| wave).collect()
}
