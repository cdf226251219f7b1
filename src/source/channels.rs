//! Sources whose channels have the same names, but not the same order or not all of them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::spans::pieces;
use super::{Geometry, Layout, Source};
use crate::error::Result;

/// The values that are read at once.
const VALUES: usize = 1 << 16;

/// A name without what people vary when they type it again.
pub fn plain(name: &str) -> String {
    name.trim_end_matches('.').to_lowercase()
}

/// Gives each source the channels of all, in order of first appearance. Those that it lacks are missing.
/// The sources stay as they are if one has no name in common with those before it.
pub fn match_by_name(sources: Vec<Arc<dyn Source>>) -> Vec<Arc<dyn Source>> {
    let names = |source: &Arc<dyn Source>| match &source.layout().geometry {
        Geometry::Channels(names) => Some(names.clone()),
        _ => None,
    };
    let Some(lists) = sources.iter().map(names).collect::<Option<Vec<_>>>() else { return sources };
    let stay_apart = |list: &Vec<String>| {
        HashSet::<String>::from_iter(list.iter().map(|name| plain(name))).len() == list.len()
    };
    let spelling = if lists.iter().all(stay_apart) { plain } else { str::to_owned };
    let (mut all, mut known, mut places) = (Vec::new(), HashMap::new(), Vec::new());
    for list in &lists {
        if !all.is_empty() && !list.iter().any(|name| known.contains_key(&spelling(name))) {
            return sources;
        }
        let place = |name: &String| {
            *known.entry(spelling(name)).or_insert_with(|| {
                all.push(name.clone());
                all.len() - 1
            })
        };
        places.push(Vec::from_iter(list.iter().map(place)));
    }
    let mut weights = None;
    for (source, places) in sources.iter().zip(&places).rev() {
        for (weight, place) in source.layout().weights.iter().flatten().zip(places) {
            weights.get_or_insert_with(|| vec![0.0; all.len()])[*place] = *weight;
        }
    }
    let spread = |((source, places), list): ((Arc<dyn Source>, _), Vec<String>)| -> Arc<dyn Source> {
        if list == all {
            return source;
        }
        let geometry = Geometry::Channels(all.clone());
        let layout = Layout { geometry, weights: weights.clone(), ..source.layout().clone() };
        Arc::new(Spread { source, layout, places })
    };
    sources.into_iter().zip(places).zip(lists).map(spread).collect()
}

struct Spread {
    source: Arc<dyn Source>,
    layout: Layout,
    /// The place here of each channel of `source`.
    places: Vec<usize>,
}

impl Source for Spread {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(
        &self,
        variable: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
    ) -> Result<()> {
        let (count, parts) = (self.places.len(), self.layout.variables[variable].parts());
        let mut targets = out.chunks_exact_mut(points.len().max(1));
        for piece in pieces(frames.len(), VALUES / count) {
            let mut own = vec![0.0; piece.len() * parts * count];
            self.source.read(
                variable,
                0..count,
                frames.start + piece.start..frames.start + piece.end,
                &mut own,
            )?;
            for (column, target) in own.chunks(count).zip(&mut targets) {
                target.fill(f64::NAN);
                for (value, place) in
                    column.iter().zip(&self.places).filter(|(_, place)| points.contains(place))
                {
                    target[place - points.start] = *value;
                }
            }
        }
        Ok(())
    }
}
