//! The ways to turn [`Snapshots`] into a [`Model`]. A method is one file and one entry in [`METHODS`].

mod amplitudes;
mod exact;

use crate::error::{Error, Result};
use crate::linalg::{C64, Scalar};
use crate::model::{Model, Pairs, Snapshots};
use crate::progress::Progress;
use crate::settings::{Amplitudes, Modes, Params};

pub use exact::EXACT;

/// Every method. Where none is named, the first that suits the data is used.
pub const METHODS: &[&Method] = &[&EXACT];

/// A method, and what it can be combined with.
pub struct Method {
    pub name: &'static str,
    pub summary: &'static str,
    pub params: &'static [Param],
    /// Delays are added where the data needs them, without being asked for.
    pub automatic_delays: bool,
    pub uneven_times: bool,
    pub real: fn(&Problem<f64>) -> Result<Model>,
    pub complex: fn(&Problem<C64>) -> Result<Model>,
}

/// A value that a method takes as `--param NAME=VALUE`.
pub struct Param {
    pub name: &'static str,
    pub default: &'static str,
    pub help: &'static str,
}

/// The settings that change a model once the snapshots are fixed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    /// At most the numerical rank.
    pub rank: usize,
    pub delays: usize,
    pub amplitudes: Amplitudes,
    pub modes: Modes,
    pub stabilize: bool,
    pub params: Params,
}

/// All that a method is given.
pub struct Problem<'a, T> {
    pub snapshots: &'a Snapshots<T>,
    /// For `recipe.delays`.
    pub pairs: &'a Pairs<T>,
    pub recipe: &'a Recipe,
    pub progress: &'a Progress,
}

/// A scalar for which every method exists.
pub trait Field: Scalar {
    fn solver(method: &Method) -> fn(&Problem<Self>) -> Result<Model>;
}

impl Field for f64 {
    fn solver(method: &Method) -> fn(&Problem<Self>) -> Result<Model> {
        method.real
    }
}

impl Field for C64 {
    fn solver(method: &Method) -> fn(&Problem<Self>) -> Result<Model> {
        method.complex
    }
}

impl Method {
    pub fn named(name: &str) -> Result<&'static Self> {
        METHODS.iter().copied().find(|method| method.name == name).ok_or_else(|| {
            let names: Vec<_> = METHODS.iter().map(|method| method.name).collect();
            Error::invalid(format!("there is no method {name}; the methods are {}", names.join(", ")))
        })
    }

    /// Refuses parameters that this method does not have.
    pub fn check(&self, params: &Params) -> Result<()> {
        let names: Vec<_> = self.params.iter().map(|param| param.name).collect();
        let Some(unknown) = params.0.keys().find(|key| !names.contains(&key.as_str())) else { return Ok(()) };
        let known = if names.is_empty() { "none".into() } else { names.join(", ") };
        Err(Error::invalid(format!("the method {} has no parameter {unknown}; it has {known}", self.name)))
    }

    pub fn fit<T: Field>(
        &self,
        snapshots: &Snapshots<T>,
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<Model> {
        let pairs = snapshots.pairs(recipe.delays, progress)?;
        T::solver(self)(&Problem { snapshots, pairs: &pairs, recipe, progress })
    }
}
