//! The two readers, behind one face.

use std::sync::Arc;

use super::IrText;
use super::workers::CurrentPool;
use crate::diagnostic::{Diagnostic, Report, SourcePosition};
use crate::front::llvm;
use crate::front::spirv::{self, SpecConstants};
use crate::ir::{Binding, Module, Symbol};

/// What an [`Engine`](super::Engine) compiles.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    Text(&'a IrText),
    SpirV(&'a [u8], &'a SpecConstants),
}

impl<'a> From<&'a IrText> for Input<'a> {
    fn from(text: &'a IrText) -> Input<'a> {
        Input::Text(text)
    }
}

pub struct Readers {
    text: llvm::Reader,
    spirv: spirv::Reader,
}

/// One version of a module.
pub enum Revision {
    Text(Box<llvm::Revision>),
    SpirV(Box<spirv::Revision>),
}

impl Readers {
    pub fn new(library: Option<Arc<llvm::ParseCache>>) -> Readers {
        Readers { text: llvm::Reader::new(library), spirv: spirv::Reader::new() }
    }

    pub fn read(&mut self, input: Input) -> Revision {
        match input {
            Input::Text(text) => {
                Revision::Text(self.text.read(&text.bytes, text.hidden_lines, &CurrentPool).into())
            }
            Input::SpirV(bytes, constants) => {
                Revision::SpirV(self.spirv.read(bytes, constants, &CurrentPool).into())
            }
        }
    }
}

impl Revision {
    pub fn module(&self) -> &Module {
        match self {
            Revision::Text(revision) => revision.module(),
            Revision::SpirV(revision) => &revision.module,
        }
    }

    pub fn has_errors(&self) -> bool {
        match self {
            Revision::Text(revision) => revision.has_errors(),
            Revision::SpirV(revision) => revision.diagnostics.iter().any(Diagnostic::is_error),
        }
    }

    /// Tries to make a module with errors good enough to check. Nobody edits SPIR-V by hand.
    pub fn salvage(&mut self) -> bool {
        match self {
            Revision::Text(revision) => revision.salvage(),
            Revision::SpirV(_) => false,
        }
    }

    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(match self {
            Revision::Text(revision) => &mut revision.diagnostics,
            Revision::SpirV(revision) => &mut revision.diagnostics,
        })
    }

    /// How many definitions had to be read.
    pub fn parsed(&self) -> usize {
        match self {
            Revision::Text(revision) => revision.parsed,
            Revision::SpirV(revision) => revision.parsed,
        }
    }

    /// The globals that metadata mentions.
    pub fn metadata_globals(&self) -> &[Symbol] {
        match self {
            Revision::Text(revision) => &revision.metadata_globals,
            Revision::SpirV(_) => &[],
        }
    }

    pub fn locate(&self, diagnostics: Vec<Diagnostic>) -> Vec<Report> {
        match self {
            Revision::Text(revision) => revision.locate(diagnostics),
            Revision::SpirV(revision) => revision.locate(diagnostics),
        }
    }

    /// Where a function of a text stands in its source.
    pub fn source_of(&self, binding: &Binding) -> Option<SourcePosition> {
        match self {
            Revision::Text(revision) => revision.source_of(binding),
            Revision::SpirV(_) => None,
        }
    }
}
