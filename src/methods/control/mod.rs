//! DMD with control (Proctor, Brunton and Kutz 2016): x′ = A x + B u.
//!
//! With z = U* x in the r leading POD modes, [Ã B̃] = Z₂ [Z₁; Υ]⁺, where Υ holds the inputs. The
//! inputs are never truncated, so their units do not matter. B = U B̃, and with Ã W = W Λ the modes are
//! U W. The prediction runs freely from one starting state under the inputs alone.
//!
//! A centred fit has a further input that is always 1. With delays, frames and inputs are both stacked.

mod report;
mod system;

use nalgebra::DMatrix;

use self::system::{Identification, System};
use super::modal::Modal;
use super::{Method, Problem, With};
use crate::error::{Error, Result};
use crate::linalg::{CMatrix, Scalar, View, energy, mul, mul_mixed};
use crate::model::{Model, OwnRank, Principal};
use crate::settings::Rank;
use crate::text::counted;

pub const CONTROL: Method = Method {
    name: "control",
    summary: "Tells the system's own dynamics from known inputs",
    refuses: &[(With::NoControl, "it needs the inputs that drive the system")],
    own_rank: true,
    real: fit,
    complex: fit,
    ..Method::BASE
};

/// The automatic rank is the best of the usual one and those up to this.
const RANKS_TRIED: usize = 20;

fn fit<T: Scalar>(problem: &Problem<T>) -> Result<Model> {
    let Problem { snapshots, pairs, recipe, progress } = *problem;
    let inputs = snapshots.inputs.len() * recipe.delays + usize::from(snapshots.center);
    if pairs.count <= inputs {
        let (steps, inputs) = (counted(pairs.count, "step"), counted(inputs, "input"));
        return Err(Error::invalid(format!("{steps} cannot tell the dynamics from the effect of {inputs}")));
    }
    let (principal, most) = (pairs.principal(snapshots)?, pairs.numerical_rank().min(pairs.count - inputs));
    let highest = recipe.rank.min(most);
    let lower = 1..if recipe.asked == Rank::Auto { highest.min(RANKS_TRIED + 1) } else { 0 };
    progress.begin("Identifying the system", 1 + lower.len());
    let identification = Identification::new(problem, principal, highest)?;
    let mut system = identification.at(highest)?;
    for rank in lower.rev() {
        // No dynamics can make up for what the modes leave out.
        if energy(&principal.sigma[rank..]) >= system.error {
            break;
        }
        system = Some(identification.at(rank)?).filter(|other| other.error < system.error).unwrap_or(system);
    }
    let mut model = model(problem, principal, &system, &identification.states(&system)?)?;
    let why = "it follows the data best among the ranks above the noise".into();
    model.rank = Some(OwnRank { used: system.a.nrows(), most, why });
    report::describe(&system, problem, principal, &mut model);
    Ok(model)
}

/// The model of a system whose runs go through `states`.
fn model<T: Scalar>(
    problem: &Problem<T>,
    principal: &Principal<T>,
    system: &System<T>,
    states: &[DMatrix<T>],
) -> Result<Model> {
    let (snapshots, modal) = (problem.snapshots, Modal::new(&system.w)?);
    let k = snapshots.coordinates.nrows();
    let u = View::of(&principal.u).rows(0..k).columns(0..system.a.nrows());
    let mut model =
        Model::new(snapshots, modal.components(&mul_mixed(u, &system.w), &system.eigenvalues, states));
    let mean = principal.mean.rows(0, k).map(T::to_c64);
    if !modal.complete {
        let frames = |z: &DMatrix<T>| {
            let frames = mul(u, z);
            CMatrix::from_fn(k, z.ncols(), |i, j| frames[(i, j)].to_c64() + mean[i])
        };
        model.prediction = Some(states.iter().map(frames).collect());
    }
    if snapshots.center {
        model.offsets = vec![mean; snapshots.runs.len()];
    }
    Ok(model)
}
