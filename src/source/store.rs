//! Keeps frames that had to be decoded, in memory or in the temporary file.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::agreement::check_alike;
use super::bytes::{Bytes, Room};
use super::dtype::Dtype;
use super::frame::Frame;
use super::strided::Strided;
use super::{Layout, Request, Source};
use crate::error::{Error, Result};
use crate::progress::lock;

/// Collects frames from any number of threads, in any order. Their count need not be known.
pub struct Store<'a> {
    room: &'a Room,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    layout: Option<Arc<Layout>>,
    frames: Vec<Option<Kept>>,
}

#[derive(Clone)]
pub struct Kept {
    /// That of the frames up to this one, which most of them share.
    layout: Arc<Layout>,
    planes: Vec<(Dtype, Bytes)>,
    time: Option<f64>,
}

impl State {
    /// The layout of all frames, once there is one with this layout among them.
    fn admit(&mut self, layout: Arc<Layout>) -> Result<Arc<Layout>> {
        let first = self.layout.get_or_insert_with(|| layout.clone());
        check_alike(first, &layout)?;
        if first.color.is_none() && layout.color.is_some() {
            let first = Arc::make_mut(first);
            (first.color, first.variables) = (layout.color, layout.variables.clone());
        }
        Ok(first.clone())
    }
}

impl<'a> Store<'a> {
    pub fn new(request: &Request<'a>) -> Self {
        Self { room: request.room, state: Mutex::default() }
    }

    /// Keeps `frame` as number `index`. The first one to arrive sets the layout, and one that does
    /// not match it is an [`Error::Invalid`], to which the caller adds the place.
    pub fn put(&self, index: usize, frame: Frame) -> Result<()> {
        self.place(index, self.keep(frame)?)
    }

    /// The first half of [`Self::put`]. Its result may also be placed in a later store.
    pub fn keep(&self, frame: Frame) -> Result<Kept> {
        let Frame { layout, planes } = frame;
        let points = layout.geometry.points();
        if planes.iter().any(|plane| plane.bytes.len() != points * plane.dtype.kind.size()) {
            return Err(Error::invalid("the frame holds fewer or more values than its shape says"));
        }
        let planes = planes.into_iter().map(|plane| Ok((plane.dtype, self.room.keep(plane.bytes)?)));
        let time = layout.timing.times.as_ref().and_then(|times| times.first().copied());
        let layout = lock(&self.state).admit(Arc::new(layout))?;
        Ok(Kept { layout, planes: planes.collect::<Result<_>>()?, time })
    }

    pub fn place(&self, index: usize, kept: Kept) -> Result<()> {
        let mut state = lock(&self.state);
        state.admit(kept.layout.clone())?;
        if state.frames.len() <= index {
            state.frames.resize_with(index + 1, || None);
        }
        state.frames[index] = Some(kept);
        Ok(())
    }

    /// The frames as a source. They have times if each came with one, and those rise.
    pub fn finish(self) -> Result<Stored> {
        let State { layout, frames } = std::mem::take(&mut *lock(&self.state));
        let (Some(mut layout), Some(frames)) =
            (layout.map(Arc::unwrap_or_clone), frames.into_iter().collect::<Option<Vec<_>>>())
        else {
            return Err(Error::invalid("there are no frames"));
        };
        layout.frames = frames.len();
        layout.timing.times = frames.iter().map(|frame| frame.time).collect();
        if layout.timing.times.take_if(|times| !times.is_sorted_by(|a, b| a < b)).is_some() {
            layout.timing.unit.take_if(|_| layout.timing.step.is_none());
            layout
                .warnings
                .push("the times in the files do not rise from frame to frame, and are not used".into());
        }
        Ok(Stored { layout, frames })
    }
}

/// A source of decoded frames.
pub struct Stored {
    pub layout: Layout,
    frames: Vec<Kept>,
}

impl Source for Stored {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn has_values(&self) -> bool {
        self.frames.len() >= self.layout.frames
    }

    fn read(
        &self,
        variable: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
    ) -> Result<()> {
        let first: usize = self.layout.variables[..variable].iter().map(|v| v.parts()).sum();
        let parts = first..first + self.layout.variables[variable].parts();
        // A grey frame among colour ones has one plane, which serves for all three.
        let planes = self.frames[frames]
            .iter()
            .flat_map(|frame| parts.clone().map(|part| &frame.planes[part.min(frame.planes.len() - 1)]));
        for ((dtype, bytes), column) in planes.zip(out.chunks_exact_mut(points.len().max(1))) {
            let size = dtype.kind.size();
            match bytes {
                Bytes::Memory(bytes) => dtype.decode(&bytes[points.start * size..], size, column),
                Bytes::Disk(..) => {
                    let frame_stride = points.end * size;
                    Strided {
                        bytes: bytes.clone(),
                        dtype: *dtype,
                        start: 0,
                        point_stride: size,
                        frame_stride,
                    }
                    .read(points.clone(), 0..1, column, points.len())?;
                }
            }
        }
        Ok(())
    }
}
