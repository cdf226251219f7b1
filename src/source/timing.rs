//! When the frames of a source were taken.

use crate::clock::{Clock, Epoch, seconds_in};

/// With neither times nor a step, time counts frames.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timing {
    /// One for each frame, rising within each run.
    pub times: Option<Vec<f64>>,
    pub step: Option<f64>,
    /// `s`, `ms`, `minutes`, `hours`, `days` and `years` are understood; other text is only shown.
    /// With `frame`, the times are frame numbers, which a step from the user multiplies.
    pub unit: Option<String>,
    /// The date of time zero.
    pub epoch: Option<Epoch>,
}

impl Timing {
    /// A time for each frame.
    pub fn at(times: Vec<f64>, unit: Option<String>) -> Self {
        Self { times: Some(times), unit, ..Self::default() }
    }

    pub fn every(step: f64, unit: Option<String>) -> Self {
        Self { step: Some(step), unit, ..Self::default() }
    }

    /// Shows these times, if they are in a unit that converts to others.
    pub fn clock(&self) -> Option<Clock> {
        let unit = self.unit.as_deref().filter(|unit| seconds_in(unit).is_some())?;
        let mean =
            self.times.as_ref().and_then(|times| Some((times.last()? - times[0]) / (times.len() - 1) as f64));
        Some(Clock::new(unit, mean.or(self.step).unwrap_or(1.0)))
    }

    /// Counts these times from the epoch of `first` and in its unit, if both are dates of one
    /// calendar. If not, the two together have no dates, and `first` loses its epoch.
    pub(super) fn align(&mut self, first: &mut Self) {
        let conversion = || {
            let (own, unit) = (self.unit.as_deref()?, first.unit.as_deref()?);
            let scale = if own == unit { 1.0 } else { seconds_in(own)? / seconds_in(unit)? };
            Some((scale, self.epoch?.after(&first.epoch?, unit)?))
        };
        let Some((scale, shift)) = conversion() else {
            first.epoch = None;
            return;
        };
        self.times.iter_mut().flatten().for_each(|time| *time = *time * scale + shift);
        first.epoch = first.epoch.zip(self.epoch).map(|(first, own)| first.shared_with(&own));
        (self.epoch, self.unit) = (first.epoch, first.unit.clone());
    }

    /// A step, if `times` are even but for rounding to `tick`; or else the times, if they rise. All in seconds.
    pub(super) fn from_ticks(times: Vec<f64>, tick: f64) -> Self {
        let [first, .., last] = times[..] else { return Self::default() };
        if !times.is_sorted_by(|a, b| a < b) {
            return Self::default();
        }
        let step = (last - first) / (times.len() - 1) as f64;
        let unit = Some("s".into());
        // Where a tick is a whole frame, being one tick late is a dropped frame, not rounding.
        match is_on_beat(&times, step, tick) && times.windows(2).all(|pair| pair[1] - pair[0] < 1.5 * step) {
            true => Self::every(step, unit),
            false => Self::at(times.iter().map(|time| time - first).collect(), unit),
        }
    }
}

/// Whether the times are multiples of `step` from the first, but for rounding to `tick`.
pub fn is_on_beat(times: &[f64], step: f64, tick: f64) -> bool {
    let slack = (1.001 * tick).min(0.45 * step);
    times.iter().enumerate().all(|(index, time)| (time - times[0] - index as f64 * step).abs() <= slack)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_gives_a_step_and_a_dropped_frame_does_not() {
        let thirty_a_second = (0..31).map(|k| (f64::from(k) / 0.3).round() / 100.0).collect();
        assert_eq!(Timing::from_ticks(thirty_a_second, 0.01).step, Some(1.0 / 30.0));
        let dropped = vec![0.0, 1.0, 2.0, 4.0, 5.0, 6.0];
        assert_eq!(Timing::from_ticks(dropped.clone(), 1.0).times, Some(dropped));
        assert_eq!(Timing::from_ticks(vec![0.0; 5], 0.01), Timing::default());
    }
}
