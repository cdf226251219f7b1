//! Row blocks of one variable, with their gaps filled, read and folded in parallel.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use crate::error::{Error, Result};
use crate::linalg::View;
use crate::parallel::split;
use crate::progress::{Progress, lock};
use crate::source::{Layout, Source};

/// A block aims at this many values, and holds at most eight times as many.
const BLOCK_VALUES: usize = 400_000;
/// Fewer rows than this waste the products and the reads.
const BLOCK_ROWS: usize = 2000;
/// The most partial results that one fold merges.
const LEAVES: usize = 64;

/// One variable of a source, as the matrix X that is reduced.
#[derive(Clone)]
pub struct Reader {
    pub source: Arc<dyn Source>,
    pub variable: usize,
    /// Values are divided by this power of two, so that their squares stay within range.
    pub unit: f64,
}

/// Some points in all frames. Rows of masked points are zero.
pub struct Block<'a> {
    pub points: Range<usize>,
    pub values: &'a mut [f64],
    /// Rows, rising.
    pub masked: Vec<usize>,
    pub interpolated: usize,
    /// The least and greatest value, in the source's units.
    pub range: [f64; 2],
    /// The sum of each column.
    pub sums: Vec<f64>,
}

impl Reader {
    pub fn layout(&self) -> &Layout {
        self.source.layout()
    }

    pub fn points(&self) -> usize {
        self.layout().geometry.points()
    }

    pub fn parts(&self) -> usize {
        self.layout().variables[self.variable].parts()
    }

    /// Columns of X. A complex frame has two, so that the basis is always real.
    pub fn columns(&self) -> usize {
        self.layout().frames * self.parts()
    }

    /// Fails if no point is left beside the masked ones.
    pub fn check_present(&self, masked: usize) -> Result<()> {
        if masked < self.points() {
            return Ok(());
        }
        let name = &self.layout().variables[self.variable].name;
        Err(Error::invalid(format!("every point of {name} is missing in half of the frames or more")))
    }

    pub fn block_rows(&self) -> usize {
        let rows = BLOCK_VALUES / self.columns();
        rows.max(BLOCK_ROWS.min(8 * rows)).max(16)
    }

    pub fn read<'a>(&self, points: Range<usize>, buffer: &'a mut Vec<f64>) -> Result<Block<'a>> {
        buffer.resize(points.len() * self.columns(), 0.0);
        self.source.read(self.variable, points.clone(), 0..self.layout().frames, buffer)?;
        Ok(self.prepare(points, buffer))
    }

    /// Turns values as read into a block.
    pub fn prepare<'a>(&self, points: Range<usize>, values: &'a mut [f64]) -> Block<'a> {
        let (sums, range) = scan(values, points.len());
        let mut block = Block { points, values, masked: Vec::new(), interpolated: 0, range, sums };
        if self.weights(&block.points).is_some_and(|weights| weights.contains(&0.0))
            || !block.sums.iter().all(|sum| sum.is_finite())
        {
            self.repair(&mut block);
        }
        if self.unit != 1.0 {
            block.values.iter_mut().for_each(|value| *value /= self.unit);
            block.sums = scan(block.values, block.points.len()).0;
        }
        block
    }

    pub fn weights(&self, points: &Range<usize>) -> Option<&[f64]> {
        self.layout().weights.as_ref().map(|weights| &weights[points.clone()])
    }

    /// Multiplies each row by the root of its point's weight, and weights the sums.
    pub fn weigh(&self, block: &mut Block) {
        let Some(weights) = self.weights(&block.points) else { return };
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        for (column, sum) in block.values.chunks_exact_mut(roots.len()).zip(&mut block.sums) {
            *sum = crate::linalg::dot(column, weights);
            column.iter_mut().zip(&roots).for_each(|(value, root)| *value *= root);
        }
    }

    /// Interpolates the points that have most of their frames, and masks the others.
    fn repair(&self, block: &mut Block) {
        let (rows, parts, runs) = (block.points.len(), self.parts(), self.layout().runs());
        let mut gaps = vec![0usize; rows];
        for column in block.values.chunks_exact(rows) {
            gaps.iter_mut().zip(column).for_each(|(gaps, value)| *gaps += usize::from(!value.is_finite()));
        }
        let times = self.layout().timing.times.as_deref();
        for (row, gaps) in gaps.into_iter().enumerate() {
            let weightless = self.weights(&block.points).is_some_and(|weights| weights[row] == 0.0);
            let mut fill_all = || {
                let mut series = runs.iter().flat_map(|run| (0..parts).map(move |part| (run, part)));
                series
                    .all(|(run, part)| fill(&mut block.values[part * rows + row..], parts * rows, run, times))
            };
            if weightless || 2 * gaps >= self.columns() || (gaps > 0 && !fill_all()) {
                block.masked.push(row);
            } else if gaps > 0 {
                block.interpolated += 1;
            }
        }
        block.set_masked(f64::NAN);
        block.range = scan(block.values, rows).1;
        block.set_masked(0.0);
        block.sums = scan(block.values, rows).0;
    }

    /// Folds the blocks among `points`. The order of the sums depends only on
    /// the data's size, so results do not change with the number of threads.
    pub fn fold<A: Send>(
        &self,
        points: Range<usize>,
        progress: &Progress,
        fold: &Fold<
            impl Fn() -> A + Sync,
            impl Fn(&mut A, Block) -> Result<()> + Sync,
            impl Fn(A, A) -> A + Sync,
        >,
    ) -> Result<A> {
        let rows = self.block_rows();
        // Each leaf has a summary of its own to make and merge, so it takes two blocks where there are enough.
        let blocks = points.len().div_ceil(rows);
        let leaf = blocks.div_ceil(LEAVES).max((blocks / 4).clamp(1, 2)) * rows;
        let buffers = Mutex::new(Vec::new());
        let run = |points: Range<usize>| {
            let (mut state, mut buffer) = ((fold.start)(), lock(&buffers).pop().unwrap_or_default());
            for start in points.clone().step_by(rows) {
                let block = start..points.end.min(start + rows);
                progress.advance(block.len())?;
                (fold.step)(&mut state, self.read(block, &mut buffer)?)?;
            }
            lock(&buffers).push(buffer);
            Ok(state)
        };
        split(points, leaf, &run, &fold.merge)
    }

    /// Shows every block among `points` to `visit`, from several threads.
    pub fn each(
        &self,
        points: Range<usize>,
        progress: &Progress,
        visit: impl Fn(Block) -> Result<()> + Sync,
    ) -> Result<()> {
        self.fold(
            points,
            progress,
            &Fold { start: || (), step: |_: &mut (), block: Block| visit(block), merge: |(), ()| () },
        )
    }
}

