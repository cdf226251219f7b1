//! Reads an array as points by frames.

use std::ops::Range;

use super::contents::{Array, Attribute, Habit, Part};
use crate::error::Result;
use crate::source::dtype::Kind;
use crate::source::spans::{in_turn, overlaps};
use crate::source::strided::Strided;
use crate::source::{Layout, Source};

/// What each axis of an array stands for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axes {
    /// None if the array is one frame.
    pub time: Option<usize>,
    /// The axis that runs over colours or components, and how many of those are read.
    pub components: Option<(usize, usize)>,
    /// The axes of a frame, starting with the one along which the point number rises fastest.
    pub space: Vec<usize>,
}

/// One variable of one array.
#[derive(Clone)]
pub struct Field {
    parts: Vec<Runs>,
    packing: Packing,
}

/// Points come in runs at a regular distance. There is one run unless time is an inner axis.
#[derive(Clone)]
struct Runs {
    first: Strided,
    length: usize,
    /// The length and stride of each axis that leads from run to run, fastest first.
    outer: Vec<(usize, usize)>,
}

impl Field {
    pub fn new(array: &Array, parts: &[Part], axes: &Axes, component: usize, habit: Habit) -> Self {
        let packing = Packing::new(array, habit);
        let runs = |part: &Part| {
            let mut outer: Vec<_> =
                axes.space.iter().map(|axis| (array.shape[*axis], part.strides[*axis])).collect();
            let point_stride = outer.first().map_or(part.dtype.kind.size(), |(_, stride)| *stride);
            let mut length = 1;
            while outer.first().is_some_and(|(_, stride)| *stride == length * point_stride) {
                length *= outer.remove(0).0;
            }
            let mut dtype = part.dtype;
            if packing.unsigned {
                dtype.kind = Kind::integer(dtype.kind.size(), false).unwrap_or(dtype.kind);
            }
            let time = axes.time.filter(|axis| array.shape[*axis] > 1);
            let first = Strided {
                bytes: part.bytes.clone(),
                dtype,
                start: part.start + axes.components.map_or(0, |(axis, _)| component * part.strides[axis]),
                point_stride,
                frame_stride: time.map_or(length * point_stride, |axis| part.strides[axis]),
            };
            Runs { first, length, outer }
        };
        Self { parts: parts.iter().map(runs).collect(), packing }
    }

    /// Writes the columns of [`Source::read`], each `pitch` numbers after the one before.
    pub fn read(
        &self,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
        pitch: usize,
    ) -> Result<()> {
        for (part, runs) in self.parts.iter().enumerate() {
            let mut point = points.start;
            while point < points.end {
                let (mut run, inner) = (point / runs.length, point % runs.length);
                let count = (runs.length - inner).min(points.end - point);
                let mut offset = 0;
                for (length, stride) in &runs.outer {
                    (offset, run) = (offset + run % length * stride, run / length);
                }
                let target = &mut out[part * pitch + point - points.start..];
                runs.first.read_from(
                    offset,
                    inner..inner + count,
                    frames.clone(),
                    target,
                    pitch * self.parts.len(),
                )?;
                point += count;
            }
        }
        if self.packing.applies() {
            let columns = out.chunks_mut(pitch).take(frames.len() * self.parts.len());
            columns.for_each(|column| self.packing.apply(&mut column[..points.len()]));
        }
        Ok(())
    }
}

/// How stored numbers become values, by the CF conventions.
#[derive(Clone)]
struct Packing {
    unsigned: bool,
    missing: Vec<f64>,
    valid: [f64; 2],
    scale: f64,
    offset: f64,
}

const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

