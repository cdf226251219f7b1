//! The wake of a cylinder at Reynolds number 100, as examples/simulate_cylinder computed it.
//!
//! Each frame is stored as a weighted sum of a few shapes; samples/README.md gives the layout.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::Request;
use super::field::{plane, simulated, ticks};
use crate::error::Result;
use crate::linalg::{View, mul};
use crate::source::{Layout, Source, Variable};

const STORED: &[u8] = include_bytes!("../../../samples/cylinder.bin");
const HEADER: usize = 12;
const POINTS_PER_DIAMETER: f64 = 16.0;
const FRAMES_PER_UNIT: f64 = 5.0;
/// The lower left corner of the window as (y, x), in diameters from the centre of the cylinder.
const CORNER: [f64; 2] = [-3.0, -1.5];
/// Values are rounded to the accuracy with which they are stored, so that what the storage leaves out
/// lies under a floor of rounding and is not taken for dynamics.
const STEPS_PER_UNIT: f64 = 256.0;

pub fn open(request: &Request) -> Result<Arc<dyn Source>> {
    request.forbid("grid", request.read.grid.is_some(), "it is a stored simulation")?;
    let (sizes, _) = STORED.as_chunks();
    let [rows, columns, stored] = [0, 1, 2].map(|i| u32::from_le_bytes(sizes[i]) as usize);
    let frames = request.count("length", request.read.length, stored, 2..=stored)?;

    let records = STORED[HEADER..].chunks_exact(8 * stored + 2 * rows * columns);
    let mut weights = DMatrix::zeros(records.len(), frames);
    let mut shapes = Vec::with_capacity(records.len() * rows * columns);
    for (record, mut row) in records.zip(weights.row_iter_mut()) {
        let (course, shape) = record.split_at(8 * stored);
        row.iter_mut()
            .zip(course.as_chunks().0)
            .for_each(|(weight, bytes)| *weight = f64::from_le_bytes(*bytes));
        let codes = shape.as_chunks().0.iter().map(|bytes| i16::from_le_bytes(*bytes));
        shapes.extend(codes.map(|code| if code == i16::MIN { f64::NAN } else { code.into() }));
    }

    let axis = |start: f64, count| {
        (0..count).map(|i| start + (i as f64 + 0.5) / POINTS_PER_DIAMETER).collect::<Vec<_>>()
    };
    let geometry = plane(&axis(CORNER[0], rows), &axis(CORNER[1], columns));
    let variable = Variable { unit: Some("U/D".into()), ..Variable::real("vorticity") };
    let layout = simulated("wake, Re 100", variable, geometry, &ticks(frames, FRAMES_PER_UNIT), Some("D/U"));
    let shapes = DMatrix::from_vec(rows * columns, weights.nrows(), shapes);
    request.finish(Wake { layout, shapes, weights })
}

struct Wake {
    layout: Layout,
    shapes: DMatrix<f64>,
    weights: DMatrix<f64>,
}

impl Source for Wake {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, _: usize, points: Range<usize>, frames: Range<usize>, out: &mut [f64]) -> Result<()> {
        // Adding this leaves no bits below a step. Unlike `round`, it vectorises on every processor.
        const SHIFT: f64 = 1.5 / f64::EPSILON / STEPS_PER_UNIT;
        let sums = mul(View::of(&self.shapes).rows(points), View::of(&self.weights).columns(frames));
        out.iter_mut().zip(sums.as_slice()).for_each(|(value, sum)| *value = (sum + SHIFT) - SHIFT);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::super::tests::{sample, values};
    use super::*;

    #[test]
    fn the_wake_sheds_steadily_at_the_known_strouhal_number() {
        assert!(STORED.len() < 2_000_000);
        let source = sample("cylinder", "").unwrap();
        assert_eq!(source.layout().geometry.shape(), [96, 224]);
        let field = values(&source, 0);
        let body = field.column(0).iter().filter(|value| value.is_nan()).count() as f64;
        assert!((1.0..1.15).contains(&(body / (PI * 64.0))), "{body}");

        // On the centre line, five diameters downstream, the vorticity rises through 0.5 once a period.
        let probe: Vec<f64> = field.row(48 * 224 + 104).iter().map(|value| value - 0.5).collect();
        let crossing =
            |(k, w): (usize, &[f64])| (w[0] < 0.0 && w[1] >= 0.0).then(|| k as f64 + w[0] / (w[0] - w[1]));
        let crossings: Vec<f64> = probe.windows(2).enumerate().filter_map(crossing).collect();
        let periods: Vec<f64> = crossings.windows(2).map(|w| w[1] - w[0]).collect();
        assert!(periods.len() >= 4 && periods.iter().all(|period| (period - periods[0]).abs() < 0.1));
        assert!((0.16..0.175).contains(&(FRAMES_PER_UNIT / periods[0])), "{periods:?}");

        // The layer that leaves the upper side turns clockwise, and the lower one the other way.
        assert!(field[(58 * 224 + 28, 0)] < -2.0 && field[(37 * 224 + 28, 0)] > 2.0);
    }
}
