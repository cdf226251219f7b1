//! What a method is given, [`Snapshots`], and what it returns, a [`Model`].
//!
//! Both live in reduced coordinates, and count time in steps from the first frame of a run.

mod component;
mod extras;
mod pairs;
mod principal;
mod snapshots;
mod stacks;

use std::sync::Arc;

use nalgebra::DMatrix;

pub use component::{Component, Course, Eigenvalue, Pairing, Term};
pub use extras::{Eigenfunctions, Ensemble, Fields, Interval, Ladder, OwnRank, Window};
pub use pairs::Pairs;
pub use principal::Principal;
pub use snapshots::{Channel, Run, Snapshots, Steps, fold_frames};

use crate::error::Result;
use crate::linalg::{C64, CMatrix, CVector, Scalar, energy, mul_parts};
use crate::progress::Progress;

/// A fitted description of the data: x = offset + Σ shape × time course.
#[derive(Clone)]
pub struct Model {
    /// By falling contribution, with conjugates adjacent.
    pub components: Vec<Component>,
    /// The constant part of each run; empty if there is none.
    pub offsets: Vec<CVector>,
    /// For a model that is not the sum of its components: each run's prediction, at all its steps.
    pub prediction: Option<Arc<[CMatrix]>>,
    pub ensemble: Option<Arc<Ensemble>>,
    pub eigenfunctions: Option<Arc<Eigenfunctions>>,
    /// The reduced operator Ã, where the method has one.
    pub operator: Option<CMatrix>,
    /// What else the method found, by the name that it has in the JSON.
    pub extras: serde_json::Map<String, serde_json::Value>,
    /// Further matrices, by the name of their file.
    pub matrices: Vec<(&'static str, CMatrix)>,
    pub fields: Vec<Fields>,
    /// Lines for the text report, each with a short label.
    pub notes: Vec<(&'static str, String)>,
    /// What the method chose automatically, and why.
    pub choices: Vec<(String, String)>,
    pub ladder: Option<Ladder>,
    pub rank: Option<OwnRank>,
    pub warnings: Vec<String>,
    /// The data is real, and so is the prediction.
    pub real: bool,
    directions: usize,
    steps: Vec<Steps>,
}

impl Model {
    /// Pairs the components, gives their shapes unit norm and a fixed phase, and orders them.
    /// For real data, a conjugate pair must be adjacent, with the positive frequency first.
    pub fn new<T: Scalar>(snapshots: &Snapshots<T>, components: Vec<Component>) -> Self {
        let mut model = Self::in_order(snapshots, components);
        model.sort();
        model
    }

    /// The same, with the components left in their order.
    pub fn in_order<T: Scalar>(snapshots: &Snapshots<T>, components: Vec<Component>) -> Self {
        let mut paired = Vec::new();
        let mut rest = components.into_iter().peekable();
        while let Some(mut first) = rest.next() {
            first.normalise(!T::COMPLEX);
            let mut squared = 0.0;
            for (index, run) in snapshots.runs.iter().enumerate() {
                let frames =
                    first.window.as_ref().map_or(0..run.columns.len(), |window| window.frames.clone());
                squared += first.total(index, &run.steps, frames, energy);
            }
            first.contribution =
                (squared * first.shape.norm_squared() / snapshots.energy().max(f64::MIN_POSITIVE)).sqrt();
            let partner = rest.next_if(|next| !T::COMPLEX && first.is_conjugate_of(next));
            paired.extend(if partner.is_some() { first.with_conjugate().into() } else { vec![first] });
        }
        Self {
            components: paired,
            offsets: Vec::new(),
            prediction: None,
            ensemble: None,
            eigenfunctions: None,
            operator: None,
            matrices: Vec::new(),
            fields: Vec::new(),
            notes: Vec::new(),
            choices: Vec::new(),
            ladder: None,
            rank: None,
            extras: serde_json::Map::new(),
            warnings: Vec::new(),
            real: !T::COMPLEX,
            directions: snapshots.coordinates.nrows(),
            steps: snapshots.runs.iter().map(|run| run.steps.clone()).collect(),
        }
    }

    /// Orders the components by falling contribution, and gives their former numbers.
    pub fn sort(&mut self) -> Vec<usize> {
        // The sort is stable, and conjugates contribute alike, so they stay adjacent.
        let mut order: Vec<usize> = (0..self.components.len()).collect();
        order.sort_by(|a, b| self.components[*b].contribution.total_cmp(&self.components[*a].contribution));
        self.reorder(&order);
        order
    }

    /// Keeps the components with these numbers, each at most once, in this order.
    pub fn reorder(&mut self, order: &[usize]) {
        let mut all: Vec<Option<Component>> = self.components.drain(..).map(Some).collect();
        self.components = order.iter().filter_map(|index| all[*index].take()).collect();
    }

    /// The sum of the same courses, with each shape and offset put through a linear map.
    pub fn mapped(&self, map: impl Fn(&CVector) -> CVector) -> Self {
        let mut mapped = Self { directions: map(&CVector::zeros(self.directions)).len(), ..self.clone() };
        let shapes = mapped.components.iter_mut().map(|component| &mut component.shape);
        shapes.chain(&mut mapped.offsets).for_each(|shape| *shape = map(shape));
        mapped
    }

    /// The squared error of the fitted frames, within the basis.
    pub fn misfit<T: Scalar>(&self, snapshots: &Snapshots<T>, progress: &Progress) -> Result<f64> {
        let of_run = |(index, run): (usize, &Run)| {
            let piece = |frames: std::ops::Range<usize>| {
                let predicted: DMatrix<T> = self.predict(index, &frames.clone().collect::<Vec<_>>());
                energy((snapshots.frames(index, frames).to_matrix() - predicted).as_slice())
            };
            fold_frames(0..run.columns.len(), progress, piece, |a, b| a + b)
        };
        snapshots.runs.iter().enumerate().map(of_run).sum()
    }

    /// The components that stand for themselves or for a pair, with their numbers.
    pub fn rows(&self) -> impl Iterator<Item = (usize, &Component)> {
        self.components.iter().enumerate().filter(|(_, component)| component.pairing != Pairing::Second)
    }

    /// The number of the row that a component belongs to.
    pub fn row_of(&self, index: usize) -> usize {
        index - usize::from(self.components[index].pairing == Pairing::Second)
    }

    /// Leaves a component, and its conjugate, out of the prediction.
    pub fn exclude(&mut self, index: usize) {
        let row = self.row_of(index);
        let count = if self.components[row].pairing == Pairing::First { 2 } else { 1 };
        self.components[row..row + count].iter_mut().for_each(|component| component.included = false);
    }

    /// The time course of a component, at frames of a run counted from its first.
    pub fn course(&self, index: usize, run: usize, frames: &[usize]) -> Vec<C64> {
        let mut course = vec![C64::ZERO; frames.len()];
        self.components[index].evaluate(run, &self.steps[run], frames.iter().copied(), &mut course);
        course
    }

    /// The coordinates that the model gives for frames of a run, a column for each.
    pub fn predict<T: Scalar>(&self, run: usize, frames: &[usize]) -> DMatrix<T> {
        if let Some(tables) = &self.prediction {
            return DMatrix::from_fn(self.directions, frames.len(), |i, j| {
                T::from_c64(tables[run][(i, frames[j])])
            });
        }
        let mut prediction = self.sum(run, frames, |component| component.included);
        if let Some(offset) = self.offsets.get(run) {
            let offset = offset.map(T::from_c64);
            prediction.column_iter_mut().for_each(|mut column| column += &offset);
        }
        prediction
    }

    /// The sum of the chosen components, without the offset. A pair is chosen by its first.
    pub fn sum<T: Scalar>(
        &self,
        run: usize,
        frames: &[usize],
        chosen: impl Fn(&Component) -> bool,
    ) -> DMatrix<T> {
        let (first, last) =
            frames.iter().fold((usize::MAX, 0), |(low, high), frame| (low.min(*frame), high.max(*frame)));
        let reaches =
            |window: &Window| window.run == run && window.frames.start <= last && window.frames.end > first;
        let rows = self.rows().map(|(_, component)| component);
        let terms: Vec<&Component> =
            rows.filter(|c| chosen(c) && c.window.as_ref().is_none_or(reaches)).collect();
        let (mut shapes, mut courses) =
            (CMatrix::zeros(self.directions, terms.len()), CMatrix::zeros(frames.len(), terms.len()));
        for (j, component) in terms.iter().enumerate() {
            let copies = if component.pairing == Pairing::First { 2.0 } else { 1.0 };
            shapes.set_column(j, &component.shape.scale(copies));
            component.evaluate(
                run,
                &self.steps[run],
                frames.iter().copied(),
                courses.column_mut(j).as_mut_slice(),
            );
        }
        let mut sum: DMatrix<T> = mul_parts(&shapes, &courses);
        if self.real && T::COMPLEX {
            sum.apply(|value| *value = T::from_real(value.real()));
        }
        sum
    }
}
