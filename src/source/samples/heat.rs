//! A unit plate that starts at 1 and whose edges are held at 0: T = u(x, t) u(y, t).

use std::f64::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::Request;
use super::field::{Field, plane, simulated, spaced};
use crate::error::Result;
use crate::source::{Source, Variable};

/// At the first time, the next term is below 1e-20.
const LAST_HARMONIC: u32 = 21;

pub fn open(request: &Request) -> Result<Arc<dyn Source>> {
    let (grid, frames) = request.size(100, 100)?;
    let (axis, times) = (spaced(0.0, 1.0, grid), spaced(0.01, 0.2, frames));
    let tabulate = |t: &f64| request.progress.check().map(|()| axis.iter().map(|x| rod(*x, *t)).collect());
    let table: Vec<Vec<f64>> = times.par_iter().map(tabulate).collect::<Result<_>>()?;
    let fill = move |frame: usize, row: usize, columns: Range<usize>, out: &mut [f64]| {
        let u = &table[frame];
        out.iter_mut().zip(&u[columns]).for_each(|(value, across)| *value = u[row] * across);
    };
    let layout = simulated("heat equation", Variable::real("temperature"), plane(&axis, &axis), &times, None);
    request.finish(Field { layout, fill })
}

/// The solution in one dimension: Σ over odd i of 4/(iπ) exp(−i²π²t) sin iπx.
fn rod(x: f64, t: f64) -> f64 {
    let wavenumbers = (1..=LAST_HARMONIC).step_by(2).map(|i| f64::from(i) * PI);
    wavenumbers.map(|k| 4.0 / k * (-k * k * t).exp() * (k * x).sin()).sum()
}

#[cfg(test)]
mod tests {
    use super::super::tests::{sample, values};

    #[test]
    fn the_field_solves_the_heat_equation() {
        let field = values(&sample("heat", "grid=51 length=381").unwrap(), 0);
        let (dx, dt) = (0.02, 0.0005);
        for (point, frame) in [(25 * 51 + 25, 100), (10 * 51 + 30, 40), (44 * 51 + 12, 300)] {
            let rate = (field[(point, frame + 1)] - field[(point, frame - 1)]) / (2.0 * dt);
            let around: f64 =
                [point - 51, point - 1, point + 1, point + 51].map(|p| field[(p, frame)]).iter().sum();
            let laplacian = (around - 4.0 * field[(point, frame)]) / (dx * dx);
            assert!((rate / laplacian - 1.0).abs() < 3e-3, "{rate} {laplacian}");
        }
        assert!(field.rows(0, 51).amax() < 1e-14);
        // Early on, the centre has lost 2 erfc(2.5) to the edges of each direction.
        assert!((field[(25 * 51 + 25, 0)].sqrt() - (1.0 - 2.0 * 4.06952e-4)).abs() < 1e-8);
    }
}
