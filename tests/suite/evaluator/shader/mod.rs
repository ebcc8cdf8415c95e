//! Runs the entry points of two Vulkan shaders on the same input, and compares what they do.
//!
//! It runs SPIR-V itself, so that a fault of respin's reader cannot hide one of its writer. It is
//! written from the specifications of SPIR-V, GLSL.std.450 and `SPV_KHR_maximal_reconvergence`, and
//! does not use respin's table of behaviours. As for kernels, the source's run leaves open each bit
//! that is undefined, and the target's run chooses such bits at random. Nothing is poison.
//!
//! | Part | Files |
//! |--|--|
//! | The module | `binary`, `module`, `types` |
//! | What an instruction computes | `datum`, `calculator`, `arithmetic`, `composites`, `glsl` |
//! | Memory | `memory`, `variables`, `accesses` |
//! | Control | `run`, `reconvergence` |
//! | What has no meaning here but its name | `opaque` |
//! | The check | `comparison` |

mod accesses;
mod arithmetic;
mod binary;
mod calculator;
mod comparison;
mod composites;
mod datum;
mod glsl;
mod memory;
mod module;
mod opaque;
mod reconvergence;
mod run;
mod types;
mod variables;

pub use binary::{Binary, Decoded};
pub use comparison::{Dispatch, Precision, compare_shaders, compare_shaders_on_many_inputs};
pub use module::Shader;

/// The most invocations of a run. They are one quad, one subgroup and one work-group.
pub const INVOCATIONS: usize = 4;

type Id = u32;
