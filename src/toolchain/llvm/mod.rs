//! Bitcode in and out, and SPIR-V out, through the LLVM that speaks the module's dialect.

mod bitcode;
mod failure;
mod lines;
mod producer;
mod run;
mod spirv;
mod text;
mod tools;

pub use self::bitcode::{assemble, disassemble};
pub use self::failure::Failure;
pub use self::spirv::to_spirv;
pub use self::text::Text;
