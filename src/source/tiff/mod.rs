//! TIFF stacks, and TIFF files as the frames of a folder.

mod described;
mod directory;
mod page;
mod stack;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use self::directory::Directories;
use self::stack::Stack;
use super::agreement::check_alike;
use super::arrays::guard::guarded;
use super::frame::Frame;
use super::store::Store;
use super::{Geometry, Grid, Request, Source, Timing, chain, in_file, list_text, series};
use crate::error::{Error, Result};
use crate::text::counted;

struct File {
    directories: Directories,
    stack: Stack,
    /// It comes from ImageJ, whose palettes only colour the measured values.
    as_values: bool,
}

/// Opens one stack, stacks that follow each other, or a file for each frame.
pub fn open(paths: &[PathBuf], request: &Request) -> Result<Arc<dyn Source>> {
    let length = || Ok(File::open(&paths[0], request)?.stack.frames.length);
    if paths.len() > 1 && request.remember(&paths[0], length)? == 1 {
        return series::open(paths, request, |path| {
            let file = File::open(path, request)?;
            match file.stack.frames.length {
                1 => file.frame(0, request).map_err(|error| in_file(path, error)),
                count => Err(Error::file(
                    path,
                    format!("it holds {}, but the first file has one", counted(count, "frame")),
                )),
            }
        });
    }
    chain::each(paths, request, |path| File::open(path, request)?.all_frames(request))
}

fn channel_name(index: usize) -> String {
    format!("channel{}", index + 1)
}

impl File {
    fn open(path: &Path, request: &Request) -> Result<Self> {
        let open = || {
            let directories = Directories::read(path, request.progress)?;
            let [description, software] = guarded(|| page::descriptions(&directories))?;
            let (images, pages) = (described::images(&description, &software), directories.pages.len());
            let stack = Stack::choose(images, pages, path, &request.read.variables.0)?;
            Ok(Self { directories, stack, as_values: description.starts_with("ImageJ=") })
        };
        open().map_err(|error| in_file(path, error))
    }

    fn all_frames(&self, request: &Request) -> Result<Arc<dyn Source>> {
        let (store, count) = (Store::new(request), self.stack.frames.length);
        let put = |slot: usize, index: usize| {
            self.frame(index, request).and_then(|frame| store.put(slot, frame)).map_err(
                |error| match error {
                    Error::Invalid(cause) if count > 1 => Error::invalid(format!("frame {index}: {cause}")),
                    other => other,
                },
            )?;
            request.progress.advance(1)
        };
        request.progress.begin("Decoding frames", count);
        // The first sets the layout, and the last shows at once whether the file is whole.
        put(0, 0)?;
        if count > 1 {
            put(if request.layout_only { 1 } else { count - 1 }, count - 1)?;
        }
        let rest = 1..if request.layout_only { 0 } else { count - 1 };
        rest.into_par_iter().find_map_first(|index| put(index, index).err()).map_or(Ok(()), Err)?;
        let mut stored = store.finish()?;
        stored.layout.frames = count;
        stored.layout.timing.times = Some(self.stack.times.clone()).filter(|times| !times.is_empty());
        Ok(Arc::new(stored))
    }

    fn frame(&self, index: usize, request: &Request) -> Result<Frame> {
        let Stack { first, channels, slices, frames, .. } = self.stack;
        let picture = |channel: usize, slice: usize| {
            request.progress.check()?;
            let number = first + index * frames.stride + slice * slices.stride + channel * channels.stride;
            guarded(|| page::decode(&self.directories, number, self.as_values))
        };
        let volume = |channel: usize| {
            let mut volume = picture(channel, 0)?;
            for slice in 1..slices.length {
                let next = picture(channel, slice)?;
                check_alike(&volume.layout, &next.layout)?;
                volume
                    .planes
                    .iter_mut()
                    .zip(next.planes)
                    .for_each(|(all, plane)| all.bytes.extend(plane.bytes));
            }
            Ok::<_, Error>(volume)
        };
        let mut frame = volume(0)?;
        for channel in 1..channels.length {
            let next = volume(channel)?;
            frame.layout.variables.extend(next.layout.variables);
            frame.planes.extend(next.planes);
        }
        let layout = &mut frame.layout;
        if channels.length > 1 {
            layout.color = None;
            layout
                .variables
                .iter_mut()
                .enumerate()
                .for_each(|(index, variable)| variable.name = channel_name(index));
        }
        if slices.length > 1 {
            layout.geometry =
                Geometry::Grid(Grid::row_major(&[vec![slices.length], layout.geometry.shape()].concat()));
        }
        let time = self.stack.times.get(index).map(|time| vec![*time]);
        layout.timing = Timing { times: time, ..self.stack.timing.clone() };
        layout.choices.extend(self.stack.choices.clone());
        keep_variables(frame, &request.read.variables.0)
    }
}

/// Keeps the channels that `--var` names, in the order of the file.
fn keep_variables(mut frame: Frame, wanted: &[String]) -> Result<Frame> {
    let (names, wanted) =
        (frame.layout.names(), Vec::from_iter(wanted.iter().filter(|name| !name.starts_with(stack::IMAGE))));
    if wanted.is_empty() || names[0] != channel_name(0) {
        return Ok(frame);
    }
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(name)) {
        return Err(Error::invalid(format!(
            "there is no variable {unknown}; the file has {}",
            list_text(names)
        )));
    }
    let kept = frame
        .layout
        .variables
        .into_iter()
        .zip(frame.planes)
        .filter(|(variable, _)| wanted.contains(&&variable.name));
    (frame.layout.variables, frame.planes) = kept.unzip();
    Ok(frame)
}
