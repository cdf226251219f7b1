//! The linear half of variable projection: B = Φ⁺ Yᵀ for given rates, and what a step needs of it.
//!
//! With D = diag(t) Φ, and P the projection away from Φ, a step needs only D* P [D Yᵀ]. So a long
//! record goes by in pieces that fit the cache, and nothing as long as it is kept. One pass gives all
//! through the normal equations, unless the waves are nearly parallel or the fit nearly exact.

use std::ops::Range;

use nalgebra::DMatrix;

use super::record::Record;
use super::wave::{Kind, Wave, rank};
use crate::error::Result;
use crate::linalg::{
    Cholesky, Route, Scalar, Summary, Svd, View, add_product, dot, energy, gram, mul, scale_columns, svd,
};
use crate::model::fold_frames;
use crate::progress::Progress;

/// With a smaller pivot, the normal equations lose too many digits.
const WELL_POSED: f64 = 1e-5;
/// An error below this share of the energies that it is the difference of is summed from the residual.
const CANCELLED: f64 = 1e-6;
/// A wave with a smaller norm has died away before these frames, and is left at zero. Directions of
/// unit waves that are weaker than this are dropped too.
const VANISHED: f64 = 1e-12;

/// The best B of one record.
pub struct Linear<T> {
    /// A row for each column of Φ; in a centred fit, the last is the offset.
    pub b: DMatrix<T>,
    /// ‖P Yᵀ‖².
    pub error: f64,
    /// D* P [D Yᵀ].
    pub slopes: DMatrix<T>,
}

/// Φ: some waves at the steps of a record.
pub struct Basis<'a, T> {
    pub waves: &'a [Wave],
    pub center: bool,
    pub record: &'a Record<'a, T>,
}

impl<T: Scalar> Basis<'_, T> {
    pub fn fit(&self, progress: &Progress) -> Result<Linear<T>> {
        let (width, products) = (self.width(), self.products(None, progress)?);
        let Some(z) = regress(&products, width) else { return self.fit_by_qr(progress) };
        let (shapes, whole) = (width..z.ncols(), self.record.energy());
        let (b, along) = (View::of(&z).columns(shapes).to_matrix(), block(&products, 0..width, 2 * width));
        let error = whole - dot(b.as_slice(), along.as_slice());
        let terms: f64 = (0..width).map(|j| products[(j, j)].real() * b.row(j).norm_squared()).sum();
        if error < CANCELLED * (whole + terms) {
            let (error, slopes) = self.remainders(None, &z, progress)?;
            return Ok(Linear { b, error, slopes });
        }
        let mut slopes = block(&products, width..2 * width, width);
        add_product(&mut slopes, View::of(&products).rows(width..2 * width).columns(0..width), View::of(&-z));
        Ok(Linear { b, error, slopes })
    }

    /// Yᵀ − Φ B.
    pub fn residual(&self, b: &DMatrix<T>) -> DMatrix<T> {
        let table = self.table(0..self.record.steps.len(), None);
        self.record.frames.transpose().to_matrix() - mul(View::of(&table).columns(0..self.width()), b)
    }

    /// The same fit in an orthonormal basis Q = Φ × lift.
    fn fit_by_qr(&self, progress: &Progress) -> Result<Linear<T>> {
        let width = self.width();
        let piece = |frames| {
            let mut summary = Summary::new(Route::Qr, width);
            summary.add(View::of(&self.table(frames, None)).columns(0..width));
            summary
        };
        let r = fold_frames(0..self.record.steps.len(), progress, piece, Summary::merge)?.into_matrix();
        let scales: Vec<f64> = r.column_iter().map(|wave| unit_scale(wave.norm())).collect();
        let Svd { sigma, v, .. } = svd(&scale_columns(r, |j| T::from_real(scales[j])))?;
        let kept = sigma.iter().take_while(|value| **value > VANISHED * sigma[0]).count();
        let lift = DMatrix::from_fn(width, kept, |i, j| v[(i, j)].scale(scales[i] / sigma[j]));

        // Rounding leaves Q only nearly orthonormal, which the normal equations make up for.
        let products = self.products(Some(&lift), progress)?;
        let z = regress(&products, kept).ok_or_else(|| crate::Error::invalid("the amplitudes overflowed"))?;
        let (error, slopes) = self.remainders(Some(&lift), &z, progress)?;
        Ok(Linear { b: mul(&lift, View::of(&z).columns(width..z.ncols())), error, slopes })
    }

    /// The columns of Φ.
    fn width(&self) -> usize {
        rank(self.waves) + usize::from(self.center)
    }

    /// [Φ D] at some frames, or [Q D] with a lift. The time in D counts from each wave's anchor, where
    /// D is furthest from Φ; P removes the difference.
    fn table(&self, frames: Range<usize>, lift: Option<&DMatrix<T>>) -> DMatrix<T> {
        let (count, width, end) = (frames.len(), self.width(), self.record.end());
        let (steps, kept) = (&self.record.steps[frames.clone()], &self.record.kept[frames]);
        let mut table = DMatrix::zeros(count, 2 * width);
        let (phi, d) = table.as_mut_slice().split_at_mut(count * width);
        let mut first = 0;
        for wave in self.waves {
            let anchor = wave.anchor(end);
            for (i, value) in wave.course(steps, end).enumerate() {
                let (value, time) = (value.scale(f64::from(kept[i])), steps[i] - anchor);
                (phi[first + i], d[first + i]) = (T::from_c64(value), T::from_c64(value * time));
                if wave.kind == Kind::Pair {
                    let at = first + count + i;
                    (phi[at], d[at]) = (T::from_real(value.im), T::from_real(value.im * time));
                }
            }
            first += count * wave.width();
        }
        phi[first..].iter_mut().zip(kept).for_each(|(one, kept)| *one = T::from_real(f64::from(*kept)));
        let Some(lift) = lift else { return table };
        beside(mul(View::of(&table).columns(0..width), lift), &block(&table, 0..count, width))
    }

    /// [Φ D]* [Φ D Yᵀ], or the same with Q.
    fn products(&self, lift: Option<&DMatrix<T>>, progress: &Progress) -> Result<DMatrix<T>> {
        let piece = |frames: Range<usize>| {
            let table = self.table(frames.clone(), lift);
            let along = mul(self.record.frames.columns(frames), View::of(&table).adjoint().transpose());
            beside(gram(&table), &along.transpose())
        };
        fold_frames(0..self.record.steps.len(), progress, piece, |a, b| a + b)
    }

    /// ‖P Yᵀ‖² and D* P [D Yᵀ], from P [D Yᵀ] = [D Yᵀ] − Φ Z itself, or the same with Q.
    fn remainders(
        &self,
        lift: Option<&DMatrix<T>>,
        z: &DMatrix<T>,
        progress: &Progress,
    ) -> Result<(f64, DMatrix<T>)> {
        let (width, minus) = (self.width(), -z);
        let piece = |frames: Range<usize>| {
            let (table, kept) = (self.table(frames.clone(), lift), &self.record.kept[frames.clone()]);
            let y = self.record.frames.columns(frames).to_matrix();
            let y = scale_columns(y, |i| T::from_real(f64::from(kept[i]))).transpose();
            let mut rest = beside(block(&table, 0..kept.len(), z.nrows()), &y);
            add_product(&mut rest, View::of(&table).columns(0..z.nrows()), View::of(&minus));
            let error = energy(&rest.as_slice()[width * kept.len()..]);
            (error, mul(View::of(&rest).columns(0..width).adjoint(), &rest))
        };
        fold_frames(0..self.record.steps.len(), progress, piece, |a, b| (a.0 + b.0, a.1 + b.1))
    }
}

