//! Gaussian noise that depends only on the seed and the place, whatever the order of reading.

use std::ops::Range;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::SplitMix64;
use rayon::prelude::*;

use super::Request;
use crate::error::Result;
use crate::progress::Progress;
use crate::source::{Layout, Source};
use crate::text::percent;

/// SplitMix64 adds a constant to its state for each draw, so any draw can be reached at once. Each
/// value owns 16 draws of one stream, more than rejection sampling uses.
const STRIDE: u64 = 0x9e37_79b9_7f4a_7c15u64.wrapping_mul(16);
const MOST_NOISE: f64 = 100.0;
/// Values read at a time, few enough to stay in the cache.
const BLOCK: usize = 1 << 15;

/// Adds the noise that is asked for, or else the `usual` fraction of the range, to a source of one variable.
pub fn add(clean: Arc<dyn Source>, usual: f64, request: &Request) -> Result<Arc<dyn Source>> {
    let fraction = request.read.noise.map_or(usual, |noise| noise.0);
    if fraction == 0.0 {
        return Ok(clean);
    }
    if fraction > MOST_NOISE {
        return Err(request.refusal(format!("--noise is a fraction of the range, at most {MOST_NOISE}")));
    }
    let (low, high) = limits(&*clean, request.progress)?;
    let mut layout = clean.layout().clone();
    layout.format += &format!(", {} noise", percent(fraction));
    let start = SplitMix64::seed_from_u64(request.read.seed.unwrap_or(0)).random();
    Ok(Arc::new(Noisy { clean, layout, deviation: fraction * (high - low), start }))
}

/// The least and the greatest value of the first variable.
pub fn limits(source: &dyn Source, progress: &Progress) -> Result<(f64, f64)> {
    const EMPTY: (f64, f64) = (f64::INFINITY, f64::NEG_INFINITY);
    // Comparisons with NaN fail, which skips masked points.
    let widen =
        |a: (f64, f64), b: (f64, f64)| (if b.0 < a.0 { b.0 } else { a.0 }, if b.1 > a.1 { b.1 } else { a.1 });
    let (points, frames) = (source.layout().geometry.points(), source.layout().frames);
    let together = (BLOCK / points).max(1);
    let scan = |first: usize| {
        let frames = first..frames.min(first + together);
        let (mut block, mut limits) = (Vec::new(), EMPTY);
        for start in (0..points).step_by(BLOCK) {
            let part = start..points.min(start + BLOCK);
            block.resize(part.len() * frames.len(), 0.0);
            source.read(0, part, frames.clone(), &mut block)?;
            limits = block.iter().fold(limits, |limits, value| widen(limits, (*value, *value)));
            progress.check()?;
        }
        progress.advance(frames.len()).map(|()| limits)
    };
    progress.begin("Finding the range", frames);
    (0..frames).into_par_iter().step_by(together).map(scan).try_reduce(|| EMPTY, |a, b| Ok(widen(a, b)))
}

struct Noisy {
    clean: Arc<dyn Source>,
    layout: Layout,
    deviation: f64,
    start: u64,
}

impl Source for Noisy {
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
        self.clean.read(variable, points.clone(), frames.clone(), out)?;
        let per_frame = self.layout.geometry.points() as u64;
        for (frame, column) in frames.zip(out.chunks_exact_mut(points.len().max(1))) {
            for (place, value) in (frame as u64 * per_frame + points.start as u64..).zip(column) {
                let mut stream =
                    SplitMix64::seed_from_u64(self.start.wrapping_add(place.wrapping_mul(STRIDE)));
                *value += self.deviation * stream.sample::<f64, _>(StandardNormal);
            }
        }
        Ok(())
    }

    fn clean(&self) -> Option<Arc<dyn Source>> {
        Some(self.clean.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::{sample, values};
    use crate::linalg::gram;

    #[test]
    fn noise_is_white_and_gaussian_and_follows_the_seed() {
        let noise = |seed: u32| {
            let source = sample("rastrigin", &format!("grid=50 noise=0.1 seed={seed}")).unwrap();
            let clean = values(&source.clean().unwrap(), 0);
            (values(&source, 0) - &clean) / (0.1 * (clean.max() - clean.min()))
        };
        let first = noise(1);
        assert_eq!(first, noise(1));
        let moments = [1, 2, 4].map(|power| first.map(|z| z.powi(power)).mean());
        assert!(
            moments[0].abs() < 0.01 && (moments[1] - 1.0).abs() < 0.015 && (moments[2] - 3.0).abs() < 0.1
        );
        assert!(first.component_mul(&noise(2)).mean().abs() < 0.01);
        // The Marchenko–Pastur law bounds the singular values of independent entries by √M ± √N.
        let spectrum = gram(&first).symmetric_eigenvalues().map(f64::sqrt);
        assert!(spectrum.min() > 39.0 && spectrum.max() < 61.0);
    }
}
