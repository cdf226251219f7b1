//! An orthonormal basis Q that is stored, and the coordinates of each frame in it.
//!
//! New frames B are made orthogonal to Q twice over, which keeps Q orthonormal to rounding (block
//! Gram–Schmidt; Barlow and Smoktunowicz 2013). Once Q is too large it is cut to its leading POD
//! modes, and the energy that each frame loses is counted in the errors.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use crate::error::Result;
use crate::linalg::{
    Route, Spectrum, Summary, View, add_product, column, dot, energy, gram, hermitian_eigen, mul,
};
use crate::progress::Progress;
use crate::reduce::blocks::Reader;
use crate::reduce::pass::LARGE;
use crate::source::{Layout, Sheet, Source, Variable};

/// Rows of Q that are worked on at once.
const ROWS: usize = 2048;
/// The most frames that are taken in together.
const BATCH: usize = 32;
/// A remainder below this fraction of its frames is only rounding.
const ROUNDING: f64 = 1e-14;

#[derive(Clone)]
pub struct Stored {
    q: Sheet,
    /// Each column's coordinates, in as many directions as there were once it was taken in.
    columns: Vec<Arc<[f64]>>,
    /// Each column's energy that was cut away.
    lost: Vec<f64>,
    /// The weighted sum of each direction over the points.
    pub sums: Vec<f64>,
    /// The directions that were kept at the last cut.
    pub cut: Option<usize>,
    memory: u64,
}

/// Some columns, as blocks of [`ROWS`] rows.
type Blocks = Vec<DMatrix<f64>>;

fn rows(block: usize, points: usize) -> Range<usize> {
    block * ROWS..points.min((block + 1) * ROWS)
}

fn load(sheet: &Sheet, block: usize, first: usize, count: usize) -> Result<DMatrix<f64>> {
    let rows = rows(block, sheet.points());
    let mut values = DMatrix::zeros(rows.len(), count);
    sheet.read(rows, first, values.as_mut_slice())?;
    Ok(values)
}

impl Stored {
    pub fn new(points: usize, memory: u64) -> Self {
        let q = Sheet::new(points, memory);
        Self { q, columns: Vec::new(), lost: Vec::new(), sums: Vec::new(), cut: None, memory }
    }

    pub fn directions(&self) -> usize {
        self.q.columns()
    }

    /// Room for new columns, within the budget of the basis.
    pub fn scratch(&self, columns: usize) -> Result<Sheet> {
        let mut sheet = self.q.select(0..0);
        sheet.grow(columns)?;
        Ok(sheet)
    }

    /// Y.
    pub fn coordinates(&self) -> DMatrix<f64> {
        DMatrix::from_fn(self.directions(), self.columns.len(), |i, j| {
            *self.columns[j].get(i).unwrap_or(&0.0)
        })
    }

    pub fn outside(&self) -> Option<Vec<f64>> {
        self.cut.map(|_| self.lost.clone())
    }

    /// Replaces the columns from `first` on by `frames`. A cut leaves `keep` directions. Gives the
    /// number of leading directions that are as they were.
    pub fn extend(
        &mut self,
        first: usize,
        mut frames: Sheet,
        scales: &DVector<f64>,
        keep: usize,
        progress: &Progress,
    ) -> Result<usize> {
        self.columns.truncate(first);
        self.lost.truncate(first);
        let mut same = self.columns.last().map_or(0, |last| last.len());
        self.q = self.q.select(0..same);
        self.sums.truncate(same);

        let roots = scales.map(|scale| if scale.is_nan() { 0.0 } else { 1.0 / scale });
        let batch = (self.memory as usize / 16 / frames.points()).clamp(1, BATCH);
        progress.begin("Taking in new frames", frames.columns());
        while frames.columns() > 0 {
            let count = batch.min(frames.columns());
            let blocks = (0..frames.points().div_ceil(ROWS)).into_par_iter();
            let blocks = blocks.map(|block| load(&frames, block, 0, count)).collect::<Result<_>>()?;
            frames = frames.select(count..frames.columns());
            self.add(blocks, roots.as_slice(), progress)?;
            let (k, bytes) = (self.directions(), 8 * (self.directions() * self.columns.len()) as u64);
            if k >= 2 * keep && (self.cut.is_some() || k > LARGE || bytes > self.memory) {
                self.cut_to(keep, progress)?;
                same = 0;
            }
            progress.advance(count)?;
        }
        Ok(same)
    }

