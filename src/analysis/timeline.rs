//! Which frames are fitted, held out and forecast, and when they are.

use std::ops::Range;

use nalgebra::DMatrix;

use crate::clock::{Clock, Dates};
use crate::error::{Error, Result};
use crate::model::{Run, Steps};
use crate::settings::{self, Value};
use crate::source::Layout;
use crate::text::{counted, grouped};

/// Times count as uneven once a step differs from the mean step by this fraction.
const UNEVEN: f64 = 0.05;
const LONGEST_FORECAST: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Fitted,
    HeldOut,
    Forecast,
}

/// The chosen frames of one run.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    /// Its first frame in the source.
    first: usize,
    pub fitted: usize,
    /// The fitted and the held-out frames.
    pub recorded: usize,
    /// The time of its first frame.
    pub start: f64,
    pub steps: Steps,
}

/// One position on the time line.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub run: usize,
    /// Counted from the first chosen frame of the run.
    pub index: usize,
    /// The frame of the source; a forecast has none.
    pub frame: Option<usize>,
    pub time: f64,
    pub role: Role,
}

/// The runs one after the other, each followed by its forecast.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    pub runs: Vec<Stretch>,
    /// The mean time between chosen frames.
    pub dt: f64,
    /// `frame` where the data has no clock.
    pub unit: String,
    /// The largest departure of a step from the mean, if the times are uneven.
    pub uneven: Option<f64>,
    /// The times come from frame numbers, so a stated step does not make them even.
    pub numbered: bool,
    stride: usize,
    dates: Option<Dates>,
}

impl Timeline {
    /// Shows its times, as dates where the data has them.
    pub(crate) fn clock(&self) -> Clock {
        Clock::new(&self.unit, self.dt).with_dates(self.dates)
    }

    /// The unit of the times, unless the data names none.
    pub(crate) fn named_unit(&self) -> Option<&str> {
        Some(self.unit.as_str()).filter(|unit| *unit != "time unit")
    }

    pub fn new(layout: &Layout, settings: &settings::Fit) -> Result<Self> {
        let stride = settings.frames.step;
        if settings.forecast > LONGEST_FORECAST {
            return Err(Error::invalid(format!(
                "--forecast is limited to {} frames",
                grouped(LONGEST_FORECAST)
            )));
        }
        let stated = settings.dt.map(|dt| dt.0);
        if let (Some(fault), None) = (&layout.bad_times, stated) {
            return Err(Error::invalid(format!("{fault}; --dt or --times can replace them")));
        }
        // A stated step replaces the file's times, but not the holes in its frame numbers.
        let numbers = layout.timing.times.as_ref().filter(|_| layout.timing.unit.as_deref() == Some("frame"));
        let scaled: Option<Vec<f64>> =
            numbers.zip(stated).map(|(numbers, dt)| numbers.iter().map(|n| n * dt).collect());
        let times = if stated.is_some() { scaled.as_deref() } else { layout.timing.times.as_deref() };
        let step = stated.or(layout.timing.step);
        let mut runs = Vec::new();
        for run in layout.runs() {
            let (window, recorded, fitted) = choose(&run, settings)?;
            let first = run.start + window.start;
            let start = times.map_or(window.start as f64 * step.unwrap_or(1.0), |times| times[first]);
            runs.push(Stretch {
                first,
                fitted,
                recorded,
                start,
                steps: Steps::Even(recorded + settings.forecast),
            });
        }
        // A stated step is in the unit that is shown without it, which need not be the file's.
        let shown = stated.and(layout.timing.clock());
        let unit = match (&settings.time_unit, &layout.timing.unit) {
            (Some(unit), _) => unit,
            _ if let Some(clock) = &shown => clock.time_unit(),
            (None, Some(unit)) if unit != "frame" || stated.is_none() => unit,
            _ if stated.is_some() => "s",
            _ if step.is_some() || times.is_some() => "time unit",
            _ => "frame",
        };
        let mut timeline = Self {
            runs,
            dt: step.unwrap_or(1.0) * stride as f64,
            unit: unit.into(),
            uneven: None,
            numbered: numbers.is_some(),
            stride,
            dates: None,
        };
        if let Some(times) = times {
            timeline.follow(times)?;
            let own = stated.is_none() && layout.timing.unit.as_deref() == Some(unit);
            timeline.dates = layout.timing.epoch.filter(|_| own).and_then(|epoch| {
                let chosen = Vec::from_iter(timeline.fitted_frames().into_iter().map(|frame| times[frame]));
                Dates::new(epoch, unit, timeline.dt, &chosen)
            });
        }
        Ok(timeline)
    }

