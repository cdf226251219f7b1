//! Stores frames as weighted sums of a few shapes, in the layout that samples/README.md describes.

/// No stored value is further than this from the simulation's.
const TOLERANCE: f64 = 1e-3;

/// Each new shape is what remains of the frame that is worst off, rounded to 16 bits. Later shapes
/// make up for that rounding.
pub fn pack(mut rest: Vec<Vec<f64>>, [rows, columns]: [usize; 2]) -> Vec<u8> {
    let masked: Vec<bool> = rest[0].iter().map(|value| value.is_nan()).collect();
    rest.iter_mut().flatten().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
    let mut bytes: Vec<u8> =
        [rows, columns, rest.len()].iter().flat_map(|n| (*n as u32).to_le_bytes()).collect();
    while rest.iter().any(|frame| peak(frame) > TOLERANCE) {
        let Some(worst) = rest.iter().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b))) else { break };
        let scale = f64::from(i16::MAX) / peak(worst);
        let shape: Vec<f64> = worst.iter().map(|value| (value * scale).round()).collect();
        let energy = dot(&shape, &shape);
        for frame in &mut rest {
            let weight = dot(frame, &shape) / energy;
            frame.iter_mut().zip(&shape).for_each(|(value, part)| *value -= weight * part);
            bytes.extend(weight.to_le_bytes());
        }
        let codes =
            shape.iter().zip(&masked).map(|(value, masked)| if *masked { i16::MIN } else { *value as i16 });
        bytes.extend(codes.flat_map(i16::to_le_bytes));
    }
    bytes
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn peak(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |peak, value| peak.max(value.abs()))
}
