//! Shaders.

mod binary;

pub use binary::{Binary, Decoded};
