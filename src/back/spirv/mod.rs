//! The writer of SPIR-V.
//!
//! Each function is written once, into a [`Fragment`]. Its own results count from zero, and each
//! type, constant, variable or callee that it needs is a hole. [Linking](link()) declares those,
//! numbers everything, and says what the module asks of its device.
//!
//! | Part | Job |
//! |--|--|
//! | `body` | A function's instructions |
//! | `builtins` | The instructions that calls of builtins and intrinsics stand for |
//! | `link` | All that stands outside functions |
//! | `body::shader`, `link::shader` | The same for Vulkan's shaders, which keep the input's declarations |
//! | `environment` | Which versions, capabilities and extensions a device takes |
//! | `memory_types` | Stand-ins for the types that SPIR-V would lay out differently |
//!
//! The pass `legalize` has lowered the types and operations that SPIR-V lacks. Whatever is left that
//! cannot be written with the same meaning is a located error.

mod body;
mod builtins;
mod code;
mod environment;
mod fragment;
mod link;
mod memory_types;
mod nulls;
mod piece;
mod refusal;

pub use fragment::Fragment;
pub use link::link;
pub use piece::Piece;
