//! From settings to fits: the automatic choices, the errors and the sweep.

mod band;
mod choose;
mod compare;
mod equations;
mod errors;
mod fit;
mod following;
mod group;
mod looks;
mod matrices;
mod modes;
mod portrait;
mod spectrum;
mod study;
mod subject;
#[cfg(test)]
mod tests;
mod timeline;

use std::sync::Arc;

pub use compare::Comparison;
pub use equations::Discovery;
pub use errors::Errors;
pub use fit::Fit;
pub use group::Group;
pub use modes::{Mode, Span};
pub use portrait::Portrait;
pub use spectrum::SingularValues;
pub use study::{Study, Sweep, SweepPoint};
pub use timeline::{Moment, Role, Timeline};

use crate::clock::Clock;
use crate::linalg::{C64, CMatrix};
use crate::model::Model;
use crate::reduce::{Dataset, LARGE};
use crate::settings::Settings;
use crate::source::Layout;
use crate::text::counted;

/// The result of one set of settings: a fit for each separate channel.
pub struct Analysis {
    pub(crate) settings: Settings,
    pub(crate) dataset: Arc<Dataset>,
    pub(crate) timeline: Arc<Timeline>,
    /// At least one. A channel that is all zeros has none.
    pub(crate) fits: Vec<Fit>,
}

impl Analysis {
    /// One fit for all variables, or one for each separate channel.
    pub fn fits(&self) -> &[Fit] {
        &self.fits
    }

    /// The shape of a frame, slowest axis first.
    pub fn frame_shape(&self) -> Vec<usize> {
        self.layout().geometry.shape()
    }

    /// The mean time between fitted frames, and the unit of all times and rates: `frame` if the data
    /// has no clock.
    pub fn time_step(&self) -> (f64, &str) {
        (self.timeline.dt, &self.timeline.unit)
    }

    pub(crate) fn layout(&self) -> &Layout {
        self.dataset.layout()
    }

    /// The settings that give this result again from the files as they are now.
    pub(crate) fn replay(&self) -> Settings {
        let mut settings = self.settings.clone();
        settings.read.time_axis = self.layout().growing.unwrap_or(settings.read.time_axis);
        settings
    }

    pub(crate) fn clock(&self) -> Clock {
        self.timeline.clock()
    }

    /// Notes about each fit, named by their channel where there are several.
    fn per_fit<I: Iterator<Item = String>>(&self, notes: impl Fn(&Fit) -> I) -> Vec<String> {
        let named = |fit: &Fit| {
            let name =
                if self.fits.len() > 1 { format!("{}: ", fit.variables().join(", ")) } else { String::new() };
            notes(fit).map(move |note| format!("{name}{note}"))
        };
        self.fits.iter().flat_map(named).collect()
    }

    /// What was chosen automatically, and why.
    pub fn choices(&self) -> Vec<String> {
        let mut choices = self.layout().choices.clone();
        choices.extend(repairs(&self.dataset));
        if let Some(directions) = self.fits[0].group.cut() {
            let why = match self.layout().geometry.points() > LARGE {
                true => "is large in both points and frames",
                false => "does not fit in --memory",
            };
            choices.push(format!("the spectrum is cut at {directions}, because the data {why}"));
        }
        if self.fits[0].group.evened {
            choices.push("the columns have equal weight, because their sizes differ over a hundredfold; --own-units keeps them as they are".into());
        }
        let fitted = |name: &String| self.fits.iter().any(|fit| fit.variables().contains(name));
        let skipped = self
            .layout()
            .names()
            .into_iter()
            .filter(|name| self.fits.len() < self.layout().names().len() && !fitted(name));
        choices.extend(skipped.map(|name| format!("{name} is not fitted, because it is all zeros")));
        choices.extend(self.per_fit(|fit| {
            fit.resolved.choices.clone().into_iter().map(|(what, why)| format!("{what}, because {why}"))
        }));
        choices
    }

    /// What may make the result misleading.
    pub fn warnings(&self) -> Vec<String> {
        let of_fit = |fit: &Fit| {
            let doubts: Vec<String> = fit.doubts.iter().map(|doubt| doubt.text().into()).collect();
            fit.resolved.warnings.clone().into_iter().chain(doubts)
        };
        [self.layout().warnings.clone(), self.per_fit(of_fit)].concat()
    }

    /// The coordinates of one variable, gathered from what `stacked` gives for each fit that has a
    /// part of it. Each has `columns` columns.
    pub(crate) fn gather(
        &self,
        channel: usize,
        columns: usize,
        stacked: impl Fn(&Fit) -> CMatrix,
    ) -> CMatrix {
        let mut out = CMatrix::zeros(self.dataset.channels[channel].frames.coordinates.directions(), columns);
        for fit in self.fits.iter().filter(|fit| fit.group.parts.iter().any(|part| part.channel == channel)) {
            fit.group.unstack(&stacked(fit), channel, &mut out);
        }
        out
    }

    /// One variable's coordinates at positions of the time line, from `part` of each model.
    pub(crate) fn along(
        &self,
        channel: usize,
        positions: &[usize],
        part: impl Fn(&Model, usize, &[usize]) -> CMatrix,
    ) -> CMatrix {
        self.gather(channel, positions.len(), |fit| self.stacked_along(fit, positions, &part))
    }

    /// One fit's stacked coordinates at positions of the time line, from `part` of its model.
    pub(crate) fn stacked_along(
        &self,
        fit: &Fit,
        positions: &[usize],
        part: impl Fn(&Model, usize, &[usize]) -> CMatrix,
    ) -> CMatrix {
        let moments: Vec<_> = positions.iter().map(|position| self.timeline.at(*position)).collect();
        let mut values: Vec<C64> = Vec::new();
        for run in moments.chunk_by(|a, b| a.run == b.run) {
            let indices: Vec<usize> = run.iter().map(|moment| moment.index).collect();
            values.extend(part(fit.model(), run[0].run, &indices).as_slice());
        }
        CMatrix::from_vec(values.len() / positions.len().max(1), positions.len(), values)
    }

    /// The reconstruction or forecast of one variable, as coordinates.
    pub(crate) fn predicted(&self, channel: usize, positions: &[usize]) -> CMatrix {
        self.along(channel, positions, Model::predict)
    }

    /// The recorded frames of one variable, or those without added noise, as coordinates. A
    /// position in a forecast gives NaN.
    pub(crate) fn recorded(&self, channel: usize, positions: &[usize], clean: bool) -> CMatrix {
        let frames: Vec<Option<usize>> =
            positions.iter().map(|position| self.timeline.at(*position).frame).collect();
        let reduced = &self.dataset.channels[channel];
        let projection = reduced.clean.as_ref().filter(|_| clean).unwrap_or(&reduced.frames);
        let mut y: CMatrix =
            projection.coordinates.select(&frames.iter().map(|frame| frame.unwrap_or(0)).collect::<Vec<_>>());
        (0..frames.len())
            .filter(|j| frames[*j].is_none())
            .for_each(|j| y.column_mut(j).fill(C64::from(f64::NAN)));
        y
    }
}

/// What was done about missing values.
fn repairs(dataset: &Dataset) -> Vec<String> {
    let done = [
        (dataset.masked(), "masked, because of missing values"),
        (dataset.interpolated(), "interpolated in time, because of gaps"),
    ];
    let said =
        |(points, what): (usize, &str)| (points > 0).then(|| format!("{} {what}", counted(points, "point")));
    done.into_iter().filter_map(said).collect()
}
