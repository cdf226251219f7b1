//! One group, fitted: the settings resolved, the model, its errors and how far to trust it.

use std::sync::Arc;

use super::subject::{Scored, Subject};
use super::{Errors, Group, SingularValues, Timeline, choose};
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::linalg::C64;
use crate::methods::{CONTROL, LEVELS_LEFT_OUT, METHODS, Method, REACH, Recipe, With};
use crate::model::{Model, OwnRank};
use crate::progress::Progress;
use crate::settings::{self, Rank, Settings};
use crate::text::{counted, number, percent};

/// A forecast diverges once it is this many times larger than any fitted frame.
const DIVERGING: f64 = 3.0;

const FEWER_SEEN: &str = "what the method keeps of the frames has no more singular values";

/// A reason not to trust a fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    OnlyNoise,
    NoBetterThanMean,
    MissesMotion,
    Diverges,
    PoorForecast,
}

impl Doubt {
    pub fn text(self) -> &'static str {
        match self {
            Self::OnlyNoise => "nothing rises above the noise",
            Self::NoBetterThanMean => "the fit is no better than the mean",
            Self::MissesMotion => "the modes miss much of the motion",
            Self::Diverges => "the forecast diverges",
            Self::PoorForecast => "the forecast is no better than the mean",
        }
    }
}

/// The settings of one fit, with nothing left automatic.
pub struct Resolved {
    pub method: &'static Method,
    pub recipe: Recipe,
    pub singular_values: SingularValues,
    /// What was chosen, as `rank 11`, and why.
    pub choices: Vec<(String, String)>,
    pub warnings: Vec<String>,
    only_noise: bool,
}

pub fn choose_method(timeline: &Timeline, settings: &Settings) -> Result<(&'static Method, Option<String>)> {
    let suits = |method: &&'static Method| method.uneven_times || timeline.uneven.is_none();
    let uneven = timeline
        .uneven
        .map(|departure| format!("a time step differs from the mean step by {}", percent(departure)));
    let (named, why) = match (&settings.fit.method.0, &settings.read.control) {
        (Some(name), _) => (Some(Method::named(name)?), None),
        (None, Some(_)) => (Some(&CONTROL), Some("--control gives inputs that drive the system".into())),
        (None, None) => (None, uneven.clone()),
    };
    match named.map_or_else(|| METHODS.iter().copied().find(suits), |method| Some(method).filter(suits)) {
        Some(method) => Ok((method, why)),
        None => Err(Error::invalid(format!(
            "the times are uneven ({}), and the method {} needs even steps; {}",
            uneven.unwrap_or_default(),
            named.unwrap_or(METHODS[0]).name,
            match timeline.numbered {
                true => "--frames can choose a stretch without holes".into(),
                false => format!(
                    "--dt {} treats them as even",
                    number(timeline.dt / settings.fit.frames.step as f64, 6)
                ),
            }
        ))),
    }
}

/// A recipe from the settings that are never automatic, with its rank still to be set.
pub fn recipe(settings: &settings::Fit, delays: usize) -> Recipe {
    let settings::Fit { amplitudes, modes, stabilize, .. } = *settings;
    Recipe { delays, amplitudes, modes, stabilize, params: settings.params.clone(), ..Recipe::default() }
}

