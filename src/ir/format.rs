//! The formats in which a module can be written.

/// The form of the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// LLVM IR text.
    #[default]
    Ir,
    /// LLVM bitcode, which needs `llvm-as`.
    Bitcode,
    /// SPIR-V for OpenCL.
    SpirV,
}
