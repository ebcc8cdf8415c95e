//! What the server and a worker tell each other.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use crossbeam_channel::Sender;

use crate::config::Configured;
use crate::driver::{Located, Optimized};
use crate::ir::Symbol;
use crate::passes::Recipe;

/// Finds the options for an input.
pub type Configure = Arc<dyn Fn(&Path) -> Configured + Send + Sync>;

/// What a worker is told when it starts.
pub struct Setup {
    /// The document's.
    pub path: PathBuf,
    pub kind: Kind,
    /// The workspace's.
    pub folders: Vec<PathBuf>,
    pub configure: Configure,
    pub events: Sender<Event>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Ir,
    /// OpenCL C that can be compiled by itself, if nothing includes it.
    OpenClC,
    /// Any other text. It may well be the host's C, so it is checked only if a kernel includes it.
    Header,
}

/// The open documents at one moment.
#[derive(Default)]
pub struct Snapshot {
    /// The server's count of changes.
    pub clock: u64,
    pub texts: BTreeMap<PathBuf, Arc<Vec<u8>>>,
    /// The open sources that include the document.
    pub includers: Vec<PathBuf>,
}

/// A function, in terms that later edits leave valid.
#[derive(Clone)]
pub enum FunctionName {
    Symbol(Symbol),
    /// A name in OpenCL C, and the line of the definition if only that overload is meant.
    InSource {
        name: String,
        line: Option<u32>,
    },
}

#[derive(Clone)]
pub enum Question {
    Optimize(FunctionName),
    Define(String),
}

pub enum Answer {
    /// Empty if there is no such function, or it cannot be compiled.
    Optimized(Vec<Optimized>, Box<Recipe>),
    Places(Vec<SourcePlace>),
    Panicked,
}

/// As the compiler counts: from 1, and columns in bytes.
pub struct SourcePlace {
    pub file: PathBuf,
    pub line: u32,
    pub columns: Range<u32>,
}

pub(super) struct Asked {
    pub ticket: Weak<()>,
    pub question: Question,
}

/// A question lapses when the last of these is dropped.
pub type Ticket = Arc<()>;

#[derive(Clone, Default)]
pub struct Checked {
    pub clock: u64,
    /// The document, or the source through which it was checked.
    pub input: PathBuf,
    pub diagnostics: Vec<Located>,
    /// The files that were read, and those that were looked for.
    pub read: BTreeSet<PathBuf>,
    pub sought: BTreeSet<PathBuf>,
    /// How many functions were parsed.
    pub parsed: usize,
}

pub enum Event {
    Checked(PathBuf, Checked),
    Answered(Weak<()>, Answer),
    /// Why a cache cannot do its job.
    Trouble(String),
}

pub(super) enum Order {
    Check(Snapshot),
    Ask(Asked),
    LookAtDisk,
    Stop,
}
