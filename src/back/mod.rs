//! Writers: from a module to the bytes of one format.

pub mod llvm;
