//! The heated plate as a thermal camera shows it: in jet, from its lowest temperature to its highest.

use std::ops::Range;
use std::sync::Arc;

use super::{Request, noise, plate};
use crate::colormap::Colormap;
use crate::error::Result;
use crate::source::{Layout, Source, Variable};

const CHANNELS: [&str; 3] = ["red", "green", "blue"];

pub fn open(request: &Request) -> Result<Arc<dyn Source>> {
    let channels = request.chosen(&CHANNELS)?;
    let clean = plate::temperature(request)?;
    let limits = noise::limits(&*clean, request.progress)?;
    // The noise is the sensor's, so it comes before the colours.
    Ok(picture(noise::add(clean, plate::SENSOR_NOISE, request)?, limits, channels))
}

fn picture(temperature: Arc<dyn Source>, limits: (f64, f64), channels: Vec<usize>) -> Arc<dyn Source> {
    let layout = Layout {
        format: format!("{}, in jet", temperature.layout().format),
        variables: channels.iter().map(|channel| Variable::real(CHANNELS[*channel])).collect(),
        color: (channels == [0, 1, 2]).then_some(255.0),
        ..temperature.layout().clone()
    };
    Arc::new(Picture { temperature, layout, limits, channels })
}

struct Picture {
    temperature: Arc<dyn Source>,
    layout: Layout,
    limits: (f64, f64),
    /// The colour channel of each variable.
    channels: Vec<usize>,
}

impl Source for Picture {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(
        &self,
        variable: usize,
        points: Range<usize>,
        frames: Range<usize>,
        out: &mut [f64],
    ) -> Result<()> {
        self.temperature.read(0, points, frames, out)?;
        let (low, high) = self.limits;
        for value in out {
            *value = Colormap::Jet.rgb((*value - low) / (high - low))[self.channels[variable]].into();
        }
        Ok(())
    }

    fn clean(&self) -> Option<Arc<dyn Source>> {
        Some(picture(self.temperature.clean()?, self.limits, self.channels.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::{sample, values};
    use crate::colormap::Palette;

    #[test]
    fn the_palette_recovers_the_temperature() {
        let (plate, picture) = (sample("plate", "grid=30").unwrap(), sample("plate-rgb", "grid=30").unwrap());
        let [red, green, blue] = [0, 1, 2].map(|channel| values(&picture, channel) / 255.0);
        let jet = Palette::named("jet").unwrap();
        let recovered = red.zip_zip_map(&green, &blue, |r, g, b| jet.invert([r, g, b]).0);
        let truth = values(&plate, 0) / values(&plate.clean().unwrap(), 0).max();
        assert!((recovered - truth).amax() < 0.01);
    }
}
