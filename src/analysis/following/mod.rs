//! A study of an input that is still being written.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::reduce::{Dataset, Plan, Stream};
use crate::settings::Read;
use crate::source::{Follower, Source};

pub struct Following {
    follower: Follower,
    /// The reduction so far, and the crop and colour conversion that it was made with.
    stream: (Stream, Read),
    /// The leading frames that are as they were when it was last brought up to date.
    unchanged: usize,
}

impl Following {
    pub fn new(read: &Read) -> Result<Self> {
        Ok(Self { follower: Follower::new(read)?, stream: (Stream::default(), read.clone()), unchanged: 0 })
    }

    /// Whether the frames have changed since the last look.
    pub fn poll(&mut self, progress: &Progress) -> Result<bool> {
        let Some(arrival) = self.follower.poll(progress)? else { return Ok(false) };
        self.unchanged = self.unchanged.min(arrival.unchanged);
        Ok(!arrival.nothing_new || self.stream.0.is_provisional(arrival.source.layout().frames))
    }

    /// The complete frames so far. Without any, the error says what is awaited.
    pub fn source(&mut self, progress: &Progress) -> Result<Arc<dyn Source>> {
        if self.follower.source().is_none() {
            self.poll(progress)?;
        }
        let waiting = || Error::invalid(self.waiting().unwrap_or("there are no frames yet"));
        self.follower.source().cloned().ok_or_else(waiting)
    }

    pub fn waiting(&self) -> Option<&str> {
        self.follower.waiting()
    }

    /// Brings the reduction up to `prepared`, which `read` made of the frames so far.
    pub fn reduce(
        &mut self,
        prepared: Arc<dyn Source>,
        read: &Read,
        plan: Plan,
        progress: &Progress,
    ) -> Result<Dataset> {
        if self.stream.1 != *read {
            self.stream = (Stream::default(), read.clone());
        }
        let dataset = self.stream.0.reduce(prepared, self.unchanged, plan, progress)?;
        self.unchanged = dataset.layout().frames;
        Ok(dataset)
    }
}
