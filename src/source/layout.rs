//! What a source holds: its variables, where its points lie and when its frames were taken.

use std::ops::Range;

use nalgebra::DMatrix;

use super::Timing;
use crate::settings::TimeAxis;

/// Everything known about a source without reading its values.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The kind of input and its sample type, for people: `NumPy array, float32`.
    pub format: String,
    /// At least one. All share the geometry and the frames.
    pub variables: Vec<Variable>,
    /// The variables are red, green and blue, each from 0 to this value.
    pub color: Option<f64>,
    pub geometry: Geometry,
    pub frames: usize,
    pub timing: Timing,
    /// Why the file's own times cannot be used. A fit then needs a step from the user.
    pub bad_times: Option<String>,
    /// Where time lies in a followed array that was seen to grow, which its finished file cannot show.
    pub growing: Option<TimeAxis>,
    /// The first frame of each run after the first. No time step joins two runs.
    pub breaks: Vec<usize>,
    pub controls: Option<Controls>,
    /// The area or volume of each point.
    pub weights: Option<Vec<f64>>,
    /// What was decided without being asked, and why: `time is the last axis, because …`.
    pub choices: Vec<String>,
    pub warnings: Vec<String>,
}

impl Layout {
    /// One run of evenly spaced frames with no stated step.
    pub fn new(
        format: impl Into<String>,
        variables: Vec<Variable>,
        geometry: Geometry,
        frames: usize,
    ) -> Self {
        Self {
            format: format.into(),
            variables,
            color: None,
            geometry,
            frames,
            timing: Timing::default(),
            bad_times: None,
            growing: None,
            breaks: Vec::new(),
            controls: None,
            weights: None,
            choices: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The frames of each run.
    pub fn runs(&self) -> Vec<Range<usize>> {
        let edges: Vec<usize> = [&[0], &self.breaks[..], &[self.frames]].concat();
        edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    /// Whether the variables are the three channels of colour frames, in either colour space.
    pub fn is_color(&self) -> bool {
        self.color.is_some() || self.variables.iter().map(|v| &v.name).eq(["hue", "saturation", "value"])
    }

    /// What users call the data: the columns of a table, or else the variables.
    pub fn names(&self) -> Vec<String> {
        match &self.geometry {
            Geometry::Channels(names) if self.variables.len() == 1 => names.clone(),
            _ => self.variables.iter().map(|variable| variable.name.clone()).collect(),
        }
    }
}

/// One quantity that has a value at every point of every frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub unit: Option<String>,
    pub complex: bool,
    /// The relative rounding of the stored values: 2⁻²³ for f32, and 0 for f64 and integers.
    pub precision: f64,
}

impl Variable {
    /// A real variable at full precision.
    pub fn real(name: impl Into<String>) -> Self {
        Self { name: name.into(), unit: None, complex: false, precision: 0.0 }
    }

    /// Real numbers per value.
    pub fn parts(&self) -> usize {
        if self.complex { 2 } else { 1 }
    }
}

/// Inputs that drive the system.
#[derive(Clone, Debug, PartialEq)]
pub struct Controls {
    pub names: Vec<String>,
    /// A row for each input and a column for each frame. Further columns drive a forecast.
    pub values: DMatrix<f64>,
}

/// Where the points of a frame lie.
#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    /// A few named quantities, such as the columns of a table.
    Channels(Vec<String>),
    Grid(Grid),
    /// Points in a plane, with y upwards.
    Scattered {
        x: Vec<f64>,
        y: Vec<f64>,
        /// The least and greatest x, then y.
        bounds: [[f64; 2]; 2],
    },
}

impl Geometry {
    pub fn scattered(x: Vec<f64>, y: Vec<f64>) -> Self {
        let ends = |all: &[f64]| [f64::min, f64::max].map(|end| all.iter().copied().fold(f64::NAN, end));
        Self::Scattered { bounds: [ends(&x), ends(&y)], x, y }
    }

    /// The shape of one frame, slowest axis first, as NumPy would print it.
    pub fn shape(&self) -> Vec<usize> {
        match self {
            Self::Channels(names) => vec![names.len()],
            Self::Grid(grid) => grid.axes.iter().map(|axis| axis.length).collect(),
            Self::Scattered { x, .. } => vec![x.len()],
        }
    }

    pub fn points(&self) -> usize {
        self.shape().iter().product()
    }
}

/// A regular arrangement of points, which stay in the order of their file.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// `[x]`, `[y, x]` or `[z, y, x]`.
    pub axes: Vec<Axis>,
}

/// One direction of a grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub name: String,
    pub length: usize,
    /// The difference in point number between neighbours along it.
    pub stride: usize,
    /// The position of each index. With them, x rises to the right and y upwards, and pictures take
    /// their aspect ratio from them. Without, index 0 is at the top left and pixels are square.
    pub coordinates: Option<Vec<f64>>,
    /// The unit of the coordinates, if the file gives one.
    pub unit: Option<String>,
}

impl Grid {
    /// A grid of one to three axes whose last axis varies fastest, as in C and NumPy.
    pub fn row_major(shape: &[usize]) -> Self {
        Self::strided(shape, |axis| shape[axis + 1..].iter().product())
    }

    /// A grid of one to three axes whose first axis varies fastest, as in Fortran and MATLAB.
    pub fn column_major(shape: &[usize]) -> Self {
        Self::strided(shape, |axis| shape[..axis].iter().product())
    }

    fn strided(shape: &[usize], stride: impl Fn(usize) -> usize) -> Self {
        let names = &["z", "y", "x"][3usize.saturating_sub(shape.len())..];
        let axis = |(i, (&length, name)): (usize, (&usize, &&str))| Axis {
            name: (*name).into(),
            length,
            stride: stride(i),
            coordinates: None,
            unit: None,
        };
        Self { axes: shape.iter().zip(names).enumerate().map(axis).collect() }
    }
}

impl Axis {
    /// The index of a point along this axis.
    pub fn index(&self, point: usize) -> usize {
        point / self.stride % self.length
    }
}