    /// Throughout, the frames are Q `within` + B `rest`.
    fn add(&mut self, mut b: Blocks, roots: &[f64], progress: &Progress) -> Result<()> {
        let (k, count) = (self.directions(), b[0].ncols());
        let (mut within, mut rest) = (DMatrix::zeros(k, count), DMatrix::identity(count, count));
        let size = b.iter().map(|block| energy(block.as_slice())).sum::<f64>().sqrt();
        // In the second round B has unit columns, and one that mostly vanishes was rounding too.
        for floor in [ROUNDING * size, 0.1] {
            let shares =
                self.sweep(&mut b, progress, |q, b| mul(View::of(q).transpose(), &*b), |a, b| a + b)?;
            let (against, width) = (-&shares, shares.ncols());
            let remainder = |q: &DMatrix<f64>, b: &mut DMatrix<f64>| {
                add_product(b, q.into(), View::of(&against));
                let mut summary = Summary::new(Route::Qr, width);
                summary.add(View::of(b));
                summary
            };
            let mut spectrum =
                Spectrum::of(&self.sweep(&mut b, progress, remainder, Summary::merge)?.into_matrix())?;
            spectrum.sigma.retain(|sigma| *sigma > floor);
            spectrum.v = spectrum.v.columns(0, spectrum.sigma.len()).into();
            within += mul(&shares, &rest);
            rest = mul(&spectrum.coordinates(), &rest);
            if rest.nrows() == 0 {
                break;
            }
            let lift = spectrum.lift();
            b.par_iter_mut().for_each(|block| *block = mul(&*block, &lift));
        }

        let points = self.q.points();
        self.q.grow(rest.nrows())?;
        for (index, block) in b.iter().enumerate() {
            self.q.write(rows(index, points), k, block.as_slice())?;
        }
        let sum = |j| {
            b.iter().enumerate().map(|(i, block)| dot(column(block, j), &roots[rows(i, points)])).sum::<f64>()
        };
        self.sums.extend((0..rest.nrows()).map(sum));
        self.columns.extend((0..count).map(|j| [column(&within, j), column(&rest, j)].concat().into()));
        self.lost.resize(self.columns.len(), 0.0);
        Ok(())
    }

    /// Folds over the blocks of Q and B, in an order that does not depend on the number of threads.
    fn sweep<A: Send>(
        &self,
        b: &mut Blocks,
        progress: &Progress,
        visit: impl Fn(&DMatrix<f64>, &mut DMatrix<f64>) -> A + Sync,
        merge: impl Fn(A, A) -> A + Sync,
    ) -> Result<A> {
        let each = b.len().div_ceil(16);
        let group = |(group, blocks): (usize, &mut [DMatrix<f64>])| {
            let (mut q, mut sum) = (DMatrix::zeros(0, 0), None);
            for (index, block) in blocks.iter_mut().enumerate() {
                progress.check()?;
                if q.nrows() != block.nrows() {
                    q = DMatrix::zeros(block.nrows(), self.directions());
                }
                self.q.read(rows(group * each + index, self.q.points()), 0, q.as_mut_slice())?;
                sum = sum.into_iter().chain([visit(&q, block)]).reduce(&merge);
            }
            Ok(sum)
        };
        let sums: Vec<Option<A>> = b.par_chunks_mut(each).enumerate().map(group).collect::<Result<_>>()?;
        sums.into_iter()
            .flatten()
            .reduce(merge)
            .ok_or_else(|| crate::error::Error::invalid("a frame has no points"))
    }

    fn cut_to(&mut self, keep: usize, progress: &Progress) -> Result<()> {
        let y = self.coordinates();
        let vectors = hermitian_eigen(&gram(View::of(&y).transpose()))?.1;
        let (leading, q) = (View::of(&vectors).columns(0..keep), self.scratch(keep)?);
        (0..q.points().div_ceil(ROWS)).into_par_iter().try_for_each(|block| {
            progress.check()?;
            let turned = mul(&load(&self.q, block, 0, y.nrows())?, leading);
            q.write(rows(block, q.points()), 0, turned.as_slice())
        })?;
        let turned = mul(View::of(&vectors).transpose(), &y);
        for (j, (coordinates, lost)) in self.columns.iter_mut().zip(&mut self.lost).enumerate() {
            let (kept, dropped) = column(&turned, j).split_at(keep);
            (*coordinates, *lost) = (kept.into(), *lost + energy(dropped));
        }
        self.sums = mul(View::from_slice(&self.sums, 1, y.nrows()), leading).as_slice().into();
        (self.q, self.cut) = (q, Some(keep));
        Ok(())
    }

    /// The directions from `first` on, as fields on the points of `data`.
    pub fn fields(&self, first: usize, data: &Reader, scales: &DVector<f64>) -> Reader {
        let q = self.q.select(first..self.directions());
        let layout = Layout::new("", vec![Variable::real("")], data.layout().geometry.clone(), q.columns());
        let scales = scales.iter().any(|scale| *scale != 1.0).then(|| scales.clone());
        Reader { source: Arc::new(Fields { layout, q, scales }), variable: 0, unit: 1.0 }
    }
}

struct Fields {
    layout: Layout,
    q: Sheet,
    scales: Option<DVector<f64>>,
}

impl Source for Fields {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, _: usize, points: Range<usize>, frames: Range<usize>, out: &mut [f64]) -> Result<()> {
        self.q.read(points.clone(), frames.start, out)?;
        if let Some(scales) = &self.scales {
            let scales = scales.as_slice()[points].iter().cycle();
            out.iter_mut().zip(scales).for_each(|(value, scale)| *value *= scale);
        }
        Ok(())
    }
}
