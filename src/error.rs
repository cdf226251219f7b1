//! The one error type of the library.

use std::path::{Path, PathBuf};

/// A result whose error can be shown to the user as it is.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an input could not be read or fitted. Each case prints as one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data or the settings cannot be used; the text names the cause.
    #[error("{0}")]
    Invalid(String),
    /// A file cannot be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The place in it, where known, and what is wrong.
        cause: String,
    },
    /// Several variables could be the data, and the user must choose.
    #[error("{}: several variables could be the data ({}); choose with --var", path.display(), candidates.join(", "))]
    AmbiguousVariable {
        /// The file.
        path: PathBuf,
        /// Values that `--var` would accept.
        candidates: Vec<String>,
    },
    /// The work was stopped through its [`Progress`](crate::Progress).
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    pub(crate) fn file(path: impl AsRef<Path>, cause: impl ToString) -> Self {
        Self::File { path: path.as_ref().into(), cause: cause.to_string() }
    }
}
