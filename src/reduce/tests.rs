//! Each route against a dense computation.
