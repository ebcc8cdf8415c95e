//! Checks that IR is well formed.
//!
//! It accepts what any LLVM from 14 to 22 accepts, except a malformed use of a feature that an older
//! one has no check for. So it accepts most broken debug info, which LLVM only drops. Each
//! instruction and each global gets at most one error about its types, and as every value keeps its
//! stated type, one mistake does not cause others.
//!
//! A shader's function has its own instructions, and must also keep SPIR-V's rules of structured
//! control flow and logical addressing.
//!
//! What the target lacks is no error in the input. [`introduced_construct`] checks apart that no
//! pass has added any of it.

mod assembly;
mod attachments;
mod attributes;
mod body;
mod bundles;
mod calls;
mod capabilities;
mod conventions;
mod exceptions;
mod flow;
mod globals;
mod headers;
mod intrinsic_types;
mod intrinsics;
mod memory;
mod nodes;
mod operations;
mod scopes;
mod shader;
mod swift_error;
mod tbaa;
#[cfg(test)]
mod tests;
mod tuples;

pub use self::capabilities::{Lack, introduced_construct};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Function, Module, Target};
use crate::workers::Workers;

/// Fewer functions are not worth a job of their own.
const FUNCTIONS_PER_PART: usize = 128;
const MAX_PARTS: usize = 8;

/// Checks a function by itself. Its blocks are not empty, and its ids are in range.
pub fn function(function: &Function, target: &Target) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    if let Err(fault) = headers::function(function, target) {
        errors.push(fault.at(Place::Global(function.name)));
    }
    if function.is_definition() {
        body::check(function, target, &mut errors);
    }
    errors
}

/// Checks all that no function can check alone, in parts if the module is large.
pub fn whole_module(whole: &Module, workers: &impl Workers) -> Vec<Diagnostic> {
    let count = whole.functions.len();
    let parts = (count / FUNCTIONS_PER_PART).clamp(1, MAX_PARTS);
    let ranges: Vec<_> = (0..parts).map(|n| n * count / parts..(n + 1) * count / parts).collect();
    workers.map(&ranges, |range| module(whole, range.clone())).concat()
}

/// Checks what no function can check alone, for some of the functions. The variables go with the
/// first function, and the metadata with the last.
pub fn module(module: &Module, functions: std::ops::Range<usize>) -> Vec<Diagnostic> {
    let mut found = globals::check(module, functions.clone());
    nodes::check(module, functions, &mut found);
    found
}

// The codes of the errors, which `respin explain` knows.
const TYPE: &str = "type-mismatch";
const OPERANDS: &str = "invalid-operands";
const CAST: &str = "invalid-cast";
const FLAG: &str = "invalid-flag";
const ATOMIC: &str = "invalid-atomic";
const PHI: &str = "invalid-phi";
const DOMINANCE: &str = "undominated-use";
const FLOW: &str = "invalid-control-flow";
const CALL: &str = "invalid-call";
const CALLEE_TYPE: &str = "callee-type-mismatch";
const INTRINSIC: &str = "invalid-intrinsic";
const ATTRIBUTE: &str = "invalid-attribute";
const METADATA: &str = "invalid-metadata";
const GLOBAL: &str = "invalid-global";
const EXCEPTION: &str = "invalid-exception-pad";

/// An error that has no place yet. Boxed, so that success is one register.
struct Fault(Box<Diagnostic>);

type Check<T = ()> = Result<T, Fault>;

impl Fault {
    #[cold]
    fn new(code: &'static str, message: std::fmt::Arguments) -> Fault {
        Fault(Box::new(Diagnostic::error(code, Place::Module, message.to_string())))
    }

    #[cold]
    fn help(self, help: impl AsRef<str>) -> Fault {
        Fault(Box::new(self.0.help(help)))
    }

    #[cold]
    fn related(self, place: Place, label: &str) -> Fault {
        Fault(Box::new(self.0.related(place, label)))
    }

    #[cold]
    fn at(self, place: Place) -> Diagnostic {
        Diagnostic { place, ..*self.0 }
    }
}

/// A [`Fault`] with a code and a formatted message.
macro_rules! fault {
    ($code:expr, $($message:tt)*) => {
        $crate::verify::Fault::new($code, format_args!($($message)*))
    };
}

/// Returns a [`Fault`] unless the condition holds. Only then is the message formatted.
macro_rules! require {
    ($condition:expr, $($fault:tt)*) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::verify::fault!($($fault)*));
        }
    }};
}

use {fault, require};