/// An associative summary of blocks.
pub struct Fold<Start, Step, Merge> {
    pub start: Start,
    pub step: Step,
    pub merge: Merge,
}

impl Block<'_> {
    pub fn view(&self) -> View<'_, f64> {
        View::from_slice(self.values, self.points.len(), self.sums.len())
    }

    fn set_masked(&mut self, value: f64) {
        for column in self.values.chunks_exact_mut(self.points.len()) {
            self.masked.iter().for_each(|&row| column[row] = value);
        }
    }
}

/// Fills the gaps of one run of `values[frame * stride]` linearly in time, and its ends with the
/// nearest value. Fails if the run has no value at all.
pub fn fill(values: &mut [f64], stride: usize, run: &Range<usize>, times: Option<&[f64]>) -> bool {
    let time = |frame: usize| times.map_or(frame as f64, |times| times[frame]);
    let mut last: Option<usize> = None;
    for frame in run.clone() {
        let value = values[frame * stride];
        if !value.is_finite() {
            continue;
        }
        for gap in last.map_or(run.start, |last| last + 1)..frame {
            values[gap * stride] = last.map_or(value, |last| {
                let along = (time(gap) - time(last)) / (time(frame) - time(last));
                values[last * stride] * (1.0 - along) + value * along
            });
        }
        last = Some(frame);
    }
    let Some(last) = last else { return false };
    (last + 1..run.end).for_each(|gap| values[gap * stride] = values[last * stride]);
    true
}

/// The sum of each column, and the range of the values that are not NaN.
fn scan(values: &[f64], rows: usize) -> (Vec<f64>, [f64; 2]) {
    let mut range = [f64::INFINITY, f64::NEG_INFINITY];
    let sum = |column: &[f64]| {
        let (chunks, rest) = column.as_chunks();
        let [sums, lows, highs] = scan_lanes(chunks);
        range[0] = lows.iter().chain(rest).fold(range[0], |low, value| low.min(*value));
        range[1] = highs.iter().chain(rest).fold(range[1], |high, value| high.max(*value));
        sums.iter().chain(rest).sum()
    };
    (values.chunks_exact(rows).map(sum).collect(), range)
}

/// The sum, least and greatest of each lane. Kept apart, and with comparisons rather than `min`, it
/// compiles to vector code.
#[inline(never)]
fn scan_lanes(chunks: &[[f64; 8]]) -> [[f64; 8]; 3] {
    let (mut sums, mut lows, mut highs) = ([0.0; 8], [f64::INFINITY; 8], [f64::NEG_INFINITY; 8]);
    for chunk in chunks {
        for (lane, value) in chunk.iter().copied().enumerate() {
            sums[lane] += value;
            lows[lane] = if lows[lane] > value { value } else { lows[lane] };
            highs[lane] = if highs[lane] < value { value } else { highs[lane] };
        }
    }
    [sums, lows, highs]
}

/// What is counted over all the blocks of a pass.
pub struct Tally {
    pub range: [f64; 2],
    pub sums: Vec<f64>,
    pub masked: usize,
    pub interpolated: usize,
    /// The total weight of the points that are not masked.
    pub measure: f64,
}

impl Tally {
    pub fn new(columns: usize) -> Self {
        let range = [f64::INFINITY, f64::NEG_INFINITY];
        Self { range, sums: vec![0.0; columns], masked: 0, interpolated: 0, measure: 0.0 }
    }

    /// Counts a block that has been weighed.
    pub fn add(&mut self, reader: &Reader, block: &Block) {
        let measure = match reader.weights(&block.points) {
            Some(weights) => {
                weights.iter().sum::<f64>() - block.masked.iter().map(|&row| weights[row]).sum::<f64>()
            }
            None => (block.points.len() - block.masked.len()) as f64,
        };
        let (masked, interpolated) = (block.masked.len(), block.interpolated);
        self.merge(Self { range: block.range, sums: block.sums.clone(), masked, interpolated, measure });
    }

    pub fn merge(&mut self, other: Self) {
        self.range = [self.range[0].min(other.range[0]), self.range[1].max(other.range[1])];
        self.sums.iter_mut().zip(other.sums).for_each(|(sum, other)| *sum += other);
        self.masked += other.masked;
        self.interpolated += other.interpolated;
        self.measure += other.measure;
    }
}
