//! Writing for another version of LLVM than the input's.
//!
//! | What the version lacks | Becomes |
//! |--|--|
//! | A promise or a hint: a flag, an attribute, a field of debug info | Its older form, or nothing |
//! | A form of an intrinsic's call, or a kind of constant expression | Code that means the same |
//! | Anything else | An error, as a [`Lack`] |
//!
//! What changes instructions is done to a copy of the function, by [`restate`]. What only changes
//! a spelling, the printer asks for as it goes.

pub mod attachments;
pub mod attributes;
pub mod debug_info;
pub mod expressions;
pub mod intrinsics;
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

/// A function in the terms of the chosen version, which has all of it that is not in `errors`.
/// `None` for the declaration of an intrinsic whose calls all become something else.
pub fn restate(
    function: &Function,
    target: &Target,
    syntax: Syntax,
    errors: &mut Vec<Diagnostic>,
) -> Option<Function> {
    let restated = match function.is_definition() {
        true => restate_body(function, target, syntax, errors),
        false if intrinsics::is_superseded(function.name, function.signature, syntax) => {
            return None;
        }
        false => function.clone(),
    };
    Some(match syntax.pointers {
        Pointers::MadeTyped => pointees::function(&restated, target),
        _ => restated,
    })
}

fn restate_body(
    function: &Function,
    target: &Target,
    syntax: Syntax,
    errors: &mut Vec<Diagnostic>,
) -> Function {
    let mut editor = Editor::on_copy_of(function);
    let mut report = |inst: InstId, lack: Lack| {
        errors.push(lack.at(Place::of(function, inst), syntax));
    };
    if syntax.pointers == Pointers::MadeOpaque {
        opaque::remove_casts(&mut editor, target, &mut report);
    }
    operations::restate(&mut editor, syntax, &mut report);
    debug_info::restate_records(&mut editor, syntax);
    attachments::restate(&mut editor, syntax);
    let declared = intrinsics::restate_calls(&mut editor, target, syntax, &mut report);
    expressions::expand(&mut editor, syntax);

    let mut restated = editor.finish();
    restated.introduced.retain(|&(name, old)| !intrinsics::is_superseded(name, old, syntax));
    restated.introduced.extend(declared);
    restated
}
