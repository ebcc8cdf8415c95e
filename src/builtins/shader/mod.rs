//! What is known of the instructions that a shader has as a [`ShaderOp`](crate::ir::ShaderOp).

mod behavior;
mod fold;
mod instruction;

pub use behavior::behavior;
pub use fold::fold;
pub use instruction::Instruction;

/// The name under which a module imports the extended instructions of GLSL.
pub const GLSL_SET: &str = "GLSL.std.450";
