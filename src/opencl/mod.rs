//! OpenCL's builtins: their names, and what each does.

mod effects;
mod mangle;
mod version2;

pub use effects::{Builtin, builtin, is_collective};
pub use mangle::{base_name, split_mangled};
pub use version2::{Feature, GENERIC_SPACE, version2_builtin, version2_type};
