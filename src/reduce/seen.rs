//! The frames as a method sees them: at some of their points, or through a filter.
//!
//! Filtered frames X̃ leave the span of the data. So X and X̃ are reduced together, as one record of
//! twice the length. Both then have coordinates in one orthonormal basis, in which a model of X̃ can
//! be scored against X, drawn and exported like any other.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::blocks::Reader;
use super::reduced::Basis;
use super::{Canvas, Coordinates, Dataset, Plan, Projection, Reduced, Sketch, crop, pass};
use crate::error::Result;
use crate::linalg::{View, mul, scale_columns, svd};
use crate::progress::{Progress, lock};
use crate::source::{Geometry, Grid, Layout, Sheet, Source};

/// What a method sees of one variable, with a column for each frame.
#[derive(Clone)]
pub struct Seen {
    pub coordinates: Coordinates,
    /// They are in the variable's own basis, and so stand for fields.
    pub filtered: bool,
    pub findings: Findings,
}

/// What a method has to say of its look at the data, in the forms that a model holds.
#[derive(Clone, Default)]
pub struct Findings {
    pub extras: Vec<(&'static str, serde_json::Value)>,
    pub notes: Vec<(&'static str, String)>,
    pub choices: Vec<(String, String)>,
    pub warnings: Vec<String>,
    /// The time that it took.
    pub seconds: f64,
}

/// What becomes of the values that a filter gives to masked points.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holes {
    Kept,
    /// Fields show them. Errors and norms still cover only the points that were measured.
    Filled,
}

impl Reduced {
    /// The points that are not masked, rising.
    pub fn present(&self, progress: &Progress) -> Result<Vec<usize>> {
        let present = Mutex::new(vec![true; self.reader.points()]);
        if self.masked > 0 {
            progress.begin("Finding the masked points", self.reader.points());
            self.reader.each(0..self.reader.points(), progress, |block| {
                let mut present = lock(&present);
                block.masked.iter().for_each(|row| present[block.points.start + row] = false);
                Ok(())
            })?;
        }
        Ok(lock(&present).iter().enumerate().filter_map(|(point, is)| is.then_some(point)).collect())
    }

    /// The columns of X for some frames, as coordinates: two for a complex frame.
    pub fn parts(&self, frames: &[usize]) -> DMatrix<f64> {
        match &self.frames.coordinates {
            Coordinates::Real(y) => y.select_columns(frames),
            Coordinates::Complex(y) => DMatrix::from_fn(y.nrows(), 2 * frames.len(), |i, j| {
                let value = y[(i, frames[j / 2])];
                if j % 2 == 0 { value.re } else { value.im }
            }),
        }
    }
}

impl Dataset {
    /// The same data with other reductions of its variables.
    pub fn with_channels(&self, channels: Vec<Reduced>, plan: &Plan) -> Self {
        Self { source: self.source.clone(), channels, plan: plan.clone() }
    }
}

/// Makes passes over one variable for a method.
pub struct Lens<'a> {
    pub channel: &'a Reduced,
    pub plan: &'a Plan,
    pub progress: &'a Progress,
}

impl Lens<'_> {
    /// The same variable, seen through some of its points, which must rise; `None` if they are all zero.
    pub fn through(&self, points: &[usize], findings: Findings) -> Result<Option<Reduced>> {
        let channel = self.channel;
        let kept = channel.subset.as_ref().map(|subset| subset.coordinates(points)).transpose()?.flatten();
        let coordinates = match kept {
            Some(columns) => Projection::new(columns, None, channel.reader.parts() == 2).coordinates,
            None => {
                let sample = self.sample(points)?;
                sample.frames.coordinates.scaled(sample.unit() / channel.unit())
            }
        };
        let is_blind = coordinates.is_zero(0..coordinates.directions()) && channel.range != [0.0; 2];
        let seen = Some(Seen { coordinates, filtered: false, findings });
        Ok((!is_blind).then(|| Reduced { seen, ..channel.clone() }))
    }

    /// The reduction of some points alone, which must rise.
    pub fn sample(&self, points: &[usize]) -> Result<Reduced> {
        let Reader { source, variable, .. } = &self.channel.reader;
        let layout = Layout {
            geometry: Geometry::Grid(Grid::row_major(&[points.len()])),
            weights: source.layout().weights.as_ref().map(|all| points.iter().map(|p| all[*p]).collect()),
            ..source.layout().clone()
        };
        let sample = Sample { whole: source.clone(), layout, points: points.into() };
        pass::reduce(
            Arc::new(sample),
            *variable,
            &Plan { preview: false, subset: Vec::new(), ..self.plan.clone() },
            self.progress,
        )
    }

    /// The columns of X, with their gaps filled and zeros at masked points.
    pub fn copy(&self) -> Result<Sheet> {
        let reader = &self.channel.reader;
        let share = 2 * reader.layout().variables.len() as u64;
        let mut sheet = Sheet::new(reader.points(), self.plan.memory / share);
        sheet.grow(reader.columns())?;
        self.progress.begin("Gathering the frames", reader.points());
        reader.each(0..reader.points(), self.progress, |block| sheet.write(block.points, 0, block.values))?;
        Ok(sheet)
    }

    /// Passes each column of a [`Self::copy`] through a linear `filter`, and finds one basis for
    /// the frames before and after.
    pub fn filter(
        &self,
        sheet: Sheet,
        filter: impl Fn(Vec<f64>) -> Vec<f64> + Sync,
        holes: Holes,
        findings: Findings,
    ) -> Result<Reduced> {
        let Self { channel, plan, progress } = *self;
        progress.begin("Filtering the frames", sheet.columns());
        (0..sheet.columns()).into_par_iter().try_for_each(|column| {
            progress.advance(1)?;
            sheet.write(0..sheet.points(), column, &filter(sheet.field(column)?))
        })?;

        let both = Both::new(channel, sheet, progress)?;
        let sketch = Sketch { frames: plan.sketch.frames.repeat(2), ..plan.sketch };
        let joint = Plan { preview: false, memory: plan.memory, subset: Vec::new(), sketch };
        let mut joint = pass::reduce(Arc::new(both.clone()), 0, &joint, progress)?;
        let count = channel.reader.layout().frames;
        if holes == Holes::Filled && channel.masked > 0 {
            joint.reader.source = Arc::new(Both { holes, ..both });
            if joint.is_identity() {
                joint.basis = Basis::Implicit(inverse(&joint.parts(&Vec::from_iter(0..2 * count)))?);
            }
        }
        let seen = joint.frames.part(count..2 * count).coordinates;
        let mut reduced = Reduced {
            frames: joint.frames.part(0..count),
            clean: joint.clean.as_ref().map(|clean| clean.part(0..count)),
            seen: Some(Seen { coordinates: seen, filtered: true, findings }),
            range: channel.range,
            reader: Reader { unit: joint.unit(), ..channel.reader.clone() },
            span: Some(joint.reader),
            ..joint
        };
        if plan.preview {
            let region = Canvas::new(&reduced.reader.layout().geometry).whole();
            reduced.preview = Some(Arc::new(reduced.patch(&region, progress)?));
        }
        Ok(reduced)
    }
}

