//! The passes that some methods make by themselves: run once, kept, and reported.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Group;
use crate::error::Result;
use crate::methods::{Look, Method, Recipe};
use crate::model::Model;
use crate::progress::Progress;
use crate::reduce::{Dataset, Plan};
use crate::settings::Params;

/// The latest such pass of each method over one dataset, with its parameters and fitted frames.
#[derive(Default)]
pub struct Looks(BTreeMap<&'static str, (Params, Vec<usize>, Arc<Dataset>)>);

impl Looks {
    /// The dataset that a method is fitted on: `plain`, unless it makes a pass of its own.
    pub fn dataset(
        &mut self,
        plain: &Arc<Dataset>,
        method: &Method,
        params: &Params,
        plan: &Plan,
        progress: &Progress,
    ) -> Result<Arc<Dataset>> {
        let Some(look) = method.look else { return Ok(plain.clone()) };
        let fitted: Vec<usize> = (0..plain.layout().frames).filter(|f| plan.sketch.frames[*f]).collect();
        let kept = self.0.remove(method.name);
        let dataset = match kept.filter(|kept| kept.0 == *params && kept.1 == fitted && kept.2.serves(plan)) {
            Some((.., dataset)) => dataset,
            None => {
                let recipe = &Recipe { params: params.clone(), ..Recipe::default() };
                let channels = look(&Look { dataset: plain, plan, fitted: &fitted, recipe, progress })?;
                Arc::new(plain.with_channels(channels, plan))
            }
        };
        self.0.insert(method.name, (params.clone(), fitted, dataset.clone()));
        Ok(dataset)
    }
}

/// Adds what the pass found to a model. In a joint fit, each extra lists a value for each variable.
pub fn report(group: &Group, model: &mut Model) {
    fn add_new<T: Clone + PartialEq>(all: &mut Vec<T>, more: &[T]) {
        let new: Vec<T> = more.iter().filter(|item| !all.contains(item)).cloned().collect();
        all.extend(new);
    }
    let mut extras: BTreeMap<&str, Vec<serde_json::Value>> = BTreeMap::new();
    for findings in group.seen().map(|seen| &seen.findings) {
        add_new(&mut model.notes, &findings.notes);
        add_new(&mut model.choices, &findings.choices);
        add_new(&mut model.warnings, &findings.warnings);
        findings.extras.iter().for_each(|(name, value)| extras.entry(name).or_default().push(value.clone()));
    }
    for (name, mut values) in extras {
        model.extras.insert(name.into(), if values.len() == 1 { values.remove(0) } else { values.into() });
    }
}