/// Z = Φ⁺ [D Yᵀ] from the products of a Φ of this width, if its columns are far from parallel.
fn regress<T: Scalar>(products: &DMatrix<T>, width: usize) -> Option<DMatrix<T>> {
    let scales: Vec<f64> = (0..width).map(|j| unit_scale(products[(j, j)].real().sqrt())).collect();
    let entry = |i, j| if i == j { T::one() } else { products[(i, j)].scale(scales[i] * scales[j]) };
    let factor = Cholesky::new(DMatrix::from_fn(width, width, entry))?;
    let scaled = |rows: DMatrix<T>| rows.map_with_location(|i, _, value| value.scale(scales[i]));
    (factor.smallest_pivot() > WELL_POSED)
        .then(|| scaled(factor.solve(scaled(block(products, 0..width, width)))))
}

fn unit_scale(norm: f64) -> f64 {
    if norm > VANISHED { norm.recip() } else { 0.0 }
}

/// Some rows, from a column on.
fn block<T: Scalar>(matrix: &DMatrix<T>, rows: Range<usize>, first: usize) -> DMatrix<T> {
    View::of(matrix).rows(rows).columns(first..matrix.ncols()).to_matrix()
}

/// [A B].
fn beside<T: Scalar>(a: DMatrix<T>, b: &DMatrix<T>) -> DMatrix<T> {
    DMatrix::from_vec(a.nrows(), a.ncols() + b.ncols(), [a.as_slice(), b.as_slice()].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{C64, least_squares};
    use crate::model::Snapshots;
    use crate::testing::noisy;

    /// Each route, on a record of several pieces with frames left out, against dense least squares.
    #[test]
    fn every_route_is_least_squares() {
        let rows: Vec<usize> = (0..2500).filter(|k| k % 5 != 2).collect();
        for (apart, noise) in [(0.1, 0.1), (0.1, 1e-7), (1e-7, 0.1)] {
            let rates = [C64::new(-1e-3, 0.3), C64::new(-1e-3, 0.3 + apart)];
            let phi = DMatrix::from_fn(2500, 5, |k, j| match rates.get(j / 2) {
                Some(rate) => ((rate * k as f64).exp() * [C64::ONE, -C64::I][j % 2]).re,
                None => 1.0,
            });
            let y = noisy(&phi * noisy(DMatrix::zeros(5, 3), 1.0, 1), noise, 2);
            let snapshots = Snapshots::single(y.transpose(), 2500);
            let record = &Record::all(&snapshots)[0].subset(rows.clone());
            let waves = &rates.map(|rate| Wave { kind: Kind::Pair, rate });
            let found = Basis { waves, center: true, record }.fit(&Progress::default()).unwrap();

            let (phi, y) = (phi.select_rows(&rows), y.select_rows(&rows));
            let away = |x: &DMatrix<f64>| x - &phi * least_squares(&phi, x, 0.0).unwrap();
            let d = away(&phi.map_with_location(|i, j, x| if j < 4 { x * rows[i] as f64 } else { 0.0 }));
            let near = |a: &DMatrix<f64>, b: &DMatrix<f64>| (a - b).norm() < 1e-3 * b.norm();
            assert!((found.error / away(&y).norm_squared() - 1.0).abs() < 1e-6, "{apart} {noise}");
            assert!(near(&found.b, &least_squares(&phi, &y, 0.0).unwrap()), "{apart} {noise}");
            assert!(near(&found.slopes.columns(0, 5).into(), &d.tr_mul(&d)), "{apart} {noise}");
            assert!(near(&found.slopes.columns(5, 3).into(), &d.tr_mul(&away(&y))), "{apart} {noise}");
        }
    }
}
