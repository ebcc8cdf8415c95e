//! Builtins: the functions that a module calls and the device provides.
//!
//! The [`table`] has a row for each [`Operation`], with its names in every [`Dialect`] and all that
//! is known of it. No other code matches a callee's name. It asks one of these:
//!
//! | Question | Answer |
//! |--|--|
//! | Which builtin does this symbol spell? | [`Symbol::builtin`](crate::ir::Symbol::builtin), which is cached |
//! | And is it that builtin in this module? | [`resolve`], which also sees the type and the definition |
//! | Might it be a barrier, whatever else is known? | [`may_synchronize`] |
//! | What is this operation's symbol for these types? | [`Operation::opencl_symbol`], [`Operation::intrinsic_symbol`] |

mod builtin;
mod clang;
mod effects;
mod element;
mod fold;
mod lookup;
mod mangle;
pub mod ordering;
mod prototype;
mod resolution;
mod row;
mod spell;
mod table;
mod template;
mod version2;

pub use builtin::Builtin;
pub use clang::{is_block, is_enqueued_block, kernel_of_body, source_name};
pub use effects::{builtin, is_collective};
pub use element::Element;
pub use lookup::may_synchronize;
pub use mangle::{Param, base_name, demangle, mangle, split_mangled};
pub use resolution::{Resolution, resolve};
pub use row::{
    AtomicKind, Availability, Convergence, Dialect, MemoryUse, Scope, SpirvOp, Variance,
    VectorLayout,
};
pub use spell::{Declaration, intrinsic_symbol};
pub use table::Operation;
pub use template::{Extent, Rounding};
pub use version2::{
    Feature, GENERIC_SPACE, Space, has_generic_overload, version2_builtin, version2_type,
};
