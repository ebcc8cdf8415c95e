//! The reader of LLVM's text form.
//!
//! [`read`] cuts the text into top-level items and decides which must be parsed. [`parse`] parses
//! one item, on tokens from [`lexer`]. [`nodes`] decides how a function holds its metadata.

mod floats;
mod lexer;
mod nodes;
mod parse;
mod read;

pub use read::{
    OutlineEntry, OutlineKind, ParseCache, ParseStore, Reader, StoredParse, TextKey, TextOutline,
    producer_version,
};
