//! OpenCL's builtins: their names, and what each does.

mod mangle;

pub use mangle::{base_name, split_mangled};
