//! The frames that a method may see.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use nalgebra::{DMatrix, DVector};

use super::Pairs;
use crate::error::Result;
use crate::linalg::{Scalar, View, column, energy};
use crate::parallel::split;
use crate::progress::{Progress, lock};

/// The time of each frame of a run, in mean steps from its first: the fitted frames, then those
/// that are held out, then those to forecast.
#[derive(Clone, Debug, PartialEq)]
pub enum Steps {
    /// 0, 1, 2, …, this many.
    Even(usize),
    Uneven(Arc<[f64]>),
}

impl Steps {
    pub fn count(&self) -> usize {
        match self {
            Self::Even(count) => *count,
            Self::Uneven(steps) => steps.len(),
        }
    }

    pub fn at(&self, frame: usize) -> f64 {
        match self {
            Self::Even(_) => frame as f64,
            Self::Uneven(steps) => steps[frame],
        }
    }

    pub fn is_even(&self) -> bool {
        matches!(self, Self::Even(_))
    }
}

/// One unbroken recording. No pair of frames and no delay reaches from one run into another.
#[derive(Clone, Debug)]
pub struct Run {
    /// Its fitted frames, as columns of the coordinates.
    pub columns: Range<usize>,
    pub steps: Steps,
    /// A row for each control input, and a column for each step; it drives the step to the next frame.
    pub inputs: DMatrix<f64>,
    /// The steps whose inputs were given. The last of them is held from there on.
    pub given_inputs: usize,
}

impl Run {
    /// A run without control inputs.
    pub fn new(columns: Range<usize>, steps: Steps) -> Self {
        Self { columns, inputs: DMatrix::zeros(0, steps.count()), given_inputs: steps.count(), steps }
    }
}

/// A coordinate that is one named quantity.
#[derive(Clone, Debug)]
pub struct Channel {
    pub name: String,
    /// The quantity, in its own unit, is the coordinate times this.
    pub scale: f64,
}

/// The fitted frames in reduced coordinates. Held-out frames are not here, so they cannot leak.
pub struct Snapshots<T> {
    pub coordinates: Arc<DMatrix<T>>,
    pub runs: Vec<Run>,
    /// The time that one step takes.
    pub dt: f64,
    /// What one unit of the coordinates is worth in the data.
    pub unit: f64,
    /// One for each coordinate, where those are named channels.
    pub channels: Option<Vec<Channel>>,
    /// The names of the control inputs.
    pub inputs: Vec<String>,
    /// The points of a frame that are not masked.
    pub points: usize,
    /// The relative size below which the data is only rounding.
    pub precision: f64,
    /// The energy of all these frames outside a cut basis.
    pub outside: f64,
    /// The model is x′ = A x + c.
    pub center: bool,
    /// Some steps past the fitted frames are held out, or are a forecast.
    pub held_out: bool,
    pub forecast: bool,
    /// The energy of each frame within the basis.
    pub energies: Vec<f64>,
    /// The same frames as the method's own pass saw them.
    pub seen: Option<Box<Self>>,
    /// These are filtered frames, in the basis of the recorded ones.
    pub filtered: bool,
    total: f64,
    pairs: Mutex<BTreeMap<usize, Arc<Pairs<T>>>>,
}

impl<T: Scalar> Snapshots<T> {
    /// Exact, uncentred data with as many points as coordinates.
    pub fn new(coordinates: Arc<DMatrix<T>>, runs: Vec<Run>) -> Self {
        let energies: Vec<f64> = (0..coordinates.ncols()).map(|j| energy(column(&coordinates, j))).collect();
        let (points, total, pairs) = (coordinates.nrows(), energies.iter().sum(), Mutex::default());
        Self {
            coordinates,
            runs,
            dt: 1.0,
            unit: 1.0,
            channels: None,
            inputs: Vec::new(),
            points,
            precision: 0.0,
            outside: 0.0,
            center: false,
            held_out: false,
            forecast: false,
            energies,
            seen: None,
            filtered: false,
            total,
            pairs,
        }
    }

    /// The same for one run of evenly spaced frames, with `steps` in all.
    pub fn single(frames: DMatrix<T>, steps: usize) -> Self {
        let run = Run::new(0..frames.ncols(), Steps::Even(steps));
        Self::new(Arc::new(frames), vec![run])
    }

    /// ‖X‖² over the fitted frames.
    pub fn energy(&self) -> f64 {
        self.total + self.outside
    }

    /// The number of frames in the shortest run.
    pub fn shortest(&self) -> usize {
        self.runs.iter().map(|run| run.columns.len()).min().unwrap_or(0)
    }

    /// The last fitted step of each run.
    pub fn ends(&self) -> Vec<f64> {
        self.runs.iter().map(|run| run.steps.at(run.columns.len() - 1)).collect()
    }

    /// Some frames of a run, counted from its first.
    pub fn frames(&self, run: usize, frames: Range<usize>) -> View<'_, T> {
        self.stacks(run, frames, 1)
    }

    /// The same, each on top of its successors, `copies` in all.
    pub fn stacks(&self, run: usize, frames: Range<usize>, copies: usize) -> View<'_, T> {
        let (k, first) = (self.coordinates.nrows(), self.runs[run].columns.start + frames.start);
        View::strided(&self.coordinates.as_slice()[first * k..], copies * k, frames.len(), k)
    }

    /// The mean of some columns.
    pub fn mean(&self, columns: impl Iterator<Item = usize>) -> DVector<T> {
        let (mut sum, mut count) = (vec![T::zero(); self.coordinates.nrows()], 0);
        for j in columns {
            sum.iter_mut().zip(column(&self.coordinates, j)).for_each(|(sum, value)| *sum += *value);
            count += 1;
        }
        DVector::from_vec(sum).unscale(f64::from(count))
    }

    /// Each frame with its successor, as stacks of `delays` frames. It is kept, to serve every rank.
    pub fn pairs(&self, delays: usize, progress: &Progress) -> Result<Arc<Pairs<T>>> {
        if let Some(pairs) = lock(&self.pairs).get(&delays) {
            return Ok(pairs.clone());
        }
        let pairs = Arc::new(Pairs::new(self, delays, progress)?);
        lock(&self.pairs).insert(delays, pairs.clone());
        Ok(pairs)
    }

    /// Frees the pairs for any other number of delays but 1.
    pub fn keep_pairs(&self, delays: usize) {
        lock(&self.pairs).retain(|kept, _| [1, delays].contains(kept));
    }
}

/// Works through a long record in pieces that fit the cache, in parallel, and merges them in order.
pub fn fold_frames<A: Send>(
    frames: Range<usize>,
    progress: &Progress,
    piece: impl Fn(Range<usize>) -> A + Sync,
    merge: impl Fn(A, A) -> A + Sync,
) -> Result<A> {
    split(frames, 1024, &|frames| progress.check().map(|()| piece(frames)), &merge)
}
