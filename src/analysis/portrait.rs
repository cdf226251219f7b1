//! The paths of the data and of the model through a plane of states.

use std::ops::Range;

use nalgebra::DMatrix;

use super::Analysis;
use crate::error::Result;
use crate::linalg::{C64, CMatrix, mul, svd};
use crate::progress::Progress;
use crate::source::Geometry;

/// The frames whose POD gives the plane of a field.
const SAMPLED: usize = 200;

pub struct Portrait {
    /// Of the horizontal and the vertical axis.
    pub names: [String; 2],
    /// The positions of the time line that it covers.
    pub window: Range<usize>,
    /// A point for each position; NaN where there is none.
    pub data: Vec<[f64; 2]>,
    pub model: Vec<[f64; 2]>,
}

/// Real parts over imaginary ones, so that a plane may mix the two.
fn parts(y: &CMatrix, complex: bool) -> DMatrix<f64> {
    let k = y.nrows();
    DMatrix::from_fn(if complex { 2 * k } else { k }, y.ncols(), |i, j| {
        if i < k { y[(i, j)].re } else { y[(i - k, j)].im }
    })
}

impl Analysis {
    /// The plane is that of a table's `column` and the next, or of a field's two leading POD
    /// coordinates. Data with only one direction is set against itself a little later.
    pub(crate) fn portrait(
        &self,
        channel: usize,
        column: usize,
        window: Range<usize>,
        progress: &Progress,
    ) -> Result<Portrait> {
        let (reduced, complex) = (&self.dataset.channels[channel], self.layout().variables[channel].complex);
        let (mut names, axes, origin): (Vec<String>, DMatrix<f64>, _) = match &self.layout().geometry {
            Geometry::Channels(names) if !complex => {
                let columns: Vec<usize> =
                    (column..).take(names.len().min(2)).map(|j| j % names.len()).collect();
                let rows = columns.iter().map(|j| Ok(reduced.history(*j)?.1.row(0).into_owned()));
                let axes = DMatrix::from_rows(&rows.collect::<Result<Vec<_>>>()?);
                (columns.iter().map(|j| names[*j].clone()).collect(), axes, None)
            }
            _ => {
                let frames = self.timeline.fitted_frames();
                let frames: Vec<usize> =
                    frames.iter().step_by(frames.len().div_ceil(SAMPLED)).copied().collect();
                let mut y = parts(&reduced.frames.coordinates.select::<C64>(&frames), complex);
                let (mean, floor) = (y.column_mean(), reduced.precision.max(1e-12) * y.norm());
                y.column_iter_mut().for_each(|mut frame| frame -= &mean);
                let factors = svd(&y)?;
                let count = 1 + usize::from(factors.sigma.get(1).is_some_and(|sigma| *sigma > floor));
                let axes = factors.u.columns(0, count.min(factors.sigma.len())).transpose() * reduced.unit();
                let origin = &axes * mean;
                ((1..=count).map(|j| format!("POD {j}")).collect(), axes, Some(origin))
            }
        };
        let (mut data, mut model, positions) = (Vec::new(), Vec::new(), window.clone().collect::<Vec<_>>());
        for positions in positions.chunks(1024) {
            progress.check()?;
            let both = [
                (&mut data, self.recorded(channel, positions, false)),
                (&mut model, self.predicted(channel, positions)),
            ];
            for (path, y) in both {
                let mut points = mul(&axes, &parts(&y, complex));
                origin
                    .iter()
                    .for_each(|origin| points.column_iter_mut().for_each(|mut point| point -= origin));
                path.extend(
                    points
                        .column_iter()
                        .map(|point| [0, 1].map(|i| point.get(i).copied().unwrap_or(f64::NAN))),
                );
            }
        }
        if names.len() == 1 {
            let lag = quarter_period(&data);
            names.push(format!(
                "{} {} later",
                names[0],
                self.clock().show_time(lag as f64 * self.timeline.dt)
            ));
            let run = |i: usize| self.timeline.at(window.start + i).run;
            for path in [&mut data, &mut model] {
                (lag..path.len())
                    .filter(|i| run(*i) == run(i - lag))
                    .for_each(|i| path[i - lag][1] = path[i][0]);
            }
        }
        Ok(Portrait { names: [names[0].clone(), names[1].clone()], window, data, model })
    }
}

/// The first lag at which a series no longer resembles itself, which opens a cycle into a circle.
fn quarter_period(path: &[[f64; 2]]) -> usize {
    let x: Vec<f64> = path.iter().map(|point| point[0]).filter(|x| x.is_finite()).collect();
    let mean = x.iter().sum::<f64>() / x.len() as f64;
    let unlike =
        |lag: &usize| x.iter().zip(&x[*lag..]).map(|(a, b)| (a - mean) * (b - mean)).sum::<f64>() <= 0.0;
    (1..x.len() / 8).find(unlike).unwrap_or((x.len() / 8).max(1))
}
