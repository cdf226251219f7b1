//! How far a model is from the data, measured in reduced coordinates.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};
use serde::Serialize;

use super::{Group, Timeline};
use crate::error::Result;
use crate::linalg::{C64, Scalar, View, column, dot, energy, mul};
use crate::model::{Model, fold_frames};
use crate::progress::Progress;

/// The errors of a fit. All but the hold-out figures cover the fitted frames.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Errors {
    /// ‖X − X̂‖ / ‖X‖, in the Frobenius norm.
    pub relative: f64,
    /// The cosine similarity of the flattened matrices.
    pub cosine: f64,
    /// The same, after removing the data's temporal mean from both.
    pub centered_cosine: f64,
    /// The mean of X − X̂; for complex data, its real part.
    pub mean: f64,
    /// The variance of X − X̂.
    pub variance: f64,
    /// The relative error of the temporal mean.
    pub mean_baseline: f64,
    /// The relative error on the held-out frames.
    pub holdout: Option<f64>,
    /// That of the mean of the fitted frames.
    pub holdout_mean_baseline: Option<f64>,
    /// That of repeating the last fitted frame.
    pub holdout_last_baseline: Option<f64>,
}

/// Sums over frames x, with prediction p and a baseline m.
#[derive(Default)]
struct Sums {
    data: f64,
    prediction: f64,
    agreement: f64,
    error: f64,
    centered_data: f64,
    centered_prediction: f64,
    centered_agreement: f64,
    difference: C64,
    /// ‖x − p‖² for each frame.
    frames: Vec<f64>,
}

impl Sums {
    fn merge(mut self, other: Self) -> Self {
        self.data += other.data;
        self.prediction += other.prediction;
        self.agreement += other.agreement;
        self.error += other.error;
        self.centered_data += other.centered_data;
        self.centered_prediction += other.centered_prediction;
        self.centered_agreement += other.centered_agreement;
        self.difference += other.difference;
        self.frames.extend(other.frames);
        self
    }

    fn relative(&self, squared: f64) -> f64 {
        (squared / self.data).sqrt()
    }
}

/// Scores models against one group of variables.
pub struct Scorer<'a, T> {
    pub group: &'a Group,
    pub timeline: &'a Timeline,
    /// Of the fitted frames.
    pub mean: &'a DVector<T>,
    /// Compare with the frames as they were before noise was added.
    pub clean: bool,
}

impl<T: Scalar> Scorer<'_, T> {
    /// The errors, and the relative error at each position of the time line: NaN for a forecast.
    pub fn score(&self, model: &Model, progress: &Progress) -> Result<(Errors, Vec<f64>)> {
        let (mut fitted, mut held, mut repeated, mut frames) =
            (Sums::default(), Sums::default(), 0.0, Vec::new());
        for (index, run) in self.timeline.runs.iter().enumerate() {
            let mut sums = self.sum(model, index, 0..run.fitted, self.mean.as_slice(), progress)?;
            frames.append(&mut sums.frames);
            fitted = fitted.merge(sums);
            if run.recorded > run.fitted {
                let mut sums =
                    self.sum(model, index, run.fitted..run.recorded, self.mean.as_slice(), progress)?;
                frames.append(&mut sums.frames);
                held = held.merge(sums);
                let last: Vec<usize> = self.timeline.frames(index, run.fitted - 1..run.fitted).collect();
                let last = self.group.coordinates::<T>(&last, false);
                repeated += self
                    .sum(model, index, run.fitted..run.recorded, last.as_slice(), progress)?
                    .centered_data;
            }
            frames.resize(frames.len() + run.steps.count() - run.recorded, f64::NAN);
        }

        let count = self.timeline.count(super::Role::Fitted) as f64;
        let (values, unit) = (self.group.sums().1 * count, self.group.unit);
        let mean = fitted.difference / values;
        let holdout =
            |squared| (self.timeline.count(super::Role::HeldOut) > 0).then(|| held.relative(squared));
        let cosine = |agreement: f64, a: f64, b: f64| (agreement / a.sqrt() / b.sqrt()).clamp(-1.0, 1.0);
        let errors = Errors {
            relative: fitted.relative(fitted.error),
            cosine: cosine(fitted.agreement, fitted.data, fitted.prediction),
            centered_cosine: cosine(
                fitted.centered_agreement,
                fitted.centered_data,
                fitted.centered_prediction,
            ),
            mean: mean.re * unit,
            variance: (fitted.error / values - mean.norm_sqr()).max(0.0) * unit * unit,
            mean_baseline: fitted.relative(fitted.centered_data),
            holdout: holdout(held.error),
            holdout_mean_baseline: holdout(held.centered_data),
            holdout_last_baseline: holdout(repeated),
        };
        // Against the typical frame, so that a frame near zero does not dwarf the others.
        let typical = fitted.data / count;
        Ok((errors, frames.iter().map(|error| (error / typical).sqrt()).collect()))
    }

    fn sum(
        &self,
        model: &Model,
        run: usize,
        indices: Range<usize>,
        baseline: &[T],
        progress: &Progress,
    ) -> Result<Sums> {
        let weights = self.group.sums().0.map(T::from_real);
        let piece = |indices: Range<usize>| {
            let frames: Vec<usize> = self.timeline.frames(run, indices.clone()).collect();
            let outside: Vec<f64> =
                frames.iter().map(|frame| self.group.outside(*frame, self.clean)).collect();
            let beyond: f64 = outside.iter().sum();
            let mut x: DMatrix<T> = self.group.coordinates(&frames, self.clean);
            let mut p: DMatrix<T> = model.predict(run, &indices.collect::<Vec<_>>());
            let difference = &x - &p;
            let frame = |j: usize| energy(column(&difference, j)) + outside[j];
            let frames: Vec<f64> = (0..frames.len()).map(frame).collect();
            let products = |x: &DMatrix<T>, p: &DMatrix<T>| {
                (energy(x.as_slice()) + beyond, energy(p.as_slice()), dot(x.as_slice(), p.as_slice()))
            };
            let (data, prediction, agreement) = products(&x, &p);
            for frame in
                [&mut x, &mut p].into_iter().flat_map(|m| m.as_mut_slice().chunks_exact_mut(baseline.len()))
            {
                frame.iter_mut().zip(baseline).for_each(|(value, mean)| *value -= *mean);
            }
            let (centered_data, centered_prediction, centered_agreement) = products(&x, &p);
            Sums {
                data,
                prediction,
                agreement,
                error: frames.iter().sum(),
                centered_data,
                centered_prediction,
                centered_agreement,
                difference: mul(View::from(&weights).transpose(), &difference).sum().to_c64(),
                frames,
            }
        };
        fold_frames(indices, progress, piece, Sums::merge)
    }
}
