//! The sets of terms that an L1 penalty keeps, as it falls from where it keeps none.
//!
//! It minimises ½ ‖Θ ξ − y‖² + λ Σ |ξⱼ| / |ξ̂ⱼ|, with ξ̂ the least-squares solution (Zou 2006), which
//! depends on no unit. ξ is piecewise linear in λ, and is followed from corner to corner (Efron,
//! Hastie, Johnstone and Tibshirani 2004). Each set is then fitted again without the penalty.

use nalgebra::{DMatrix, DVector};

use super::subsets::{Remainder, Subset, Terms, offer};
use crate::error::Result;
use crate::linalg::{Cholesky, gram};
use crate::progress::Progress;

/// The best sets of 0, 1, 2, … terms along the path.
pub fn path(terms: &Terms, target: &DVector<f64>, progress: &Progress) -> Result<Vec<Subset>> {
    let (count, products) = (terms.columns.ncols(), gram(&terms.columns));
    let penalties = terms.duals.tr_mul(target).map(|coefficient| coefficient.abs().recip().min(1e300));
    let whole = Remainder::new(&terms.columns, target);
    let (mut best, mut remainder) = (vec![whole.subset()], whole.clone());

    let (mut xi, mut pulls) = (DVector::<f64>::zeros(count), terms.columns.tr_mul(target));
    let mut lambda = 2.0 * pulls.component_div(&penalties).amax();
    let (mut active, mut dropped) = (Vec::<usize>::new(), None);
    for _ in 0..8 * count {
        progress.check()?;
        // How ξ, and each term's pull on the residual, move as λ falls.
        let mut direction = DVector::zeros(count);
        if !active.is_empty() {
            let Some(factor) = Cholesky::new(products.select_rows(&active).select_columns(&active)) else {
                break;
            };
            let signs =
                DMatrix::from_fn(active.len(), 1, |i, _| penalties[active[i]].copysign(pulls[active[i]]));
            active.iter().zip(&factor.solve(signs)).for_each(|(term, value)| direction[*term] = *value);
        }
        let slack = &products * &direction;
        let corner = |j: usize| match active.contains(&j) {
            true => [-xi[j] / direction[j]; 2],
            // A term that has just left sits on the bound that it left by.
            false => [1.0, -1.0].map(|sign| match dropped == Some(j) && sign * pulls[j] > 0.0 {
                true => f64::NAN,
                false => (lambda * penalties[j] - sign * pulls[j]) / (penalties[j] - sign * slack[j]),
            }),
        };
        let corners = (0..count).flat_map(|j| corner(j).map(|fall| (j, fall)));
        let next =
            corners.filter(|(_, fall)| *fall > 0.0 && *fall < lambda).min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((term, fall)) = next else { break };
        xi += direction * fall;
        pulls -= slack * fall;
        lambda -= fall;

        dropped = active.contains(&term).then_some(term);
        if dropped.is_some() {
            xi[term] = 0.0;
            active.retain(|other| *other != term);
            remainder = whole.with(active.iter().copied());
        } else {
            active.push(term);
            remainder.take(term);
        }
        offer(&mut best, remainder.subset());
    }
    // Rounding can end the path early. Without a penalty, every term is kept.
    for term in (0..count).filter(|term| !active.contains(term)) {
        remainder.take(term);
        offer(&mut best, remainder.subset());
    }
    Ok(best)
}