impl Packing {
    fn new(array: &Array, habit: Habit) -> Self {
        let (attributes, kind) = (&array.attributes, array.kind);
        let number = |name| attributes.numbers(name).first().copied();
        let signed = Kind::integer(kind.size(), true) == Some(kind);
        let unsigned =
            signed && attributes.text("_Unsigned").is_some_and(|text| text.eq_ignore_ascii_case("true"));
        let as_stored = |value: f64| match kind {
            Kind::F32 => f64::from(value as f32),
            _ if unsigned && value < 0.0 => value + 256f64.powi(kind.size() as i32),
            _ => value,
        };
        let fill = number("_FillValue").or(default_fill(kind).filter(|_| habit == Habit::NetCdf));
        let missing = attributes.numbers("missing_value").iter().copied().chain(fill).filter(|v| !v.is_nan());

        // Real bounds on packed integers are in unpacked units, and say nothing about stored numbers.
        let bounds = |name| match attributes.0.get(name) {
            Some(Attribute::Reals(_)) if !kind.is_float() => &[],
            _ => attributes.numbers(name),
        };
        let bound = |name, end: usize| {
            bounds("valid_range").get(end).or(bounds(name).first()).map_or(UNBOUNDED[end], |v| as_stored(*v))
        };
        Self {
            unsigned,
            missing: missing.map(as_stored).collect(),
            valid: [bound("valid_min", 0), bound("valid_max", 1)],
            scale: number("scale_factor").unwrap_or(1.0),
            offset: number("add_offset").unwrap_or(0.0),
        }
    }

    fn applies(&self) -> bool {
        !self.missing.is_empty() || (self.valid, self.scale, self.offset) != (UNBOUNDED, 1.0, 0.0)
    }

    fn apply(&self, values: &mut [f64]) {
        for missing in &self.missing {
            values.iter_mut().for_each(|value| *value = if value == missing { f64::NAN } else { *value });
        }
        if (self.valid, self.scale, self.offset) != (UNBOUNDED, 1.0, 0.0) {
            for value in values {
                let valid = (*value >= self.valid[0]) & (*value <= self.valid[1]);
                *value = if valid { *value * self.scale + self.offset } else { f64::NAN };
            }
        }
    }
}

/// What NetCDF puts where nothing was written. Bytes use their whole range, so they have none.
fn default_fill(kind: Kind) -> Option<f64> {
    Some(match kind {
        Kind::I16 => -32767.0,
        Kind::U16 => 65535.0,
        Kind::I32 => -2147483647.0,
        Kind::U32 => 4294967295.0,
        Kind::I64 => -9223372036854775806.0,
        Kind::U64 => 18446744073709551614.0,
        Kind::F32 | Kind::F64 => 9.969209968386869e36,
        Kind::U8 | Kind::I8 | Kind::F16 => return None,
    })
}

/// Consecutive frames that one array holds for each variable.
#[derive(Clone)]
pub struct Segment {
    pub frames: usize,
    pub fields: Vec<Field>,
}

/// A source made of arrays.
pub struct Arrays {
    layout: Layout,
    /// The fields of each segment, and its frames.
    segments: Vec<(Vec<Field>, Range<usize>)>,
}

impl Arrays {
    /// Each segment has a field for each variable, or for each channel of the only variable.
    pub fn new(layout: Layout, segments: Vec<Segment>) -> Self {
        Self {
            layout,
            segments: in_turn(segments.into_iter().map(|segment| (segment.fields, segment.frames))),
        }
    }
}

impl Source for Arrays {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn has_values(&self) -> bool {
        !self.segments.is_empty()
    }

    fn read(
        &self,
        variable: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
    ) -> Result<()> {
        let per_frame = points.len() * self.layout.variables[variable].parts();
        for (fields, own, done) in overlaps(&self.segments, frames).filter(|_| per_frame > 0) {
            let out = &mut out[done * per_frame..];
            if fields.len() == self.layout.variables.len() {
                fields[variable].read(points.clone(), own, out, points.len())?;
            } else {
                for (row, channel) in fields[points.clone()].iter().enumerate() {
                    channel.read(0..1, own.clone(), &mut out[row..], points.len())?;
                }
            }
        }
        Ok(())
    }
}
