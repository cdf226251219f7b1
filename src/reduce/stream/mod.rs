//! A reduction that grows with its source, and reads only the frames that are new.
//!
//! The implicit basis Q = X L would need every earlier frame to take in a new one. So Q is stored,
//! and each frame adds its own remainder to it (Hemati, Williams and Rowley 2014). Data of few points
//! stays its own coordinates, as in the pass.

mod basis;
mod intake;

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use self::basis::Stored;
use self::intake::Intake;
use super::blocks::{Reader, Tally};
use super::pass::{LARGE, better_unit};
use super::reduced::Basis;
use super::{Canvas, Dataset, Patch, Plan, Projection, Reduced, sketch};
use crate::error::Result;
use crate::progress::{Progress, lock};
use crate::source::Source;

/// What is kept from one arrival of frames to the next.
#[derive(Default)]
pub struct Stream {
    channels: Vec<Option<Growing>>,
}

impl Stream {
    /// The reduction of a source whose first `unchanged` frames are as they were at the last call.
    /// After a failure or a cancel the call can be repeated.
    pub fn reduce(
        &mut self,
        source: Arc<dyn Source>,
        unchanged: usize,
        plan: Plan,
        progress: &Progress,
    ) -> Result<Dataset> {
        self.channels.resize(source.layout().variables.len(), None);
        for channel in &mut self.channels {
            channel.take_if(|channel| channel.intake.settled() > unchanged);
        }
        let mut grown = Vec::new();
        let dataset = Dataset::gather(source.clone(), plan, |variable, plan| {
            let reader = Reader { source: source.clone(), variable, unit: 1.0 };
            let (state, reduced) =
                Growing::advance(self.channels[variable].as_ref(), reader, plan, progress)?;
            grown.push(Some(state));
            Ok(reduced)
        })?;
        self.channels = grown;
        Ok(dataset)
    }

    /// Whether the newest frames have gaps, which may yet be filled.
    pub fn is_provisional(&self, frames: usize) -> bool {
        self.channels.iter().flatten().any(|channel| channel.intake.settled() < frames)
    }
}

/// One variable.
#[derive(Clone)]
struct Growing {
    intake: Intake,
    unit: f64,
    kept: Kept,
    /// Of the leading directions of a stored basis.
    preview: Option<Arc<Patch>>,
}

#[derive(Clone)]
enum Kept {
    Values(Arc<DMatrix<f64>>),
    Basis(Stored),
}

impl Growing {
    fn new(reader: &Reader, plan: &Plan) -> Self {
        let kept = match Self::fits_whole(reader, plan) {
            true => Kept::Values(Arc::new(DMatrix::zeros(reader.points(), 0))),
            false => Kept::Basis(Stored::new(reader.points(), Self::memory(reader, plan))),
        };
        Self { intake: Intake::new(reader.points()), unit: reader.unit, kept, preview: None }
    }

    /// A variable's share of the memory, for its basis and again for its coordinates.
    fn memory(reader: &Reader, plan: &Plan) -> u64 {
        plan.memory / 4 / reader.layout().variables.len() as u64
    }

    fn fits_whole(reader: &Reader, plan: &Plan) -> bool {
        let (points, bytes) = (reader.points(), 8 * (reader.points() * reader.columns()) as u64);
        points <= 2 * plan.sketch.directions || (points <= LARGE && bytes <= Self::memory(reader, plan))
    }

    /// Goes on from an earlier state, or starts again where the new frames change how the earlier
    /// ones are read: their mask, their unit, or whether they fit in memory.
    fn advance(
        earlier: Option<&Self>,
        mut reader: Reader,
        plan: &Plan,
        progress: &Progress,
    ) -> Result<(Self, Reduced)> {
        let usable = |state: &&Self| matches!(state.kept, Kept::Basis(_)) || Self::fits_whole(&reader, plan);
        let mut state = earlier.filter(usable).cloned().unwrap_or_else(|| Self::new(&reader, plan));
        loop {
            reader.unit = state.unit;
            if state.take_in(&reader, plan, progress)? {
                let reduced = state.reduced(reader, plan, progress)?;
                return Ok((state, reduced));
            }
            reader.unit = state.better_unit(&reader).unwrap_or(reader.unit);
            state = Self::new(&reader, plan);
        }
    }

    fn better_unit(&self, reader: &Reader) -> Option<f64> {
        let mut tally = Tally::new(0);
        tally.range = self.intake.range;
        better_unit(reader, &tally).filter(|unit| *unit != reader.unit)
    }

