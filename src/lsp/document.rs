//! An open document, and what its text alone says of its functions.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, Uri};
use serde_json::{Value, json};

use super::opencl;
use super::text::Text;
use super::worker::{Checked, FunctionName, Handle, Kind};
use crate::front::llvm::{OutlineEntry, OutlineKind, TextOutline};

/// By their absolute paths.
pub type Documents = BTreeMap<PathBuf, Document>;

pub struct Document {
    /// As the client spells it.
    pub uri: Uri,
    pub kind: Kind,
    pub text: Text,
    pub version: i32,
    pub worker: Handle,
    pub ordered: OrderedCheck,
    /// The last check, even if it came too late to be published.
    pub checked: Checked,
    pub published: Option<Publication>,
}

/// Of the newest snapshot that the worker was given.
#[derive(Default)]
pub struct OrderedCheck {
    pub clock: u64,
    pub includers: Vec<PathBuf>,
}

#[derive(PartialEq)]
pub struct Publication {
    pub clock: u64,
    pub version: i32,
    pub diagnostics: Vec<lsp::Diagnostic>,
}

impl Document {
    pub fn new(uri: Uri, kind: Kind, text: Text, version: i32, worker: Handle) -> Document {
        Document {
            uri,
            kind,
            text,
            version,
            worker,
            ordered: OrderedCheck::default(),
            checked: Checked::default(),
            published: None,
        }
    }

    /// Whether its last check read that file or looked for it.
    pub fn depends_on(&self, file: &Path) -> bool {
        self.checked.read.contains(file) || self.checked.sought.contains(file)
    }

    /// What it defines and declares at the top level.
    pub fn entries(&self) -> Vec<OutlineEntry> {
        let bytes = self.text.bytes();
        if self.kind == Kind::Ir {
            return TextOutline::new(bytes).entries().collect();
        }
        let entry = |opencl::Function { name, span }| OutlineEntry {
            kind: OutlineKind::Definition,
            name,
            span,
        };
        opencl::functions(bytes).into_iter().map(entry).collect()
    }

    pub fn functions(&self) -> impl Iterator<Item = OutlineEntry> {
        self.entries().into_iter().filter(|entry| entry.kind == OutlineKind::Definition)
    }

    pub fn function_at(&self, offset: usize) -> Option<OutlineEntry> {
        self.functions().filter(|it| it.span.start <= offset && offset <= it.span.end).last()
    }

    /// Of several overloads, the one nearest to `position`.
    pub fn function_named(&self, name: &str, position: lsp::Position) -> Option<OutlineEntry> {
        let has_name = |it: &OutlineEntry| self.text.bytes()[it.name.clone()] == *name.as_bytes();
        let offset = self.text.offset(position);
        self.functions().filter(has_name).min_by_key(|it| it.name.start.abs_diff(offset))
    }

    /// The name at `offset`, if it could be a function's.
    pub fn name_at(&self, offset: usize) -> Option<Range<usize>> {
        match self.kind {
            Kind::Ir => TextOutline::new(self.text.bytes()).global_at(offset),
            Kind::OpenClC | Kind::Header => opencl::word_at(self.text.bytes(), offset),
        }
    }

    /// What the worker calls the function whose `name` stands there. In a definition, that is one
    /// overload.
    pub fn function_name(&self, name: Range<usize>, is_definition: bool) -> FunctionName {
        if self.kind == Kind::Ir {
            return FunctionName::Symbol(TextOutline::symbol(&self.text.bytes()[name]));
        }
        let line = is_definition.then(|| self.text.position(name.start).line + 1);
        FunctionName::InSource { name: self.text.string(name), line }
    }

    /// The locations of the IR name at `offset`. `is_wanted` is told whether each is a definition.
    pub fn mentions(&self, offset: usize, is_wanted: impl Fn(bool) -> bool) -> Value {
        let mentions = TextOutline::new(self.text.bytes()).mentions(offset).into_iter();
        mentions
            .filter(|mention| is_wanted(mention.is_definition))
            .map(|mention| json!({"uri": self.uri, "range": self.text.range(mention.span)}))
            .collect()
    }
}
