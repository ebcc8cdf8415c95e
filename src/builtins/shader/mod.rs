//! What is known of the instructions that a shader has as a [`ShaderOp`](crate::ir::ShaderOp).

mod behavior;

pub use behavior::behavior;

/// The name under which a module imports the extended instructions of GLSL.
pub const GLSL_SET: &str = "GLSL.std.450";
