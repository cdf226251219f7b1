//! Keeps a panic in a file-format library from ending the program.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::error::{Error, Result};

thread_local!(static GUARDED: Cell<bool> = const { Cell::new(false) });

/// Runs `work`, which parses a file with a library that may panic on damage.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !GUARDED.get() {
                report(info);
            }
        }));
    });
    let outer = GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(outer);
    outcome.unwrap_or_else(|_| Err(Error::invalid("the file is damaged")))
}

/// A library's complaint about a file, as one line.
pub fn damaged(cause: impl ToString) -> Error {
    let cause = cause.to_string();
    Error::invalid(format!("the file cannot be read: {}", cause.lines().next().unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let outcome: Result<()> = guarded(|| panic!("index out of bounds"));
        assert_eq!(outcome.unwrap_err().to_string(), "the file is damaged");
        assert!(!GUARDED.get());
    }
}
