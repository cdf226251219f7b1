//! The state's view of an analysis, with every choice made and kept within the data.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::job::Outcome;
use super::state::State;
use crate::analysis::{Analysis, Fit, Mode};
use crate::clock::Clock;
use crate::linalg::{C64, CMatrix};
use crate::reduce::{Canvas, Patch, Picture, Region};
use crate::render::{Image, Raster, Shading};
use crate::settings::View;
use crate::source::{Geometry, Source};
use crate::spread::spread;

/// The most frames that a plot against time spans. A longer record is shown a page at a time.
const PAGE: usize = 16_384;

/// The first frame of data that is still being read.
pub struct Glimpse {
    pub source: Arc<dyn Source>,
    pub picture: Picture,
}

pub struct Scene<'a> {
    pub state: &'a State,
    pub analysis: &'a Arc<Analysis>,
    pub view: &'a View,
    pub clock: Clock,
    pub canvas: Canvas<'a>,
    pub region: Region,
    /// A row and a column.
    pub probe: [usize; 2],
    /// On the time line.
    pub position: usize,
    /// The variable that is shown, and the column if the data is a table.
    pub channel: usize,
    pub column: usize,
    /// Colour frames are shown in colour, and the keys act on all their fits.
    pub in_color: bool,
    pub fit_index: usize,
    pub fit: &'a Fit,
    /// The rows of the mode table.
    pub listed: Vec<(usize, Mode)>,
}

impl<'a> Scene<'a> {
    pub fn new(state: &'a State, analysis: &'a Arc<Analysis>) -> Self {
        let (view, layout) = (&state.settings.view, analysis.layout());
        let canvas = Canvas::new(&layout.geometry);
        let names = layout.names();
        let named = names.iter().position(|name| Some(name) == view.channel.as_ref());
        let lane = named.unwrap_or(0);
        let (channel, column) = if names.len() == layout.variables.len() { (lane, 0) } else { (0, lane) };
        let fit_index =
            analysis.fits().iter().position(|fit| fit.variables().contains(&names[lane])).unwrap_or(0);
        let fit = &analysis.fits()[fit_index];

        // The last of the values given is for the columns, and the one before it for the rows.
        let span = |from_end: usize, all: usize| {
            let span = view.zoom.as_ref().and_then(|zoom| zoom.0.iter().rev().nth(from_end));
            span.map(|span| span.within(all)).filter(|range| !range.is_empty()).unwrap_or(0..all)
        };
        let slice = view.slice.map_or(canvas.whole().slice, |slice| slice.min(canvas.depth - 1));
        let probe = [(0, canvas.height), (1, canvas.width)].map(|(axis, all)| {
            let given = view.probe.as_ref().and_then(|probe| probe.0.iter().rev().nth(1 - axis).copied());
            given.or(state.surveys.first().map(|survey| survey.liveliest[axis])).unwrap_or(0).min(all - 1)
        });
        Self {
            state,
            analysis,
            view,
            clock: analysis.clock(),
            canvas,
            region: Region { slice, rows: span(1, canvas.height), columns: span(0, canvas.width) },
            probe,
            position: view.frame.min(analysis.timeline.length() - 1),
            channel,
            column,
            in_color: layout.is_color() && canvas.is_picture() && named.is_none(),
            fit_index,
            fit,
            listed: analysis.listed(fit, view),
        }
    }

    /// The values of `--channel` that `c` goes through.
    pub fn channel_names(&self) -> Vec<Option<String>> {
        let layout = self.analysis.layout();
        let named = layout.names().into_iter().skip(usize::from(!layout.is_color())).map(Some);
        [None].into_iter().chain(named).collect()
    }

    /// The fits that the keys act on.
    pub fn fits(&self) -> Range<usize> {
        if self.in_color { 0..self.analysis.fits().len() } else { self.fit_index..self.fit_index + 1 }
    }

    pub fn variable_name(&self) -> &str {
        &self.analysis.layout().variables[self.channel].name
    }

