//! The first tier of tests, which needs only Rust. One binary, as linking is slow.

mod cli;
mod damage;
mod files;
mod incremental;
mod sandbox;
mod session;
mod pass_orders;
mod phases;
pub mod support;
mod watch;
