//! Lets work that writes files tidy up before Ctrl-C ends the process.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::output;
use crate::error::{Error, Result};
use crate::progress::Progress;

/// Runs `work` with a progress bar. A signal cancels it, and takes its usual effect once `work` has
/// returned and so removed its unfinished files. Call it last: later signals have no effect.
pub fn tidily<T>(work: impl FnOnce(&Progress) -> Result<T>) -> Result<T> {
    let mut signals = Signals::new([SIGINT, SIGTERM])
        .map_err(|cause| Error::invalid(format!("cannot watch for Ctrl-C: {cause}")))?;
    let handle = signals.handle();
    let (outcome, watcher) = output::with_progress(|progress| {
        let shared = progress.clone();
        let watcher = std::thread::spawn(move || signals.forever().next().inspect(|_| shared.cancel()));
        Ok((work(progress), watcher))
    })?;
    handle.close();
    if let Ok(Some(signal)) = watcher.join() {
        // A shell stops a loop only if the command died of the signal.
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    outcome
}
