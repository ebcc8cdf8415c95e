//! Lints: mistakes in GPU kernels that are valid IR.

mod settings;

pub use settings::{Level, Lint, Settings, UnknownLint};
