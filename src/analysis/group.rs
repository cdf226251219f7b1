//! Which coordinates are fitted together, and on what scale.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::Timeline;
use crate::linalg::{CMatrix, Scalar};
use crate::model::Channel;
use crate::reduce::{Coordinates, Dataset, Projection, Reduced, Seen};
use crate::settings::{self, Channels};
use crate::source::{Geometry, Layout};

/// A table with more columns than this is an array of like sensors, and one with fewer may mix units.
const FEW_COLUMNS: usize = 32;
/// Columns whose sizes differ by this factor are taken to be in different units.
const OTHER_UNITS: f64 = 100.0;

/// Some rows of one variable's coordinates, as they enter a fit.
#[derive(Clone, Debug)]
pub struct Part {
    pub channel: usize,
    pub rows: Range<usize>,
    /// The fit sees the coordinates times this.
    factor: f64,
}

/// The variables, or the columns of a table, that one fit takes, stacked in order.
#[derive(Clone)]
pub struct Group {
    pub names: Vec<String>,
    pub parts: Vec<Part>,
    /// What one unit of the stacked coordinates is worth.
    pub unit: f64,
    /// The columns were given equal weight without being asked, since their sizes differ so much.
    pub evened: bool,
    dataset: Arc<Dataset>,
}

impl Group {
    /// The groups that the settings ask for.
    pub fn all(dataset: &Arc<Dataset>, timeline: &Timeline, settings: &settings::Fit) -> Vec<Self> {
        let (layout, channels) = (dataset.layout(), &dataset.channels);
        let part = |channel, rows| Part { channel, rows, factor: 1.0 };
        let group =
            |names, parts| Self { names, parts, unit: 1.0, evened: false, dataset: dataset.clone() }.scaled();
        let variables = channels
            .iter()
            .enumerate()
            .map(|(i, channel)| part(i, 0..channel.frames.coordinates.directions()));
        let variables: Vec<Part> = variables.collect();
        let columns: Option<Vec<Part>> = match (&layout.geometry, &channels[..]) {
            (Geometry::Channels(names), [only]) if only.is_identity() => {
                Some((0..names.len()).map(|row| part(0, row..row + 1)).collect())
            }
            _ => None,
        };
        let parts = columns.clone().unwrap_or(variables.clone());
        let separate = settings.channels == Channels::Separate
            || (settings.channels == Channels::Auto && layout.is_color());
        if separate && parts.len() > 1 {
            return layout
                .names()
                .into_iter()
                .zip(parts)
                .map(|(name, part)| group(vec![name], vec![part]))
                .collect();
        }
        let may_differ = columns.is_some_and(|columns| columns.len() <= FEW_COLUMNS)
            && !settings.own_units
            && layout.weights.is_none();
        if settings.equal_weight || may_differ {
            let mut joint = group(layout.names(), parts);
            let factors = joint.equalising(&timeline.fitted_frames());
            joint.evened = !settings.equal_weight && factors.iter().any(|factor| *factor > OTHER_UNITS);
            if settings.equal_weight || joint.evened {
                joint.parts.iter_mut().zip(factors).for_each(|(part, factor)| part.factor *= factor);
                return vec![joint];
            }
        }
        vec![group(layout.names(), variables)]
    }

    /// Brings all parts to one unit.
    fn scaled(mut self) -> Self {
        let units: Vec<f64> = self.channels().map(|(_, channel)| channel.unit()).collect();
        self.unit = units.iter().copied().fold(0.0, f64::max);
        self.parts.iter_mut().zip(units).for_each(|(part, unit)| part.factor = unit / self.unit);
        self
    }

