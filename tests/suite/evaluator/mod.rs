//! A reference interpreter for the IR, and a check that one program refines another.
//!
//! It is written from LLVM's LangRef and the OpenCL C specification. Of respin it uses the reader
//! and the IR's data structures, but no folder, analysis or table of builtins.
//!
//! A *target* refines a *source* if all that the target may do, the source may do too. Poison in
//! the source allows any value, `undef` allows any but poison, and undefined behaviour allows
//! anything at all. There are two ways to ask:
//!
//! - [`refines`] is for expressions of narrow types. It tries every choice that they leave open.
//! - [`compare`] is for whole programs, which leave too many. It runs the source once, keeping open
//!   each bit that depends on a choice, and the target once, choosing at random. So it may miss a
//!   fault on one input, but what it reports is a real run of the target that the source lacks.
//!
//! | Part | Files |
//! |--|--|
//! | What an operation computes | `value`, `choices`, `compute`, `integers`, `wide`, `floats`, `partial`, `pointers` |
//! | Memory | `memory`, `accesses`, `aliasing`, `races` |
//! | Control | `executable`, `run`, `instructions`, `calls`, `convergence` |
//! | Functions without a body | `intrinsics`, `vector_intrinsics`, `opencl`, `opencl_math`, `opencl_exact`, `collectives`, `intel`, `external` |
//! | Checks | `expressions`; `launch`, `behaviour`, `refinement` |

mod accesses;
mod aliasing;
mod behaviour;
mod calls;
mod choices;
mod collectives;
mod compute;
mod convergence;
mod executable;
mod expressions;
mod external;
pub mod floats;
mod instructions;
mod integers;
mod intel;
mod intrinsics;
mod launch;
mod memory;
mod opencl;
mod opencl_exact;
mod opencl_math;
mod partial;
mod pointers;
mod races;
mod refinement;
mod run;
pub mod shader;
mod value;
mod vector_intrinsics;
mod wide;

pub use compute::Reading;
pub use executable::Executable;
pub use expressions::{Machine, OBJECT, outcomes, refines};
pub use launch::Conditions;
pub use refinement::{Verdict, compare, compare_on_many_inputs};
pub use value::{Val, fill, interesting, width};

/// Why a run has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    UndefinedBehaviour,
    /// There are too many possibilities to follow.
    TooOpen,
    /// The interpreter lacks an operation or a type.
    Unsupported,
}

/// A [`Stop`] with its cause.
#[derive(Clone, Debug)]
pub struct Halt {
    pub stop: Stop,
    pub cause: String,
}

fn undefined<T>(cause: impl Into<String>) -> Result<T, Halt> {
    Err(Halt { stop: Stop::UndefinedBehaviour, cause: cause.into() })
}

fn too_open<T>(cause: impl Into<String>) -> Result<T, Halt> {
    Err(Halt { stop: Stop::TooOpen, cause: cause.into() })
}

fn unsupported<T>(cause: impl Into<String>) -> Result<T, Halt> {
    Err(Halt { stop: Stop::Unsupported, cause: cause.into() })
}
