//! The address spaces of OpenCL C, by the numbers that SPIR and its mangled names give them.

use crate::ir::Type;

/// The address space of generic pointers in SPIR.
pub const GENERIC_SPACE: u32 = 4;

/// The address spaces that 1.2 has, with their numbers in SPIR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    Private = 0,
    Global = 1,
    Constant = 2,
    Local = 3,
}

impl Space {
    pub const ALL: [Space; 4] = [Space::Private, Space::Global, Space::Constant, Space::Local];

    /// The space of a pointer type.
    pub fn of(ty: Type) -> Option<Space> {
        Space::ALL.get(ty.address_space()? as usize).copied()
    }

    pub fn keyword(self) -> &'static str {
        ["private", "global", "constant", "local"][self as usize]
    }
}
