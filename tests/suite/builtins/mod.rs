//! The table of builtins.

mod confinement;
mod folding;
mod names;
mod spirv;
