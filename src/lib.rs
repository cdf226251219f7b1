//! Dynamic mode decomposition on data of any size.
//!
//! [`Settings`] says what to read and how to fit it, with the options of the `dmdx` program. A
//! [`Study`] reads the data once, and gives an [`Analysis`] for any settings.
//! [`Study::from_matrix`] has an example.
#![warn(missing_docs)]

mod analysis;
mod cli;
mod clock;
mod colormap;
mod error;
mod export;
mod linalg;
mod methods;
mod model;
mod parallel;
mod progress;
mod reduce;
mod render;
mod report;
mod settings;
mod source;
mod spread;
#[cfg(test)]
mod testing;
mod text;
mod tui;

pub use analysis::{Analysis, Comparison, Errors, Fit, Mode, Span, Study, Sweep, SweepPoint};
pub use cli::main;
pub use error::{Error, Result};
pub use linalg::C64;
pub use nalgebra::DMatrix;
pub use progress::Progress;
pub use settings::Settings;
