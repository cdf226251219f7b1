//! One thread that runs the newest job. A held key overwrites the pending job, so nothing queues.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::Event;
use super::follow::{News, Watch};
use super::job::Job;
use crate::analysis::Study;
use crate::error::Error;
use crate::progress::{Progress, lock};

/// Work that ends sooner is not worth a progress bar.
const NOTICEABLE: Duration = Duration::from_millis(35);
/// Work that takes every core, and that the next key would cancel, waits this long after the last job.
const REST: Duration = Duration::from_millis(120);

#[derive(Default)]
struct Slots {
    pending: Option<Job>,
    running: Option<(Job, Progress, Instant)>,
    /// Finished, but not yet seen by the interface, which therefore still asks for them.
    unread: Vec<Job>,
    /// The latest look at a followed input, which only the end of the program cancels.
    watching: Option<Progress>,
    stopped: bool,
}

impl Slots {
    fn cancel(&mut self) {
        self.pending = None;
        self.running.iter().for_each(|(_, progress, _)| progress.cancel());
    }
}

#[derive(Clone)]
pub struct Worker(Arc<(Mutex<Slots>, Condvar)>);

impl Worker {
    pub fn start(events: Sender<Event>) -> Self {
        let worker = Self(Arc::default());
        let own = worker.clone();
        std::thread::spawn(move || own.serve(&events));
        worker
    }

    fn serve(&self, events: &Sender<Event>) {
        let (slots, changed) = &*self.0;
        let (mut study, mut watch) = (Study::default().with_preview(), Watch::new());
        let mut last_busy = Instant::now();
        loop {
            let idle = |slots: &mut Slots| slots.pending.is_none() || slots.stopped;
            let mut guard = lock(slots);
            guard = if study.is_following() && !guard.stopped {
                changed
                    .wait_timeout_while(guard, watch.patience(), idle)
                    .unwrap_or_else(PoisonError::into_inner)
                    .0
            } else {
                changed.wait_while(guard, idle).unwrap_or_else(PoisonError::into_inner)
            };
            let rest = REST.saturating_sub(last_busy.elapsed());
            let can_wait = matches!(guard.pending, Some(Job::Difference(..) | Job::Sweep(..)));
            if can_wait && !rest.is_zero() && !study.is_following() {
                drop(changed.wait_timeout(guard, rest));
                continue;
            }
            let progress = Progress::default();
            let Some(job) = guard.pending.take() else {
                guard.watching = Some(progress.clone());
                drop(guard);
                // After a fault, a new study is asked for the frames as if they had just arrived.
                let news = catch_unwind(AssertUnwindSafe(|| watch.look(&mut study, &progress)))
                    .unwrap_or_else(|_| {
                        study = Study::default().with_preview();
                        vec![News::Frames]
                    });
                news.into_iter().for_each(|news| drop(events.send(Event::Watched(news))));
                continue;
            };
            guard.running = Some((job.clone(), progress.clone(), Instant::now()));
            drop(guard);

            let show = |glimpse| drop(events.send(Event::Glimpse(Box::new(glimpse))));
            let outcome = catch_unwind(AssertUnwindSafe(|| job.run(&mut study, &progress, show)))
                .unwrap_or_else(|_| {
                    study = Study::default().with_preview();
                    Err(Error::invalid("dmdx has a fault here; the log (L) says where"))
                });
            let mut guard = lock(slots);
            (guard.running, last_busy) = (None, Instant::now());
            if !matches!(outcome, Err(Error::Cancelled)) {
                guard.pending.take_if(|pending| *pending == job);
                guard.unread.push(job.clone());
                let _ = events.send(Event::Done(job, outcome));
            }
            changed.notify_all();
        }
    }

    /// Makes `job` the one to do, and cancels any other. Returns whether it is a new one.
    pub fn run(&self, job: Option<Job>) -> bool {
        let mut slots = lock(&self.0.0);
        let Some(job) = job else {
            slots.cancel();
            return false;
        };
        let running =
            slots.running.as_ref().filter(|(_, progress, _)| progress.check().is_ok()).map(|(job, ..)| job);
        if running == Some(&job) || slots.unread.contains(&job) {
            slots.pending = None;
            return false;
        }
        if slots.pending.as_ref() == Some(&job) {
            return false;
        }
        if !running.is_some_and(|running| running.outlasts(&job)) {
            slots.cancel();
        }
        slots.pending = Some(job);
        self.0.1.notify_all();
        true
    }

    /// Notes that the interface has taken a job's outcome.
    pub fn acknowledge(&self, job: &Job) {
        lock(&self.0.0).unread.retain(|unread| unread != job);
    }

    pub fn is_busy(&self) -> bool {
        let slots = lock(&self.0.0);
        slots.running.is_some() || slots.pending.is_some()
    }

    /// The progress of a job that has run for long enough to show it.
    pub fn activity(&self) -> Option<Progress> {
        let slots = lock(&self.0.0);
        let (_, progress, start) = slots.running.as_ref()?;
        (start.elapsed() > NOTICEABLE && progress.check().is_ok()).then(|| progress.clone())
    }

    /// Ends all work, from any thread.
    pub fn canceller(&self) -> impl Fn() + Send + 'static {
        let worker = self.clone();
        move || {
            let mut slots = lock(&worker.0.0);
            slots.stopped = true;
            slots.watching.iter().for_each(Progress::cancel);
            slots.cancel();
        }
    }

    /// Cancels the running job, and gives it a moment to remove its files and end its children.
    pub fn stop(&self) {
        self.canceller()();
        let (slots, changed) = &*self.0;
        drop(
            changed
                .wait_timeout_while(lock(slots), Duration::from_millis(500), |slots| slots.running.is_some()),
        );
    }
}
