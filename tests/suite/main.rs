//! The first tier of tests, which needs only Rust. One binary, as linking is slow.

mod batch;
mod cache;
mod chains;
mod cli;
mod config;
mod damage;
mod editor;
mod evaluator;
mod explain;
mod files;
mod formats;
mod incremental;
mod layers;
mod lints;
mod lsp;
mod opencl12;
mod pass_orders;
mod phases;
mod profile;
mod reflect;
mod robustness;
mod rules;
mod sandbox;
mod session;
mod spirv;
pub mod support;
mod watch;
