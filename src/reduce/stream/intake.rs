//! Reads the new frames of a growing source, and treats their gaps just as the pass would.
//!
//! A gap in the newest frame has no later value to be interpolated towards. Such a frame is not
//! settled: it is held at the last value for now, and read again with the next ones.

use std::ops::Range;

use nalgebra::DVector;

use crate::error::Result;
use crate::parallel::split;
use crate::progress::Progress;
use crate::reduce::blocks::{Reader, fill};

/// A block holds about this many values.
const BLOCK_VALUES: usize = 400_000;

#[derive(Clone)]
pub struct Intake {
    /// The leading frames whose values are final.
    settled: usize,
    points: Vec<Point>,
    /// The least and the greatest value.
    pub range: [f64; 2],
}

#[derive(Clone, Copy, Default)]
struct Point {
    /// The last settled frame, weighed, with a value for each of its parts.
    last: [f64; 2],
    /// Missing values in the settled frames.
    gaps: u32,
    masked: bool,
    interpolated: bool,
}

/// What is learned from some points of the new frames.
struct Found {
    /// With the gaps of all frames, and the values of the newest.
    points: Vec<Point>,
    settled: usize,
    range: [f64; 2],
}

impl Found {
    fn merge(mut self, other: Self) -> Self {
        self.points.extend(other.points);
        let range = [self.range[0].min(other.range[0]), self.range[1].max(other.range[1])];
        Self { points: self.points, settled: self.settled.min(other.settled), range }
    }
}

impl Intake {
    pub fn new(points: usize) -> Self {
        Self { settled: 0, points: vec![Point::default(); points], range: [f64::INFINITY, f64::NEG_INFINITY] }
    }

    pub fn settled(&self) -> usize {
        self.settled
    }

    /// The points that are masked, and those that are interpolated.
    pub fn counts(&self) -> (usize, usize) {
        let count = |test: fn(&&Point) -> bool| self.points.iter().filter(test).count();
        (count(|point| point.masked), count(|point| point.interpolated))
    }

    /// What turns a weighed value back into its point's own. A masked point has NaN.
    pub fn scales(&self, reader: &Reader) -> DVector<f64> {
        let weights = reader.weights(&(0..self.points.len()));
        DVector::from_fn(self.points.len(), |i, _| match self.points[i].masked {
            true => f64::NAN,
            false => weights.map_or(1.0, |weights| 1.0 / weights[i].sqrt()),
        })
    }

    /// Gives `sink` the frames that are not settled, by blocks of points: weighed, filled, and zero
    /// where masked. Gives `false` if they change the mask, and with it the settled frames.
    pub fn read(
        &mut self,
        reader: &Reader,
        progress: &Progress,
        sink: impl Fn(Range<usize>, &[f64]) -> Result<()> + Sync,
    ) -> Result<bool> {
        let frames = reader.layout().frames;
        if frames == self.settled {
            return Ok(true);
        }
        progress.begin("Reading new frames", self.points.len());
        let mut found = self.survey(reader, frames, progress, &sink)?;
        if self.settled > 0
            && found.points.iter().zip(&self.points).any(|(new, old)| new.masked != old.masked)
        {
            return Ok(false);
        }
        if found.settled < frames {
            // What is kept must describe the frames that are settled now, which only this reading showed.
            let (all, end) = (found.points, found.settled);
            let earlier = self.survey(reader, end, &progress.quiet(), &|_, _| Ok(()))?.points;
            let merged =
                |(all, earlier): (Point, Point)| Point { last: earlier.last, gaps: earlier.gaps, ..all };
            found.points = all.into_iter().zip(earlier).map(merged).collect();
        }
        (self.points, self.settled, self.range) = (found.points, found.settled, found.range);
        Ok(true)
    }

    /// Reads all that is not settled, and describes the points as they are before frame `end`.
    fn survey(
        &self,
        reader: &Reader,
        end: usize,
        progress: &Progress,
        sink: &(impl Fn(Range<usize>, &[f64]) -> Result<()> + Sync),
    ) -> Result<Found> {
        let columns = (reader.layout().frames - self.settled) * reader.parts();
        let block = |points: Range<usize>| {
            progress.advance(points.len())?;
            let (found, values) = self.block(reader, points.clone(), end)?;
            sink(points.clone(), &values[values.len() - columns * points.len()..])?;
            Ok(found)
        };
        let rows = (BLOCK_VALUES / columns).clamp(16, 1 << 16);
        split(0..self.points.len(), rows, &block, &Found::merge)
    }

    /// Some points of the last settled frame, if there is one, and of all later ones.
    fn block(&self, reader: &Reader, points: Range<usize>, end: usize) -> Result<(Found, Vec<f64>)> {
        let (rows, parts, frames) = (points.len(), reader.parts(), reader.layout().frames);
        let first = self.settled.saturating_sub(1);
        let (mut values, anchor) =
            (vec![0.0; (frames - first) * parts * rows], (self.settled - first) * parts);
        reader.source.read(
            reader.variable,
            points.clone(),
            self.settled..frames,
            &mut values[anchor * rows..],
        )?;
        let times = reader.layout().timing.times.as_ref().map(|times| &times[first..]);
        let weights = reader.weights(&points);

        let mut found = Found { points: self.points[points].into(), settled: frames, range: self.range };
        for (row, point) in found.points.iter_mut().enumerate() {
            let (series, weight) = (&mut values[row..], weights.map_or(1.0, |weights| weights[row]));
            let (mut gaps, mut range, factor) =
                (point.gaps as usize, found.range, weight.sqrt() / reader.unit);
            let mut complete = self.settled;
            for (column, value) in series.iter_mut().step_by(rows).enumerate() {
                let frame = first + column / parts;
                if column < anchor {
                    *value = point.last[column];
                } else if value.is_finite() {
                    range = [range[0].min(*value), range[1].max(*value)];
                    *value *= factor;
                    complete = frame + 1;
                } else {
                    gaps += 1;
                    point.gaps += u32::from(frame < end);
                }
            }
            let mut fill_all = || {
                (0..parts).all(|p| fill(&mut series[p * rows..], parts * rows, &(0..frames - first), times))
            };
            point.masked = weight == 0.0 || 2 * gaps >= reader.columns() || (gaps > 0 && !fill_all());
            point.interpolated = gaps > 0 && !point.masked;
            if point.masked {
                series.iter_mut().step_by(rows).for_each(|value| *value = 0.0);
            } else {
                (found.range, found.settled) = (range, found.settled.min(complete));
            }
            (0..parts).for_each(|part| point.last[part] = series[((end - 1 - first) * parts + part) * rows]);
        }
        Ok((found, values))
    }
}
