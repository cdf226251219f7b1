//! Four test functions of optimization, set in motion as f(x sin t, y sin t), after Araújo (2024).
//!
//! Whatever depends on one coordinate alone is tabulated, so a point costs a few operations.

use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_4, SQRT_2, TAU};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::Request;
use super::field::{Field, plane, simulated, spaced};
use crate::error::Result;
use crate::source::{Source, Variable};

pub fn ackley(request: &Request) -> Result<Arc<dyn Source>> {
    let terms = |x: f64| [x * x / 2.0, ((FRAC_PI_2 * x).cos() / 2.0).exp()];
    moving(request, 32.768, terms, |x, y| 20.0 + E - 20.0 * (-0.2 * (x[0] + y[0]).sqrt()).exp() - x[1] * y[1])
}

pub fn rastrigin(request: &Request) -> Result<Arc<dyn Source>> {
    moving(request, 5.12, |x| [x * x - 10.0 * (TAU * x).cos()], |x, y| 20.0 + x[0] + y[0])
}

pub fn griewank(request: &Request) -> Result<Arc<dyn Source>> {
    let terms = |x: f64| [x * x / 4000.0, x.cos(), (x / SQRT_2).cos()];
    moving(request, 600.0, terms, |x, y| 1.0 + x[0] + y[0] - x[1] * y[2])
}

pub fn schaffer(request: &Request) -> Result<Arc<dyn Source>> {
    let terms = |x: f64| [0.001 * x * x, (x * x).sin(), (x * x).cos()];
    moving(request, 50.0, terms, |x, y| {
        let sine_of_difference = x[1] * y[2] - x[2] * y[1];
        0.5 + (sine_of_difference.powi(2) - 0.5) / (1.0 + x[0] + y[0]).powi(2)
    })
}

/// The field over [−`reach`, `reach`]² that `combine` makes from the `terms` of x sin t and of y sin t.
fn moving<const N: usize>(
    request: &Request,
    reach: f64,
    terms: impl Fn(f64) -> [f64; N] + Sync,
    combine: impl Fn([f64; N], [f64; N]) -> f64 + Send + Sync + 'static,
) -> Result<Arc<dyn Source>> {
    let (grid, frames) = request.size(200, 101)?;
    let (axis, times) = (spaced(-reach, reach, grid), spaced(0.1, FRAC_PI_4 - 0.1, frames));
    let tabulate =
        |t: &f64| request.progress.check().map(|()| axis.iter().map(|x| terms(x * t.sin())).collect());
    let table: Vec<Vec<[f64; N]>> = times.par_iter().map(tabulate).collect::<Result<_>>()?;
    let fill = move |frame: usize, row: usize, columns: Range<usize>, out: &mut [f64]| {
        let y = table[frame][row];
        out.iter_mut().zip(&table[frame][columns]).for_each(|(value, x)| *value = combine(*x, y));
    };
    let layout = simulated("test function", Variable::real(request.name), plane(&axis, &axis), &times, None);
    request.finish(Field { layout, fill })
}

#[cfg(test)]
mod tests {
    use super::super::tests::{sample, values};
    use super::*;

    #[test]
    fn each_field_equals_its_formula() {
        let formula = |name: &str, x: f64, y: f64| {
            let (rho, c) = (x * x + y * y, FRAC_PI_2);
            match name {
                "ackley" => {
                    20.0 + E
                        - 20.0 * (-0.2 * (rho / 2.0).sqrt()).exp()
                        - (((c * x).cos() + (c * y).cos()) / 2.0).exp()
                }
                "rastrigin" => 20.0 + rho - 10.0 * (TAU * x).cos() - 10.0 * (TAU * y).cos(),
                "griewank" => 1.0 + rho / 4000.0 - x.cos() * (y / SQRT_2).cos(),
                _ => 0.5 + ((x * x - y * y).sin().powi(2) - 0.5) / (1.0 + 0.001 * rho).powi(2),
            }
        };
        for (name, reach) in
            [("ackley", 32.768), ("rastrigin", 5.12), ("griewank", 600.0), ("schaffer", 50.0)]
        {
            let field = values(&sample(name, "grid=11").unwrap(), 0);
            let expected = nalgebra::DMatrix::from_fn(121, 101, |point, frame| {
                let t = 0.1 + (FRAC_PI_4 - 0.2) * frame as f64 / 100.0;
                let [x, y] = [point % 11, point / 11].map(|i| (i as f64 / 5.0 - 1.0) * reach * t.sin());
                formula(name, x, y)
            });
            assert!((field - expected).amax() < 1e-11, "{name}");
        }
    }
}
