//! Runs analyses, and repeats only the work that a change of settings calls for.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rayon::prelude::*;

use super::fit::Resolved;
use super::following::Following;
use super::looks::Looks;
use super::subject::{self, Subject};
use super::{Analysis, Errors, Fit, Group, Timeline};
use crate::error::{Error, Result};
use crate::methods::Method;
use crate::progress::Progress;
use crate::reduce::{self, Dataset, Plan, Sketch};
use crate::settings::{self, Channels, Rank, Read, Settings};
use crate::source::{self, Source};
use crate::text::counted;

/// The errors of one fit at one rank.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct SweepPoint {
    /// The rank.
    pub rank: usize,
    /// Its errors, with no mode left out.
    pub error: Errors,
    /// The relative error of the best approximation of this rank, if the sweep is one of ranks.
    pub pod_bound: Option<f64>,
}

/// The errors of one fit against rank.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Sweep {
    /// The variables or columns that were fitted together.
    pub variables: Vec<String>,
    /// The delays, which are the same for every rank.
    pub delays: usize,
    /// The method's parameter that was swept in place of the rank, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stepped: Option<&'static str>,
    /// Rising, up to the numerical rank.
    pub ranks: Vec<SweepPoint>,
}

impl Sweep {
    /// The rank with the least error on the held-out frames. A higher rank must gain at least 1%.
    pub fn best_rank(&self) -> Option<usize> {
        let errors = || self.ranks.iter().filter_map(|point| Some((point.rank, point.error.holdout?)));
        let least = errors().map(|(_, error)| error).fold(f64::INFINITY, f64::min);
        errors().find(|(_, error)| *error <= 1.01 * least).map(|(rank, _)| rank)
    }
}

/// The snapshots of each group, and what they were made from.
pub(super) struct Subjects {
    pub dataset: Arc<Dataset>,
    pub timeline: Arc<Timeline>,
    grouping: (bool, Channels, bool, bool),
    pub all: Vec<Box<dyn Subject>>,
}

/// Analyses data under changing settings. It reads the data again only if the values would differ.
#[derive(Default)]
pub struct Study {
    /// Keep what is needed to draw fields.
    pub(super) preview: bool,
    /// The source as opened, and after the crop and the colour conversion.
    opened: Option<(Read, Arc<dyn Source>)>,
    prepared: Option<(Read, Arc<dyn Source>)>,
    /// The reduction of `prepared`, and what methods have made of it in passes of their own.
    reduced: Option<(Arc<Dataset>, Looks)>,
    subjects: Option<Subjects>,
    /// The watch on the input, under `--follow`.
    following: Option<(Read, Following)>,
}

impl Study {
    pub(crate) fn with_preview(self) -> Self {
        Self { preview: true, ..self }
    }

    /// A study of a source that is not a file. The settings' inputs must stay as they are in `read`.
    pub(crate) fn of(source: Arc<dyn Source>, read: &Read) -> Self {
        Self { opened: Some((Self::for_opening(read), source)), ..Self::default() }
    }

    fn for_opening(read: &Read) -> Read {
        Read { crop: None, color_space: Default::default(), palette: None, threads: None, ..read.clone() }
    }

    /// The frames that `read` describes.
    pub(crate) fn source(&mut self, read: &Read, progress: &Progress) -> Result<Arc<dyn Source>> {
        if let Some((_, source)) = self.prepared.as_ref().filter(|(kept, _)| kept == read) {
            return Ok(source.clone());
        }
        let opening = Self::for_opening(read);
        self.prepared = None;
        self.following.take_if(|(kept, _)| *kept != opening);
        let opened = match self.opened.as_ref().filter(|(kept, _)| *kept == opening && !read.follow) {
            Some((_, source)) => source.clone(),
            None if read.follow => match &mut self.following {
                Some((_, following)) => following.source(progress)?,
                none => none.insert((opening.clone(), Following::new(read)?)).1.source(progress)?,
            },
            None => source::open(read, progress)?,
        };
        self.opened = Some((opening, opened.clone()));
        let prepared = reduce::prepare(opened, read)?;
        self.prepared = Some((read.clone(), prepared.clone()));
        Ok(prepared)
    }

    /// Looks at an input that is followed, and says whether the next analysis will have other
    /// frames. While nothing arrives, this costs a few system calls.
    pub(crate) fn poll(&mut self, progress: &Progress) -> Result<bool> {
        let Some((_, following)) = &mut self.following else { return Ok(false) };
        let changed = following.poll(progress)?;
        self.prepared.take_if(|_| changed);
        Ok(changed)
    }

    /// Whether the last input that was asked for is followed.
    pub(crate) fn is_following(&self) -> bool {
        self.following.is_some()
    }

    /// Why a followed input, or its next file, cannot be read yet.
    pub(crate) fn waiting(&self) -> Option<&str> {
        self.following.as_ref()?.1.waiting()
    }