impl Resolved {
    pub fn new(
        subject: &dyn Subject,
        index: usize,
        timeline: &Timeline,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<Self> {
        let (method, why_method) = choose_method(timeline, settings)?;
        let settings = &settings.fit;
        method.check(&settings.params)?;
        let mut choices: Vec<_> =
            why_method.map(|why| (format!("method {}", method.name), why)).into_iter().collect();
        let (mut warnings, mut only_noise) = (Vec::new(), false);

        let asked = settings.rank.get(index);
        let delays = match (settings.delays.get(index).0, asked) {
            (Some(delays), _) => delays,
            (None, _) if !method.automatic_delays || timeline.uneven.is_some() => 1,
            (None, Rank::Fixed(rank)) if !choose::needs_delays(subject, rank, progress)? => 1,
            (None, Rank::Energy(share)) if choose::leaves_some_out(subject, share / 100.0, progress)? => 1,
            (None, _) => {
                let (delays, why) = match asked {
                    Rank::Fixed(rank) => choose::delays_at(subject, rank, progress)?,
                    _ => choose::both(subject, progress).map(|choice| (choice.delays, choice.why_delays))?,
                };
                choices.push((if delays == 1 { "no delays".into() } else { counted(delays, "delay") }, why));
                delays
            }
        };
        let mut singular_values = subject.singular_values(delays, progress)?;
        let seen = subject.seen_rank(delays, progress)?.filter(|seen| *seen < singular_values.numerical_rank);
        singular_values.numerical_rank = seen.unwrap_or(singular_values.numerical_rank);
        subject.settle(delays);
        let most = singular_values.numerical_rank;
        let reached = singular_values.energy(most);
        let wants_more = match asked {
            Rank::Energy(share) => reached < share / 100.0,
            other => other == Rank::Full,
        };
        if singular_values.capped && wants_more {
            warnings.push(format!(
                "rank {most} holds only {} of the energy, because the spectrum is cut there; a higher --rank N reads more",
                percent(reached)
            ));
        }
        let rank = match asked {
            Rank::Full => most,
            Rank::Energy(share) => singular_values.rank_for(share / 100.0),
            Rank::Fixed(rank) if rank <= most => rank,
            Rank::Fixed(rank) => {
                let cause = match most {
                    _ if seen.is_some() => FEWER_SEEN,
                    _ if most == singular_values.count => "the data has no more singular values",
                    _ if singular_values.capped => "the spectrum is cut there",
                    _ => "the rest is only rounding",
                };
                warnings.push(format!("rank {most} is used instead of {rank}, because {cause}"));
                most
            }
            Rank::Auto => {
                let mut choice = choose::rank(subject, delays, progress)?;
                if choice.rank > most {
                    (choice.rank, choice.why_rank) = (most, FEWER_SEEN.into());
                }
                choices.insert(0, (format!("rank {}", choice.rank), choice.why_rank));
                only_noise = choice.only_noise;
                choice.rank
            }
        };
        let asked = if method.own_rank { asked } else { Rank::Auto };
        let recipe = Recipe { rank, asked, ..recipe(settings, delays) };
        Ok(Self { method, recipe, singular_values, choices, warnings, only_noise })
    }

    /// Takes in what the method settled by itself.
    fn learn(&mut self, model: &Model, timeline: &Timeline) {
        if let Some(OwnRank { used, why, .. }) = &model.rank {
            self.recipe.rank = *used;
            self.warnings.retain(|warning| !warning.starts_with("rank "));
            match self.recipe.asked {
                Rank::Auto => self.choices[0] = (format!("rank {used}"), why.clone()),
                Rank::Fixed(rank) if rank > *used => {
                    self.warnings.push(format!(
                        "rank {used} is used instead of {rank}, because the data allows no more"
                    ));
                }
                _ => {}
            }
        }
        self.choices.extend(model.choices.iter().cloned());
        if let Some(reach) = model.extras.get(REACH).and_then(|reach| reach.as_f64()) {
            let highest = Clock::new(&timeline.unit, timeline.dt).show_frequency(reach / timeline.dt);
            let why = "no window is short enough for faster waves; raise --param levels or cycles for those";
            self.choices.push((format!("frequencies up to {highest}"), why.into()));
        }
        self.warnings.extend(model.warnings.iter().cloned());
    }
}

/// The fit of one channel, or of several together.
pub struct Fit {
    pub(crate) group: Group,
    pub(crate) resolved: Resolved,
    pub(crate) scored: Arc<Scored>,
    /// Against the frames without their added noise.
    pub(crate) clean: Option<Scored>,
    pub(crate) doubts: Vec<Doubt>,
    pub(super) cases: Vec<With>,
}

impl Fit {
    pub(super) fn new(
        subject: &dyn Subject,
        index: usize,
        timeline: &Timeline,
        settings: &Settings,
        progress: &Progress,
    ) -> Result<Self> {
        let mut resolved = Resolved::new(subject, index, timeline, settings, progress)?;
        progress.begin("Fitting", 0);
        let mut scored = subject.fit(resolved.method, &resolved.recipe, progress)?;
        resolved.learn(&scored.model, timeline);
        resolved.only_noise &= scored.errors.relative > 0.9 * scored.errors.mean_baseline;

        let dropped = settings.fit.drop_modes.get(index);
        if let Some(last) = dropped.last() {
            let mut model = scored.model.clone();
            if model.prediction.is_some() {
                return Err(Error::invalid(format!(
                    "the method {} does not work with --drop-modes, because its prediction is not a sum of modes",
                    resolved.method.name
                )));
            }
            if *last >= model.components.len() {
                let modes = counted(model.components.len(), "mode");
                return Err(Error::invalid(format!(
                    "--drop-modes {last}: the fit has {modes}, numbered from 0"
                )));
            }
            dropped.iter().for_each(|index| model.exclude(*index));
            scored = Arc::new(subject.score(model, false, progress)?);
        }
        let group = subject.group().clone();
        let clean =
            group.has_clean().then(|| subject.score(scored.model.clone(), true, progress)).transpose()?;

        let Errors { relative, mean_baseline, holdout, holdout_mean_baseline, .. } = scored.errors;
        // Constant data is its own mean, and then so is a perfect fit.
        let poor = |error: f64, baseline: f64| error > 0.98 * baseline && error > 1e-9;
        let diverges = timeline.runs.iter().enumerate().any(|(index, run)| {
            let last = scored.model.predict::<C64>(index, &[run.steps.count() - 1]).norm();
            run.steps.count() > run.fitted && (last.is_nan() || last > DIVERGING * subject.largest_frame())
        });
        // Shapes of this rank could hold the data, but these time courses do not.
        let bound = resolved.singular_values.projection_error(resolved.recipe.rank);
        let whole = dropped.is_empty() && !settings.fit.params.0.contains_key(LEVELS_LEFT_OUT);
        let comparable = whole && !resolved.method.own_rank && resolved.method.stepped.is_none();
        let misses =
            comparable && relative > 2.0 * bound && relative > 0.4 * mean_baseline && relative > 1e-9;
        let doubts = [
            (resolved.only_noise, Doubt::OnlyNoise),
            (!resolved.only_noise && poor(relative, mean_baseline), Doubt::NoBetterThanMean),
            (!resolved.only_noise && !poor(relative, mean_baseline) && misses, Doubt::MissesMotion),
            (diverges, Doubt::Diverges),
            (
                !diverges && holdout.zip(holdout_mean_baseline).is_some_and(|(e, f)| poor(e, f)),
                Doubt::PoorForecast,
            ),
        ];
        let doubts = doubts.into_iter().filter_map(|(holds, doubt)| holds.then_some(doubt)).collect();
        Ok(Self { group, cases: subject.cases(&resolved.recipe), resolved, scored, clean, doubts })
    }

