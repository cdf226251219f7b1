//! Multiresolution DMD (Kutz, Fu and Brunton 2016).
//!
//! In a window of n frames, the modes of exact DMD with |ln λ| ≤ 2π cycles / n are slow. They are
//! fitted and taken out, and each half of what remains is treated in the same way, one level down.
//!
//! A long window is first averaged over blocks of frames. Unlike skipping frames, that keeps fast
//! waves from posing as slow ones. A window keeps at most the fit's rank, and only the singular values
//! that rise above what that rank leaves out of the whole record.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use nalgebra::DMatrix;
use serde_json::json;

use super::exact::Step;
use super::modal::add_prediction;
use super::{Method, Param, Problem, With, amplitudes};
use crate::error::{Error, Result};
use crate::linalg::{Scalar, energy};
use crate::model::{Component, Course, Eigenvalue, Model, Snapshots, Term, Window};
use crate::text::counted;

pub const LEVELS_LEFT_OUT: &str = "without";
/// The extra that holds the highest frequency of a slow mode.
pub const REACH: &str = "most_cycles_per_frame";

const LEVELS: Param = Param { name: "levels", default: "auto", help: "How often the record is halved" };
const CYCLES: Param =
    Param { name: "cycles", default: "2", help: "The most cycles that a slow mode has in its window" };
const WITHOUT: Param =
    Param { name: LEVELS_LEFT_OUT, default: "none", help: "Levels to leave out, from 0: 0,3" };

const NO_FUTURE: &str = "each mode lives in its own window, and no window reaches past the fitted frames";

pub const MULTIRESOLUTION: Method = Method {
    name: "multiresolution",
    summary: "Ever shorter windows, for events that come and go",
    params: &[LEVELS, CYCLES, WITHOUT],
    refuses: &[
        (With::Holdout, NO_FUTURE),
        (With::Forecast, NO_FUTURE),
        (With::Center, "its first level already holds the mean"),
        (With::FirstAmplitudes, "the first frame of a window also holds the faster levels"),
    ],
    real: fit,
    complex: fit,
    ..Method::BASE
};

const SHORTEST_WINDOW: usize = 4;
/// The deepest level that is chosen automatically, and that can be asked for.
const DEEPEST: (usize, usize) = (6, 12);
/// Averaging leaves at least this many frames for each cycle of the fastest slow mode.
const FRAMES_PER_CYCLE: f64 = 32.0;

fn fit<T: Scalar>(problem: &Problem<T>) -> Result<Model> {
    let Problem { snapshots, pairs, recipe, progress } = *problem;
    let (cycles, frames) = (CYCLES.number(recipe, 0.1..=1000.0)?, snapshots.shortest());
    let asked = LEVELS.unless_auto(recipe, |param| param.count(recipe, 0..=DEEPEST.1))?;
    let deepest = |window: usize| (frames / window.max(SHORTEST_WINDOW)).max(1).ilog2() as usize;
    let levels = asked.unwrap_or(deepest((4.0 * cycles) as usize).min(DEEPEST.0));
    if levels > deepest(0) {
        return Err(Error::invalid(format!(
            "--param levels={levels}: {} allow at most {}, since a window needs {SHORTEST_WINDOW}",
            counted(frames, "frame"),
            deepest(0)
        )));
    }
    let without = WITHOUT.parse(recipe, format!("levels from 0 to {levels}, as in 0,{levels}"), |text| {
        let listed = text.split(',').filter(|word| !["", "none"].contains(word));
        listed
            .map(|word| word.trim().parse().ok().filter(|level| *level <= levels))
            .collect::<Option<Vec<usize>>>()
    })?;

    let points = ((snapshots.points * recipe.delays) as f64).sqrt();
    let left_out = pairs.svd.sigma.get(recipe.rank).copied().unwrap_or(0.0);
    let noise = left_out / (points + (pairs.count as f64).sqrt());
    let tree = Tree { problem, cycles, levels, points, noise };
    progress.begin("Fitting windows", snapshots.runs.len() * ((2 << levels) - 1));
    let mut components = Vec::new();
    for (index, run) in snapshots.runs.iter().enumerate() {
        let frames = 0..run.columns.len();
        let data = snapshots.frames(index, frames.clone()).to_matrix();
        components.extend(tree.descend(Window { level: 0, run: index, frames }, data)?);
    }
    for component in &mut components {
        component.included = component.window.as_ref().is_none_or(|window| !without.contains(&window.level));
    }
    let mut model = Model::new(snapshots, components);
    if asked.is_none() {
        let why = format!("the shortest windows then hold {}", counted(frames >> levels, "frame"));
        model.choices.push((format!("{} below the whole record", counted(levels, "level")), why));
    }
    model.extras.insert("levels".into(), json!(levels));
    model.extras.insert(REACH.into(), json!((cycles / (frames >> levels) as f64).min(0.5)));
    Ok(model)
}

