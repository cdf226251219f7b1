//! An aluminium plate that is heated at its centre and then cools, like that in Araújo's experiment (2024).
//!
//! The rise T above the room obeys ∂T/∂t = α ∇²T − γ T + q(x, y) u(t), with insulated edges. Each
//! cosine of the plate is then a first-order system, solved in closed form.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use nalgebra::{DMatrix, SMatrix, SVector};

use super::field::{Field, plane, simulated, spaced, ticks};
use super::{Request, noise};
use crate::error::Result;
use crate::source::{Controls, Layout, Source, Variable};

// All in SI units.
const WIDTH: f64 = 0.305;
const HEIGHT: f64 = 0.250;
const THICKNESS: f64 = 0.0015;
/// Heat capacity per area: density, specific heat and thickness.
const CAPACITY: f64 = 2700.0 * 900.0 * THICKNESS;
const DIFFUSIVITY: f64 = 205.0 * THICKNESS / CAPACITY;
/// Both faces lose 10 W/(m² K) to the air.
const LOSS: f64 = 2.0 * 10.0 / CAPACITY;
const POWER: f64 = 40.0;
/// The heater's footprint is a Gaussian with this deviation.
const SPREAD: f64 = 0.02;
const SWITCHED_OFF: f64 = 150.0;
const STEP: f64 = 10.0;

/// Cosines along each side. The footprint's share in the next is below 1e-9.
const COSINES: usize = 16;
/// The sensor's noise, as a fraction of the range, unless another is asked for.
pub const SENSOR_NOISE: f64 = 0.002;

pub fn open(request: &Request) -> Result<Arc<dyn Source>> {
    request.chosen(&["temperature"])?;
    noise::add(temperature(request)?, SENSOR_NOISE, request)
}

/// The rise above the room, without noise.
pub fn temperature(request: &Request) -> Result<Arc<dyn Source>> {
    let (columns, frames) = request.size(122, 44)?;
    let rows = (columns as f64 * HEIGHT / WIDTH).round() as usize;
    let (x, y, times) = (centres(WIDTH, columns), centres(HEIGHT, rows), ticks(frames, 1.0 / STEP));
    let millimetres = |axis: &[f64]| axis.iter().map(|position| 1e3 * position).collect::<Vec<_>>();
    let variable = Variable { unit: Some("K above room".into()), ..Variable::real("temperature") };
    let heater = DMatrix::from_fn(1, frames, |_, frame| f64::from(times[frame] < SWITCHED_OFF - STEP / 2.0));
    let layout = Layout {
        controls: Some(Controls { names: vec!["heater".into()], values: heater }),
        ..simulated("heated plate", variable, plane(&millimetres(&y), &millimetres(&x)), &times, Some("s"))
    };

    let (across, up) = (cosines(WIDTH, &x), cosines(HEIGHT, &y));
    let amplitudes: Vec<_> = times.iter().map(|t| amplitudes(*t)).collect();
    let fill = move |frame: usize, row: usize, columns: Range<usize>, out: &mut [f64]| {
        let line: SVector<f64, COSINES> = amplitudes[frame] * up[row];
        out.iter_mut().zip(&across[columns]).for_each(|(value, cosines)| *value = line.dot(cosines));
    };
    Ok(Arc::new(Field { layout, fill }))
}

/// The middles of `count` pixels along a side, measured from the heater.
fn centres(side: f64, count: usize) -> Vec<f64> {
    let reach = (side - side / count as f64) / 2.0;
    spaced(-reach, reach, count)
}

fn wavenumber(side: f64, order: usize) -> f64 {
    TAU * order as f64 / side
}

/// At each position, the terms of the cosine series of the heater's footprint along one side.
fn cosines(side: f64, positions: &[f64]) -> Vec<SVector<f64, COSINES>> {
    let term = |order: usize, position: f64| {
        let k = wavenumber(side, order);
        (if order == 0 { 1.0 } else { 2.0 }) / side
            * (-(k * SPREAD).powi(2) / 2.0).exp()
            * (k * position).cos()
    };
    positions.iter().map(|position| SVector::from_fn(|order, _| term(order, *position))).collect()
}

/// The response of each pair of cosines, across and up, at time `t`.
fn amplitudes(t: f64) -> SMatrix<f64, COSINES, COSINES> {
    let heated = t.min(SWITCHED_OFF);
    SMatrix::from_fn(|m, n| {
        let rate = LOSS + DIFFUSIVITY * (wavenumber(WIDTH, m).powi(2) + wavenumber(HEIGHT, n).powi(2));
        POWER / CAPACITY * -(-rate * heated).exp_m1() / rate * (-rate * (t - heated)).exp()
    })
}

#[cfg(test)]
mod tests {
    use super::super::tests::{sample, values};
    use super::*;

    #[test]
    fn the_plate_keeps_the_heat_that_it_is_given_less_what_the_air_takes() {
        let source = sample("plate", "noise=0").unwrap();
        let (field, heater) = (values(&source, 0), &source.layout().controls.as_ref().unwrap().values);
        assert_eq!((field.shape(), heater.sum()), ((12_200, 44), 15.0));
        let (kept, mut heat) = ((-LOSS * STEP).exp(), 0.0);
        for (frame, on) in field.column_iter().zip(heater) {
            assert!((frame.mean() * CAPACITY * WIDTH * HEIGHT - heat).abs() < 1e-8);
            heat = kept * heat + on * POWER * (1.0 - kept) / LOSS;
        }
    }

    #[test]
    fn before_the_edges_matter_the_centre_warms_as_on_an_endless_plate() {
        let field = values(&sample("plate", "noise=0 grid=121 length=2").unwrap(), 0);
        let response = |s: f64| (-LOSS * s).exp() / (TAU * (SPREAD * SPREAD + 2.0 * DIFFUSIVITY * s));
        let integral: f64 = (0..1000).map(|i| 0.01 * response(0.01 * (f64::from(i) + 0.5))).sum();
        assert!((field.max() / (POWER / CAPACITY * integral) - 1.0).abs() < 1e-4);
    }
}
