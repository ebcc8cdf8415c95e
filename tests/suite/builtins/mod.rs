//! The table of builtins.

mod names;
