//! Source text: files, positions in them, and tokens.

mod keyword;
mod lexer;
pub mod literals;
mod name;
pub mod skim;
mod sources;
mod token;

pub use keyword::Keyword;
pub use lexer::Lexer;
pub use name::Name;
pub use sources::{File, FileId, LineMarker, Loc, Sources};
pub use token::{Expansion, ExpansionId, Kind, Marks, Token, Tokens};
