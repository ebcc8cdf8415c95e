//! An incremental compiler middle-end for GPU kernels.

pub mod analysis;
mod db;
pub mod diagnostic;
pub mod driver;
pub mod ir;
pub mod llvm;
pub mod opencl;
pub mod passes;
pub mod verify;
