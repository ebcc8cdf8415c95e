//! Intel's metadata about functions, to and from each function's [`Role`].

use rustc_hash::FxHashMap;

use crate::diagnostic::Diagnostic;
use crate::ir::{Metadata, Module, Role, Symbol};

/// The role of each function that the metadata mentions. Every `!N` in it is defined.
pub fn decode(_metadata: &Metadata, _errors: &mut Vec<Diagnostic>) -> FxHashMap<Symbol, Role> {
    FxHashMap::default()
}

/// Makes the module's named metadata say what its functions' roles say. `module` holds the
/// finished functions; the printer itself updates the types of those that metadata mentions.
pub fn encode(_module: &mut Module) {}
