//! Sparsity-promoting DMD (Jovanović, Schmid and Nichols 2014).
//!
//! The amplitudes of exact DMD's modes minimise ½ b* P b − Re q* b + γ Σ |bⱼ|, with P and q as for the
//! optimal amplitudes. Each term is first scaled to unit norm, so that γ weighs what a mode adds to
//! the data. As γ falls, modes enter one by one; the first few are kept, and their amplitudes are
//! fitted again without the penalty. A mode that is kept is kept in every run.

use serde_json::json;

use super::exact::Step;
use super::{Method, Param, Problem, With, amplitudes};
use crate::error::Result;
use crate::linalg::{C64, CMatrix, CVector, Scalar};
use crate::model::{Component, Ladder, Model};
use crate::progress::Progress;
use crate::text::{counted, percent};

const MODES: Param =
    Param { name: "modes", default: "auto", help: "The most modes to keep; a conjugate pair counts as two" };

pub const SPARSE: Method = Method {
    name: "sparse",
    summary: "Keeps the few modes of exact DMD that matter most",
    params: &[MODES],
    automatic_delays: true,
    refuses: &[(With::FirstAmplitudes, "it chooses amplitudes by their error over all frames")],
    stepped: Some(MODES.name),
    real: fit,
    complex: fit,
    ..Method::BASE
};

/// Left to itself, the method gives up this share of the error for fewer modes.
const SLACK: f64 = 0.05;
/// γ falls by this factor, this many times.
const PATH: (f64, usize) = (0.85, 120);
const SWEEPS: usize = 100;

fn fit<T: Scalar>(problem: &Problem<T>) -> Result<Model> {
    let Problem { snapshots, pairs, recipe, progress } = *problem;
    let wanted = MODES.unless_auto(recipe, |param| param.count(recipe, 1..=1_000_000))?;
    let step = Step::exact(pairs, recipe.rank);
    let found = step.eigenmodes(recipe.modes, pairs.floor)?;
    let mut components = amplitudes::unit_components(problem, &found);
    let equations = amplitudes::normal_equations(snapshots, &mut components.clone(), progress)?;
    let entries = entries(&equations, progress)?;

    // A conjugate follows its partner, and enters with it.
    let follows = |j: usize| !T::COMPLEX && j > 0 && components[j - 1].is_conjugate_of(&components[j]);
    let numbers: Vec<usize> = (0..components.len()).collect();
    let mut groups: Vec<&[usize]> = numbers.chunk_by(|_, next| follows(*next)).collect();
    groups.sort_by(|a, b| entries[b[0]].total_cmp(&entries[a[0]]));
    components = groups.concat().into_iter().map(|j| components[j].clone()).collect::<Vec<Component>>();
    let rungs: Vec<usize> =
        (1..=groups.len()).map(|count| groups[..count].iter().map(|g| g.len()).sum()).collect();

    let keep = |count: usize| amplitudes::fit(snapshots, components[..count].to_vec(), progress);
    let rung = match wanted {
        Some(most) => rungs.partition_point(|rung| *rung <= most).saturating_sub(1),
        None => {
            let error = |count: usize| keep(count)?.misfit(snapshots, progress);
            let allowed = error(components.len())? * (1.0 + SLACK).powi(2) + 1e-24 * snapshots.energy();
            let (mut low, mut high) = (0, rungs.len().saturating_sub(1));
            while low < high {
                let middle = (low + high) / 2;
                (low, high) =
                    if error(rungs[middle])? <= allowed { (low, middle) } else { (middle + 1, high) };
            }
            low
        }
    };
    let count = rungs.get(rung).copied().unwrap_or(0);
    let mut model = keep(count)?;
    let kept = format!("{} kept", counted(count, "mode"));
    match wanted {
        None if count == components.len() => {
            model.choices.push((kept, "each of them lowers the error".into()))
        }
        None => {
            model.choices.push((kept, format!("the others take less than {} off the error", percent(SLACK))))
        }
        Some(most) if most < count => {
            model.warnings.push(format!("{kept}, because a conjugate pair stays together"))
        }
        Some(most) if most > components.len() => {
            model.warnings.push(format!("{kept}, because the rank gives no more"))
        }
        Some(_) => {}
    }
    model.operator = Some(step.operator.map(T::to_c64));
    model.extras.insert("modes_kept".into(), json!(count));
    model.ladder = Some(Ladder { at: count, rungs });
    Ok(model)
}

/// For each mode, about the largest γ at which its amplitude is not zero. The minimum is followed
/// down the path by coordinate descent, with P and q given for each run.
fn entries(equations: &[(CMatrix, CVector)], progress: &Progress) -> Result<Vec<f64>> {
    let rank = equations[0].1.len();
    let (mut p, mut slopes) = (Vec::new(), CMatrix::zeros(rank, equations.len()));
    for (run, (unscaled, q)) in equations.iter().enumerate() {
        let scales = amplitudes::unit_scales(unscaled);
        p.push(CMatrix::from_fn(rank, rank, |i, j| unscaled[(i, j)] * scales[i] * scales[j]));
        slopes.set_column(run, &q.component_mul(&scales));
    }
    let (mut b, mut entries) = (CMatrix::zeros(rank, equations.len()), vec![0.0; rank]);
    let mut gamma = slopes.row_iter().map(|row| row.norm()).fold(0.0, f64::max);
    for _ in 0..PATH.1 {
        progress.check()?;
        gamma *= PATH.0;
        for _ in 0..SWEEPS {
            let mut moved: f64 = 0.0;
            for j in 0..rank {
                let size =
                    (0..p.len()).map(|run| (b[(j, run)] + slopes[(j, run)]).norm_sqr()).sum::<f64>().sqrt();
                let shrink = if size > gamma { 1.0 - gamma / size } else { 0.0 };
                for (run, p) in p.iter().enumerate() {
                    let change = (b[(j, run)] + slopes[(j, run)]) * shrink - b[(j, run)];
                    if change != C64::ZERO {
                        b[(j, run)] += change;
                        slopes.column_mut(run).axpy(-change, &p.column(j), C64::ONE);
                        moved = moved.max(change.l1_norm());
                    }
                }
            }
            if moved < 1e-3 * gamma {
                break;
            }
        }
        for (entry, row) in entries.iter_mut().zip(b.row_iter()).filter(|(entry, _)| **entry == 0.0) {
            // An amplitude grows with the distance that γ has fallen since it entered.
            *entry = if row.norm() > 0.0 { (gamma + row.norm()).min(gamma / PATH.0) } else { 0.0 };
        }
        if entries.iter().all(|entry| *entry > 0.0) {
            break;
        }
    }
    Ok(entries)
}
