//! Tests of the whole program, linked as one binary.

mod export;
mod inputs;
mod pty;
mod terminal;
