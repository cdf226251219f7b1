//! One group's snapshots, with everything about them that is worth keeping between keys.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use nalgebra::DVector;

use super::choose::Choice;
use super::errors::Scorer;
use super::{Errors, Group, Role, SingularValues, Timeline};
use crate::error::Result;
use crate::methods::{Field, Method, Recipe, With};
use crate::model::{Model, Snapshots};
use crate::progress::{Progress, lock};

/// Models that are kept, so that undoing, and leaving modes out, need no new fit.
const KEPT_MODELS: usize = 8;
/// Errors that are kept, so that an interrupted sweep goes on where it stopped.
const KEPT_ERRORS: usize = 2000;

/// A model with its errors.
pub struct Scored {
    pub model: Model,
    pub errors: Errors,
    /// The error at each position of the time line, relative to the typical frame.
    pub frame_errors: Vec<f64>,
    /// How long the method took.
    pub seconds: f64,
}

/// Something to fit, whether real or complex.
pub trait Subject: Send + Sync {
    fn group(&self) -> &Group;

    /// The snapshots, unless they are complex.
    fn real(&self) -> Option<&Snapshots<f64>>;

    /// The automatic rank and delays, once they have been worked out.
    fn choice(&self) -> &OnceLock<Choice>;

    /// The number of coordinates, and the frames in the shortest run.
    fn shape(&self) -> (usize, usize);

    fn singular_values(&self, delays: usize, progress: &Progress) -> Result<SingularValues>;

    /// The numerical rank of the frames as a method's own pass saw them, if it made one.
    fn seen_rank(&self, delays: usize, progress: &Progress) -> Result<Option<usize>>;

    /// The relative error of the best single step, at any rank.
    fn step_error(&self, delays: usize, progress: &Progress) -> Result<f64>;

    /// Frees what was computed for other numbers of delays.
    fn settle(&self, delays: usize);

