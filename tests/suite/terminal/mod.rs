//! The explorer as a guest in a terminal.

mod everyday;

/// Small enough to open at once.
const SMALL: &str = "sample:ackley --grid 24 --length 30 --noise 0.01";

fn scratch() -> tempfile::TempDir {
    tempfile::tempdir().expect("a scratch folder")
}
