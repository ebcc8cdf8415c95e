//! The second tier of tests, which needs clang, LLVM and `../shared`. `tests/external/run` sets
//! those up and runs it. A missing tool fails a test; nothing is skipped.

mod batch;
mod bfloat;
mod builtins;
mod cases;
mod clang;
mod cluster;
mod conformance;
mod csmith;
mod devices;
#[path = "../suite/editor.rs"]
mod editor;
#[path = "../suite/evaluator/mod.rs"]
pub mod evaluator;
#[path = "../suite/explain/examples.rs"]
mod examples;
mod execute;
mod extensions;
pub mod files;
mod formats;
mod front_ends;
mod frontend;
mod header;
pub mod host;
mod intel;
mod khronos;
mod languages;
mod line_directives;
mod lints;
mod llvm_versions;
mod lowering;
mod lsp;
mod manifest;
mod manual;
mod on_devices;
mod opencl12;
mod optimizer;
mod overloads;
mod profile;
mod remote;
mod round_trip;
mod runtime;
#[path = "../suite/sandbox.rs"]
mod sandbox;
#[path = "../suite/seeds.rs"]
mod seeds;
mod servers;
mod shaders;
mod spaces;
pub mod spirv;
pub mod support;
mod watch;
mod writer;
