//! Small systems of differential equations, integrated with the classical Runge–Kutta method.

use std::sync::Arc;

use nalgebra::{DMatrix, SVector};

use super::field::{simulated, spaced, ticks};
use super::{Request, noise};
use crate::error::Result;
use crate::source::{Geometry, InMemory, Layout, Source, Variable};

const MOST_FRAMES: usize = 1_000_000;

/// ẋ₁ = a x₁, ẋ₂ = b x₁² + c x₂. The observables x₁, x₁² and x₂ evolve linearly, at rates a, 2a and c.
pub fn polynomial(request: &Request) -> Result<Arc<dyn Source>> {
    let rate = |[x1, x2]: [f64; 2]| [-0.1 * x1, x1 * x1 - x2];
    let system = System { names: ["x1", "x2"], rate, frames: 201, frames_per_unit: 10.0, substeps: 50 };
    system.solve("polynomial system", &[[2.0, -1.0]], request)
}

/// θ̈ = −sin θ, released from rest.
pub fn pendulum(request: &Request) -> Result<Arc<dyn Source>> {
    let rate = |[theta, omega]: [f64; 2]| [omega, -theta.sin()];
    let amplitudes = if request.read.runs { spaced(0.2, 2.5, 12) } else { vec![2.0] };
    let starts: Vec<_> = amplitudes.into_iter().map(|theta| [theta, 0.0]).collect();
    let system = System { names: ["theta", "omega"], rate, frames: 401, frames_per_unit: 10.0, substeps: 20 };
    system.solve("pendulum", &starts, request)
}

/// Lorenz (1963), with σ = 10, ρ = 28 and β = 8/3.
pub fn lorenz(request: &Request) -> Result<Arc<dyn Source>> {
    let rate = |[x, y, z]: [f64; 3]| [10.0 * (y - x), x * (28.0 - z) - y, x * y - 8.0 / 3.0 * z];
    let system = System { names: ["x", "y", "z"], rate, frames: 10_001, frames_per_unit: 500.0, substeps: 4 };
    system.solve("Lorenz system", &[[-8.0, 8.0, 27.0]], request)
}

struct System<const N: usize> {
    names: [&'static str; N],
    rate: fn([f64; N]) -> [f64; N],
    /// The length of a run, unless another is asked for.
    frames: usize,
    frames_per_unit: f64,
    /// Steps of the integrator from one frame to the next.
    substeps: u32,
}

impl<const N: usize> System<N> {
    /// One run from each of `starts`.
    fn solve(&self, what: &str, starts: &[[f64; N]], request: &Request) -> Result<Arc<dyn Source>> {
        request.forbid("grid", request.read.grid.is_some(), "it has a few channels and no grid")?;
        let frames = request.count("length", request.read.length, self.frames, 2..=MOST_FRAMES)?;
        let channels = request.chosen(&self.names)?;
        let mut values = Vec::with_capacity(channels.len() * frames * starts.len());
        request.progress.begin("Integrating", frames * starts.len());
        for start in starts {
            let mut state = SVector::from(*start);
            for _ in 0..frames {
                values.extend(channels.iter().map(|channel| state[*channel]));
                state = (0..self.substeps).fold(state, |state, _| self.step(state));
                request.progress.advance(1)?;
            }
        }
        let geometry =
            Geometry::Channels(channels.iter().map(|channel| self.names[*channel].into()).collect());
        let times = ticks(frames, self.frames_per_unit).repeat(starts.len());
        let layout = Layout {
            breaks: (1..starts.len()).map(|run| run * frames).collect(),
            ..simulated(what, Variable::real("state"), geometry, &times, None)
        };
        let values = vec![DMatrix::from_vec(channels.len(), times.len(), values)];
        noise::add(Arc::new(InMemory { layout, values }), 0.0, request)
    }

    fn step(&self, state: SVector<f64, N>) -> SVector<f64, N> {
        let h = 1.0 / (self.frames_per_unit * f64::from(self.substeps));
        let rate = |state: SVector<f64, N>| SVector::from((self.rate)(state.into()));
        let k1 = rate(state);
        let k2 = rate(state + k1 * (h / 2.0));
        let k3 = rate(state + k2 * (h / 2.0));
        let k4 = rate(state + k3 * h);
        state + (k1 + (k2 + k3) * 2.0 + k4) * (h / 6.0)
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::{sample, values};

    #[test]
    fn the_polynomial_system_follows_its_closed_form() {
        for (frame, state) in values(&sample("polynomial", "").unwrap(), 0).column_iter().enumerate() {
            let t = frame as f64 / 10.0;
            let x1 = 2.0 * (-0.1 * t).exp();
            assert!((state[0] - x1).hypot(state[1] - (1.25 * x1 * x1 - 6.0 * (-t).exp())) < 1e-11);
        }
    }

    #[test]
    fn the_pendulum_has_the_frequency_of_the_elliptic_integral() {
        let theta = values(&sample("pendulum", "var=theta").unwrap(), 0);
        let crossing =
            |(k, w): (usize, &[f64])| (w[0] > 0.0 && w[1] <= 0.0).then(|| k as f64 + w[0] / (w[0] - w[1]));
        let crossings: Vec<f64> = theta.as_slice().windows(2).enumerate().filter_map(crossing).collect();
        assert!((40.0 / (crossings[4] - crossings[0]) - 0.11976).abs() < 5e-6);
    }

    #[test]
    fn each_run_of_the_pendulum_keeps_its_energy() {
        let source = sample("pendulum", "runs=on").unwrap();
        let (states, runs) = (values(&source, 0), source.layout().runs());
        assert_eq!([&runs[0], &runs[11]].map(|run| states[(0, run.start)]), [0.2, 2.5]);
        let energy = |frame: usize| states[(1, frame)].powi(2) / 2.0 - states[(0, frame)].cos();
        for run in runs {
            assert!(run.clone().all(|frame| (energy(frame) - energy(run.start)).abs() < 1e-9));
        }
    }

    #[test]
    fn the_lorenz_trajectory_has_the_slopes_of_its_equations() {
        let states = values(&sample("lorenz", "").unwrap(), 0);
        for frame in (1..10_000).step_by(97) {
            let [x, y, z] = [0, 1, 2].map(|channel| states[(channel, frame)]);
            let slope = (states.column(frame + 1) - states.column(frame - 1)) / 0.004;
            let expected = [10.0 * (y - x), 28.0 * x - x * z - y, x * y - 8.0 / 3.0 * z];
            assert!(slope.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.3));
        }
    }
}
