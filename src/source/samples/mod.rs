//! Simulated data that is built in, and opened as `sample:NAME`.

mod benchmark;
mod cylinder;
mod field;
mod heat;
mod noise;
mod ode;
mod plate;
mod thermal;
mod video;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use super::Source;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::settings::{Count, Read, TimeAxis};
use crate::text::grouped;

/// One built-in data set.
pub struct Sample {
    pub name: &'static str,
    pub description: &'static str,
    open: fn(&Request) -> Result<Arc<dyn Source>>,
}

macro_rules! samples {
    ($($name:literal $open:path, $description:literal;)*) => {
        /// Every sample, in the order in which they are offered.
        pub const SAMPLES: &[Sample] = &[$(Sample { name: $name, description: $description, open: $open }),*];
    };
}

samples! {
    "cylinder" cylinder::open, "Vortices shed by a cylinder at Reynolds number 100";
    "heat" heat::open, "A square plate that cools through its edges";
    "plate" plate::open, "A plate heated for 150 s, with the heater as control input";
    "plate-rgb" thermal::open, "That plate in a thermal camera's false colours (jet)";
    "video" video::open, "A bright ball that crosses a still background";
    "ackley" benchmark::ackley, "Ackley's function, magnified less as time passes";
    "rastrigin" benchmark::rastrigin, "Rastrigin's function, likewise: a bowl of regular dimples";
    "griewank" benchmark::griewank, "Griewank's function, likewise: a bowl with fine ripples";
    "schaffer" benchmark::schaffer, "Schaffer's function, likewise: too fast for its frames";
    "polynomial" ode::polynomial, "Two nonlinear equations that three observables make linear";
    "pendulum" ode::pendulum, "A pendulum's wide swings; twelve amplitudes with --runs";
    "lorenz" ode::lorenz, "Lorenz's chaotic attractor";
}

const GRIDS: RangeInclusive<usize> = 3..=10_000;
const FIELD_LENGTHS: RangeInclusive<usize> = 2..=20_000;
const MOST_VALUES: u64 = 10_000_000_000;

/// The sample that the inputs of one run name, or `None` if they are files.
pub fn named<'a>(inputs: &'a [PathBuf], read: &Read) -> Result<Option<&'a str>> {
    let name = inputs.iter().find_map(|input| input.to_str()?.strip_prefix("sample:"));
    let options =
        [("grid", read.grid.is_some()), ("length", read.length.is_some()), ("noise", read.noise.is_some())];
    match (name, options.iter().find(|(_, given)| *given)) {
        (Some(name), _) if inputs.len() > 1 => Err(Error::invalid(format!(
            "sample:{name} cannot be one of several inputs, unless each is a run (--runs)"
        ))),
        (None, Some((option, _))) => {
            Err(Error::invalid(format!("--{option} applies only to samples, not to files")))
        }
        _ => Ok(name),
    }
}

/// Opens the sample `name` with the grid, length, noise, seed and variables that `read` asks for.
pub fn open(name: &str, read: &Read, progress: &Progress) -> Result<Arc<dyn Source>> {
    let Some(sample) = SAMPLES.iter().find(|sample| sample.name == name) else {
        let names: Vec<&str> = SAMPLES.iter().map(|sample| sample.name).collect();
        return Err(Error::invalid(format!("there is no sample '{name}'; choose from {}", names.join(", "))));
    };
    let request = Request { name: sample.name, read, progress };
    request.forbid("shape", read.shape.is_some(), "its shape is known")?;
    request.forbid("time-axis", read.time_axis != TimeAxis::Auto, "its time axis is known")?;
    (sample.open)(&request)
}

/// What a sample is asked for.
struct Request<'a> {
    name: &'static str,
    read: &'a Read,
    progress: &'a Progress,
}

