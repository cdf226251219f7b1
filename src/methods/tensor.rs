//! Tensor DMD, after Klus, Gelß, Peitz and Schütte 2018, which keeps the axes of a grid apart.
//!
//! The frames form a tensor X[t, y, x]. Each spatial axis a gets an orthonormal factor Uₐ: the rₐ
//! leading left singular vectors of X unfolded along it. The frames become X̃ = (U_y U_yᵀ ⊗ Uₓ Uₓᵀ) X,
//! and exact DMD of X̃ gives modes of the form U_y C Uₓᵀ, with a small core C.
//!
//! The paper chains its factors as a tensor train. Here each is taken from the data itself (the
//! higher-order SVD), so that the result does not depend on the order of the axes.

use nalgebra::DMatrix;
use serde_json::json;

use super::look::{self, Look};
use super::{Method, Param};
use crate::error::{Error, Result};
use crate::linalg::{View, gram, hermitian_eigen, mul};
use crate::parallel::split;
use crate::reduce::{Findings, Holes, Lens, Reduced};
use crate::source::{Axis, Geometry, Sheet};
use crate::text::{grouped, percent};

pub const TENSOR: Method = Method {
    name: "tensor",
    summary: "A rank for each axis of the grid, for cleaner modes",
    params: &[RANKS],
    automatic_delays: true,
    needs: |geometry| axes(geometry).is_none().then_some("a grid with two or three axes"),
    look: Some(look),
    real: look::fit_filtered,
    complex: look::fit_filtered,
    ..Method::BASE
};

const RANKS: Param = Param {
    name: "ranks",
    default: "auto",
    help: "The rank of each axis, in the order of the frame's shape: a number, auto or full, as in 8,12",
};

/// The factor of an axis takes an eigenvalue decomposition of this order.
const LONGEST_AXIS: usize = 4096;
/// A Gram matrix resolves energies down to this fraction of the largest.
const RESOLVED: f64 = 1e-14;

/// The axes of a grid that extends along two or more.
fn axes(geometry: &Geometry) -> Option<&[Axis]> {
    let Geometry::Grid(grid) = geometry else { return None };
    (grid.axes.iter().filter(|axis| axis.length > 1).count() > 1).then_some(&grid.axes)
}

fn look(look: &Look) -> Result<Vec<Reduced>> {
    let refuse = |why: String| Error::invalid(format!("the method tensor does not work here, because {why}"));
    let geometry = &look.dataset.layout().geometry;
    let axes = axes(geometry).ok_or_else(|| match geometry {
        Geometry::Grid(_) => refuse("a frame has only one axis; --shape can give it two or three".into()),
        _ => refuse("the points do not lie on a grid".into()),
    })?;
    let rank = |text: &str| match text.trim() {
        "auto" => Some(None),
        "full" => Some(Some(usize::MAX)),
        number => number.parse().ok().filter(|rank| *rank > 0).map(Some),
    };
    let expected = format!("one rank, or one for each of the {} axes: a number, auto or full", axes.len());
    let asked: Vec<Option<usize>> = RANKS.parse(look.recipe, expected, |text| {
        let ranks: Vec<_> = text.split(',').map(rank).collect::<Option<_>>()?;
        Some(if ranks.len() == 1 { ranks.repeat(axes.len()) } else { ranks })
            .filter(|r| r.len() == axes.len())
    })?;
    let cut: Vec<_> = axes.iter().zip(&asked).filter(|(a, r)| r.is_none_or(|rank| rank < a.length)).collect();
    if let Some((axis, _)) = cut.iter().find(|(axis, _)| axis.length > LONGEST_AXIS) {
        let (name, limit) = (&axis.name, grouped(LONGEST_AXIS));
        return Err(refuse(format!("axis {name} is longer than {limit}; crop it, or give it the rank full")));
    }

    look.each(|lens| {
        let sheet = lens.copy()?;
        let parts = sheet.columns() / look.dataset.layout().frames;
        let columns: Vec<usize> = look.fitted.iter().flat_map(|f| f * parts..(f + 1) * parts).collect();
        let noise = if asked.contains(&None) {
            noise_energy(lens.channel, look.fitted, sheet.points())?
        } else {
            0.0
        };
        let factor = |(axis, asked): &(&Axis, &Option<usize>)| {
            let (energies, vectors) = hermitian_eigen(&unfolded_gram(&lens, &sheet, &columns, axis)?)?;
            let others = sheet.points() / axis.length * columns.len();
            let rank = asked.unwrap_or_else(|| above_noise(&energies, others, noise));
            let left_out = energies[rank..].iter().sum::<f64>() / energies.iter().sum::<f64>();
            Ok(Factor { axis: (*axis).clone(), u: vectors.columns(0, rank).into(), left_out })
        };
        let factors: Vec<Factor> = cut.iter().map(factor).collect::<Result<_>>()?;
        let project = |frame| factors.iter().fold(frame, |frame, factor| factor.project(frame));
        lens.filter(sheet, project, Holes::Kept, findings(axes, &factors, asked.contains(&None)))
    })
}

