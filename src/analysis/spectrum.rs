//! The singular values of Y₁, and the ranks that they suggest.

use crate::linalg::Scalar;
use crate::model::{Pairs, Snapshots};
use crate::reduce::Sketch;

/// With fewer singular values than this, their median says nothing about the noise.
const ENOUGH_FOR_A_MEDIAN: usize = 10;

#[derive(Clone, Debug)]
pub struct SingularValues {
    /// Falling, in the units of the data. Those that are only rounding may be left out.
    pub values: Vec<f64>,
    /// The share of Σσ² that each holds.
    pub shares: Vec<f64>,
    /// How many the matrix has in all.
    pub count: usize,
    /// How many lie above rounding and can be used.
    pub numerical_rank: usize,
    /// The level of the noise, where there are enough values to tell.
    pub threshold: Option<f64>,
    /// The basis was cut short, so that only the leading values are known.
    pub cut: bool,
    /// The data has more directions above rounding than a cut basis lets a fit use.
    pub capped: bool,
    /// The share of Σσ² that lies outside a cut basis.
    outside: f64,
    /// Σσ² over ‖Y₁‖², which is less than 1 in a centred fit.
    centered: f64,
}

impl SingularValues {
    pub fn new<T: Scalar>(snapshots: &Snapshots<T>, pairs: &Pairs<T>, cut: Option<usize>, unit: f64) -> Self {
        let rows = snapshots.points * pairs.delays;
        let count = rows.min(pairs.count);
        let sigma = &pairs.svd.sigma[..count.min(pairs.svd.sigma.len())];
        let outside =
            snapshots.outside * (pairs.delays * pairs.count) as f64 / snapshots.coordinates.ncols() as f64;
        let total = (crate::linalg::energy(sigma) + outside).max(f64::MIN_POSITIVE);

        // Gavish and Donoho 2014, for noise of unknown level. The values beyond a cut are taken as equal.
        let missing = (outside / (count - sigma.len()).max(1) as f64).sqrt();
        let at = |index: usize| sigma.get(index).copied().unwrap_or(missing);
        let beta = count as f64 / rows.max(pairs.count) as f64;
        let omega = ((0.56 * beta - 0.95) * beta + 1.82) * beta + 1.43;
        let threshold = (omega * (at((count - 1) / 2) + at(count / 2)) / 2.0).max(pairs.floor);
        Self {
            values: sigma.iter().map(|sigma| sigma * unit).collect(),
            shares: sigma.iter().map(|sigma| sigma * sigma / total).collect(),
            count,
            numerical_rank: pairs.numerical_rank().min(count).min(cut.map_or(usize::MAX, Sketch::trusted)),
            threshold: (count >= ENOUGH_FOR_A_MEDIAN).then_some(threshold * unit),
            cut: cut.is_some(),
            capped: cut.is_some_and(|cut| pairs.numerical_rank() > Sketch::trusted(cut)),
            outside: outside / total,
            centered: total / (pairs.energy + outside),
        }
    }

    /// How many rise above the noise; `None` if there are too few to tell.
    pub fn above_noise(&self) -> Option<usize> {
        let above = |threshold| self.values.iter().take_while(|value| **value > threshold).count();
        self.threshold.map(|threshold| above(threshold).min(self.numerical_rank))
    }

    /// The share of Σσ² in the first `rank`.
    pub fn energy(&self, rank: usize) -> f64 {
        self.shares.iter().take(rank).sum::<f64>().min(1.0)
    }

    /// The least rank that holds a share of Σσ².
    pub fn rank_for(&self, share: f64) -> usize {
        let left_out = |rank: &usize| self.shares[*rank..].iter().sum::<f64>() + self.outside;
        (1..self.numerical_rank).find(|rank| left_out(rank) <= 1.0 - share).unwrap_or(self.numerical_rank)
    }

    /// The relative error of the best approximation of Y₁ at a rank: the POD bound.
    pub fn projection_error(&self, rank: usize) -> f64 {
        ((self.shares.iter().skip(rank).sum::<f64>() + self.outside) * self.centered).sqrt()
    }
}
