//! Simulates the wake of a cylinder at Reynolds number 100, and writes the data of `sample:cylinder`.
//!
//! ```sh
//! cargo run --release --example simulate_cylinder -- samples/cylinder.bin
//! ```

mod lattice;
mod pack;

use lattice::{CENTRE, DIAMETER, Lattice, SPEED};

/// Steps in the time D/U.
const STEPS_PER_UNIT: usize = (DIAMETER as f32 / SPEED + 0.5) as usize;
/// The time, in D/U, that the wake is given to reach its limit cycle.
const SETTLING: usize = 150;
const FRAMES: usize = 151;
const FRAMES_PER_UNIT: usize = 5;

/// The recorded window has a point for every 2 × 2 cells, and starts 1.5 D before the centre.
const COLUMNS: usize = 7 * DIAMETER;
const ROWS: usize = 3 * DIAMETER;
const CORNER: [usize; 2] = [CENTRE[0] - 3 * DIAMETER / 2, CENTRE[1] - ROWS];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: simulate_cylinder FILE")?;
    let mut lattice = Lattice::new();
    lattice.advance(SETTLING * STEPS_PER_UNIT);
    let frame = |_| {
        lattice.advance(STEPS_PER_UNIT / FRAMES_PER_UNIT);
        (0..ROWS * COLUMNS).map(|point| vorticity(&lattice, point % COLUMNS, point / COLUMNS)).collect()
    };
    let frames = (0..FRAMES).map(frame).collect();
    Ok(std::fs::write(path, pack::pack(frames, [ROWS, COLUMNS]))?)
}

/// The circulation around four cells, as vorticity in U/D. NaN if one of them is in the body.
fn vorticity(lattice: &Lattice, column: usize, row: usize) -> f64 {
    let (x, y) = (CORNER[0] + 2 * column, CORNER[1] + 2 * row);
    let [a, b, c, d] = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].map(|(x, y)| lattice.velocity(x, y));
    let curl = (b[1] + d[1] - a[1] - c[1]) - (c[0] + d[0] - a[0] - b[0]);
    f64::from(curl / 2.0 * DIAMETER as f32 / SPEED)
}
