//! LLVM's text form: the reader and the printer.

mod floats;
mod lexer;
mod nodes;
mod parse;
mod print;
mod read;
pub mod roles;

pub(crate) use lexer::mark_length;
pub(crate) use parse::{LIMIT, is_attribute};
pub use print::{Lister, Piece, Template, Templates, print, print_functions};
pub use read::{
    Archive, Checks, Entry, EntryKind, Library, Outline, Reader, Reading, Revision, TextKey,
    producer_version,
};

/// Runs independent jobs, perhaps at once.
pub trait Workers: Sync {
    /// The results, in the order of `items`.
    fn map<T: Sync, R: Send>(&self, items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R>;
}

/// A `splat` takes memory for every lane, however short its text is.
const MAX_SPLAT_LANES: u32 = 4096;
