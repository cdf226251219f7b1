//! How many terms each equation keeps.

use super::super::regression::ROUNDING;
use super::subsets::Subset;

/// The best sets of each size for one equation.
pub struct Candidates {
    pub sets: Vec<Subset>,
    /// A squared misfit below this is no better than this.
    pub floor: f64,
    /// What a term must take off the logarithm of the misfit to earn its place.
    price: f64,
    /// A squared target below this is only rounding.
    rounding: f64,
}

impl Candidates {
    /// An information criterion would keep every term that fits the smooth error of the rates, since
    /// it takes residuals for independent. So a term must remove about a quarter of the squared
    /// misfit, and more where so few `rows` are fitted that chance could do as much.
    pub fn new(sets: Vec<Subset>, floor: f64, rows: usize) -> Self {
        Self { sets, floor, price: 0.3 + 8.0 / rows as f64, rounding: ROUNDING * rows as f64 }
    }

    pub fn cost(&self, size: usize) -> f64 {
        (self.sets[size].misfit + self.floor).ln() + self.price * size as f64
    }

    pub fn automatic(&self) -> usize {
        (0..self.sets.len()).min_by(|a, b| self.cost(*a).total_cmp(&self.cost(*b))).unwrap_or(0)
    }

    /// The logarithm of the misfit at the automatic size.
    pub fn misfit(&self) -> f64 {
        (self.sets[self.automatic()].misfit + self.floor).ln()
    }

    /// The share of the target that is lost with the last term of a set.
    pub fn share(&self, size: usize) -> f64 {
        let loss = self.sets[size.saturating_sub(1)].misfit - self.sets[size].misfit;
        (loss.max(0.0) / (self.sets[0].misfit + self.floor)).sqrt()
    }

    /// Drops terms until the next would cost at least this share.
    pub fn above(&self, threshold: f64) -> usize {
        (1..self.sets.len()).rfind(|size| self.share(*size) >= threshold).unwrap_or(0)
    }

    /// The misfit of a set, against the target. A target that is only rounding has none.
    pub fn residual(&self, size: usize) -> f64 {
        let whole = self.sets[0].misfit;
        if whole > self.rounding { (self.sets[size].misfit / whole).sqrt() } else { 0.0 }
    }
}

/// Adds the terms that gain most, or drops those that lose least, until there are `total`.
pub fn resize(equations: &[Candidates], sizes: &mut [usize], total: usize) {
    loop {
        let step = total.cmp(&sizes.iter().sum()) as isize;
        let change = |i: usize| {
            let size = sizes[i]
                .checked_add_signed(step)
                .filter(|size| step != 0 && *size < equations[i].sets.len())?;
            Some((i, size, equations[i].cost(size) - equations[i].cost(sizes[i])))
        };
        let Some((i, size, _)) = (0..sizes.len()).filter_map(change).min_by(|a, b| a.2.total_cmp(&b.2))
        else {
            return;
        };
        sizes[i] = size;
    }
}