    /// The names of the channels, if the data is a table of them.
    pub fn table(&self) -> Option<&'a [String]> {
        if let Geometry::Channels(names) = self.canvas.geometry { Some(names) } else { None }
    }

    pub fn is_zoomed(&self) -> bool {
        self.region.rows.len() < self.canvas.height || self.region.columns.len() < self.canvas.width
    }

    /// The number of the selected mode. Until the user picks one, the first that oscillates.
    pub fn selected(&self) -> Option<usize> {
        let model = self.fit.model();
        let chosen =
            self.view.mode.filter(|index| *index < model.components.len()).map(|index| model.row_of(index));
        let mut rows = self.listed.iter();
        let oscillating =
            || self.listed.iter().find(|(_, mode)| mode.frequency.abs() * self.analysis.timeline.dt > 1e-6);
        rows.find(|(index, _)| Some(*index) == chosen)
            .or_else(oscillating)
            .or(self.listed.first())
            .map(|(index, _)| *index)
    }

    pub fn shading(&self) -> Shading {
        self.state.surveys[self.channel].shading(self.view)
    }

    /// What shows the region best: its own patch or, until that has been read, the preview. A pinned
    /// fit may have another basis than the current one, so each analysis has its own.
    pub fn patch(&self, of: &'a Analysis, channel: usize) -> Option<&'a Patch> {
        let preview = of.dataset.channels[channel].preview.as_deref();
        let read = self.state.read_from(&of.dataset).find_map(|outcome| match outcome {
            Outcome::Patches(all) => all.get(channel),
            _ => None,
        });
        let stands_in = preview.is_some_and(|preview| preview.region.slice == self.region.slice);
        read.filter(|patch| patch.region == self.region || !stands_in).or(preview)
    }

    /// The field of each column of a variable's coordinates in an analysis.
    pub fn pictures_in(&self, of: &'a Analysis, channel: usize, coordinates: &CMatrix) -> Vec<Picture> {
        self.patch(of, channel).map(|patch| patch.pictures(coordinates)).unwrap_or_default()
    }

    pub fn pictures(&self, channel: usize, coordinates: &CMatrix) -> Vec<Picture> {
        self.pictures_in(self.analysis, channel, coordinates)
    }

    pub fn raster(&self, picture: &Picture) -> Raster {
        Raster::of(picture, &self.canvas, &self.region)
    }

    /// An image on the scale of the data, from a picture of each variable that it needs.
    pub fn image(&self, picture: impl Fn(usize) -> Option<Picture>) -> Option<Image> {
        let raster = |channel| picture(channel).map(|picture| self.raster(&picture));
        Some(match self.in_color {
            true => Image::color(self.analysis.layout(), [raster(0)?, raster(1)?, raster(2)?]),
            false => Image::Scalar(raster(self.channel)?, self.shading()),
        })
    }

    /// The picture of one column of coordinates.
    pub fn picture(&self, channel: usize, coordinates: &CMatrix) -> Option<Picture> {
        self.pictures(channel, coordinates).pop()
    }

    /// The current frame as it was recorded. A cut basis only sketches it, until it has been read.
    pub fn original(&self, channel: usize) -> Option<Picture> {
        match self.frame_job().and_then(|job| self.state.outcome(&job)) {
            Some(Outcome::Pictures(pictures)) => pictures.get(channel).cloned(),
            _ => self.picture(channel, &self.analysis.recorded(channel, &[self.position], false)),
        }
    }

    /// The positions that plots against time span.
    pub fn window(&self) -> Range<usize> {
        let all = self.analysis.timeline.length();
        let length = (all.min(PAGE) >> self.view.stretch.min(16)).max(2);
        let start = (self.position / length * length).min(all - length);
        start..start + length
    }

    /// At most `count` positions from across the window, both ends included.
    pub fn positions(&self, count: usize) -> Vec<usize> {
        let window = self.window();
        spread(window.len(), count.max(2)).map(|offset| window.start + offset).collect()
    }

    /// The pinned fit, and what it predicts for the frames at these positions, in its own
    /// coordinates; NaN where it does not reach.
    pub fn pinned(&self, channel: usize, positions: &[usize]) -> Option<(&'a Analysis, CMatrix)> {
        let pinned = self.state.pinned.as_deref()?;
        let matched =
            Vec::from_iter(positions.iter().map(|at| pinned.timeline.matching(&self.analysis.timeline, *at)));
        let mut predicted =
            pinned.predicted(channel, &Vec::from_iter(matched.iter().map(|at| at.unwrap_or(0))));
        for j in (0..matched.len()).filter(|j| matched[*j].is_none()) {
            predicted.column_mut(j).fill(C64::from(f64::NAN));
        }
        Some((pinned, predicted))
    }

    /// The probe's value in every frame, and the row that gives its value for coordinates of an analysis.
    pub fn probed(&self, of: &Analysis) -> Option<&'a (Vec<C64>, DMatrix<f64>)> {
        self.state.read_from(&of.dataset).find_map(|outcome| match outcome {
            Outcome::Histories(all) => all.get(self.channel),
            _ => None,
        })
    }
}
