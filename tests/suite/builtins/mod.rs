//! The table of builtins.

mod folding;
mod names;
