//! Y₁ and Y₂, each frame beside its successor, and their SVD.

use std::sync::OnceLock;

use nalgebra::DMatrix;

use super::stacks::{few_columns, few_rows, first_two, stack, subtract};
use super::{Principal, Snapshots};
use crate::error::{Error, Result};
use crate::linalg::{CMatrix, Scalar, Svd, View, data_svd, energy, mul, mul_mixed, scale_columns};
use crate::progress::Progress;
use crate::text::{counted, grouped};

/// The most rows and columns, whichever are fewer, that a stack of delays may have.
const LARGEST_STACK: usize = 5000;

/// The pairs of frames for one number of delays, and the SVD that serves every rank.
pub struct Pairs<T> {
    pub delays: usize,
    /// Y₁ and Y₂, stacked, each without its own mean in a centred fit.
    pub before: DMatrix<T>,
    pub after: DMatrix<T>,
    /// The first stacked frame of each run, or in a centred fit its change to the next.
    pub first: DMatrix<T>,
    /// Of Y₁.
    pub svd: Svd<T>,
    /// Y₂ V Σ⁻¹, up to the numerical rank.
    pub image: DMatrix<T>,
    /// Ã = U* Y₂ V Σ⁻¹. Its leading blocks are Ã at the lower ranks.
    pub operator: DMatrix<T>,
    /// ‖Y₁‖² before centring, within the basis.
    pub energy: f64,
    /// The size below which a singular value is only rounding.
    pub floor: f64,
    /// The number of pairs in the data.
    pub count: usize,
    /// Gives the first frame of a stack, if that is not simply its leading rows.
    first_frame: Option<DMatrix<T>>,
    directions: usize,
    joint: OnceLock<DMatrix<T>>,
    principal: OnceLock<Principal<T>>,
}

impl<T: Scalar> Pairs<T> {
    pub(super) fn new(snapshots: &Snapshots<T>, delays: usize, progress: &Progress) -> Result<Self> {
        let directions = snapshots.coordinates.nrows();
        if delays >= snapshots.shortest() {
            let frames = counted(snapshots.shortest(), "fitted frame");
            return Err(Error::invalid(format!("--delays {delays} needs more than the {frames}")));
        }
        let starts: Vec<usize> =
            snapshots.runs.iter().flat_map(|run| run.columns.start..run.columns.end - delays).collect();
        let (rows, count) = (directions * delays, starts.len());
        if delays > 1 && rows.min(count) > LARGEST_STACK {
            let (size, limit) = (format!("{} × {}", grouped(rows), grouped(count)), grouped(LARGEST_STACK));
            return Err(Error::invalid(format!(
                "--delays {delays} makes a matrix of {size}; one side must be within {limit}"
            )));
        }
        progress.begin(&format!("Decomposing, with {}", counted(delays, "delay")), 0);
        let (mut before, mut after, [first, second], first_frame) = if count > 3 * (rows + directions) {
            few_columns(snapshots, delays, &starts, progress)?
        } else if delays > 1 && rows > count + snapshots.runs.len() {
            few_rows(snapshots, delays, progress)?
        } else {
            let [before, after] =
                [0, 1].map(|shift| stack(snapshots, delays, starts.iter().map(|j| j + shift)));
            (before, after, first_two(snapshots, delays), None)
        };
        // A compressed record was centred before its columns were mixed.
        if snapshots.center && before.ncols() == count {
            for matrix in [&mut before, &mut after] {
                let mean = matrix.column_mean();
                subtract(matrix, &mean);
            }
        }
        progress.check()?;

        let sums: Vec<f64> = snapshots.energies.windows(delays).map(|window| window.iter().sum()).collect();
        let energy: f64 = starts.iter().map(|j| sums[*j]).sum();
        let floor = snapshots.precision.max(1e-13) * energy.sqrt();
        if energy == 0.0 {
            return Err(Error::invalid(
                "every fitted frame but the last is zero, so there is nothing to fit",
            ));
        }
        let svd = data_svd(&before)?;
        let rank = svd.sigma.iter().take_while(|sigma| **sigma > floor).count();
        let inverse = scale_columns(svd.v.columns(0, rank).into(), |j| T::from_real(1.0 / svd.sigma[j]));
        let image = mul(&after, &inverse);
        let operator = mul(View::of(&svd.u).columns(0..rank).adjoint(), &image);
        let first = if snapshots.center { second - first } else { first };
        Ok(Self {
            delays,
            before,
            after,
            first,
            svd,
            image,
            operator,
            energy,
            floor,
            count,
            first_frame,
            directions,
            joint: OnceLock::new(),
            principal: OnceLock::new(),
        })
    }

    /// The number of singular values above rounding. It is 0 for constant data that is centred.
    pub fn numerical_rank(&self) -> usize {
        self.operator.nrows()
    }

    /// The first frame of each stacked column, in the coordinates of the snapshots.
    pub fn unstack(&self, stacked: &CMatrix) -> CMatrix {
        match &self.first_frame {
            Some(map) => mul_mixed(map, stacked),
            None => stacked.rows(0, self.directions).into(),
        }
    }

    /// The right singular vectors of [Y₁; Y₂].
    pub fn joint_directions(&self) -> Result<&DMatrix<T>> {
        kept(&self.joint, || {
            let rows = self.before.nrows();
            let mut both = self.before.clone().resize_vertically(2 * rows, T::zero());
            both.rows_mut(rows, rows).copy_from(&self.after);
            Ok(data_svd(&both)?.v)
        })
    }

    /// The POD of all stacks of the snapshots that these pairs were made from.
    pub fn principal(&self, snapshots: &Snapshots<T>) -> Result<&Principal<T>> {
        kept(&self.principal, || Principal::new(snapshots, self.delays))
    }

    /// ‖Y₂ − A Y₁‖² for the best A of all: what no linear step explains.
    pub fn unexplained(&self) -> f64 {
        let explained = mul(&self.after, View::of(&self.svd.v).columns(0..self.numerical_rank()));
        energy(self.after.as_slice()) - energy(explained.as_slice())
    }
}

/// A value that is worked out on first use, and then serves every rank.
fn kept<V>(slot: &OnceLock<V>, compute: impl FnOnce() -> Result<V>) -> Result<&V> {
    slot.get().map_or_else(|| compute().map(|value| slot.get_or_init(|| value)), Ok)
}
