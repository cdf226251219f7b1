//! A result as JSON for scripts, and as text for people.

mod equations;
mod info;
mod json;
mod table;
mod text;

pub use equations::{describe_trial, equations_json, equations_text};
pub use info::Info;
pub use json::{fit_json, json_text, sweep_json};
pub use table::{Column, mode_columns};
pub use text::{
    comparison_columns, comparison_text, describe_frames, describe_geometry, error_rows, fit_text, headline,
    sweep_text,
};
