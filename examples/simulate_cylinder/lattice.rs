//! A D2Q9 lattice Boltzmann solver for a uniform stream past a cylinder, in lattice units.
//!
//! Collisions are regularized (Latt and Chopard 2006), and the curved wall is an interpolated
//! bounce-back (Bouzidi, Firdaouss and Lallemand 2001). The outermost cells stay at the equilibrium of
//! the free stream, which lets sound leave.

pub const DIAMETER: usize = 32;
pub const SPEED: f32 = 0.1;
/// The cell whose lower left corner is the centre of the cylinder.
pub const CENTRE: [usize; 2] = [8 * DIAMETER, HEIGHT / 2];

const WIDTH: usize = 28 * DIAMETER;
const HEIGHT: usize = 20 * DIAMETER;
const REYNOLDS: f32 = 100.0;
const VISCOSITY: f32 = SPEED * DIAMETER as f32 / REYNOLDS;
const RADIUS: f32 = DIAMETER as f32 / 2.0;

/// The velocities. Directions `i` and `8 - i` are opposite.
const DIRECTIONS: [[isize; 2]; 9] =
    [[-1, -1], [0, -1], [1, -1], [-1, 0], [0, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];

/// One row of cells: the population of each direction, less its value in fluid at rest, which
/// keeps more digits in f32.
type Row = [[f32; WIDTH]; 9];

/// A direction in which a fluid cell meets the wall, after `fraction` of a step.
struct Link {
    cell: [usize; 2],
    direction: usize,
    fraction: f32,
}

pub struct Lattice {
    rows: Vec<Row>,
    spare: Vec<Row>,
    links: Vec<Link>,
}

impl Lattice {
    /// The free stream, with a sideways gust behind the cylinder to start the shedding.
    pub fn new() -> Self {
        let mut rows = vec![[[0.0; WIDTH]; 9]; HEIGHT];
        let mut links = Vec::new();
        for cell @ [x, y] in (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| [x, y])) {
            let [along, across] = position(cell).map(|length| length / DIAMETER as f32);
            let gust = SPEED * (-(along - 1.5).powi(2) - across.powi(2)).exp();
            for (direction, value) in populations(0.0, [SPEED, gust], [0.0; 3]).into_iter().enumerate() {
                rows[y][direction][x] = value;
                links.extend(wall_fraction(cell, direction).map(|fraction| Link {
                    cell,
                    direction,
                    fraction,
                }));
            }
        }
        Self { spare: rows.clone(), rows, links }
    }

    pub fn advance(&mut self, steps: usize) {
        for _ in 0..steps {
            self.bounce();
            for (around, row) in self.rows.windows(3).zip(&mut self.spare[1..]) {
                stream_and_collide([&around[0], &around[1], &around[2]], row);
            }
            std::mem::swap(&mut self.rows, &mut self.spare);
        }
    }

    /// NaN inside the body.
    pub fn velocity(&self, x: usize, y: usize) -> [f32; 2] {
        if is_solid([x, y]) { [f32::NAN; 2] } else { moments(std::array::from_fn(|i| self.rows[y][i][x])).1 }
    }

    /// Puts into the body's cells what the wall sends back, for the fluid to pull in the next step.
    fn bounce(&mut self) {
        for &Link { cell, direction, fraction: q } in &self.links {
            let back = 8 - direction;
            let at = |[x, y]: [usize; 2], direction: usize| self.rows[y][direction][x];
            let returned = if q < 0.5 {
                2.0 * q * at(cell, direction) + (1.0 - 2.0 * q) * at(neighbour(cell, back), direction)
            } else {
                (at(cell, direction) + (2.0 * q - 1.0) * at(cell, back)) / (2.0 * q)
            };
            let [x, y] = neighbour(cell, direction);
            self.rows[y][back][x] = returned;
        }
    }
}

/// Updates the inner cells of `row` from the rows below, at and above it.
#[inline(never)]
fn stream_and_collide([below, level, above]: [&Row; 3], row: &mut Row) {
    let kept = 1.0 - 1.0 / (3.0 * VISCOSITY + 0.5);
    for x in 1..WIDTH - 1 {
        #[rustfmt::skip]
        let arriving = [
            above[0][x + 1], above[1][x], above[2][x - 1],
            level[3][x + 1], level[4][x], level[5][x - 1],
            below[6][x + 1], below[7][x], below[8][x - 1],
        ];
        let (density, velocity, [xx, yy, xy]) = moments(arriving);
        let leaving = populations(density, velocity, [kept * xx, kept * yy, kept * xy]);
        for direction in 0..9 {
            row[direction][x] = leaving[direction];
        }
    }
}

/// The excess density, the velocity, and the stress (xx, yy, xy) beyond that of equilibrium.
#[inline(always)]
fn moments(f: [f32; 9]) -> (f32, [f32; 2], [f32; 3]) {
    let (left, right) = (f[0] + f[3] + f[6], f[2] + f[5] + f[8]);
    let (down, up) = (f[0] + f[1] + f[2], f[6] + f[7] + f[8]);
    let (density, u, v) = (down + up + f[3] + f[4] + f[5], right - left, up - down);
    let pressure = density * (1.0 / 3.0);
    let shear = f[0] + f[8] - f[2] - f[6];
    (density, [u, v], [left + right - pressure - u * u, down + up - pressure - v * v, shear - u * v])
}

/// The inverse of [`moments`], with nothing in the higher moments.
#[inline(always)]
fn populations(density: f32, [u, v]: [f32; 2], stress: [f32; 3]) -> [f32; 9] {
    let (xx, yy, xy) = (stress[0] + u * u, stress[1] + v * v, stress[2] + u * v);
    let rest = density - 1.5 * (xx + yy);
    let mut f = [0.0; 9];
    for (value, [x, y]) in f.iter_mut().zip(DIRECTIONS) {
        let weight = [4.0 / 9.0, 1.0 / 9.0, 1.0 / 36.0][(x * x + y * y) as usize];
        let (x, y) = (x as f32, y as f32);
        *value = weight
            * (rest + 3.0 * x * u + 3.0 * y * v + 4.5 * x * x * xx + 4.5 * y * y * yy + 9.0 * x * y * xy);
    }
    f
}

/// The middle of a cell, from the centre of the cylinder.
fn position(cell: [usize; 2]) -> [f32; 2] {
    [0, 1].map(|axis| cell[axis] as f32 + 0.5 - CENTRE[axis] as f32)
}

fn neighbour(cell: [usize; 2], direction: usize) -> [usize; 2] {
    [0, 1].map(|axis| cell[axis].wrapping_add_signed(DIRECTIONS[direction][axis]))
}

fn is_solid(cell: [usize; 2]) -> bool {
    let [x, y] = position(cell);
    x.hypot(y) < RADIUS
}

/// How far a step from a fluid cell goes before it meets the wall, if it does.
fn wall_fraction(cell: [usize; 2], direction: usize) -> Option<f32> {
    let ([x, y], [dx, dy]) = (position(cell), DIRECTIONS[direction].map(|step| step as f32));
    let (a, b, c) = (dx * dx + dy * dy, x * dx + y * dy, x * x + y * y - RADIUS * RADIUS);
    (!is_solid(cell) && is_solid(neighbour(cell, direction))).then(|| (-b - (b * b - a * c).sqrt()) / a)
}
