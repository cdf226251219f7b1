//! Lets work that writes files tidy up before a signal ends the process.

use std::io::IsTerminal;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::output;
use crate::error::{Error, Result};
use crate::export;
use crate::progress::Progress;

/// How long cancelled work may take to stop by itself. A factorization or a slow disk can take longer.
const GRACE: Duration = Duration::from_millis(250);

/// Makes a write past `ulimit -f` fail as it would on a full disk, instead of ending the process.
pub fn survive_size_limit() {
    // If the signal cannot be caught, it keeps its usual effect.
    let _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
}

/// Runs `work` with a progress bar. A signal cancels it, and takes its usual effect as soon as the
/// unfinished files are removed.
pub fn tidily<T>(work: impl FnOnce(&Progress) -> Result<T>) -> Result<T> {
    let watched = [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(|signal| !is_ignored(*signal));
    let mut signals =
        Signals::new(watched).map_err(|cause| Error::invalid(format!("cannot watch for Ctrl-C: {cause}")))?;
    let (running, finished) = mpsc::channel::<()>();
    let (outcome, watcher) = output::with_progress(|progress| {
        let shared = progress.clone();
        let watcher = std::thread::spawn(move || {
            let Some(signal) = signals.forever().next() else { return };
            shared.cancel();
            let _ = finished.recv_timeout(GRACE);
            // A shell stops a loop only if the command died of the signal.
            let _ = export::abandon(|| signal_hook::low_level::emulate_default_handler(signal));
        });
        let outcome = work(progress);
        Ok((outcome, progress.check().is_err().then_some(watcher)))
    })?;
    drop(running);
    let _ = watcher.map(std::thread::JoinHandle::join);
    outcome
}

/// Whether the process was started with this signal ignored, as `nohup` does with SIGHUP. Only Linux
/// tells; elsewhere a hang-up is left alone unless the errors go to a terminal.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.map_or(signal == SIGHUP && !std::io::stderr().is_terminal(), |mask| mask >> (signal - 1) & 1 == 1)
}
