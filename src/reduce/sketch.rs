//! The route for data that is large both ways: a seeded randomized range finder.
//!
//! Halko, Martinsson and Tropp 2011, with one power iteration. Each pass forms W = X Z block by
//! block and keeps only WᵀW and WᵀX, which give an orthonormal Q = X L and Y = QᵀX.

use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::blocks::{Block, Fold, Reader, Tally};
use super::pass::{Attempt, Outcome, better_unit};
use super::reduced::Basis;
use crate::error::Result;
use crate::linalg::{Spectrum, View, column, energy, gram, hermitian_eigen, mul};
use crate::progress::Progress;

/// The basis comes from Gram matrices, which resolve singular values down to this fraction of σ₁.
pub const PRECISION: f64 = 1e-7;

/// What a cut basis is built for.
#[derive(Clone, Debug, PartialEq)]
pub struct Sketch {
    /// How many directions to keep.
    pub directions: usize,
    /// Whether each frame takes part in the basis. The others are only projected on it.
    pub frames: Vec<bool>,
}

impl Sketch {
    /// The last fifth of the directions only serves to make the others accurate.
    pub fn trusted(directions: usize) -> usize {
        directions * 4 / 5
    }

    /// Enough directions for a fit of this rank, in steps so that few ranks need a new pass.
    pub fn directions_for(rank: usize) -> usize {
        [100, 200, 400, 800].into_iter().find(|count| Self::trusted(*count) >= rank).unwrap_or(1600)
    }
}

pub fn reduce(reader: &Reader, sketch: &Sketch, progress: &Progress) -> Result<Attempt> {
    let taking_part = |mut z: DMatrix<f64>| {
        let absent = (0..z.nrows()).filter(|row| !sketch.frames[row / reader.parts()]);
        absent.for_each(|row| z.row_mut(row).fill(0.0));
        z
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let test = taking_part(DMatrix::from_fn(reader.columns(), sketch.directions, |_, _| {
        random.random_range(-1.0..1.0)
    }));

    progress.begin("Reading", 2 * reader.points());
    let first = project(reader, &test, None, progress)?;
    if let Some(unit) = better_unit(reader, &first.tally) {
        return Ok(Attempt::Rescale(unit));
    }
    let rough = taking_part(mul(View::of(&first.products).transpose(), &whitening(&first.gram)?));
    let z = mul(&rough, &whitening(&gram(&rough))?);

    let second = project(reader, &z, None, progress)?;
    let whitening = whitening(&second.gram)?;
    let coordinates = mul(View::of(&whitening).transpose(), &second.products);
    Ok(Attempt::Done(Box::new(Outcome {
        basis: Basis::Implicit(mul(&z, &whitening)),
        outside: Some(outside(&second.energies, &coordinates)),
        coordinates,
        tally: second.tally,
        preview: None,
        subset: None,
    })))
}

/// The C that makes W C orthonormal, from WᵀW.
fn whitening(gram: &DMatrix<f64>) -> Result<DMatrix<f64>> {
    if gram.is_empty() {
        return Ok(gram.clone());
    }
    let (squares, v) = hermitian_eigen(gram)?;
    let resolved = squares.iter().take_while(|square| **square > squares[0] * PRECISION * PRECISION);
    let sigma: Vec<f64> = resolved.map(|square| square.sqrt()).collect();
    Ok(Spectrum { v: v.columns(0, sigma.len()).into(), sigma }.lift())
}

/// The energy of each column that its coordinates do not hold.
pub fn outside(energies: &[f64], coordinates: &DMatrix<f64>) -> Vec<f64> {
    energies.iter().enumerate().map(|(j, whole)| (whole - energy(column(coordinates, j))).max(0.0)).collect()
}

/// For W = X Z and a target T: WᵀW, WᵀT, and the energy of each column of T.
pub struct Products {
    pub gram: DMatrix<f64>,
    pub products: DMatrix<f64>,
    pub energies: Vec<f64>,
    pub tally: Tally,
}

/// One pass that projects `target`, or X itself, on X Z.
pub fn project(
    reader: &Reader,
    z: &DMatrix<f64>,
    target: Option<&Reader>,
    progress: &Progress,
) -> Result<Products> {
    let (k, columns) = (z.ncols(), reader.columns());
    let fold = Fold {
        start: || Products {
            gram: DMatrix::zeros(k, k),
            products: DMatrix::zeros(k, columns),
            energies: vec![0.0; columns],
            tally: Tally::new(columns),
        },
        step: |sums: &mut Products, mut block: Block| {
            reader.weigh(&mut block);
            sums.tally.add(reader, &block);
            let w = mul(block.view(), z);
            let mut buffer = Vec::new();
            let mut other =
                target.map(|target| target.read(block.points.clone(), &mut buffer)).transpose()?;
            other.iter_mut().for_each(|other| reader.weigh(other));
            let (view, values) =
                other.as_ref().map_or((block.view(), &*block.values), |other| (other.view(), other.values));
            sums.gram += gram(&w);
            crate::linalg::add_product(&mut sums.products, View::of(&w).transpose(), view);
            let columns = values.chunks_exact(block.points.len());
            sums.energies.iter_mut().zip(columns).for_each(|(sum, column)| *sum += energy(column));
            Ok(())
        },
        merge: |mut sums: Products, other: Products| {
            sums.gram += other.gram;
            sums.products += other.products;
            sums.energies.iter_mut().zip(other.energies).for_each(|(sum, other)| *sum += other);
            sums.tally.merge(other.tally);
            sums
        },
    };
    reader.fold(0..reader.points(), progress, &fold)
}
