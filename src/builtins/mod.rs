//! OpenCL's builtins: their names, and what each does.

mod effects;
mod mangle;
pub mod ordering;
mod version2;

pub use effects::{Builtin, builtin, is_collective};
pub use mangle::{Param, base_name, demangle, mangle, split_mangled};
pub use version2::{
    Feature, GENERIC_SPACE, Space, has_generic_overload, version2_builtin, version2_type,
};
