//! The one pass over the data: a [`Source`] in, a small [`Reduced`] for each variable out.

mod binning;
mod blocks;
mod canvas;
mod color;
mod crop;
mod detail;
mod frame;
mod pass;
mod patch;
mod reduced;
mod seen;
mod sketch;
mod stream;
mod subset;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use canvas::{Canvas, Region};
pub use frame::{first_look, frame_picture};
pub use pass::LARGE;
pub use patch::{Patch, Picture};
pub use reduced::{Coordinates, Projection, Reduced};
pub use seen::{Findings, Holes, Lens, Seen};
pub use sketch::Sketch;
pub use stream::Stream;

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::settings::Read;
use crate::source::{Layout, Source};
use crate::text::counted;

/// Applies the settings that change a source's values: the crop and the colour conversion.
pub fn prepare(source: Arc<dyn Source>, read: &Read) -> Result<Arc<dyn Source>> {
    color::convert(crop::crop(source, read.crop.as_ref())?, read)
}

/// What a pass should keep besides the coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub preview: bool,
    /// Bytes that wide data may take as it is.
    pub memory: u64,
    /// Points that a method is about to look at, rising. Keeping them only spares it a read.
    pub subset: Vec<usize>,
    /// Used only where the data is large both ways.
    pub sketch: Sketch,
}

/// A source together with its reduction.
pub struct Dataset {
    pub source: Arc<dyn Source>,
    /// One for each variable.
    pub channels: Vec<Reduced>,
    plan: Plan,
}

impl Dataset {
    pub fn reduce(source: Arc<dyn Source>, plan: Plan, progress: &Progress) -> Result<Self> {
        Self::gather(source.clone(), plan, |variable, plan| {
            pass::reduce(source.clone(), variable, plan, progress)
        })
    }

    /// From the reduction of each variable.
    fn gather(
        source: Arc<dyn Source>,
        plan: Plan,
        mut reduce: impl FnMut(usize, &Plan) -> Result<Reduced>,
    ) -> Result<Self> {
        let layout = source.layout();
        if layout.frames < 2 {
            let found = counted(layout.frames, "frame");
            return Err(Error::invalid(format!("the data has {found}; a fit needs at least 2")));
        }
        let reduce = |variable| reduce(variable, &plan);
        let channels: Vec<Reduced> = (0..layout.variables.len()).map(reduce).collect::<Result<_>>()?;
        if channels.iter().all(|channel| channel.range == [0.0; 2]) {
            return Err(Error::invalid("every value is zero, so there is nothing to fit"));
        }
        Ok(Self { source, channels, plan })
    }

    pub fn layout(&self) -> &Layout {
        self.source.layout()
    }

    /// Whether a pass with this plan would give the same result.
    pub fn serves(&self, plan: &Plan) -> bool {
        self.plan.sketch == plan.sketch || self.channels.iter().all(|channel| channel.cut.is_none())
    }

    /// The points that are missing from any variable.
    pub fn masked(&self) -> usize {
        self.channels.iter().map(|channel| channel.masked).max().unwrap_or(0)
    }

    /// The points whose gaps were interpolated.
    pub fn interpolated(&self) -> usize {
        self.channels.iter().map(|channel| channel.interpolated).max().unwrap_or(0)
    }
}
