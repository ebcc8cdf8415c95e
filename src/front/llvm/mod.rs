//! The reader of LLVM's text form.

mod floats;
mod lexer;
mod nodes;
mod parse;
mod read;

pub use read::{
    Archive, Entry, EntryKind, Outline, ParseCache, Reader, Reading, TextKey, producer_version,
};
