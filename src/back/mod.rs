//! Writers: from a program to the bytes of one format.
//!
//! A writer works in two steps. It turns each function into a [`Fragment`], which has holes for all
//! that depends on the rest of the module, and so can be memoized. Each build then only
//! [links](Writer::link) the fragments: it numbers what they refer to, and fills the holes.

pub mod llvm;
pub mod pointees;

use std::sync::Arc;

use crate::ir::{Dialect, Function, Program, Target};
use crate::workers::Workers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Writer {
    LlvmText,
}

/// One function in some format, valid in any revision of any module. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fragment {
    LlvmText(Arc<llvm::Template>),
}

/// A stretch of the output, which is put together only as it is written.
pub enum Piece {
    LlvmText(llvm::Piece),
}

impl Writer {
    pub fn fragment(self, function: &Function, target: &Target, dialect: Dialect) -> Fragment {
        match self {
            Writer::LlvmText => {
                Fragment::LlvmText(Arc::new(llvm::Template::new(function, target, dialect)))
            }
        }
    }

    /// The whole output. `fragments` are this writer's, one for each of the module's functions.
    pub fn link(
        self,
        program: &Program,
        fragments: Vec<Fragment>,
        workers: &impl Workers,
    ) -> Vec<Piece> {
        match self {
            Writer::LlvmText => {
                let templates: Vec<_> =
                    fragments.into_iter().map(|Fragment::LlvmText(template)| template).collect();
                llvm::link(program, &templates, workers).into_iter().map(Piece::LlvmText).collect()
            }
        }
    }
}

impl Fragment {
    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        match self {
            Fragment::LlvmText(template) => template.size_hint(),
        }
    }
}

impl Piece {
    /// Roughly its length.
    pub fn size_hint(&self) -> usize {
        match self {
            Piece::LlvmText(piece) => piece.size_hint(),
        }
    }

    pub fn append_to(&self, out: &mut Vec<u8>) {
        match self {
            Piece::LlvmText(piece) => piece.append_to(out),
        }
    }
}
