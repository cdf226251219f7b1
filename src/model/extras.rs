//! What only some models have.

use std::ops::Range;

use super::Model;
use crate::linalg::{C64, CMatrix};

/// The frames outside which a component is zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    /// How often the run was halved to give this window.
    pub level: usize,
    pub run: usize,
    /// Counted from the first frame of the run.
    pub frames: Range<usize>,
}

/// The 95% intervals of a rate per step: of its growth in the real parts, and of its angle in the
/// imaginary ones.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub low: C64,
    pub high: C64,
}

/// Fits to parts of the data, whose scatter shows how uncertain a model is.
pub struct Ensemble {
    /// Component j of each trial matches component j of the model.
    pub trials: Vec<Model>,
    /// Half a 95% interval is this many standard deviations of the trials.
    pub reach: f64,
}

/// Shapes that are not modes, but can be drawn and exported as modes are.
#[derive(Clone, Debug)]
pub struct Fields {
    /// Of the whole set, and of its file.
    pub name: &'static str,
    /// One for each column.
    pub labels: Vec<String>,
    /// In the coordinates of the snapshots.
    pub shapes: CMatrix,
}

/// The values that a method's stepped parameter can take on this data.
#[derive(Clone, Debug)]
pub struct Ladder {
    pub at: usize,
    /// Rising.
    pub rungs: Vec<usize>,
}

/// The rank of a method that settles it by itself.
#[derive(Clone, Debug)]
pub struct OwnRank {
    pub used: usize,
    /// The highest that it could have used.
    pub most: usize,
    /// Follows `because`, where the rank was left automatic.
    pub why: String,
}

/// The values of the eigenfunction with some number, at points of a plane.
type OnPlane = dyn Fn(usize, &[[f64; 2]]) -> Vec<C64> + Send + Sync;

/// A model's eigenfunctions, over the plane of its first two state variables.
pub struct Eigenfunctions {
    pub names: [String; 2],
    /// There are more variables, which are held at their means.
    pub sliced: bool,
    /// Where the fitted frames lie, or some of them.
    pub visited: Vec<[f64; 2]>,
    pub eigenvalues: Vec<C64>,
    pub at: Box<OnPlane>,
}

impl Eigenfunctions {
    /// The one that belongs to an eigenvalue, at some points.
    pub fn of(&self, eigenvalue: C64, points: &[[f64; 2]]) -> Vec<C64> {
        let distance = |index: &usize| (self.eigenvalues[*index] - eigenvalue).norm();
        let nearest = (0..self.eigenvalues.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map_or_else(Vec::new, |index| (self.at)(index, points))
    }
}