    fn fit(&self, method: &'static Method, recipe: &Recipe, progress: &Progress) -> Result<Arc<Scored>>;

    /// The errors of a fit, without keeping its model.
    fn errors(&self, method: &'static Method, recipe: &Recipe, progress: &Progress) -> Result<Errors>;

    /// Scores any model, against the frames as recorded or without their added noise.
    fn score(&self, model: Model, clean: bool, progress: &Progress) -> Result<Scored>;

    /// What is the case here, of all that a method may refuse.
    fn cases(&self, recipe: &Recipe) -> Vec<With>;

    /// The norm of the largest fitted frame.
    fn largest_frame(&self) -> f64;
}

/// The most recent results, by method and recipe.
struct Recent<V> {
    entries: Mutex<VecDeque<(&'static str, Recipe, V)>>,
    capacity: usize,
}

impl<V: Clone> Recent<V> {
    fn new(capacity: usize) -> Self {
        Self { entries: Mutex::default(), capacity }
    }

    fn get_or(&self, method: &Method, recipe: &Recipe, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some((.., value)) =
            lock(&self.entries).iter().find(|entry| entry.0 == method.name && entry.1 == *recipe)
        {
            return Ok(value.clone());
        }
        let value = compute()?;
        let mut entries = lock(&self.entries);
        entries.truncate(self.capacity - 1);
        entries.push_front((method.name, recipe.clone(), value.clone()));
        Ok(value)
    }
}

struct Typed<T> {
    group: Group,
    timeline: Arc<Timeline>,
    snapshots: Snapshots<T>,
    mean: DVector<T>,
    choice: OnceLock<Choice>,
    models: Recent<Arc<Scored>>,
    errors: Recent<Errors>,
}

pub fn new(group: Group, timeline: Arc<Timeline>, center: bool) -> Box<dyn Subject> {
    if group.is_complex() {
        Box::new(Typed::<crate::linalg::C64>::new(group, timeline, center))
    } else {
        Box::new(Typed::<f64>::new(group, timeline, center))
    }
}

impl<T: Field> Typed<T> {
    fn new(group: Group, timeline: Arc<Timeline>, center: bool) -> Self {
        let frames = timeline.fitted_frames();
        let mut snapshots = Snapshots::new(group.shared(&frames), timeline.fitted_runs(group.layout()));
        (snapshots.dt, snapshots.unit, snapshots.channels) =
            (timeline.dt, group.unit, group.named_channels());
        snapshots.inputs =
            group.layout().controls.iter().flat_map(|controls| controls.names.clone()).collect();
        snapshots.held_out = timeline.count(Role::HeldOut) > 0;
        snapshots.forecast = timeline.count(Role::Forecast) > 0;
        snapshots.points = group.points();
        snapshots.precision = group.precision();
        snapshots.outside = frames.iter().map(|frame| group.outside(*frame, false)).sum();
        snapshots.center = center;
        snapshots.seen = group.seen().next().map(|first| {
            let mut seen = Snapshots::new(Arc::new(group.seen_coordinates(&frames)), snapshots.runs.clone());
            (seen.precision, seen.center, seen.filtered) = (snapshots.precision, center, first.filtered);
            Box::new(seen)
        });
        let (mean, models, errors) =
            (snapshots.mean(0..frames.len()), Recent::new(KEPT_MODELS), Recent::new(KEPT_ERRORS));
        Self { group, timeline, snapshots, mean, choice: OnceLock::new(), models, errors }
    }

    fn fit_anew(&self, method: &Method, recipe: &Recipe, progress: &Progress) -> Result<Scored> {
        let start = Instant::now();
        let mut model = method.fit(&self.snapshots, recipe, progress)?;
        super::looks::report(&self.group, &mut model);
        let seconds =
            start.elapsed().as_secs_f64() + self.group.seen().map(|seen| seen.findings.seconds).sum::<f64>();
        Ok(Scored { seconds, ..self.score(model, false, progress)? })
    }
}

impl<T: Field> Subject for Typed<T> {
    fn group(&self) -> &Group {
        &self.group
    }

    fn real(&self) -> Option<&Snapshots<f64>> {
        (&self.snapshots as &dyn std::any::Any).downcast_ref()
    }

    fn choice(&self) -> &OnceLock<Choice> {
        &self.choice
    }

    fn shape(&self) -> (usize, usize) {
        (self.snapshots.coordinates.nrows(), self.snapshots.shortest())
    }

    fn singular_values(&self, delays: usize, progress: &Progress) -> Result<SingularValues> {
        let own = || self.snapshots.pairs(delays, progress);
        // What a method saw is decomposed meanwhile, since it is asked for next.
        let pairs = match &self.snapshots.seen {
            Some(seen) => rayon::join(own, || seen.pairs(delays, &progress.quiet())).0?,
            None => own()?,
        };
        Ok(SingularValues::new(&self.snapshots, &pairs, self.group.cut(), self.group.unit))
    }

    fn seen_rank(&self, delays: usize, progress: &Progress) -> Result<Option<usize>> {
        let seen = self.snapshots.seen.as_ref();
        seen.map(|seen| Ok(seen.pairs(delays, progress)?.numerical_rank())).transpose()
    }

    fn step_error(&self, delays: usize, progress: &Progress) -> Result<f64> {
        let pairs = self.snapshots.pairs(delays, progress)?;
        Ok((pairs.unexplained().max(0.0) / pairs.energy).sqrt())
    }

    fn settle(&self, delays: usize) {
        self.snapshots.keep_pairs(delays);
    }

    fn fit(&self, method: &'static Method, recipe: &Recipe, progress: &Progress) -> Result<Arc<Scored>> {
        self.models.get_or(method, recipe, || self.fit_anew(method, recipe, progress).map(Arc::new))
    }

    fn errors(&self, method: &'static Method, recipe: &Recipe, progress: &Progress) -> Result<Errors> {
        self.errors.get_or(method, recipe, || Ok(self.fit_anew(method, recipe, progress)?.errors))
    }

    fn score(&self, model: Model, clean: bool, progress: &Progress) -> Result<Scored> {
        let scorer = Scorer { group: &self.group, timeline: &self.timeline, mean: &self.mean, clean };
        let (errors, frame_errors) = scorer.score(&model, progress)?;
        Ok(Scored { model, errors, frame_errors, seconds: 0.0 })
    }

    fn cases(&self, recipe: &Recipe) -> Vec<With> {
        With::found(&self.snapshots, recipe)
    }

    fn largest_frame(&self) -> f64 {
        self.snapshots.energies.iter().copied().fold(0.0, f64::max).sqrt()
    }
}
