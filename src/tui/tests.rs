//! The explorer, driven by keys.