struct Tree<'a, T> {
    problem: &'a Problem<'a, T>,
    cycles: f64,
    levels: usize,
    /// The root of the number of rows. Noise of m × n has singular values up to `noise` (√m + √n).
    points: f64,
    noise: f64,
}

impl<T: Scalar> Tree<'_, T> {
    /// The components of a window and of all windows within it. `data` is what the levels above left.
    fn descend(&self, window: Window, data: DMatrix<T>) -> Result<Vec<Component>> {
        self.problem.progress.advance(1)?;
        let local = Snapshots::single(data, window.frames.len());
        let slow = amplitudes::fit(&local, self.slow_modes(&local)?, &self.problem.progress.quiet())?;
        let mut rest = Arc::unwrap_or_clone(local.coordinates);
        add_prediction(&mut rest, &slow, -T::one());

        let place = |component: Component| {
            let term = component.term(0).unwrap_or_default();
            let term = Term { anchor: term.anchor + window.frames.start as f64, ..term };
            let course = Course::Exponential(vec![term; self.problem.snapshots.runs.len()]);
            Component { course, window: Some(window.clone()), ..component }
        };
        let mut components: Vec<Component> = slow.components.into_iter().map(place).collect();
        if window.level < self.levels {
            let (rows, Range { start, end }) = (rest.nrows(), window.frames);
            let half = |frames: Range<usize>, values: Vec<T>| {
                let data = DMatrix::from_vec(rows, frames.len(), values);
                self.descend(Window { level: window.level + 1, run: window.run, frames }, data)
            };
            // The halves take over the window's memory, so that the levels do not add up.
            let (middle, mut early) = (start.midpoint(end), Vec::from(rest.data));
            let late = early.split_off((middle - start) * rows);
            early.shrink_to_fit();
            let (first, second) = rayon::join(|| half(start..middle, early), || half(middle..end, late));
            components.extend(first?.into_iter().chain(second?));
        }
        Ok(components)
    }

    /// With unit amplitudes.
    fn slow_modes(&self, window: &Snapshots<T>) -> Result<Vec<Component>> {
        let Problem { snapshots, pairs: whole, recipe, progress } = *self.problem;
        let length = window.shortest();
        let block = ((length as f64 / (FRAMES_PER_CYCLE * self.cycles.max(1.0))) as usize).max(1);
        let count = length / block;
        let mean = |j: usize| window.mean(j * block..(j + 1) * block);
        let averaged = DMatrix::from_columns(&(0..count).map(mean).collect::<Vec<_>>());
        // What the levels above left may be no more than their rounding.
        let rounding =
            whole.floor.max(1e-10 * whole.energy.sqrt()) * (count as f64 / whole.count as f64).sqrt();
        let floor = rounding.max(self.noise * (self.points + (count as f64).sqrt()) / (block as f64).sqrt());
        if energy(&averaged.as_slice()[..(count - 1) * averaged.nrows()]).sqrt() <= rounding {
            return Ok(Vec::new());
        }
        let pairs =
            Snapshots::single(averaged, count).pairs(recipe.delays.min(count / 2), &progress.quiet())?;
        let above = pairs.svd.sigma.iter().take_while(|sigma| **sigma > floor).count();
        let rank = above.min(recipe.rank).min(pairs.numerical_rank()).min(snapshots.points * pairs.delays);
        let found = Step::exact(&pairs, rank).eigenmodes(recipe.modes, pairs.floor)?;

        let (shapes, limit) = (pairs.unstack(&found.modes), TAU * self.cycles / length as f64 * (1.0 + 1e-6));
        let component = |(j, coarse): (usize, &Eigenvalue)| {
            let eigenvalue =
                if block == 1 { *coarse } else { Eigenvalue::from_rate(coarse.rate / block as f64) };
            let eigenvalue = if recipe.stabilize { eigenvalue.stabilized() } else { eigenvalue };
            let ends = [length as f64 - 1.0];
            (eigenvalue.rate.norm() <= limit)
                .then(|| amplitudes::unit_component(shapes.column(j).into(), eigenvalue, &ends, false))
        };
        Ok(found.eigenvalues.iter().enumerate().filter_map(component).collect())
    }
}
