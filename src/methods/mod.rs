//! The ways to turn [`Snapshots`] into a [`Model`]. A method is one file and one entry in [`METHODS`].

mod amplitudes;
mod bagged;
mod compressed;
mod control;
mod exact;
mod forward_backward;
mod fourier;
mod look;
mod modal;
mod multiresolution;
mod nonlinear;
mod optimized;
mod params;
mod pod;
mod sparse;
mod tensor;
#[cfg(test)]
mod tests;
mod total_least_squares;
mod with;

use crate::error::{Error, Result};
use crate::linalg::{C64, Scalar};
use crate::model::{Model, Pairs, Snapshots};
use crate::progress::Progress;
use crate::reduce::Reduced;
use crate::settings::{Amplitudes, Modes, Params, Rank};
use crate::source::Geometry;

pub use control::CONTROL;
pub use exact::EXACT;
pub use look::Look;
pub use multiresolution::{LEVELS_LEFT_OUT, REACH};
pub use nonlinear::{Equations, SINDY, Trial, discover, keeps_channels};
pub use params::Param;
pub use with::With;

/// Every method. Where none is named, the first that suits the data is used.
pub const METHODS: &[&Method] = &[
    &EXACT,
    &forward_backward::FORWARD_BACKWARD,
    &total_least_squares::TOTAL_LEAST_SQUARES,
    &optimized::OPTIMIZED,
    &bagged::BAGGED,
    &sparse::SPARSE,
    &CONTROL,
    &multiresolution::MULTIRESOLUTION,
    &compressed::COMPRESSED,
    &tensor::TENSOR,
    &pod::POD,
    &nonlinear::EXTENDED,
    &SINDY,
    &nonlinear::LANDO,
    &nonlinear::AUTOENCODER,
];

type Pass = fn(&Look) -> Result<Vec<Reduced>>;

/// A method, and what it can be combined with. What it does not state comes from [`Method::BASE`].
pub struct Method {
    pub name: &'static str,
    pub summary: &'static str,
    pub params: &'static [Param],
    /// Delays are added where the data needs them, without being asked for.
    pub automatic_delays: bool,
    pub uneven_times: bool,
    /// What has no meaning for it, each with a reason that follows `because`.
    pub refuses: &'static [(With, &'static str)],
    /// What it lacks to work on such points at all, in words that follow `needs`.
    pub needs: fn(&Geometry) -> Option<&'static str>,
    /// The parameter that the rank keys and the sweep step. Its models then have a `ladder`.
    pub stepped: Option<&'static str>,
    /// It reads [`Recipe::asked`], and where it departs from [`Recipe::rank`], its model's `rank` says so.
    pub own_rank: bool,
    /// Its models span the mean besides the directions that their own rank counts.
    pub adds_mean: bool,
    /// The best approximation of its rank bounds its error along a sweep.
    pub has_pod_bound: bool,
    /// A fit is iterative or nonlinear, so an export tries few other ranks.
    pub slow: bool,
    /// A pass of its own over the points, whose result it finds in [`Snapshots::seen`].
    pub look: Option<Pass>,
    /// The points that this pass will look at if none is masked, for the first pass to put aside.
    pub subset: fn(&Geometry, &Recipe) -> Option<Vec<usize>>,
    pub real: fn(&Problem<f64>) -> Result<Model>,
    pub complex: fn(&Problem<C64>) -> Result<Model>,
}

/// The settings that change a model once the snapshots are fixed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    /// At most the numerical rank.
    pub rank: usize,
    /// The rank as the user gave it, for a method with `own_rank`.
    pub asked: Rank,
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

fn unsolvable<T>(_: &Problem<T>) -> Result<Model> {
    Err(Error::invalid("this method cannot fit this kind of number"))
}

impl Method {
    /// No parameters, delays only on request, even times, and nothing refused.
    pub const BASE: Self = Self {
        name: "",
        summary: "",
        params: &[],
        automatic_delays: false,
        uneven_times: false,
        refuses: &[],
        stepped: None,
        own_rank: false,
        adds_mean: false,
        has_pod_bound: true,
        slow: false,
        needs: |_| None,
        look: None,
        subset: |_, _| None,
        real: unsolvable,
        complex: unsolvable,
    };

    /// Refuses a combination that has no meaning.
    pub fn admit<T: Scalar>(&self, snapshots: &Snapshots<T>, recipe: &Recipe) -> Result<()> {
        if recipe.delays > 1 && snapshots.runs.iter().any(|run| !run.steps.is_even()) {
            return Err(Error::invalid("--delays needs even time steps, and these times are uneven"));
        }
        self.refusal(&With::found(snapshots, recipe)).map_or(Ok(()), |(with, why)| {
            let (name, words) = (self.name, with.words());
            Err(Error::invalid(format!("the method {name} does not work {words}, because {why}")))
        })
    }

    /// The first of these cases that it refuses, and why.
    pub fn refusal(&self, found: &[With]) -> Option<(With, &'static str)> {
        self.refuses.iter().copied().find(|(with, _)| found.contains(with))
    }

    /// The recipe at another rank, or at another value of the stepped parameter.
    pub fn resized(&self, recipe: &Recipe, size: usize) -> Recipe {
        let mut recipe = recipe.clone();
        match self.stepped {
            Some(name) => drop(recipe.params.0.insert(name.into(), size.to_string())),
            None if self.own_rank => (recipe.rank, recipe.asked) = (size, Rank::Fixed(size)),
            None => recipe.rank = size,
        }
        recipe
    }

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
        self.admit(snapshots, recipe)?;
        let pairs = snapshots.pairs(recipe.delays, progress)?;
        let recipe = &Recipe { rank: recipe.rank.min(pairs.numerical_rank()), ..recipe.clone() };
        let mut model = T::solver(self)(&Problem { snapshots, pairs: &pairs, recipe, progress })?;
        // A method that ends in another one has the warning already.
        model
            .warnings
            .extend(self.unused_inputs(snapshots).filter(|warning| !model.warnings.contains(warning)));
        Ok(model)
    }

    /// A warning if there are control inputs, and this method does without them.
    fn unused_inputs<T>(&self, snapshots: &Snapshots<T>) -> Option<String> {
        let needed = self.refuses.iter().any(|(with, _)| *with == With::NoControl);
        (!needed && !snapshots.inputs.is_empty())
            .then(|| "the control inputs are not used; --method control uses them".into())
    }
}
