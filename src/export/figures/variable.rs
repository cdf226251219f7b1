//! One variable of a fit: its pictures, and the axes that they are drawn on.

use std::ops::Range;

use super::axis::{Axis, titled};
use super::font;
use super::plot::Panels;
use super::sheet::{Heatmap, PAGE, Point};
use super::time::TimeAxis;
use crate::error::Result;
use crate::export::Job;
use crate::export::fields::Fields;
use crate::linalg::{C64, CMatrix};
use crate::reduce::{Canvas, Picture, Reduced, Region};
use crate::render::{Image, Part, Raster, Shading};
use crate::source::Geometry;
use crate::text::number;

pub struct Variable<'a> {
    pub job: &'a Job<'a>,
    pub time: &'a TimeAxis<'a>,
    pub fields: Fields<'a>,
    pub channel: usize,
    pub canvas: Canvas<'a>,
    pub region: Region,
}

/// What was recorded at a position of the time line, and what the model gives there.
pub struct Pair {
    pub position: usize,
    pub original: Option<Picture>,
    pub predicted: Picture,
}

impl<'a> Variable<'a> {
    pub fn new(job: &'a Job<'a>, time: &'a TimeAxis<'a>, channel: usize) -> Self {
        let canvas = Canvas::new(&job.analysis.layout().geometry);
        let slice = job
            .analysis
            .settings
            .view
            .slice
            .map_or(canvas.whole().slice, |slice| slice.min(canvas.depth - 1));
        let region = Region { slice, ..canvas.whole() };
        Self { job, time, fields: Fields::new(job.analysis, job.fit), channel, canvas, region }
    }

    pub fn reduced(&self) -> &Reduced {
        &self.job.analysis.dataset.channels[self.channel]
    }

    /// The names of its points, if they are channels.
    pub fn channels(&self) -> Option<Vec<String>> {
        let Geometry::Channels(names) = self.canvas.geometry else { return None };
        Some(self.fields.points.clone().map(|point| font::distinct(&names[point], point)).collect())
    }

    /// What is shown of its values.
    pub fn part(&self) -> Part {
        Part::shown(&self.job.analysis.layout().variables[self.channel])
    }

    pub fn name(&self) -> String {
        font::distinct(&self.job.analysis.layout().variables[self.channel].name, self.channel)
    }

    /// A name of the data, with the part that is shown and its unit.
    pub fn quantity(&self, name: &str) -> String {
        let unit = self.job.analysis.layout().variables[self.channel].unit.as_deref().unwrap_or_default();
        match self.part() {
            Part::Magnitude => titled(&format!("|{name}|"), unit),
            Part::Phase => titled(name, "rad"),
            _ => titled(name, unit),
        }
    }

    /// The pictures of the fit's `stacked` coordinates, then those of some recorded frames.
    pub fn pictures(&self, stacked: &CMatrix, frames: &[usize], side: usize) -> Result<Vec<Picture>> {
        let coordinates = self.job.fit.group.unstacked(stacked, self.channel);
        self.reduced().detailed(&self.region, side, &coordinates, frames, self.job.progress)
    }

    pub fn pairs(&self, positions: &[usize], side: usize) -> Result<Vec<Pair>> {
        let frame = |position: &usize| self.job.analysis.timeline.at(*position).frame;
        let mut stacked = self.job.predicted(positions);
        if self.job.fit.model().real {
            stacked.apply(|value| *value = C64::from(value.re));
        }
        let mut predicted =
            self.pictures(&stacked, &Vec::from_iter(positions.iter().filter_map(frame)), side)?;
        let mut originals = predicted.split_off(positions.len()).into_iter();
        let pair = |(position, predicted): (&usize, Picture)| Pair {
            position: *position,
            original: frame(position).and_then(|_| originals.next()),
            predicted,
        };
        Ok(positions.iter().zip(predicted).map(pair).collect())
    }

    pub fn raster(&self, picture: &Picture) -> Raster {
        Raster::of(picture, &self.canvas, &self.region)
    }

    pub fn heatmap(&self, picture: &Picture, shading: Shading) -> Heatmap {
        Heatmap {
            image: Image::Scalar(self.raster(picture), shading),
            width: picture.width,
            height: picture.height,
        }
    }

    /// Gives panels the shape of its pictures, and the margin that their axes need.
    pub fn framed(&self, mut panels: Panels, tallest: f64) -> (Panels, [Axis; 2]) {
        // A wider margin makes the pictures smaller, which may bring other ticks, and wider ones.
        loop {
            panels = panels.shaped(self.canvas.aspect(&self.region), PAGE, tallest);
            let axes = self.axes(panels.size);
            if axes[1].margin() <= panels.left {
                return (panels, axes);
            }
            panels.left = axes[1].margin();
        }
    }

    /// The horizontal and the vertical axis of a picture of this size.
    fn axes(&self, (width, height): Point) -> [Axis; 2] {
        let (flip_rows, flip_columns) = self.canvas.flips();
        let axis = |which: usize, pixels: Range<usize>, reversed: bool, length: f64| {
            let at = |pixel| if which == 0 { self.canvas.position(pixel, 0) } else { self.canvas.position(0, pixel) }[which];
            let mut positions: Vec<f64> = pixels.map(|pixel| at(pixel).1).collect();
            if reversed {
                positions.reverse();
            }
            Axis::of_cells(&positions, &self.axis_title(2 - which, at(0).0), length)
        };
        let Region { rows, columns, .. } = self.region.clone();
        [axis(1, columns, flip_columns, width), axis(0, rows, !flip_rows, height)]
    }

    /// The axis that is `from_end` from the last, with its unit, or a note that it only counts points.
    fn axis_title(&self, from_end: usize, name: &str) -> String {
        let Geometry::Grid(grid) = self.canvas.geometry else { return name.into() };
        let unit = grid.axes.iter().rev().nth(from_end - 1).and_then(|axis| match axis.coordinates {
            Some(_) => axis.unit.as_deref(),
            None => Some("index"),
        });
        titled(name, unit.unwrap_or_default())
    }

    /// The title of a line's axis, and the position of each of its `cells`.
    pub fn line(&self, cells: usize) -> (String, Vec<f64>) {
        let centre =
            |cell: usize| self.canvas.position(0, (2 * cell + 1) * self.canvas.width / (2 * cells))[1].1;
        (self.axis_title(1, self.canvas.position(0, 0)[1].0), (0..cells).map(centre).collect())
    }

    /// Which slice is shown, to follow a name; empty unless the grid has three axes.
    pub fn slice(&self) -> String {
        let (Geometry::Grid(grid), slice) = (self.canvas.geometry, self.region.slice) else {
            return String::new();
        };
        let [axis, _, _] = &grid.axes[..] else { return String::new() };
        format!(
            " at {} = {}{}",
            axis.name,
            number(axis.coordinates.as_ref().map_or(slice as f64, |all| all[slice]), 5),
            axis.unit.as_ref().map(|unit| format!(" {unit}")).unwrap_or_default()
        )
    }
}
