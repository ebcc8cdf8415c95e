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
//! | What does it give for these constants? | [`Builtin::fold`] |
//! | What is this operation's symbol for these types? | [`Operation::opencl_symbol`], [`Operation::intrinsic_symbol`] |

mod builtin;
mod clang;
mod element;
mod fold;
mod handle;
pub mod image_constants;
mod intrinsic;
mod lookup;
mod mangle;
pub mod ordering;
mod prototype;
mod query;
mod requirements;
mod resolution;
mod rounding;
mod row;
pub mod shader;
mod space;
mod spell;
mod table;
mod template;
mod vendors;
mod version2;

pub use builtin::Builtin;
pub use clang::{KERNEL_BODY, is_block, is_enqueued_block, kernel_of_body, source_name};
pub use element::Element;
pub use handle::{Handle, ImageType};
pub use intrinsic::Intrinsic;
pub use lookup::{declarations_named, may_synchronize};
pub use mangle::{Param, demangle, mangle};
pub use query::{Query, QueryResult};
pub use requirements::Requirement;
pub use resolution::{Resolution, resolve};
pub use rounding::Rounding;
pub use row::{
    AtomicKind, Availability, Convergence, Dialect, MemoryUse, Scope, SpirvOp, Variance,
    VectorLayout,
};
pub use space::{GENERIC_SPACE, Space};
pub use spell::{Declaration, StdFunction, intrinsic_symbol};
pub use table::{Operation, Topic};
pub use template::Extent;
pub use vendors::is_vendors_arithmetic;
pub use version2::{Feature, version2_type};

use crate::ir::{KnownIntrinsic, Symbol};

/// Makes the tables that nearly every build looks into. Otherwise the first look does.
pub fn fill_tables() {
    let intrinsic = Symbol::new("llvm.lifetime.start.p0");
    _ = intrinsic.builtin();
    _ = KnownIntrinsic::find(intrinsic);
}
