//! What passes and fragments may know of the shader module that they work for.

use rspirv::spirv::StorageClass;

/// Part of the [`Target`](crate::ir::Target), and so of every cache key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShaderTarget {
    /// Of SPIR-V, as major and minor. The output keeps it.
    pub version: (u8, u8),
    /// Whether some entry point has `MaximallyReconvergesKHR`.
    pub reconverges_maximally: bool,
}

/// That of `PhysicalStorageBuffer`, whose pointers are numbers. All others are logical.
pub const BUFFER_ADDRESS_SPACE: u32 = space_of_class(StorageClass::PhysicalStorageBuffer as u32);

/// The address space of a storage class. It has the same number, but for `Function`: that is the
/// space of `alloca`s, 0, and so it changes places with `UniformConstant`.
pub const fn space_of_class(class: u32) -> u32 {
    const FUNCTION: u32 = StorageClass::Function as u32;
    match class {
        FUNCTION => 0,
        0 => FUNCTION,
        other => other,
    }
}

/// The inverse of [`space_of_class`].
pub const fn storage_class_of(space: u32) -> u32 {
    space_of_class(space)
}
