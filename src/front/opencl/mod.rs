//! The front end for OpenCL C.
//!
//! ```text
//! files -> preprocessor -> outline -+-> check a body -> lower it -> a function of the module
//!                                   +-> ...
//! ```
//!
//! The [outline](Outliner) is the only serial part. It reads what stands outside functions, and passes
//! over each body by its braces. The [`Reader`](reader::Reader) then preprocesses, checks and lowers the bodies in
//! parallel, each with the macros and declarations that stood before it. A body is done again only if its
//! text has changed, or the meaning of a word in it.

mod assemble;
mod bodies;
mod causes;
mod check;
mod debug_info;
mod edits;
mod entities;
mod environment;
mod files;
mod history;
mod interned;
mod linkage;
mod locate;
mod lower;
mod messages;
mod outline;
mod preprocess;
mod reader;
mod readings;
mod reporter;
mod settings;
mod shared;
mod text;
mod tree;
mod types;
mod unused;

pub use edits::Outliner;
pub use files::Files;
pub use messages::{WarningLevels, unsupported};
pub use preprocess::print_preprocessed;
pub use readings::{ReadingChooser, Readings};
pub use settings::{Contraction, Rules, Settings};
pub use shared::SharedWork;
