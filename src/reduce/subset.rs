//! Some rows of X, put aside during the pass. A scattered subset would take a second read of it all.

use std::sync::Mutex;

use nalgebra::DMatrix;

use super::blocks::Block;
use crate::error::Result;
use crate::linalg::{Route, Summary, Triangle, View};
use crate::progress::lock;

/// The most values that are put aside.
const LARGEST: usize = 4_000_000;

pub struct Subset {
    /// Rising.
    points: Vec<usize>,
    /// The rows from each block, by its first point.
    blocks: Mutex<Vec<(usize, DMatrix<f64>)>>,
}

impl Subset {
    pub fn new(points: &[usize], columns: usize) -> Option<Self> {
        let suits = points.len() > columns && points.len() * columns <= LARGEST;
        suits.then(|| Self { points: points.into(), blocks: Mutex::default() })
    }

    /// Takes its rows from a block that has been weighed.
    pub fn add(&self, block: &Block) {
        let [first, end] = [block.points.start, block.points.end]
            .map(|edge| self.points.partition_point(|point| *point < edge));
        let (own, columns) = (&self.points[first..end], block.sums.len());
        let mut values = Vec::with_capacity(own.len() * columns);
        for column in block.values.chunks_exact(block.points.len()) {
            values.extend(own.iter().map(|point| column[point - block.points.start]));
        }
        let rows = DMatrix::from_vec(own.len(), columns, values);
        lock(&self.blocks).push((block.points.start, rows));
    }

    /// The columns of X at `points`, in an orthonormal basis, if those are the points that it holds.
    pub fn coordinates(&self, points: &[usize]) -> Result<Option<DMatrix<f64>>> {
        if self.points != points {
            return Ok(None);
        }
        let mut blocks = lock(&self.blocks);
        blocks.retain(|(_, rows)| !rows.is_empty());
        blocks.sort_by_key(|(first, _)| *first);
        let summarise = |route| {
            let mut summary = Summary::new(route, blocks[0].1.ncols());
            blocks.iter().for_each(|(_, rows)| summary.add(View::of(rows)));
            Ok(summary)
        };
        Triangle::either_way(Route::Gram, summarise)?.coordinates().map(Some)
    }
}
