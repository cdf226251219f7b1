//! Files that hold named arrays.

pub mod npy;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::strided::Strided;
use super::{Geometry, Grid, Layout, Request, Source, Variable};
use crate::error::{Error, Result};
use crate::settings::TimeAxis;

/// What a file holds.
pub struct Contents {
    shape: Vec<usize>,
    column_major: bool,
    parts: Vec<Strided>,
}

struct Opened(Layout, Vec<Strided>);

pub fn open(
    paths: &[PathBuf],
    list: fn(&Path) -> Result<Contents>,
    request: &Request,
) -> Result<Arc<dyn Source>> {
    let [path] = paths else { return Err(Error::invalid("name one array file")) };
    let Contents { mut shape, column_major, mut parts } = list(path)?;
    if !(1..=4).contains(&shape.len()) {
        return Err(Error::file(path, "the array must have one to four axes"));
    }
    let last = match request.read.time_axis {
        TimeAxis::Auto => shape.len() == 2,
        axis => axis == TimeAxis::Last,
    };
    let frames = shape.remove(if last { shape.len() - 1 } else { 0 });
    if shape.is_empty() {
        shape.push(1);
    }
    let grid = match &request.read.shape {
        Some(given) if given.0.iter().product::<usize>() == shape.iter().product() => {
            Grid::row_major(&given.0)
        }
        _ if column_major => Grid::column_major(&shape),
        _ => Grid::row_major(&shape),
    };
    for part in &mut parts {
        match last == column_major {
            true => part.frame_stride *= shape.iter().product::<usize>(),
            false => part.point_stride *= frames,
        }
    }
    let kind = parts[0].dtype.kind;
    let variable =
        Variable { complex: parts.len() == 2, precision: kind.precision(), ..Variable::real("data") };
    let format = format!("NumPy array, {}", kind.name());
    Ok(Arc::new(Opened(Layout::new(format, vec![variable], Geometry::Grid(grid), frames), parts)))
}

impl Source for Opened {
    fn layout(&self) -> &Layout {
        &self.0
    }

    fn read(&self, _: usize, points: Range<usize>, frames: Range<usize>, out: &mut [f64]) -> Result<()> {
        for (i, part) in self.1.iter().enumerate() {
            part.read(
                points.clone(),
                frames.clone(),
                &mut out[i * points.len()..],
                self.1.len() * points.len(),
            )?;
        }
        Ok(())
    }
}
