//! Whole analyses of simulated data whose answer is known.

mod defaults;
mod dense;
mod samples;
mod settings;
