//! Writing files, and never over a source, a header or a setting.
//!
//! A command tells its [`Guard`] of each file that it reads, and asks it for an [`OutputFile`] for
//! each that it writes. Nothing else can write: the code that opens files is private to this module,
//! and a test keeps it from being written again elsewhere. A new kind of file is one [`Product`].

mod destination;
mod format;
mod guard;
mod product;
mod staging;

pub use self::destination::{FileId, is_same_file, resolved};
pub use self::format::choose_format;
pub use self::guard::{Guard, OutputFile, Reading, StagedFile};
pub use self::product::{Occupant, Product};
pub use self::staging::{Contents, Replaced, print, remove_abandoned};
