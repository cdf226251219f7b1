//! Values and slopes from a polynomial fitted to the frames around each frame (Savitzky and Golay
//! 1964). At the highest degree it passes through them, and the slopes are central differences.

use std::ops::{Range, RangeInclusive};

use super::states::{Span, States};
use crate::linalg::{column, dot, energy};

/// A window blurs the data once the squared doubt about the slopes is this many times what noise explains.
const BLURRED: f64 = 30.0;

/// The frames on each side that a polynomial is fitted to, and its degree.
#[derive(Clone, Copy, Debug)]
pub struct Stencil {
    pub reach: usize,
    pub degree: usize,
}

/// Weights on the frames of a stencil.
struct Weights {
    value: Vec<f64>,
    slope: Vec<f64>,
    /// What the two highest degrees add to the slope, which bounds the error of leaving out more.
    doubt: Vec<f64>,
}

impl Stencil {
    pub fn differences(reach: usize) -> Self {
        Self { reach, degree: 2 * reach }
    }

    pub fn smoothing(reach: usize) -> Self {
        Self { reach, degree: (2 * reach).min(6) }
    }

    /// The smoothing that balances noise against bias. Its reach grows as a high root of the noise, but
    /// not so far that it blurs sharp turns, for terms would then be fitted to the blur.
    pub fn for_noise(states: &States, time_scale: usize, reaches: RangeInclusive<usize>) -> Self {
        let deviations = states.moments().1;
        let noise =
            noise(states).iter().zip(&deviations).map(|(noise, size)| noise / size).fold(0.0, f64::max);
        let blurs = |stencil: Self| {
            let (mut doubts, mut expected) = (vec![0.0; states.count()], 0.0);
            for first in states.sample(2 * stencil.reach).step_by(3) {
                let weights = stencil.weights(states.run_of(first), first + stencil.reach).doubt;
                expected += noise * noise * energy(&weights);
                for (j, x) in states.slices(first..first + weights.len()).into_iter().enumerate() {
                    doubts[j] += (dot(&weights, x) / deviations[j]).powi(2);
                }
            }
            doubts.into_iter().any(|doubt| doubt > BLURRED * expected)
        };
        let reach = 0.9 * time_scale as f64 * (noise / 0.01).powf(1.0 / 7.0);
        let mut reach = (reach as usize).clamp(*reaches.start(), *reaches.end());
        while reach > *reaches.start() && blurs(Self::smoothing(reach)) {
            reach -= reach.div_ceil(10);
        }
        Self::smoothing(reach)
    }

    /// Sums over the polynomials that are orthonormal on the stencil's times, made by their
    /// three-term recurrence. Each is kept with its slope at the centre.
    fn weights(self, run: &Span, row: usize) -> Weights {
        let (count, centre) = (2 * self.reach + 1, row - run.rows.start);
        let times: Vec<f64> =
            (0..count).map(|i| run.steps.at(centre + i - self.reach) - run.steps.at(centre)).collect();
        let mut weights =
            Weights { value: vec![0.0; count], slope: vec![0.0; count], doubt: vec![0.0; count] };
        let (mut p, mut slope) = (vec![(count as f64).sqrt().recip(); count], 0.0);
        let (mut earlier, mut earlier_slope, mut beta) = (vec![0.0; count], 0.0, 0.0);
        for degree in 0..=self.degree {
            let doubted = if degree > 2 && degree + 2 > self.degree { slope } else { 0.0 };
            for i in 0..count {
                weights.value[i] += p[self.reach] * p[i];
                weights.slope[i] += slope * p[i];
                weights.doubt[i] += doubted * p[i];
            }
            let alpha: f64 = times.iter().zip(&p).map(|(t, p)| t * p * p).sum();
            (0..count).for_each(|i| earlier[i] = (times[i] - alpha) * p[i] - beta * earlier[i]);
            earlier_slope = p[self.reach] - alpha * slope - beta * earlier_slope;
            beta = earlier.iter().map(|value| value * value).sum::<f64>().sqrt();
            earlier.iter_mut().for_each(|value| *value /= beta);
            (p, earlier, slope, earlier_slope) = (earlier, p, earlier_slope / beta, slope);
        }
        weights
    }

