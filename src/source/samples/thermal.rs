//! The heated plate as a thermal camera shows it: in jet, from its lowest temperature to its highest.

use std::ops::Range;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::{Request, noise, plate};
use crate::colormap::Colormap;
use crate::error::Result;
use crate::source::frame::COLORS;
use crate::source::{Layout, Source, Variable};

pub fn open(request: &Request) -> Result<Arc<dyn Source>> {
    let channels = request.chosen(&COLORS)?;
    let clean = plate::temperature(request)?;
    let limits = noise::limits(&*clean, request.progress)?;
    // The noise is the sensor's, so it comes before the colours.
    Ok(picture(
        noise::add(clean, plate::SENSOR_NOISE, request)?,
        limits,
        channels,
        request.read.seed.unwrap_or(0),
    ))
}

fn picture(
    temperature: Arc<dyn Source>,
    limits: (f64, f64),
    channels: Vec<usize>,
    seed: u64,
) -> Arc<dyn Source> {
    let layout = Layout {
        format: format!("{}, in jet", temperature.layout().format),
        variables: channels.iter().map(|channel| Variable::real(COLORS[*channel])).collect(),
        color: (channels == [0, 1, 2]).then_some(255.0),
        ..temperature.layout().clone()
    };
    let grain = temperature.clean().map(|_| seed);
    Arc::new(Picture { temperature, layout, limits, channels, grain })
}

struct Picture {
    temperature: Arc<dyn Source>,
    layout: Layout,
    limits: (f64, f64),
    /// The colour channel of each variable.
    channels: Vec<usize>,
    /// The seed of a noisy picture's grain, which flips the last bit of red here and there, as a recording
    /// does. Without it, red would be exactly zero in most frames.
    grain: Option<u64>,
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
        self.temperature.read(0, points.clone(), frames.clone(), out)?;
        let (low, high) = self.limits;
        let channel = self.channels[variable];
        let places = frames.flat_map(|frame| points.clone().map(move |point| (frame << 32 | point) as u64));
        for (value, place) in out.iter_mut().zip(places) {
            let flip = self.grain.filter(|_| channel == 0).is_some_and(|seed| {
                SplitMix64::seed_from_u64(place ^ seed.reverse_bits()).random_ratio(1, 8)
            });
            *value = (Colormap::Jet.rgb((*value - low) / (high - low))[channel] ^ u8::from(flip)).into();
        }
        Ok(())
    }

    fn clean(&self) -> Option<Arc<dyn Source>> {
        Some(picture(self.temperature.clean()?, self.limits, self.channels.clone(), 0))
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
