//! Tests of the whole program, linked as one binary.

mod dates;
mod export;
mod inputs;
mod nonlinear;
mod pty;
mod terminal;
