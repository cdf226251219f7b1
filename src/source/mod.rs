//! Where frames come from: files in many formats, and the built-in samples.

mod agreement;
mod animation;
mod arrays;
mod bytes;
mod chain;
mod channels;
mod dated;
mod dtype;
mod ends;
mod folder;
mod follow;
mod format;
mod frame;
mod inventory;
mod layout;
mod memo;
mod memory;
mod names;
mod open;
mod picture;
pub mod samples;
mod series;
mod sheet;
mod spans;
mod stamped;
mod store;
mod strided;
#[cfg(test)]
mod tests;
mod text;
mod tiff;
mod timing;
mod video;
mod weights;

use std::ops::Range;
use std::sync::Arc;

pub use arrays::Listed;
pub use folder::readable_files;
pub use follow::Follower;
pub use inventory::{contents, looks_openable, variables};
pub use layout::{Axis, Controls, Geometry, Grid, Layout, Variable};
pub use memory::InMemory;
use open::{Request, in_file, relabel};
pub use open::{describe, open};
pub use sheet::Sheet;
pub use timing::Timing;

use crate::error::Result;
use crate::settings::{Shape, Value};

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

    /// Whether the frames can be read, which those that were opened only for their layout may not.
    fn has_values(&self) -> bool {
        true
    }

    /// The same frames without their added noise, which only a sample can know.
    fn clean(&self) -> Option<Arc<dyn Source>> {
        None
    }
}

/// A shape as `--shape` takes it: `90x160`.
pub fn shape_text(shape: &[usize]) -> String {
    Shape(shape.into()).show()
}

/// The first few of some names, and how many more there are.
pub fn list_text(names: impl IntoIterator<Item = String>) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(8).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
