//! Times that were rounded to the ticks of a clock, as in GIF and video files.

use super::Timing;

impl Timing {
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
            true => Self { times: None, step: Some(step), unit },
            false => Self { times: Some(times.iter().map(|time| time - first).collect()), step: None, unit },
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