/// The pseudo-inverse, which gives the combination of frames that has some coordinates.
fn inverse(coordinates: &DMatrix<f64>) -> Result<DMatrix<f64>> {
    let factors = svd(coordinates)?;
    let sigma = &factors.sigma;
    let scaled = scale_columns(factors.v, |j| if sigma[j] > 1e-14 * sigma[0] { 1.0 / sigma[j] } else { 0.0 });
    Ok(mul(&scaled, View::of(&factors.u).transpose()))
}

impl Projection {
    fn part(&self, frames: Range<usize>) -> Self {
        let coordinates = match &self.coordinates {
            Coordinates::Real(y) => Coordinates::Real(Arc::new(y.columns_range(frames.clone()).into())),
            Coordinates::Complex(y) => Coordinates::Complex(Arc::new(y.columns_range(frames.clone()).into())),
        };
        Self { coordinates, outside: self.outside.as_ref().map(|outside| outside[frames].into()) }
    }
}

impl Coordinates {
    fn scaled(&self, factor: f64) -> Self {
        match self {
            Self::Real(y) => Self::Real(Arc::new(y.scale(factor))),
            Self::Complex(y) => Self::Complex(Arc::new(y.scale(factor))),
        }
    }
}

/// Some points of a source, as a line.
struct Sample {
    whole: Arc<dyn Source>,
    layout: Layout,
    points: Vec<usize>,
}

impl Source for Sample {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, variable: usize, rows: Range<usize>, frames: Range<usize>, out: &mut [f64]) -> Result<()> {
        crop::gather(&*self.whole, variable, &self.points[rows], frames, out)
    }
}

/// One variable's frames, and then the filtered ones as further runs.
#[derive(Clone)]
struct Both {
    layout: Layout,
    data: Reader,
    filtered: Sheet,
    masked: Arc<[bool]>,
    holes: Holes,
}

impl Both {
    fn new(channel: &Reduced, filtered: Sheet, progress: &Progress) -> Result<Self> {
        let data = channel.reader.clone();
        let mut layout = data.layout().clone();
        let later: Vec<usize> = layout.runs().iter().map(|run| layout.frames + run.start).collect();
        layout.breaks.extend(later);
        layout.frames *= 2;
        layout.timing.times = layout.timing.times.map(|times| times.repeat(2));
        layout.variables = vec![layout.variables.swap_remove(data.variable)];
        let mut masked = vec![true; data.points()];
        channel.present(progress)?.into_iter().for_each(|point| masked[point] = false);
        Ok(Self { layout, data, filtered, masked: masked.into(), holes: Holes::Kept })
    }
}

impl Source for Both {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, _: usize, points: Range<usize>, frames: Range<usize>, out: &mut [f64]) -> Result<()> {
        let (count, parts, rows) = (self.layout.frames / 2, self.data.parts(), points.len());
        let recorded = frames.start.min(count)..frames.end.min(count);
        let (data, filtered) = out.split_at_mut(recorded.len() * parts * rows);
        let read_filtered = |frame: usize, out: &mut [f64]| {
            self.filtered.read(points.clone(), frame * parts, out)?;
            out.iter_mut().for_each(|value| *value *= self.data.unit);
            Result::<()>::Ok(())
        };
        if !recorded.is_empty() {
            self.data.source.read(self.data.variable, points.clone(), recorded.clone(), data)?;
        }
        read_filtered(frames.start.saturating_sub(count), filtered)?;

        let masked: Vec<usize> = (0..rows).filter(|row| self.masked[points.start + row]).collect();
        if self.holes == Holes::Kept {
            filtered
                .chunks_exact_mut(rows)
                .for_each(|out| masked.iter().for_each(|row| out[*row] = f64::NAN));
            return Ok(());
        }
        let mut stand_ins = vec![0.0; data.len()];
        read_filtered(recorded.start, &mut stand_ins)?;
        for (out, stand_ins) in data.chunks_exact_mut(rows).zip(stand_ins.chunks_exact(rows)) {
            masked.iter().for_each(|row| out[*row] = stand_ins[*row]);
        }
        Ok(())
    }

    fn clean(&self) -> Option<Arc<dyn Source>> {
        let data = Reader { source: self.data.source.clean()?, ..self.data.clone() };
        Some(Arc::new(Self { data, ..self.clone() }))
    }
}
