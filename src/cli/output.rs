//! Results on standard output; progress, warnings and errors on standard error.

use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::text::printable;

/// Prints a result. A reader that has seen enough and closed the pipe is no error.
pub fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::file("standard output", error)),
        _ => Ok(()),
    }
}

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    print(&crate::report::json_text(value))
}

/// Prints one line to standard error, if that can still be written.
pub fn complain(kind: &str, message: &str) {
    let _ = writeln!(std::io::stderr(), "{kind}: {}", printable(message));
}

/// Runs `work`, with a progress bar if it takes a while and someone is watching.
pub fn with_progress<T>(work: impl FnOnce(&Progress) -> Result<T>) -> Result<T> {
    let progress = &Progress::default();
    if !std::io::stderr().is_terminal() {
        return work(progress);
    }
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let bar = ProgressBar::new(1000).with_finish(indicatif::ProgressFinish::AndClear);
            let style = ProgressStyle::with_template("{msg} [{bar:30}] {percent}%");
            bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "));
            while finished.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                let (label, fraction) = progress.status();
                bar.set_message(printable(&label));
                bar.set_position((1000.0 * fraction.unwrap_or(0.0)) as u64);
            }
        });
        let _running = running;
        work(progress)
    })
}
