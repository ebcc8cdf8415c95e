//! The first tier of tests, which needs only Rust. One binary, as linking is slow.

mod damage;
mod files;
mod incremental;
pub mod support;
