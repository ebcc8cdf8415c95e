//! OpenCL's builtins: their names, and what each does.

mod mangle;
mod version2;

pub use mangle::{base_name, split_mangled};
pub use version2::{Feature, GENERIC_SPACE, version2_builtin, version2_type};