    pub(super) fn subjects(
        &mut self,
        settings: &Settings,
        highest_rank: usize,
        progress: &Progress,
    ) -> Result<&Subjects> {
        let (source, fit) = (self.source(&settings.read, progress)?, &settings.fit);
        let in_input = |error| match (error, settings.read.inputs.first()) {
            (Error::Invalid(cause), Some(input)) => Error::file(input, cause),
            (error, _) => error,
        };
        let timeline = Arc::new(Timeline::new(source.layout(), fit).map_err(in_input)?);
        let (method, _) = super::fit::choose_method(&timeline, settings)?;
        method.check(&fit.params)?;
        let mut frames = vec![false; source.layout().frames];
        timeline.fitted_frames().into_iter().for_each(|frame| frames[frame] = true);
        let sketch = Sketch { directions: Sketch::directions_for(highest_rank), frames };
        let plan = Plan { preview: self.preview, memory: settings.read.memory.0, subset: Vec::new(), sketch };

        let (plain, looks) = match &mut self.reduced {
            Some(kept) if Arc::ptr_eq(&kept.0.source, &source) && kept.0.serves(&plan) => kept,
            stale => {
                let dataset = match &mut self.following {
                    Some((_, following)) => {
                        following.reduce(source, &settings.read, plan.clone(), progress)?
                    }
                    None => {
                        let subset = (method.subset)(&source.layout().geometry, &super::fit::recipe(fit, 1));
                        let plan = Plan { subset: subset.unwrap_or_default(), ..plan.clone() };
                        Dataset::reduce(source, plan, progress).map_err(in_input)?
                    }
                };
                stale.insert((Arc::new(dataset), Looks::default()))
            }
        };
        let dataset = looks.dataset(plain, method, &fit.params, &plan, progress)?;
        let kept = self.subjects.as_ref().filter(|kept| Arc::ptr_eq(&kept.dataset, &dataset));
        let grouping = (fit.center, fit.channels, fit.equal_weight, fit.own_units);
        let current = kept.is_some_and(|kept| kept.timeline == timeline && kept.grouping == grouping);
        let subjects = self.subjects.take().filter(|_| current).unwrap_or_else(|| {
            let groups = Group::all(&dataset, &timeline, fit).into_iter().filter(|group| !group.is_zero());
            let all = groups.map(|group| subject::new(group, timeline.clone(), fit.center)).collect();
            Subjects { dataset, timeline, grouping, all }
        });
        let subjects = self.subjects.insert(subjects);
        for (option, given) in [
            ("rank", fit.rank.count()),
            ("delays", fit.delays.count()),
            ("drop-modes", fit.drop_modes.0.len()),
        ] {
            if given > 1 && given != subjects.all.len() {
                let fits = counted(subjects.all.len(), "separate fit");
                return Err(Error::invalid(format!(
                    "--{option} gives values for {given} channels, but the data has {fits}"
                )));
            }
        }
        Ok(subjects)
    }

    /// Fits the data as `settings` describe.
    pub fn analyse(&mut self, settings: &Settings, progress: &Progress) -> Result<Analysis> {
        let Subjects { dataset, timeline, all, .. } =
            self.subjects(settings, highest_rank(&settings.fit), progress)?;
        let fit =
            |(index, subject): (usize, &dyn Subject)| Fit::new(subject, index, timeline, settings, progress);
        let fits = all.iter().map(Box::as_ref).enumerate().map(fit).collect::<Result<_>>()?;
        Ok(Analysis {
            settings: settings.clone(),
            dataset: dataset.clone(),
            timeline: timeline.clone(),
            fits,
        })
    }

    /// The errors of each fit at the ranks given, as far as the data has them.
    pub fn sweep(
        &mut self,
        settings: &Settings,
        ranks: RangeInclusive<usize>,
        progress: &Progress,
    ) -> Result<Vec<Sweep>> {
        // A cut basis must reach the last rank, unless the method steps something else.
        let method = settings.fit.method.0.as_deref().map(Method::named).transpose()?;
        let last = if method.is_some_and(|method| method.stepped.is_some()) { 0 } else { *ranks.end() };
        let Subjects { timeline, all, .. } =
            self.subjects(settings, last.max(highest_rank(&settings.fit)), progress)?;
        let sweep = |(index, subject): (usize, &dyn Subject)| {
            let Resolved { method, recipe, singular_values, .. } =
                Resolved::new(subject, index, timeline, settings, progress)?;
            let own = method.own_rank || method.stepped.is_some();
            let fitted = own.then(|| subject.fit(method, &recipe, progress)).transpose()?;
            let sizes = match fitted.as_ref().map(|fitted| (&fitted.model.ladder, &fitted.model.rank)) {
                Some((Some(ladder), _)) => ladder.rungs.clone(),
                Some((_, Some(rank))) => (1..=rank.most).collect(),
                _ => (1..=singular_values.numerical_rank).collect(),
            };
            let ranks: Vec<usize> = sizes.into_iter().filter(|size| ranks.contains(size)).collect();
            progress.begin("Sweeping ranks", ranks.len());
            let point = |rank: usize| {
                progress.advance(1)?;
                let error = subject.errors(method, &method.resized(&recipe, rank), &progress.quiet())?;
                let state = fitted
                    .as_ref()
                    .and_then(|fitted| fitted.model.rank.as_ref())
                    .filter(|_| method.stepped.is_some());
                let spanned = state.map_or(rank, |state| state.used) + usize::from(method.adds_mean);
                let pod_bound = method.has_pod_bound.then(|| singular_values.projection_error(spanned));
                Ok(SweepPoint { rank, error, pod_bound })
            };
            let points: Vec<Result<SweepPoint>> = ranks.into_par_iter().with_max_len(1).map(point).collect();
            progress.check()?;
            // A method may refuse the higher ranks, and the curve then ends before them.
            let any_fitted = points.iter().any(Result::is_ok);
            let ranks =
                points.into_iter().filter(|point| point.is_ok() || !any_fitted).collect::<Result<_>>()?;
            Ok(Sweep {
                variables: subject.group().names.clone(),
                delays: recipe.delays,
                stepped: method.stepped,
                ranks,
            })
        };
        all.iter().map(Box::as_ref).enumerate().map(sweep).collect()
    }
}

pub(super) fn highest_rank(settings: &settings::Fit) -> usize {
    let fixed = |index| if let Rank::Fixed(rank) = settings.rank.get(index) { rank } else { 0 };
    (0..settings.rank.count()).map(fixed).max().unwrap_or(0)
}
