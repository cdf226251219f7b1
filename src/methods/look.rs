//! What is shared by the methods that look at the points themselves, in a pass of their own.

use std::time::Instant;

use super::{EXACT, Field, Problem, Recipe};
use crate::error::{Error, Result};
use crate::model::{Model, Snapshots};
use crate::progress::Progress;
use crate::reduce::{Dataset, Lens, Plan, Reduced};

/// All that a method's own pass is given. Its result serves every rank.
pub struct Look<'a> {
    pub dataset: &'a Dataset,
    pub plan: &'a Plan,
    /// The frames that may shape the result. The others only go through it.
    pub fitted: &'a [usize],
    /// Only its parameters are set.
    pub recipe: &'a Recipe,
    pub progress: &'a Progress,
}

impl Look<'_> {
    /// Looks at each variable in turn.
    pub fn each(&self, look: impl Fn(Lens) -> Result<Reduced>) -> Result<Vec<Reduced>> {
        let lens = |channel| Lens { channel, plan: self.plan, progress: self.progress };
        let timed = |lens| {
            let (start, mut reduced) = (Instant::now(), look(lens)?);
            reduced.seen.iter_mut().for_each(|seen| seen.findings.seconds = start.elapsed().as_secs_f64());
            Ok(reduced)
        };
        self.dataset.channels.iter().map(lens).map(timed).collect()
    }
}

/// What the method's own pass saw of the fitted frames.
pub fn seen<'a, T>(problem: &Problem<'a, T>) -> Result<&'a Snapshots<T>> {
    let seen = problem.snapshots.seen.as_deref();
    seen.ok_or_else(|| {
        Error::invalid("this method needs the points of the frames, not only their coordinates")
    })
}

/// Exact DMD of the filtered frames.
pub fn fit_filtered<T: Field>(problem: &Problem<T>) -> Result<Model> {
    let filtered = seen(problem)?;
    let mut model = EXACT.fit(filtered, problem.recipe, problem.progress)?;
    // A contribution is relative to the data as recorded.
    let share = (filtered.energy() / problem.snapshots.energy()).sqrt();
    model.components.iter_mut().for_each(|component| component.contribution *= share);
    Ok(model)
}
