//! Where a build's options come from: the command line, `respin.toml` and `compile_commands.json`.
//!
//! Each of them gives [`PartialOptions`]. A [`Config`] finds the files for an input and merges what
//! they say, weakest first: the database, the top of `respin.toml`, its overrides, the command line.
//!
//! The files may be a stranger's, so nothing in them can name a program, a plug-in or a file to write.

mod build_options;
mod commands;
mod decode;
mod device;
mod file;
mod lint_levels;
mod merge;
mod mistake;
mod options;
mod paths;
mod permutations;
mod project;
mod promises;
mod response_files;
mod suggestion;
mod values;
mod words;

pub use self::commands::{Compilation, DROPPED_OPTION};
pub use self::mistake::INVALID_CONFIG;
pub use self::options::PartialOptions;
pub use self::paths::parse_glob;
pub use self::permutations::Permutation;
pub use self::project::{Config, Configured, DATABASE_NAME};
pub use self::response_files::ResponseFiles;
pub use self::suggestion::suggestion;
pub use self::values::{Named, Names, PassList};
pub use self::words::{parse_words, respell};
