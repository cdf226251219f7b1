//! How uncertain a prediction is, from the trials of an ensemble.

use super::{Analysis, Fit};
use crate::linalg::{C64, CMatrix, mul};
use crate::model::Component;

/// More trials would slow a redraw, and move the band by only a few percent.
const MOST_TRIALS: usize = 100;

impl Analysis {
    /// Half the width of the 95% band of one value at some positions, if the fits have ensembles.
    /// `value` gives that value for each column of a variable's coordinates, and is linear.
    pub(crate) fn band(
        &self,
        channel: usize,
        positions: &[usize],
        value: impl Fn(&CMatrix) -> CMatrix,
    ) -> Option<Vec<f64>> {
        let mut widths = vec![0.0; positions.len()];
        for fit in &self.fits {
            let (ensemble, rows) = (fit.model().ensemble.as_ref()?, fit.group.rows());
            let own = |other: &Fit| match std::ptr::eq(other, fit) {
                true => CMatrix::identity(rows, rows),
                false => CMatrix::zeros(other.group.rows(), rows),
            };
            let weights = value(&self.gather(channel, rows, own));
            if weights.norm() == 0.0 {
                continue;
            }
            let moments: Vec<_> = positions.iter().map(|position| self.timeline.at(*position)).collect();
            let trials = &ensemble.trials[..ensemble.trials.len().min(MOST_TRIALS)];
            let mut values = CMatrix::zeros(positions.len(), trials.len());
            for (trial, mut column) in trials.iter().zip(values.column_iter_mut()) {
                let mut seen = trial.mapped(|shape| mul(&weights, shape).column(0).into());
                let pairs = seen.components.iter_mut().zip(&fit.model().components);
                pairs.for_each(|(own, shown): (&mut Component, _)| own.included = shown.included);
                let predicted = moments.chunk_by(|a, b| a.run == b.run).flat_map(|run| {
                    let frames: Vec<usize> = run.iter().map(|moment| moment.index).collect();
                    Vec::from(seen.predict::<C64>(run[0].run, &frames).data)
                });
                column.iter_mut().zip(predicted).for_each(|(slot, value)| *slot = value);
            }
            for (width, row) in widths.iter_mut().zip(values.row_iter()) {
                *width +=
                    ensemble.reach * row.add_scalar(-row.mean()).norm() / ((trials.len() - 1) as f64).sqrt();
            }
        }
        Some(widths)
    }
}
