//! Where frames come from: files in many formats, and the built-in samples.

mod layout;
mod memory;

use std::ops::Range;
use std::sync::Arc;

pub use layout::{Axis, Controls, Geometry, Grid, Layout, Timing, Variable};
pub use memory::InMemory;

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::settings::Read;

/// Frames that can be read in any order, from many threads at once.
pub trait Source: Send + Sync {
    fn layout(&self) -> &Layout;

    /// Fills `out` with one variable's values at `points`, a column for each of `frames` in turn.
    ///
    /// A complex frame takes two adjacent columns: its real parts, then its imaginary parts. A
    /// missing value is NaN.
    fn read(
        &self,
        variable: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
    ) -> Result<()>;

    /// The same frames without their added noise, which only a sample can know.
    fn clean(&self) -> Option<Arc<dyn Source>> {
        None
    }
}

/// Opens the inputs that `read` names, with their times, runs, controls and weights.
pub fn open(read: &Read, progress: &Progress) -> Result<Arc<dyn Source>> {
    let _ = (read, progress);
    Err(Error::invalid("no format is registered"))
}
