//! Dynamic mode decomposition on data of any size.

mod colormap;
mod error;
mod export;
pub mod linalg;
mod progress;
mod settings;
mod source;
mod text;

pub use error::{Error, Result};
pub use progress::Progress;
pub use settings::Settings;
