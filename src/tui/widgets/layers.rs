//! The fields that can be set side by side: the data, what models make of it, and their differences.

use ratatui::prelude::*;

use crate::analysis::Analysis;
use crate::linalg::{C64, CMatrix};
use crate::model::{Component, Model};
use crate::reduce::Picture;
use crate::render::{Image, Part, Raster, Shading};
use crate::settings::Limits;
use crate::tui::job::Outcome;
use crate::tui::scene::Scene;

/// A mode belongs to the background if it changes by less than this, in radians, over the record.
const STILL: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    Original,
    Clean,
    Pinned,
    Model,
    Background,
}

impl Layer {
    /// Its coordinates at some positions, and the analysis that they belong to.
    fn coordinates<'a>(
        self,
        scene: &Scene<'a>,
        channel: usize,
        positions: &[usize],
    ) -> Option<(&'a Analysis, CMatrix)> {
        let analysis = scene.analysis;
        let background = |model: &Model, run: usize, frames: &[usize]| {
            let length = analysis.timeline.runs[run].fitted as f64;
            let is_still =
                |mode: &Component| mode.eigenvalue.is_some_and(|value| value.rate.norm() * length < STILL);
            let mut sum: CMatrix = model.sum(run, frames, |mode| mode.included && is_still(mode));
            if let Some(offset) = model.offsets.get(run) {
                sum.column_iter_mut().for_each(|mut frame| frame += offset);
            }
            sum
        };
        let coordinates = match self {
            Self::Original | Self::Clean => analysis.recorded(channel, positions, self == Self::Clean),
            Self::Pinned => return scene.pinned(channel, positions),
            Self::Model => analysis.predicted(channel, positions),
            Self::Background => analysis.along(channel, positions, background),
        };
        Some((analysis, coordinates))
    }

    /// The variable that is shown, at some positions; NaN where there is none.
    pub fn pictures(self, scene: &Scene, positions: &[usize]) -> Vec<Picture> {
        let found = self.coordinates(scene, scene.channel, positions);
        found.map(|(of, y)| scene.pictures_in(of, scene.channel, &y)).unwrap_or_default()
    }

    /// One variable at the current frame, if there is one.
    pub fn picture(self, scene: &Scene, channel: usize) -> Option<Picture> {
        match self.coordinates(scene, channel, &[scene.position])? {
            (_, y) if y.iter().any(|value| value.is_nan()) => None,
            _ if self == Self::Original => scene.original(channel),
            (of, y) => scene.pictures_in(of, channel, &y).pop(),
        }
    }
}

/// A field, or its difference from another.
pub struct Pane {
    pub title: Line<'static>,
    pub layer: Layer,
    pub minus: Option<Layer>,
}

impl Pane {
    pub fn new(title: &'static str, layer: Layer, minus: Option<Layer>) -> Self {
        Self { title: title.bold().into(), layer, minus }
    }

    /// The original, the reconstruction and their difference.
    pub fn usual(scene: &Scene) -> [Self; 3] {
        let original = if scene.shading().part == Part::Magnitude { "|Original|" } else { "Original" };
        [
            Self::new(original, Layer::Original, None),
            Self::new("Reconstruction", Layer::Model, None),
            Self::new("Difference", Layer::Original, Some(Layer::Model)),
        ]
    }

    /// What to say where it has no image.
    pub fn absent(&self) -> &'static str {
        if self.layer == Layer::Pinned { "not in the pinned fit" } else { "not recorded" }
    }

    /// Its image at the current frame, for a picture of so many columns and rows of cells.
    pub fn image(&mut self, scene: &Scene, size: (u16, u16)) -> Option<Image> {
        let Some(minus) = self.minus else {
            return scene.image(|channel| self.layer.picture(scene, channel));
        };
        let refined = scene.difference_job().and_then(|job| scene.state.outcome(&job));
        if let (Some(Outcome::Pictures(pictures)), Layer::Original, Layer::Model) =
            (refined, self.layer, minus)
            && let Some(picture) = pictures.first()
        {
            return Some(self.root_mean_square(scene, &scene.raster(picture), size));
        }
        let of = |channel: usize| {
            let other = scene.raster(&minus.picture(scene, channel)?);
            Some(
                scene
                    .raster(&self.layer.picture(scene, channel)?)
                    .map(|cell, value| value - other.values[cell]),
            )
        };
        let length =
            |a: Raster, b: Raster| a.map(|cell, value| C64::from(value.norm().hypot(b.values[cell].norm())));
        let raster = match scene.in_color {
            true => (0..3).map(of).collect::<Option<Vec<_>>>()?.into_iter().reduce(length)?,
            false => of(scene.channel)?,
        };
        Some(self.difference(scene, &raster, size))
    }

    /// Its image against space and time, for a 1-D field.
    pub fn space_time(&mut self, scene: &Scene, size: (u16, u16)) -> Image {
        let positions = scene.positions(size.0.into());
        let of = |layer: Layer| super::field::space_time(scene, &layer.pictures(scene, &positions));
        match (of(self.layer), self.minus.map(of)) {
            (own, Some(other)) => {
                self.difference(scene, &own.map(|cell, value| value - other.values[cell]), size)
            }
            (own, None) => Image::Scalar(own, scene.shading()),
        }
    }

    /// A difference on a scale of its own, which fits the averages that are shown. Where these keep
    /// no more of it than they would of noise, the root mean square takes their place, at rest.
    fn difference(&mut self, scene: &Scene, raster: &Raster, size: (u16, u16)) -> Image {
        let shown = at_most(raster, size);
        // A small foreground is all in the extreme values.
        let is_foreground = self.minus == Some(Layer::Background);
        let of_noise = (shown.values.len() as f64 / raster.visible().count() as f64).sqrt();
        let cancels = shown.root_mean_square() < (1.3 * of_noise).min(0.5) * raster.root_mean_square();
        if cancels && !is_foreground && scene.state.playing.is_none() {
            return self.root_mean_square(scene, raster, size);
        }
        let signed = !scene.analysis.layout().variables[scene.channel].complex && !scene.in_color;
        let part = if signed { Part::Real } else { Part::Magnitude };
        let limits = if is_foreground { Limits::Full } else { scene.view.limits };
        let shading = Shading::about_zero(part, shown.visible(), limits);
        Image::Scalar(shown, shading)
    }

    fn root_mean_square(&mut self, scene: &Scene, raster: &Raster, size: (u16, u16)) -> Image {
        self.title.push_span(" (rms)");
        // In units of the largest, so that no square overflows.
        let unit = raster.largest();
        let squares = raster.clone().map(|_, value| C64::from(value.unscale(unit).norm_sqr()));
        let shown = at_most(&squares, size).map(|_, square| C64::from(unit * square.re.sqrt()));
        let shading = Shading::about_zero(Part::Magnitude, shown.visible(), scene.view.limits);
        Image::Scalar(shown, shading)
    }
}

/// A cell is two pixels high.
fn at_most(raster: &Raster, (columns, rows): (u16, u16)) -> Raster {
    raster.shrunk(columns.into(), 2 * usize::from(rows))
}
