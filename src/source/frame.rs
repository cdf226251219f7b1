//! One decoded frame, in the type that its file uses.

use super::dtype::{Dtype, Kind, Number};
use super::{Geometry, Grid, Layout, Variable};

/// The values of one variable at every point.
pub struct Plane {
    pub dtype: Dtype,
    pub bytes: Vec<u8>,
}

impl Plane {
    pub fn new<T: Number>(values: &[T]) -> Self {
        Self { dtype: Dtype::native(T::KIND), bytes: bytemuck::cast_slice(values).to_vec() }
    }
}

/// A frame and what it holds.
pub struct Frame {
    /// The layout of this frame alone. Its time, where the file gives one, is the one entry of `times`.
    pub layout: Layout,
    /// One for each real variable, and two for each complex one.
    pub planes: Vec<Plane>,
}

impl Frame {
    /// A picture from its pixels, row by row from the top left, with `channels` numbers each:
    /// grey, grey and alpha, RGB or RGBA. Alpha is dropped, and grey saved as RGB is one variable.
    pub fn picture<T: Number>(
        format: &str,
        height: usize,
        width: usize,
        channels: usize,
        pixels: &[T],
    ) -> Self {
        let grey = channels < 3 || pixels.chunks_exact(channels).all(|p| p[0] == p[1] && p[0] == p[2]);
        let names: &[&str] = if grey { &["gray"] } else { &COLORS };
        let plane = |channel: usize| match channels {
            1 => Plane::new(pixels),
            _ => Plane::new(&pixels.chunks_exact(channels).map(|pixel| pixel[channel]).collect::<Vec<_>>()),
        };
        let variable = |name: &&str| Variable { precision: T::KIND.precision(), ..Variable::real(*name) };
        let mut layout = Layout::new(
            format!("{format}, {}", T::KIND.name()),
            names.iter().map(variable).collect(),
            Geometry::Grid(Grid::row_major(&[height, width])),
            1,
        );
        layout.color = (!grey).then_some(match T::KIND {
            Kind::F16 | Kind::F32 | Kind::F64 => 1.0,
            kind => 256f64.powi(kind.size() as i32) - 1.0,
        });
        Self { layout, planes: (0..names.len()).map(plane).collect() }
    }
}

/// The variables of a colour frame.
pub const COLORS: [&str; 3] = ["red", "green", "blue"];
