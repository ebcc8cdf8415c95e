//! An incremental compiler for GPU kernels.
//!
//! A [`Session`] compiles one file of OpenCL C, LLVM IR or SPIR-V to SPIR-V or IR. Keep it between edits, and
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
//! What this reference shows is the whole public interface. Later releases add fields to the
//! option structs, so end each literal of one with `..Default::default()`.

#![deny(unsafe_code)]

mod analysis;
mod back;
mod builtins;
mod cache;
pub mod cli;
mod config;
mod db;
mod device;
mod diagnostic;
mod driver;
#[allow(rustdoc::private_intra_doc_links, reason = "read with --document-private-items")]
mod front;
mod ir;
mod lints;
mod lsp;
#[allow(rustdoc::private_intra_doc_links, reason = "read with --document-private-items")]
mod passes;
mod profile;
mod recent;
#[warn(missing_docs)]
pub mod reflect;
#[warn(missing_docs)]
pub mod report;
mod toolchain;
mod verify;
mod workers;

pub use analysis::{Bytes, Unbounded};
pub use cache::CacheOptions;
pub use config::{Config, PartialOptions};
pub use device::{Abi, Adjustments as DeviceAdjustments, Device, VulkanEnv};
pub use diagnostic::Severity;
pub use driver::{
    Build, CacheStats, Cancelled, Canceller, ClangOptions, Definition, Dependencies, Excerpt,
    Format, FrontEnd, Language, Located, Location, Optimized, Options, Output, PhysicalLine,
    Session, Span, Stats,
};
pub use ir::Symbol;
pub use ir::shader::Strip;
pub use lints::{Level as LintLevel, Lint, Settings as LintSettings};
pub use passes::lower::{Options as LoweringOptions, PhaseSignature};
pub use passes::{ArgumentValue, LocalSize, OptLevel, Promises, Recipe};

/// The compiler's layers, for respin's own tests and benchmarks. Any commit may change them.
#[doc(hidden)]
pub mod internal {
    macro_rules! expose {
        ($($layer:ident),*) => { $(pub mod $layer { pub use crate::$layer::*; })* };
    }
    expose!(analysis, back, builtins, cache, config, diagnostic, driver, front, ir, lints, lsp);
    expose!(device, passes, profile, verify, workers);
}
