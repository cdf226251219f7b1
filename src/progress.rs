//! How long work reports where it is, and learns that it should stop.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};

/// A handle shared by a piece of work and whoever waits for it. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    cancelled: Arc<AtomicBool>,
    state: Arc<State>,
}

#[derive(Debug, Default)]
struct State {
    label: Mutex<String>,
    done: AtomicUsize,
    total: AtomicUsize,
    losses: Mutex<Vec<f64>>,
}

impl Progress {
    /// Makes the work return [`Error::Cancelled`] at its next step.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// The name of the current stage, and the fraction done if its length is known.
    pub fn status(&self) -> (String, Option<f64>) {
        let (done, total) = (self.state.done.load(Relaxed), self.state.total.load(Relaxed));
        let fraction = (total > 0).then(|| (done as f64 / total as f64).min(1.0));
        (lock(&self.state.label).clone(), fraction)
    }

    /// The loss after each step so far, if the current stage is a training.
    pub fn losses(&self) -> Vec<f64> {
        lock(&self.state.losses).clone()
    }

    /// Adds a point to the curve of [`Self::losses`].
    #[cfg(any(feature = "neural", test))]
    pub(crate) fn record(&self, loss: f64) {
        lock(&self.state.losses).push(loss);
    }

    /// Starts a stage of `total` steps; 0 means an unknown number.
    pub(crate) fn begin(&self, label: &str, total: usize) {
        label.clone_into(&mut lock(&self.state.label));
        lock(&self.state.losses).clear();
        self.state.done.store(0, Relaxed);
        self.state.total.store(total, Relaxed);
    }

    /// Counts steps as done, and fails if the work was cancelled.
    pub(crate) fn advance(&self, steps: usize) -> Result<()> {
        self.state.done.fetch_add(steps, Relaxed);
        self.check()
    }

    /// Fails if the work was cancelled.
    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// A handle for one step of this work: it is cancelled with it, but its stages are not shown.
    pub(crate) fn quiet(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), state: Arc::default() }
    }
}

/// Locks a mutex whose content stays usable after a panic on another thread.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
