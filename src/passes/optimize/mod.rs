//! The optimiser.

pub mod fold;
pub mod rules;

/// What the optimiser may ask about other functions.
pub trait Callees {}

/// Whether the optimiser may touch a function.
pub fn may_change(function: &crate::ir::Function) -> bool {
    !function.signature.attributes.has("optnone")
}