struct Factor {
    axis: Axis,
    u: DMatrix<f64>,
    /// The share of the energy that it drops.
    left_out: f64,
}

impl Factor {
    /// Applies U Uᵀ along the axis.
    fn project(&self, frame: Vec<f64>) -> Vec<f64> {
        let (u, mut projected) = (View::of(&self.u), Vec::with_capacity(frame.len()));
        for slab in slabs(&frame, &self.axis) {
            let core = mul(slab, u);
            let slab = match self.axis.stride {
                1 => mul(u, View::of(&core).transpose()),
                _ => mul(&core, u.transpose()),
            };
            projected.extend_from_slice(slab.as_slice());
        }
        projected
    }
}

/// A frame as matrices whose rows run along an axis.
fn slabs<'a>(frame: &'a [f64], axis: &Axis) -> impl Iterator<Item = View<'a, f64>> {
    let Axis { length, stride, .. } = *axis;
    frame.chunks_exact(if stride == 1 { frame.len() } else { stride * length }).map(
        move |slab| match stride {
            1 => View::from_slice(slab, length, slab.len() / length).transpose(),
            _ => View::from_slice(slab, stride, length),
        },
    )
}

/// X₍ₐ₎ X₍ₐ₎ᵀ for the unfolding along an axis.
fn unfolded_gram(lens: &Lens, sheet: &Sheet, columns: &[usize], axis: &Axis) -> Result<DMatrix<f64>> {
    lens.progress.begin(&format!("Factoring axis {}", axis.name), columns.len());
    let sum = |range: std::ops::Range<usize>| {
        let mut sum = DMatrix::zeros(axis.length, axis.length);
        for column in &columns[range] {
            lens.progress.advance(1)?;
            slabs(&sheet.field(*column)?, axis).for_each(|slab| sum += gram(slab));
        }
        Ok(sum)
    };
    split(0..columns.len(), columns.len().div_ceil(16), &sum, &|a, b| a + b)
}

/// The energy of the noise in the fitted frames, judged by the weaker half of their singular values.
fn noise_energy(channel: &Reduced, fitted: &[usize], points: usize) -> Result<f64> {
    let y = channel.parts(fitted);
    if y.is_empty() {
        return Ok(0.0);
    }
    let shorter = if y.nrows() < y.ncols() { View::of(&y).transpose() } else { View::of(&y) };
    let energies = hermitian_eigen(&gram(shorter))?.0;
    let (points, columns) = (points - channel.masked, y.ncols());
    let half = (points.min(columns) / 2).min(energies.len());
    let outside: f64 = channel.frames.outside.iter().flat_map(|all| fitted.iter().map(|f| all[*f])).sum();
    let rest = (energies[half..].iter().sum::<f64>() + outside) * points as f64 / channel.measure;
    Ok(rest * (points * columns) as f64 / ((points - half) * (columns - half)) as f64)
}

/// How many squared singular values of an unfolding with `others` columns stand above its noise.
///
/// Noise alone spreads them about their median up to the Marchenko–Pastur edge. A clean field that is
/// rough in space looks the same, so the edge is held to a few times the `noise` found along time.
fn above_noise(energies: &[f64], others: usize, noise: f64) -> usize {
    let count = energies.len().min(others);
    let beta = count as f64 / energies.len().max(others) as f64;
    let level = (energies[count / 2] / (1.0 - beta / 3.0)).min(4.0 * noise / count as f64);
    let edge = if count < 8 { 0.0 } else { 1.05 * level * (1.0 + beta.sqrt()).powi(2) };
    energies.iter().take_while(|energy| **energy > edge.max(RESOLVED * energies[0])).count().max(1)
}

fn findings(axes: &[Axis], factors: &[Factor], automatic: bool) -> Findings {
    let factor = |axis: &Axis| factors.iter().find(|factor| factor.axis == *axis);
    let ranks: Vec<usize> =
        axes.iter().map(|axis| factor(axis).map_or(axis.length, |f| f.u.ncols())).collect();
    let describe = |(axis, rank): (&Axis, &usize)| {
        let left_out = factor(axis).map_or(0.0, |factor| factor.left_out.max(0.0).sqrt());
        format!("{} {rank} of {} (drops {})", axis.name, grouped(axis.length), percent(left_out))
    };
    let listed = ranks.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
    let why = "the other directions of each axis hold only noise or rounding";
    Findings {
        notes: vec![("axis ranks", axes.iter().zip(&ranks).map(describe).collect::<Vec<_>>().join(", "))],
        choices: automatic.then(|| (format!("axis ranks {listed}"), why.into())).into_iter().collect(),
        extras: vec![("axis_ranks", json!(ranks))],
        ..Findings::default()
    }
}
