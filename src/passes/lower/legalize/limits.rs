//! The questions that legalisation asks of types.

use crate::ir::*;

/// The width of the parts in which a wide integer is computed.
pub const LIMB_BITS: u32 = 64;

/// What the code must keep within.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub capabilities: &'a Capabilities,
    pub layout: &'a DataLayout,
    pub target: &'a Target,
}

impl<'a> Limits<'a> {
    /// Asked for by name on a target without limits, the pass prepares the module for SPIR-V.
    pub fn of(target: &'a Target) -> Limits<'a> {
        let own = &target.capabilities;
        let capabilities = if own.is_enforced { own } else { &Capabilities::OPENCL_SPIRV };
        Limits { capabilities, layout: &target.layout, target }
    }

    #[inline]
    pub fn lacks(self, features: TypeFeatures) -> bool {
        !self.capabilities.types.contains(features)
    }

    /// Whether a value of this type must get another.
    #[inline]
    pub fn lacks_value(self, ty: Type) -> bool {
        self.lacks(ty.features())
    }

    /// Whether memory of this type must get another.
    #[inline]
    pub fn lacks_memory(self, ty: Type) -> bool {
        self.lacks(ty.features().stored())
    }

    /// Whether this is an integer of a width that the target lacks.
    pub fn is_odd_integer(self, ty: Type) -> bool {
        ty.is_int() && self.lacks_value(ty)
    }

    /// Whether this is `bfloat` or a vector of it, and the target lacks that.
    pub fn is_bfloat(self, ty: Type) -> bool {
        ty.scalar() == Type::BFLOAT && self.lacks(TypeFeatures::BFLOAT)
    }

    /// Whether this is a vector that must be taken apart into its lanes.
    pub fn is_split(self, ty: Type) -> bool {
        self.lacks(TypeFeatures::of_vector(ty) - TypeFeatures::BFLOAT)
    }
}

/// The *container* of an integer: the least usual width that holds it, or a whole number of limbs.
pub fn container(width: u32) -> Type {
    if width <= LIMB_BITS {
        Type::int(width.next_power_of_two().max(8))
    } else {
        Type::int(width.next_multiple_of(LIMB_BITS))
    }
}

/// The vector of the limbs of an integer that has several, and fills them.
pub fn limb_vector(ty: Type) -> Option<Type> {
    let width = ty.int_width()?;
    let is_wide_container = width > LIMB_BITS && width.is_multiple_of(LIMB_BITS);
    is_wide_container.then(|| Type::vector(Type::I64, width / LIMB_BITS))
}

/// The width of a number, or of a vector's lanes.
pub fn lane_width(ty: Type) -> u32 {
    let lane = ty.scalar();
    lane.int_width().or(lane.float_width()).expect("only a number has a width")
}

/// The integer, or vector of them, that has the same bits.
pub fn bits_type(ty: Type) -> Type {
    ty.with_scalar(Type::int(lane_width(ty)))
}