    /// The factors that make each part vary about its temporal mean as much as the one that varies most.
    fn equalising(&self, frames: &[usize]) -> Vec<f64> {
        // An odd stride is less likely to keep step with the data.
        let sample: Vec<usize> = frames.iter().step_by((frames.len() / 20_000) | 1).copied().collect();
        let (stacked, mut top): (CMatrix, _) = (self.coordinates(&sample, false), 0);
        let mean = stacked.column_mean();
        let variation = |(part, channel): (&Part, &Reduced)| {
            let rows = top..top + part.rows.len();
            top = rows.end;
            let squares =
                |row: usize| stacked.row(row).iter().map(|value| (value - mean[row]).norm_sqr()).sum::<f64>();
            let variation = rows.clone().map(squares).sum::<f64>().sqrt();
            // A constant part would only have its rounding blown up.
            (variation > channel.precision.max(1e-13) * stacked.rows_range(rows).norm()).then_some(variation)
        };
        let variations: Vec<Option<f64>> = self.channels().map(variation).collect();
        let largest = variations.iter().flatten().copied().fold(0.0, f64::max);
        // What is lost in the rounding of the largest is no measurement, such as sin π at a node.
        variations
            .into_iter()
            .map(|own| own.map(|own| largest / own).filter(|factor| *factor < 1e13).unwrap_or(1.0))
            .collect()
    }

    fn channels(&self) -> impl Iterator<Item = (&Part, &Reduced)> {
        self.parts.iter().map(|part| (part, &self.dataset.channels[part.channel]))
    }

    pub fn layout(&self) -> &Layout {
        self.dataset.layout()
    }

    /// The name and scale of each coordinate, if they are the columns of a table.
    pub fn named_channels(&self) -> Option<Vec<Channel>> {
        let (Geometry::Channels(names), [only]) = (&self.layout().geometry, &self.dataset.channels[..])
        else {
            return None;
        };
        // A coordinate is a value times the root of its weight, which is also its weighted sum.
        let channel = |part: &Part, row: usize| Channel {
            name: names[row].clone(),
            scale: if only.sums[row] > 0.0 { only.unit() / part.factor / only.sums[row] } else { 0.0 },
        };
        let rows = self.parts.iter().flat_map(|part| part.rows.clone().map(move |row| channel(part, row)));
        only.is_identity().then(|| rows.collect())
    }

    /// The number of stacked coordinates.
    pub fn rows(&self) -> usize {
        self.parts.iter().map(|part| part.rows.len()).sum()
    }

    pub fn is_complex(&self) -> bool {
        self.channels().any(|(_, channel)| matches!(channel.frames.coordinates, Coordinates::Complex(_)))
    }

    /// Whether there is nothing to fit, as in the blue of a red picture.
    pub fn is_zero(&self) -> bool {
        self.channels().all(|(part, channel)| channel.frames.coordinates.is_zero(part.rows.clone()))
    }

    /// The share of a variable's points that a part holds.
    fn share(part: &Part, channel: &Reduced) -> f64 {
        part.rows.len() as f64 / channel.frames.coordinates.directions().max(1) as f64
    }

    /// The points that are not masked.
    pub fn points(&self) -> usize {
        let all = self.dataset.layout().geometry.points();
        let points: f64 = self
            .channels()
            .map(|(part, channel)| (all - channel.masked) as f64 * Self::share(part, channel))
            .sum();
        (points.round() as usize).max(1)
    }

    pub fn precision(&self) -> f64 {
        self.channels().map(|(_, channel)| channel.precision).fold(0.0, f64::max)
    }

    /// The number of directions sought, if a basis was cut short.
    pub fn cut(&self) -> Option<usize> {
        self.channels().find_map(|(_, channel)| channel.cut)
    }

    /// The vector whose product with coordinates is the weighted sum of their field, and the total weight.
    pub fn sums(&self) -> (DVector<f64>, f64) {
        let sums: Vec<f64> = self
            .channels()
            .flat_map(|(part, channel)| &channel.sums.as_slice()[part.rows.clone()])
            .copied()
            .collect();
        (
            DVector::from_vec(sums),
            self.channels().map(|(part, channel)| channel.measure * Self::share(part, channel)).sum(),
        )
    }

