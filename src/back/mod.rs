//! Writers: from a program to the bytes of one format.
//!
//! A writer works in two steps. It turns each function into a [`Fragment`], which has holes for all
//! that depends on the rest of the module, and so can be memoized. Each build then only
//! [links](Writer::link) the fragments: it numbers what they refer to, and fills the holes.

pub mod llvm;
pub mod pointees;
pub mod spirv;

use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::ir::{Dialect, Function, Program, Target};
use crate::workers::Workers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Writer {
    /// For that version of LLVM, or else in the input's own language.
    LlvmText {
        version: Option<u32>,
    },
    SpirV,
}

/// One function in some format, valid in any revision of any module. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fragment {
    LlvmText(Arc<llvm::Template>),
    SpirV(Arc<spirv::Fragment>),
}

/// A stretch of the output, which is put together only as it is written.
pub enum Piece {
    LlvmText(llvm::Piece),
    SpirV(spirv::Piece),
}

impl Writer {
    pub fn writes_text(self) -> bool {
        matches!(self, Writer::LlvmText { .. })
    }

    pub fn fragment(self, function: &Function, target: &Target, dialect: Dialect) -> Fragment {
        match self {
            Writer::LlvmText { version } => {
                let template = llvm::Template::for_version(function, target, dialect, version);
                Fragment::LlvmText(Arc::new(template))
            }
            Writer::SpirV => {
                Fragment::SpirV(Arc::new(spirv::Fragment::new(function, target, dialect)))
            }
        }
    }

    /// The whole output, or what the format cannot say. `fragments` are this writer's, one for each
    /// of the module's functions.
    pub fn link(
        self,
        program: &Program,
        fragments: Vec<Fragment>,
        workers: &impl Workers,
    ) -> Result<Vec<Piece>, Vec<Diagnostic>> {
        let (mut templates, mut binaries) = (Vec::new(), Vec::new());
        for fragment in fragments {
            match fragment {
                Fragment::LlvmText(template) => templates.push(template),
                Fragment::SpirV(binary) => binaries.push(binary),
            }
        }
        Ok(match self {
            Writer::LlvmText { version } => {
                let pieces = llvm::link(program, &templates, version, workers)?;
                pieces.into_iter().map(Piece::LlvmText).collect()
            }
            Writer::SpirV => {
                spirv::link(program, binaries, workers)?.into_iter().map(Piece::SpirV).collect()
            }
        })
    }
}

impl Fragment {
    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        match self {
            Fragment::LlvmText(template) => template.size_hint(),
            Fragment::SpirV(binary) => binary.bytes(),
        }
    }
}

impl Piece {
    /// Roughly its length.
    pub fn size_hint(&self) -> usize {
        match self {
            Piece::LlvmText(piece) => piece.size_hint(),
            Piece::SpirV(piece) => piece.size_hint(),
        }
    }

    pub fn append_to(&self, out: &mut Vec<u8>) {
        match self {
            Piece::LlvmText(piece) => piece.append_to(out),
            Piece::SpirV(piece) => piece.append_to(out),
        }
    }
}
