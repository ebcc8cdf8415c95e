//! Bitcode in and out, through the `llvm-dis` and the `llvm-as` that speak the module's dialect.

mod assemble;
mod description;
mod disassemble;
mod failure;
mod producer;
mod run;
mod tools;

pub use self::assemble::{Text, assemble};
pub use self::disassemble::{Disassembly, disassemble};
pub use self::failure::Failure;
pub use self::run::Runner;
