//! Files that dmdx writes: arrays, tables and figures.

pub mod file;
pub mod frames;
pub mod npy;
