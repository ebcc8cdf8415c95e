//! Writing for another version of LLVM than the input's.
//!
//! | What the version lacks | Becomes |
//! |--|--|
//! | A promise or a hint: a flag, an attribute, some debug info | Its older form, or nothing |
//! | A form of an intrinsic's call, or a kind of constant expression | Code that means the same |
//! | Anything else | An error, as a [`Lack`] |
//!
//! What changes instructions is done to a copy of the function, by [`restate`]. What only changes
//! a spelling, the printer asks for as it goes.

pub mod attachments;
pub mod attributes;
pub mod called_kernels;
pub mod debug_info;
pub mod expressions;
pub mod intrinsics;
pub mod layout;
pub mod opaque;
pub mod operations;

use super::syntax::{Pointers, Syntax};
use crate::back::pointees;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

/// The code of what the chosen version cannot say.
const LLVM_VERSION: &str = "llvm-version";

/// Something that the chosen version cannot say.
pub struct Lack {
    /// Fits after "LLVM 14 has no".
    what: String,
    /// The first version that has it, if the chosen one is too old.
    since: Option<u32>,
}

impl Lack {
    pub fn new(what: impl Into<String>, since: Option<u32>) -> Lack {
        Lack { what: what.into(), since }
    }

    pub fn at(self, place: Place, syntax: Syntax) -> Diagnostic {
        let version = syntax.version.expect("only a chosen version lacks anything");
        let message = format!("LLVM {version} has no {}", self.what);
        let error = Diagnostic::error(LLVM_VERSION, place, message);
        match self.since {
            Some(since) => error.help(format!("it needs `--llvm-version {since}` or later")),
            None => error,
        }
    }
}

/// What the version lacks of a function, by instruction.
type Lacks = Vec<(InstId, Lack)>;

/// A function in the terms of the chosen version.
pub struct Restated {
    pub function: Function,
    /// What the version lacks of it.
    pub errors: Vec<Diagnostic>,
    /// The kernels whose copies it calls.
    pub called_kernels: Vec<Symbol>,
}

/// `None` for the declaration of an intrinsic whose calls all become something else.
pub fn restate(function: &Function, target: &Target, syntax: Syntax) -> Option<Restated> {
    let mut restated = if function.is_definition() {
        restate_body(function, target, syntax)
    } else if intrinsics::is_superseded(function.name, function.signature, syntax) {
        return None;
    } else {
        Restated { function: function.clone(), errors: Vec::new(), called_kernels: Vec::new() }
    };
    if syntax.pointers == Pointers::MadeTyped {
        restated.function = pointees::function(&restated.function, target);
    }
    Some(restated)
}

fn restate_body(original: &Function, target: &Target, syntax: Syntax) -> Restated {
    let mut editor = Editor::on_copy_of(original);
    let mut lacks = Lacks::new();
    if syntax.pointers == Pointers::MadeOpaque {
        opaque::remove_casts(&mut editor, target, &mut lacks);
    }
    operations::restate(&mut editor, syntax, &mut lacks);
    debug_info::restate_records(&mut editor, syntax);
    attachments::restate(&mut editor, syntax);
    let called_kernels = called_kernels::redirect(&mut editor, target, syntax, &mut lacks);
    let declared = intrinsics::restate_calls(&mut editor, target, syntax, &mut lacks);
    expressions::expand(&mut editor, syntax);

    let mut function = editor.finish();
    function.introduced.retain(|&(name, old)| !intrinsics::is_superseded(name, old, syntax));
    function.introduced.extend(declared);
    let locate = |(inst, lack): (InstId, Lack)| lack.at(Place::of(original, inst), syntax);
    Restated { function, errors: lacks.into_iter().map(locate).collect(), called_kernels }
}