    /// Whether it changes the values, rather than passing through them.
    pub fn smooths(self) -> bool {
        self.degree < 2 * self.reach
    }

    /// For some rows of a run, writes each variable's slopes per step, the doubts about those and,
    /// if it smooths, the values. `variables` hold all rows.
    pub fn apply(self, variables: &[&[f64]], run: &Span, rows: Range<usize>, out: [&mut [f64]; 3]) {
        let [slopes, doubts, values] = out;
        // With even steps, all rows share their weights.
        let together = if run.steps.is_even() { rows.len() } else { 1 };
        for first in rows.clone().step_by(together) {
            let weights = self.weights(run, first);
            for (weights, out) in
                [(&weights.slope, &mut *slopes), (&weights.doubt, doubts), (&weights.value, values)]
            {
                for (x, out) in variables.iter().zip(out.chunks_exact_mut(rows.len())) {
                    let out = &mut out[first - rows.start..][..together];
                    out.fill(0.0);
                    for (i, weight) in weights.iter().enumerate() {
                        out.iter_mut()
                            .zip(&x[first + i - self.reach..])
                            .for_each(|(sum, x)| *sum += weight * x);
                    }
                }
            }
        }
    }
}

/// The standard deviation of each variable's noise, from what a smooth curve through seven frames misses.
pub fn noise(states: &States) -> Vec<f64> {
    let stencil = Stencil { reach: 3, degree: 5 };
    let rows = states.sample(6).map(|first| (first, stencil.weights(states.run_of(first), first + 3).value));
    let rows: Vec<(usize, Vec<f64>)> = rows.collect();
    let level = |j: usize| {
        let x = column(&states.values, j);
        let miss = |(first, weights): &(usize, Vec<f64>)| {
            let smooth: f64 = weights.iter().zip(&x[*first..]).map(|(weight, x)| weight * x).sum();
            (x[first + 3] - smooth).abs() / (1.0 - weights[3]).max(1e-12).sqrt()
        };
        let mut misses: Vec<f64> = rows.iter().map(miss).collect();
        misses.sort_by(f64::total_cmp);
        // Half of all Gaussian draws lie within this many deviations.
        misses.get(misses.len() / 2).map_or(0.0, |median| median / 0.6745)
    };
    (0..states.count()).map(level).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Steps;

    #[test]
    fn weights_are_those_of_the_tables() {
        let run = Span { rows: 0..9, steps: Steps::Even(9) };
        let close =
            |a: &[f64], b: &[f64], over: f64| a.iter().zip(b).all(|(a, b)| (a - b / over).abs() < 1e-13);
        let central = Stencil::differences(3).weights(&run, 4);
        assert!(close(&central.slope, &[-1.0, 9.0, -45.0, 0.0, 45.0, -9.0, 1.0], 60.0));
        let smooth = Stencil { reach: 2, degree: 2 }.weights(&run, 4);
        assert!(close(&smooth.value, &[-3.0, 12.0, 17.0, 12.0, -3.0], 35.0));
    }

    #[test]
    fn a_quartic_has_exact_slopes_at_uneven_times() {
        let times: Vec<f64> = (0..12).map(|k| f64::from(k) + 0.4 * (1.7 * f64::from(k)).sin()).collect();
        let x: Vec<f64> = times.iter().map(|t| t.powi(4)).collect();
        let (run, mut slopes) = (Span { rows: 0..12, steps: Steps::Uneven(times.clone().into()) }, [0.0; 6]);
        Stencil::differences(3).apply(&[&x], &run, 3..9, [&mut slopes, &mut [], &mut []]);
        assert!(slopes.iter().zip(&times[3..]).all(|(slope, t)| (slope - 4.0 * t.powi(3)).abs() < 1e-8));
    }
}
