//! A result as JSON for scripts, and as text for people.

mod comparison;
mod dates;
mod equations;
mod info;
mod json;
mod sweep;
mod table;
mod text;

pub use comparison::{comparison_columns, comparison_text};
pub use dates::brief_date;
pub use equations::{describe_trial, equations_json, equations_text};
pub use info::Info;
pub use json::{fit_json, json_text};
pub use sweep::{sweep_json, sweep_text};
pub use table::{Column, mode_columns};
pub use text::{describe_frames, describe_geometry, error_rows, fit_text, headline};
