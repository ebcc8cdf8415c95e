//! An incremental compiler middle-end for GPU kernels.
//!
//! A [`Session`] compiles one file of LLVM IR or OpenCL C to IR text. Keep it between edits, and
//! each build redoes only the functions that an edit can affect.
//!
//! ```
//! use respin::{Options, Session, report};
//!
//! let text = "define i32 @answer() {\n  ret i32 41\n}\n";
//! let mut session = Session::open("example.ll", Options::default())?;
//! session.set_text("example.ll", text); // Without this, the file is read from disk.
//! let build = session.build()?;
//! assert!(build.output.unwrap().text().contains("ret i32 41"));
//!
//! let number = text.find("41").unwrap();
//! session.edit("example.ll", number..number + 2, "%x")?;
//! let build = session.build()?;
//! assert!(build.output.is_none());
//! let error = &build.diagnostics[0];
//! assert_eq!(error.place.span.line, 2);
//! eprint!("{}", report::render(error, report::Format::Human));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The names at the top of this crate, [`report`] and [`reflect`] are all that an embedder needs.
//! The other modules are the compiler's layers, for those who work on it.

pub mod analysis;
pub mod cache;
pub mod cli;
mod db;
pub mod diagnostic;
pub mod driver;
pub mod ir;
pub mod lints;
pub mod llvm;
pub mod lsp;
pub mod opencl;
pub mod passes;
pub mod profile;
mod recent;
#[warn(missing_docs)]
pub mod reflect;
#[warn(missing_docs)]
pub mod report;
pub mod spirv;
mod toolchain;
pub mod verify;

pub use cache::CacheOptions;
pub use diagnostic::Severity;
pub use driver::{
    Build, Cancelled, Canceller, ClangOptions, Dependencies, Excerpt, Format, Language, Located,
    Location, Options, Output, Session, Span, Stats,
};
pub use passes::{Abi, OptLevel, Recipe};
