//! The state's view of an analysis, with every choice made and kept within the data.

use std::ops::Range;
use std::sync::Arc;

use super::job::{Job, Outcome, Same};
use super::state::State;
use crate::analysis::{Analysis, Fit, Mode, Sweep};
use crate::clock::Clock;
use crate::linalg::{C64, CMatrix, mul_mixed};
use crate::reduce::{Canvas, Patch, Picture, Region, Sketch};
use crate::render::{Image, Raster, Shading};
use crate::settings::{self, Delays, PerChannel, Rank, Settings, View};
use crate::source::{Geometry, Source};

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

    fn dataset(&self) -> Same<crate::reduce::Dataset> {
        Same(self.analysis.dataset.clone())
    }

    /// What shows the region best: its own patch or, until that has been read, the preview.
    pub fn patch(&self, channel: usize) -> Option<&'a Patch> {
        let preview = self.analysis.dataset.channels[channel].preview.as_deref();
        let read = self.state.outcomes().find_map(|(_, outcome)| {
            if let Outcome::Patches(all) = outcome { all.get(channel) } else { None }
        });
        let stands_in = preview.is_some_and(|preview| preview.region.slice == self.region.slice);
        read.filter(|patch| patch.region == self.region || !stands_in).or(preview)
    }

    /// The field of each column of a variable's coordinates.
    pub fn pictures(&self, channel: usize, coordinates: &CMatrix) -> Vec<Picture> {
        self.patch(channel).map(|patch| patch.pictures(coordinates)).unwrap_or_default()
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

    /// The shapes of some modes, as coordinates of the variable that is shown.
    pub fn shapes(&self, modes: &[usize]) -> CMatrix {
        self.analysis.shape_coordinates(self.fit, self.channel, modes)
    }

    /// Columns in the coordinates of the fit, as coordinates of the variable that is shown.
    pub fn unstacked(&self, stacked: &CMatrix) -> CMatrix {
        let columns = stacked.ncols();
        let mut out =
            self.analysis.gather(self.channel, columns, |fit| CMatrix::zeros(fit.group.rows(), columns));
        self.fit.group.unstack(stacked, self.channel, &mut out);
        out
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
        let (window, count) = (self.window(), count.clamp(2, self.window().len()));
        (0..count).map(|i| window.start + i * (window.len() - 1) / (count - 1)).collect()
    }

    /// The positions in the pinned fit that show the same frames as these.
    pub fn pinned_positions(&self, pinned: &Analysis, positions: &[usize]) -> Vec<Option<usize>> {
        positions
            .iter()
            .map(|position| pinned.timeline.matching(&self.analysis.timeline, *position))
            .collect()
    }

    /// What the pinned fit predicts at these positions; NaN where it does not reach.
    pub fn pinned(&self, channel: usize, positions: &[usize]) -> Option<CMatrix> {
        let pinned = self.state.pinned.as_ref()?;
        let matched = self.pinned_positions(pinned, positions);
        let mut predicted = pinned
            .predicted(channel, &matched.iter().map(|position| position.unwrap_or(0)).collect::<Vec<_>>());
        (0..matched.len())
            .filter(|j| matched[*j].is_none())
            .for_each(|j| predicted.column_mut(j).fill(C64::from(f64::NAN)));
        Some(predicted)
    }

    /// The probe's recorded values at some positions, and its values for any coordinates.
    pub fn probed(&self, positions: &[usize]) -> Option<(Vec<C64>, impl Fn(&CMatrix) -> CMatrix + use<'a>)> {
        let latest = self.state.outcomes().find_map(|(_, outcome)| {
            if let Outcome::Histories(all) = outcome { all.get(self.channel) } else { None }
        });
        let (values, row) = latest?;
        let recorded = |position: &usize| {
            self.analysis.timeline.at(*position).frame.map_or(C64::from(f64::NAN), |frame| values[frame])
        };
        Some((positions.iter().map(recorded).collect(), move |coordinates: &CMatrix| {
            mul_mixed(row, coordinates)
        }))
    }

    /// The sweep for these settings. One that ends at another rank will do until it comes.
    pub fn sweeps(&self) -> Option<&'a [Sweep]> {
        let Job::Sweep(wanted, _) = self.sweep_job() else { return None };
        self.state.outcomes().find_map(|done| match done {
            (Job::Sweep(settings, _), Outcome::Sweeps(sweeps)) if *settings == wanted => Some(&sweeps[..]),
            _ => None,
        })
    }

    /// The same job for every rank that it covers, so that the rank keys do not start it again.
    pub fn sweep_job(&self) -> Job {
        let (fits, settings) = (self.analysis.fits(), &self.analysis.settings);
        let rank = PerChannel::each([Rank::Fixed(fits[0].group.cut().map_or(1, Sketch::trusted))]);
        let delays = PerChannel::each(fits.iter().map(|fit| Delays(Some(fit.delays()))));
        let mut fit = settings::Fit { rank, delays, drop_modes: Default::default(), ..settings.fit.clone() };
        if let Some(stepped) = self.fit.resolved.method.stepped {
            fit.rank = settings.fit.rank.clone();
            fit.params.0.remove(stepped);
        }
        let highest = fits.iter().map(Fit::size).max().unwrap_or(0);
        Job::Sweep(
            Box::new(Settings { fit, ..settings.clone() }),
            (highest + 5).next_multiple_of(25).min(200),
        )
    }

    pub fn patch_job(&self) -> Option<Job> {
        let preview = self.analysis.dataset.channels[0].preview.as_ref()?;
        let serves = preview.region == self.region
            || (preview.is_sharp() && preview.region.slice == self.region.slice);
        (!serves).then(|| Job::Patches(self.dataset(), self.region.clone()))
    }

    pub fn probe_job(&self) -> Option<Job> {
        let point = || self.canvas.point_at([self.region.slice, self.probe[0], self.probe[1]]);
        self.table().is_none().then(|| Job::Histories(self.dataset(), point()))
    }

    pub fn frame_job(&self) -> Option<Job> {
        let frame =
            self.analysis.timeline.at(self.position).frame.filter(|_| self.fit.group.cut().is_some())?;
        Some(Job::Frame(self.dataset(), self.patch(0)?.region.clone(), frame))
    }

    /// While frames are playing, the quick average must do.
    pub fn difference_job(&self) -> Option<Job> {
        let patch = self.patch(self.channel)?;
        let coarse = self.canvas.is_picture() && (!patch.is_sharp() || self.fit.group.cut().is_some());
        (coarse && self.state.playing.is_none() && !self.in_color).then(|| {
            Job::Difference(Same(self.analysis.clone()), self.channel, patch.region.clone(), self.position)
        })
    }
}
