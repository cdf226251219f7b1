//! Every method on the same data, side by side.

use serde::Serialize;

use super::{Analysis, Study};
use crate::error::{Error, Result};
use crate::methods::{LEVELS_LEFT_OUT, METHODS, Method};
use crate::progress::Progress;
use crate::settings::Settings;

/// What is held out where the settings hold out nothing.
const HOLDOUT: &str = "20%";

/// How one method does. Over several separate channels, an error is the largest of theirs.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Its name for `--method`.
    pub method: &'static str,
    /// The highest rank that it used.
    pub rank: Option<usize>,
    /// The relative error on the fitted frames.
    pub error: Option<f64>,
    /// The relative error on frames that a fit did not see, if the method can predict.
    pub holdout: Option<f64>,
    /// The time of the fit, without reading the data.
    pub seconds: Option<f64>,
    /// Why it does not apply, or failed.
    pub refusal: Option<String>,
}

impl Analysis {
    /// In a few words, why a method would refuse this data and these settings.
    pub(crate) fn obstacle(&self, method: &Method) -> Option<String> {
        let even = (!method.uneven_times && self.timeline.uneven.is_some()).then_some("even time steps");
        let lacking = (method.needs)(&self.layout().geometry).or(even).map(|what| format!("needs {what}"));
        let refusal = self.fits.iter().find_map(|fit| method.refusal(&fit.cases));
        lacking.or(refusal.map(|(with, _)| format!("does not work {}", with.words())))
    }
}

impl Study {
    /// Fits every method with its own defaults; the one in `settings` keeps its parameters, and
    /// no mode is left out. Unless the settings hold frames out, a second fit holds out the last fifth. `partial` is shown the
    /// rows as they fill.
    pub fn compare(
        &mut self,
        settings: &Settings,
        progress: &Progress,
        mut partial: impl FnMut(&[Comparison]),
    ) -> Result<Vec<Comparison>> {
        // Data that cannot be read is one error, and not a refusal by each method.
        self.source(&settings.read, progress)?;
        let mut rows: Vec<Comparison> = Vec::new();
        let (mut held, mut whole) = (settings.clone(), settings.clone());
        if settings.fit.holdout.is_none() {
            held.set("holdout", HOLDOUT)?;
        }
        whole.fit.holdout = None;

        for method in METHODS {
            let mut row = Comparison { method: method.name, ..Comparison::default() };
            let mut outcome = self.attempt(settings, method.name, progress)?;
            if outcome.is_err() && settings.fit.holdout.is_some() {
                outcome = self.attempt(&whole, method.name, progress)?;
            }
            match outcome {
                Ok(analysis) => {
                    row.rank = analysis.fits.iter().map(|fit| fit.rank()).max();
                    (row.error, row.holdout) =
                        (worst(&analysis, |e| Some(e.relative)), worst(&analysis, |e| e.holdout));
                    row.seconds = Some(analysis.fits.iter().map(|fit| fit.scored.seconds).sum());
                }
                Err(refusal) => row.refusal = Some(refusal),
            }
            rows.push(row);
            partial(&rows);
        }
        // A new hold-out means new snapshots, so these fits come together, after the others.
        for index in (0..rows.len()).filter(|_| settings.fit.holdout.is_none()) {
            if rows[index].refusal.is_none()
                && let Ok(analysis) = self.attempt(&held, rows[index].method, progress)?
            {
                rows[index].holdout = worst(&analysis, |errors| errors.holdout);
                partial(&rows);
            }
        }
        Ok(rows)
    }

    /// The analysis by one method, or why there is none. Only cancelling is an error.
    fn attempt(
        &mut self,
        settings: &Settings,
        method: &str,
        progress: &Progress,
    ) -> Result<Result<Analysis, String>> {
        let mut settings = settings.clone();
        if settings.fit.method.0.as_deref() != Some(method) {
            settings.set("param", "")?.set("method", method)?;
        }
        settings.fit.params.0.remove(LEVELS_LEFT_OUT);
        settings.set("drop-modes", "")?.set("forecast", "")?;
        match self.analyse(&settings, progress) {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            outcome => Ok(outcome.map_err(|error| error.to_string())),
        }
    }
}

fn worst(analysis: &Analysis, error: impl Fn(super::Errors) -> Option<f64>) -> Option<f64> {
    analysis.fits.iter().filter_map(|fit| error(fit.errors())).max_by(f64::total_cmp)
}