impl Request<'_> {
    fn refusal(&self, cause: String) -> Error {
        Error::invalid(format!("sample:{}: {cause}", self.name))
    }

    fn forbid(&self, option: &str, given: bool, reason: &str) -> Result<()> {
        if given { Err(self.refusal(format!("--{option} does not apply, since {reason}"))) } else { Ok(()) }
    }

    fn count(
        &self,
        option: &str,
        given: Option<Count>,
        default: usize,
        allowed: RangeInclusive<usize>,
    ) -> Result<usize> {
        Some(given.map_or(default, |count| count.0)).filter(|count| allowed.contains(count)).ok_or_else(
            || {
                self.refusal(format!(
                    "--{option} must be from {} to {}",
                    allowed.start(),
                    grouped(*allowed.end())
                ))
            },
        )
    }

    /// The points along the longer side of a field and its frames, given their defaults.
    fn size(&self, grid: usize, length: usize) -> Result<(usize, usize)> {
        let grid = self.count("grid", self.read.grid, grid, GRIDS)?;
        let length = self.count("length", self.read.length, length, FIELD_LENGTHS)?;
        if (grid * grid) as u64 * length as u64 > MOST_VALUES {
            return Err(self.refusal(format!("grid² × length must be at most {MOST_VALUES:e}")));
        }
        Ok((grid, length))
    }

    /// The places in `names` of the variables that are asked for, or else of all.
    fn chosen(&self, names: &[&str]) -> Result<Vec<usize>> {
        let asked = &self.read.variables.0;
        let place = |(i, name): (usize, &String)| match names.iter().position(|known| *known == name.trim()) {
            Some(_) if asked[..i].contains(name) => Err(self.refusal(format!("--var names '{name}' twice"))),
            Some(place) => Ok(place),
            None => Err(self.refusal(format!("there is no variable '{name}'; it has {}", names.join(", ")))),
        };
        if asked.is_empty() {
            Ok((0..names.len()).collect())
        } else {
            asked.iter().enumerate().map(place).collect()
        }
    }

    /// A source of one variable as it is asked for: with noise, if any.
    fn finish(&self, source: impl Source + 'static) -> Result<Arc<dyn Source>> {
        self.chosen(&[&source.layout().variables[0].name])?;
        noise::add(Arc::new(source), 0.0, self)
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;
    use crate::Settings;

    /// A sample with options written as `grid=10 noise=0.1`.
    pub fn sample(name: &str, options: &str) -> Result<Arc<dyn Source>> {
        let mut settings = Settings::new([format!("sample:{name}")]);
        for (option, value) in options.split(' ').filter_map(|word| word.split_once('=')) {
            settings.set(option, value)?;
        }
        crate::source::open(&settings.read, &Progress::default())
    }

    /// All of one variable, a column for each frame.
    pub fn values(source: &Arc<dyn Source>, variable: usize) -> DMatrix<f64> {
        let (points, frames) = (source.layout().geometry.points(), source.layout().frames);
        let mut values = DMatrix::zeros(points, frames);
        source.read(variable, 0..points, 0..frames, values.as_mut_slice()).unwrap();
        values
    }

    #[test]
    fn every_sample_is_labelled_and_any_block_is_part_of_the_whole() {
        for Sample { name, .. } in SAMPLES {
            let source = sample(name, "length=6 noise=0.05").unwrap();
            let layout = source.layout();
            assert!(layout.format.starts_with("Simulated"), "{name}");
            assert_eq!(layout.timing.times.as_ref().unwrap().len(), 6);
            let points = layout.geometry.points();
            let part = points / 2..(points / 2 + 777).min(points);
            let mut block = DMatrix::zeros(part.len(), 3);
            source.read(0, part.clone(), 2..5, block.as_mut_slice()).unwrap();
            let whole = values(&source, 0);
            let expected = whole.view((part.start, 2), block.shape());
            assert!(block.iter().zip(&expected).all(|(a, b)| a.to_bits() == b.to_bits()), "{name}");
            assert!(source.clean().unwrap().clean().is_none(), "{name}");
        }
    }

    #[test]
    fn meaningless_options_and_absurd_sizes_are_refused() {
        for (name, options, cause) in [
            ("wake", "", "choose from cylinder"),
            ("lorenz", "grid=10", "--grid does not apply"),
            ("cylinder", "grid=10", "--grid does not apply"),
            ("cylinder", "length=152", "from 2 to 151"),
            ("heat", "shape=3x3", "--shape does not apply"),
            ("heat", "var=u", "it has temperature"),
            ("heat", "noise=1e308", "at most 100"),
            ("lorenz", "var=x,x", "twice"),
            ("ackley", "grid=1", "--grid must be"),
            ("ackley", "grid=18446744073709551615", "--grid must be"),
            ("ackley", "grid=9000 length=9000", "at most 1e10"),
            ("pendulum", "length=999999999", "--length must be"),
        ] {
            let error = sample(name, options).err().unwrap().to_string();
            assert!(error.contains(cause), "{error}");
        }
        let mut files = Settings::new(["frames.npy"]);
        let read = &files.set("noise", "0.1").unwrap().read;
        assert!(named(&read.inputs, read).is_err());
        assert!(named(&["sample:heat".into(), "frames.npy".into()], read).is_err());
    }
}