    pub fn has_clean(&self) -> bool {
        self.channels().all(|(_, channel)| channel.clean.is_some())
    }

    fn projection(channel: &Reduced, clean: bool) -> &Projection {
        channel.clean.as_ref().filter(|_| clean).unwrap_or(&channel.frames)
    }

    /// The stacked coordinates of some frames, as recorded or without their added noise.
    pub fn coordinates<T: Scalar>(&self, frames: &[usize], clean: bool) -> DMatrix<T> {
        if let Some(whole) = self.whole(clean) {
            return whole.select(frames);
        }
        let (mut stacked, mut top) = (DMatrix::zeros(self.rows(), frames.len()), 0);
        for (part, channel) in self.channels() {
            let y: DMatrix<T> = Self::projection(channel, clean).coordinates.select(frames);
            stacked
                .rows_mut(top, part.rows.len())
                .copy_from(&y.rows_range(part.rows.clone()).scale(part.factor));
            top += part.rows.len();
        }
        stacked
    }

    /// The same, without a copy where they are all of one variable.
    pub fn shared<T: Scalar>(&self, frames: &[usize]) -> Arc<DMatrix<T>> {
        let whole = self.whole(false).filter(|_| frames.len() == self.dataset.layout().frames);
        whole.and_then(Coordinates::shared).unwrap_or_else(|| Arc::new(self.coordinates(frames, false)))
    }

    fn whole(&self, clean: bool) -> Option<&Coordinates> {
        let [part] = &self.parts[..] else { return None };
        let coordinates = &Self::projection(&self.dataset.channels[part.channel], clean).coordinates;
        (part.rows.len() == coordinates.directions()).then_some(coordinates)
    }

    /// What a method's own pass saw of each variable, if it made one.
    pub fn seen(&self) -> impl Iterator<Item = &Seen> {
        self.channels().filter_map(|(_, channel)| channel.seen.as_ref())
    }

    /// The stacked coordinates of some frames, as that pass saw them.
    pub fn seen_coordinates<T: Scalar>(&self, frames: &[usize]) -> DMatrix<T> {
        let rows = self.seen().map(|seen| seen.coordinates.directions()).sum();
        let (mut stacked, mut top) = (DMatrix::zeros(rows, frames.len()), 0);
        for (part, seen) in self.parts.iter().zip(self.seen()) {
            let y: DMatrix<T> = seen.coordinates.select(frames);
            stacked.rows_mut(top, y.nrows()).copy_from(&y.scale(part.factor));
            top += y.nrows();
        }
        stacked
    }

    /// The energy of a frame outside the bases.
    pub fn outside(&self, frame: usize, clean: bool) -> f64 {
        let outside = |(part, channel): (&Part, &Reduced)| {
            Self::projection(channel, clean)
                .outside
                .as_ref()
                .map_or(0.0, |outside| outside[frame] * part.factor.powi(2))
        };
        self.channels().map(outside).sum()
    }

    /// A variable's own coordinates from stacked ones, with zeros where it is not in the group.
    pub fn unstacked(&self, stacked: &CMatrix, channel: usize) -> CMatrix {
        let directions = self.dataset.channels[channel].frames.coordinates.directions();
        let mut own = CMatrix::zeros(directions, stacked.ncols());
        self.unstack(stacked, channel, &mut own);
        own
    }

    /// Writes the rows of `stacked` that belong to a variable into `out`, its own coordinates.
    pub(super) fn unstack(&self, stacked: &CMatrix, channel: usize, out: &mut CMatrix) {
        let mut top = 0;
        for part in &self.parts {
            if part.channel == channel {
                out.rows_range_mut(part.rows.clone())
                    .copy_from(&stacked.rows(top, part.rows.len()).unscale(part.factor));
            }
            top += part.rows.len();
        }
    }
}