    /// Takes the step from the frames' own times, and keeps the times if they are uneven.
    fn follow(&mut self, times: &[f64]) -> Result<()> {
        let of = |run: &Stretch| -> Vec<f64> {
            times[run.first..].iter().step_by(self.stride).take(run.recorded).copied().collect()
        };
        let chosen: Vec<Vec<f64>> = self.runs.iter().map(of).collect();
        let fitted = || chosen.iter().zip(&self.runs).map(|(times, run)| &times[..run.fitted]);
        let elapsed: f64 = fitted().map(|times| times[times.len() - 1] - times[0]).sum();
        self.dt = elapsed / fitted().map(|times| times.len() - 1).sum::<usize>() as f64;
        if !(self.dt.is_normal() && self.dt > 0.0) {
            return Err(Error::invalid("the times do not rise; give the step with --dt"));
        }
        let steps = chosen.iter().flat_map(|times| times.windows(2).map(|pair| pair[1] - pair[0]));
        let departure = steps.map(|step| (step / self.dt - 1.0).abs()).fold(0.0, f64::max);
        if departure > UNEVEN {
            self.uneven = Some(departure);
            for (run, times) in self.runs.iter_mut().zip(chosen) {
                let step = |i: usize| {
                    (times[i.min(run.recorded - 1)] - run.start) / self.dt
                        + (i + 1).saturating_sub(run.recorded) as f64
                };
                run.steps = Steps::Uneven((0..run.steps.count()).map(step).collect());
            }
        }
        Ok(())
    }

    /// The number of positions, which is at least 2.
    pub fn length(&self) -> usize {
        self.runs.iter().map(|run| run.steps.count()).sum()
    }

    /// The number of frames in a role.
    pub fn count(&self, role: Role) -> usize {
        let count = |run: &Stretch| match role {
            Role::Fitted => run.fitted,
            Role::HeldOut => run.recorded - run.fitted,
            Role::Forecast => run.steps.count() - run.recorded,
        };
        self.runs.iter().map(count).sum()
    }

    /// What lies at a position; past the end, the last one.
    pub fn at(&self, mut position: usize) -> Moment {
        let mut run = 0;
        while run + 1 < self.runs.len() && position >= self.runs[run].steps.count() {
            position -= self.runs[run].steps.count();
            run += 1;
        }
        let stretch = &self.runs[run];
        let index = position.min(stretch.steps.count() - 1);
        let role = match index {
            _ if index < stretch.fitted => Role::Fitted,
            _ if index < stretch.recorded => Role::HeldOut,
            _ => Role::Forecast,
        };
        let frame = (role != Role::Forecast).then(|| stretch.first + index * self.stride);
        Moment { run, index, frame, time: stretch.start + self.dt * stretch.steps.at(index), role }
    }

    /// The position that shows the same frame as a position of another time line of the same data.
    pub fn matching(&self, other: &Self, position: usize) -> Option<usize> {
        let Moment { run, index, .. } = other.at(position);
        let offset = (other.runs[run].first + index * other.stride).checked_sub(self.runs[run].first)?;
        let earlier: usize = self.runs[..run].iter().map(|run| run.steps.count()).sum();
        let index = offset / self.stride;
        (offset % self.stride == 0 && index < self.runs[run].steps.count()).then_some(earlier + index)
    }

    /// The source's frames for some of a run's.
    pub fn frames(&self, run: usize, indices: Range<usize>) -> impl Iterator<Item = usize> {
        indices.map(move |index| self.runs[run].first + index * self.stride)
    }

    /// The source's frames that are fitted, run after run.
    pub fn fitted_frames(&self) -> Vec<usize> {
        self.runs.iter().enumerate().flat_map(|(index, run)| self.frames(index, 0..run.fitted)).collect()
    }

    /// The runs as a method sees them, for coordinates that hold [`Self::fitted_frames`].
    pub fn fitted_runs(&self, layout: &Layout) -> Vec<Run> {
        let mut end = 0;
        let run = |(index, stretch): (usize, &Stretch)| {
            end += stretch.fitted;
            let mut run = Run::new(end - stretch.fitted..end, stretch.steps.clone());
            if let Some(controls) = &layout.controls {
                let limit = layout.breaks.get(index).copied().unwrap_or(controls.values.ncols());
                // A step over several frames is driven by the mean of their inputs.
                let input = |row, step: usize| {
                    let from = (stretch.first + step * self.stride).min(limit - 1);
                    controls.values.view_range(row..=row, from..(from + self.stride).min(limit)).mean()
                };
                run.inputs = DMatrix::from_fn(controls.names.len(), run.steps.count(), input);
                run.given_inputs = (limit - stretch.first).div_ceil(self.stride);
            }
            run
        };
        self.runs.iter().enumerate().map(run).collect()
    }
}

/// The window within a run, the frames that it holds, and how many of them are fitted.
fn choose(run: &Range<usize>, settings: &settings::Fit) -> Result<(Range<usize>, usize, usize)> {
    let window = settings.frames.span.within(run.len());
    let recorded = window.len().div_ceil(settings.frames.step);
    let fitted = recorded.saturating_sub(settings.holdout.map_or(0, |holdout| holdout.of(recorded)));
    let cause = match run.len() {
        frames if frames < 2 => format!("the data has {}", counted(frames, "frame")),
        frames if recorded < 2 => {
            format!("--frames {} leaves {recorded} of the {frames} frames", settings.frames.show())
        }
        _ if fitted < 2 => {
            format!("--holdout {} leaves {fitted} of the {recorded} frames", settings.holdout.show())
        }
        _ => return Ok((window, recorded, fitted)),
    };
    Err(Error::invalid(format!("{cause}; a fit needs at least 2")))
}
