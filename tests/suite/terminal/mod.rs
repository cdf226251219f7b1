//! The explorer as a guest in a terminal.

mod endings;
mod everyday;
mod following;
mod guest;
mod random;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
/// Small enough to open at once.
const SMALL: &str = "sample:ackley --grid 24 --length 30 --noise 0.01";

fn scratch() -> tempfile::TempDir {
    tempfile::tempdir().expect("a scratch folder")
}
