//! The formats in which a module can be written.

use serde::{Deserialize, Serialize};

/// The form of the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[non_exhaustive]
pub enum Format {
    /// LLVM IR text.
    #[default]
    #[serde(rename = "ll")]
    Ir,
    /// LLVM bitcode, which needs `llvm-as`.
    #[serde(rename = "bc")]
    Bitcode,
    /// SPIR-V: for Vulkan if the input is a shader, and otherwise for OpenCL.
    #[serde(rename = "spv")]
    SpirV,
}
