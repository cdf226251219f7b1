//! What the area or volume of each point must be, wherever it comes from.

use crate::error::{Error, Result};

/// Checks weights, and gives those that are missing no weight: areas are left out over land, where
/// the data is missing too.
pub fn checked(mut weights: Vec<f64>) -> Result<Vec<f64>> {
    weights.iter_mut().filter(|weight| weight.is_nan()).for_each(|weight| *weight = 0.0);
    let is_valid = |weight: &f64| weight.is_finite() && *weight >= 0.0;
    match weights.iter().all(is_valid) && weights.iter().any(|weight| *weight > 0.0) {
        true => Ok(weights),
        false => Err(Error::invalid("weights must be finite and not negative, and some above zero")),
    }
}