    pub(crate) fn model(&self) -> &Model {
        &self.scored.model
    }

    /// The variables or columns that were fitted together.
    pub fn variables(&self) -> &[String] {
        &self.group.names
    }

    /// The name of the method, as `--method` takes it.
    pub fn method(&self) -> &'static str {
        self.resolved.method.name
    }

    /// The rank that was really used.
    pub fn rank(&self) -> usize {
        self.resolved.recipe.rank
    }

    /// What the sweep varies: the rank, or the method's stepped parameter.
    pub(crate) fn size(&self) -> usize {
        self.model().ladder.as_ref().map_or(self.rank(), |ladder| ladder.at)
    }

    /// The highest rank that the method could use.
    pub(crate) fn highest_rank(&self) -> usize {
        self.model().rank.as_ref().map_or(self.resolved.singular_values.numerical_rank, |rank| rank.most)
    }

    /// The number of stacked frames; 1 is no delay.
    pub fn delays(&self) -> usize {
        self.resolved.recipe.delays
    }

    /// The singular values of all fitted frames but the last, falling.
    pub fn singular_values(&self) -> &[f64] {
        &self.resolved.singular_values.values
    }

    /// How far the reconstruction is from the data.
    pub fn errors(&self) -> Errors {
        self.scored.errors
    }
}
