//! The attributes that stand for the sign and the decorations of a parameter, a result or a variable.

use rspirv::spirv::Decoration;

use crate::ir::{Attribute, AttributeValue, Symbol};

/// On a function that an `OpEntryPoint` names.
pub const ENTRY_POINT: &str = "spirv.entry_point";
pub const SIGNED: &str = "spirv.signed";
pub const RELAXED: &str = "spirv.relaxed";
/// On a variable, it says that another with this attribute may be the same memory.
pub const ALIASED: &str = "spirv.aliased";

/// The decorations that have an attribute. None has an operand.
pub const DECORATIONS: [(Decoration, &str); 10] = [
    (Decoration::RelaxedPrecision, RELAXED),
    (Decoration::NonUniform, "spirv.non_uniform"),
    (Decoration::Aliased, ALIASED),
    (Decoration::Restrict, "spirv.restrict"),
    (Decoration::AliasedPointer, "spirv.aliased_pointer"),
    (Decoration::RestrictPointer, "spirv.restrict_pointer"),
    (Decoration::Volatile, "spirv.volatile"),
    (Decoration::Coherent, "spirv.coherent"),
    (Decoration::NonWritable, "spirv.non_writable"),
    (Decoration::NonReadable, "spirv.non_readable"),
];

/// One of these attributes. They are quoted, so [`Attributes::string`](crate::ir::Attributes::string)
/// finds them.
pub fn named(name: &str) -> Attribute {
    Attribute { name: Symbol::new(name), value: AttributeValue::String(Symbol::new("")) }
}
