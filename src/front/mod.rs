//! Readers: from the bytes of one format to a [`Revision`].
//!
//! A reader remembers the last revision that it read, and parses only the functions that changed.
//! Nothing that follows it asks what the input's format was.

mod definition_graph;
pub mod llvm;
pub mod opencl;
pub mod spirv;

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Report, SourcePosition};
use crate::ir::{Binding, CONTENT_MARK, Module, Symbol};
use crate::workers::Workers;

/// The target of the events that say why each function was read again, or recompiled.
pub const CAUSES: &str = "profile::causes";

/// What a reader is given. Cloning it is cheap.
#[derive(Clone, Debug)]
pub enum Input {
    LlvmText(IrText),
    OpenClC(opencl::Readings),
    SpirV(Arc<Vec<u8>>, spirv::SpecConstants),
}

#[derive(Clone, Debug)]
pub struct IrText {
    /// The reader keeps these until the next build, to see what changed.
    pub bytes: Arc<Vec<u8>>,
    /// The debug info is there only to place diagnostics: no pass sees it, nor does the output.
    pub hidden_lines: bool,
}

impl Input {
    /// For source, which has many files, a digest of them.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Input::LlvmText(text) => Cow::Borrowed(&text.bytes),
            Input::OpenClC(readings) => Cow::Owned(readings.digest()),
            Input::SpirV(bytes, _) => Cow::Borrowed(bytes),
        }
    }

    /// In bytes, with all of its files.
    pub fn size(&self) -> usize {
        match self {
            Input::OpenClC(readings) => {
                let texts = readings.units().take(1).flat_map(|unit| unit.files());
                texts.filter_map(|(_, text)| Some(text?.len())).sum()
            }
            _ => self.bytes().len(),
        }
    }

    /// All but the bytes, for the key of a cache entry.
    pub fn settings(&self) -> String {
        match self {
            Input::LlvmText(IrText { bytes: _, hidden_lines }) => format!("text {hidden_lines}"),
            Input::OpenClC(readings) => {
                let settings: Vec<_> = readings.units().map(|unit| unit.settings()).collect();
                format!("source {settings:?}")
            }
            Input::SpirV(_, constants) => format!("spirv {constants:?}"),
        }
    }
}

/// One version of a module.
pub struct Revision {
    pub module: Arc<Module>,
    pub validity: Validity,
    pub diagnostics: Vec<Diagnostic>,
    /// The globals that metadata mentions.
    pub pinned: Vec<Symbol>,
    /// How many definitions had to be parsed.
    pub parsed: usize,
    pub locator: Box<dyn Locate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validity {
    Valid,
    /// The input has errors, but the module holds only what is valid: a faulty function is a
    /// declaration, and any other faulty global is left out.
    Salvaged,
    /// The module is incomplete, and no pass or lint may see it.
    Invalid,
}

/// Leads from a module back to its input.
pub trait Locate: Send + Sync {
    /// The diagnostics with their positions, in the order of the input.
    fn locate(&self, diagnostics: Vec<Diagnostic>) -> Vec<Report>;

    /// Where a function stands in its source, if the editor can go there.
    fn source_of(&self, function: Symbol, binding: &Binding) -> Option<SourcePosition>;
}

impl Revision {
    /// The diagnostics with their positions, in the order of the input, and each only once.
    pub fn locate(&self, diagnostics: Vec<Diagnostic>) -> Vec<Report> {
        if diagnostics.is_empty() {
            return Vec::new();
        }
        let mut seen = FxHashSet::default();
        let distinct = diagnostics.into_iter().filter(|diagnostic| seen.insert(diagnostic.clone()));
        self.locator.locate(distinct.collect())
    }
}

/// A reader for each format, with what it remembers.
pub struct Readers {
    llvm: llvm::Reader,
    opencl: opencl::ReadingChooser,
    spirv: spirv::Reader,
}

impl Readers {
    /// The readers of a batch share both.
    pub fn new(
        parse_cache: Option<Arc<llvm::ParseCache>>,
        translations: Option<Arc<spirv::SharedTranslations>>,
    ) -> Readers {
        Readers {
            llvm: llvm::Reader::new(parse_cache),
            opencl: opencl::ReadingChooser::default(),
            spirv: spirv::Reader::new(translations),
        }
    }

    /// Reads and verifies a module. With `salvages`, it tries to make the most of a faulty one.
    pub fn read(&mut self, input: &Input, salvages: bool, workers: &impl Workers) -> Revision {
        match input {
            Input::LlvmText(text) => self.llvm.read(text, salvages, workers),
            Input::OpenClC(readings) => self.opencl.read(readings, salvages, workers),
            // Nobody edits SPIR-V by hand, so there is nothing to salvage.
            Input::SpirV(bytes, constants) => self.spirv.read(bytes, constants, workers),
        }
    }
}

/// The bytes that UTF-8's byte order mark takes at the start of a text.
pub fn bom_length(text: &[u8]) -> usize {
    if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }
}

/// A name without the `.12` that a front end adds to make it unique. A number has no stem.
fn stem(name: &str) -> &str {
    if name.starts_with(CONTENT_MARK) {
        return "";
    }
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
    match name.rsplit_once('.') {
        Some((stem, suffix)) if is_number(suffix) => stem,
        _ => name,
    }
}

/// Runs `job` for each index below `count`, and gives the results in that order. The largest jobs
/// start first, so that no thread is left with one at the end.
fn map_largest_first<R: Send>(
    workers: &impl Workers,
    count: usize,
    size: impl Fn(usize) -> usize,
    job: impl Fn(usize) -> R + Sync,
) -> impl Iterator<Item = R> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(size(index)));
    let mut results = workers.map(&order, |&index| (index, job(index)));
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result)
}