    /// Adds the frames that are not settled yet. Gives `false` if all must be read again.
    fn take_in(&mut self, reader: &Reader, plan: &Plan, progress: &Progress) -> Result<bool> {
        let first = self.intake.settled() * reader.parts();
        let count = reader.columns() - first;
        match self.kept.clone() {
            Kept::Values(old) => {
                let mut values = Vec::with_capacity(reader.points() * reader.columns());
                values.extend_from_slice(&old.as_slice()[..first * reader.points()]);
                values.resize(reader.points() * reader.columns(), 0.0);
                let values =
                    std::sync::Mutex::new(DMatrix::from_vec(reader.points(), reader.columns(), values));
                let fits = self.intake.read(reader, progress, |points, block| {
                    lock(&values)
                        .view_mut((points.start, first), (points.len(), count))
                        .copy_from_slice(block);
                    Ok(())
                })?;
                self.kept = Kept::Values(Arc::new(std::mem::take(&mut *lock(&values))));
                Ok(fits && self.better_unit(reader).is_none())
            }
            Kept::Basis(mut stored) => {
                let frames = stored.scratch(count)?;
                let fits =
                    self.intake.read(reader, progress, |points, block| frames.write(points, 0, block))?;
                if !fits || self.better_unit(reader).is_some() {
                    return Ok(false);
                }
                let (scales, keep) = (self.intake.scales(reader), plan.sketch.directions);
                let same = stored.extend(first, frames, &scales, keep, progress)?;
                self.preview = self.preview.take().map(|preview| Arc::new(preview.leading(same)));
                self.kept = Kept::Basis(stored);
                Ok(true)
            }
        }
    }

    fn reduced(&mut self, reader: Reader, plan: &Plan, progress: &Progress) -> Result<Reduced> {
        let (masked, interpolated) = self.intake.counts();
        reader.check_present(masked)?;
        let (scales, variable) = (self.intake.scales(&reader), &reader.layout().variables[reader.variable]);
        let roots = scales.map(|scale| if scale.is_nan() { 0.0 } else { 1.0 / scale });
        let measure = roots.norm_squared();
        let (frames, sums, basis, span, cut) = match &self.kept {
            Kept::Values(y) => (
                Projection::new((**y).clone(), None, variable.complex),
                roots,
                Basis::Identity(scales.clone()),
                None,
                None,
            ),
            Kept::Basis(stored) => {
                let (y, k) = (stored.coordinates(), stored.directions());
                let lift = DMatrix::identity(if k == 0 { y.ncols() } else { k }, k);
                let frames = Projection::new(y, stored.outside(), variable.complex);
                let span = (k > 0).then(|| stored.fields(0, &reader, &scales));
                (frames, DVector::from_vec(stored.sums.clone()), Basis::Implicit(lift), span, stored.cut)
            }
        };
        let precision = variable.precision.max(if cut.is_some() { sketch::PRECISION } else { 0.0 });
        let (range, clean, preview, seen) = (self.intake.range, None, None, None);
        let mut reduced = Reduced {
            frames,
            clean,
            cut,
            precision,
            sums,
            measure,
            range,
            masked,
            interpolated,
            preview,
            seen,
            subset: None,
            basis,
            span,
            reader,
        };
        if plan.preview {
            reduced.preview = Some(self.preview(&reduced, &scales, progress)?);
        }
        Ok(reduced)
    }

    /// Adds the new directions to the preview, unless its size has to change.
    fn preview(
        &mut self,
        reduced: &Reduced,
        scales: &DVector<f64>,
        progress: &Progress,
    ) -> Result<Arc<Patch>> {
        let region = Canvas::new(&reduced.reader.layout().geometry).whole();
        let Kept::Basis(stored) = &self.kept else { return Ok(Arc::new(reduced.patch(&region, progress)?)) };
        let from = |first: usize| {
            let fields = (first < stored.directions()).then(|| stored.fields(first, &reduced.reader, scales));
            fields.map(|fields| reduced.patch_of(&fields, None, &region, progress)).transpose()
        };
        let extended = match &self.preview {
            Some(old) if old.basis.nrows() > 0 => from(old.basis.nrows())?.and_then(|new| old.beside(&new)),
            _ => None,
        };
        let patch = match extended {
            Some(patch) => patch,
            None => from(0)?.map_or_else(|| reduced.patch(&region, progress), Ok)?,
        };
        Ok(self.preview.insert(Arc::new(patch)).clone())
    }
}

impl Patch {
    /// The patch of at most `count` leading directions.
    fn leading(&self, count: usize) -> Self {
        self.with(self.basis.rows(0, count.min(self.basis.nrows())).into())
    }

    /// These directions and then those of `other`, if both have the same cells.
    fn beside(&self, other: &Self) -> Option<Self> {
        ((self.height, self.width) == (other.height, other.width)).then_some(())?;
        let (old, new) = (self.basis.nrows(), other.basis.nrows());
        let mut basis = self.basis.clone().resize_vertically(old + new, 0.0);
        for (own, theirs) in self.cells.iter().zip(&other.cells).filter_map(|(a, b)| a.zip(*b)) {
            basis.view_mut((old, own), (new, 1)).copy_from(&other.basis.column(theirs));
        }
        Some(self.with(basis))
    }

    fn with(&self, basis: DMatrix<f64>) -> Self {
        Self {
            region: self.region.clone(),
            cells: self.cells.clone(),
            basis,
            recent: Default::default(),
            ..*self
        }
    }
}
