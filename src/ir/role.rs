//! What a module's Intel metadata says about one function.

use serde::{Deserialize, Serialize};

/// Decoded from `!igc.functions`, `!IGCMetadata` and the phase markers when the module is read,
/// and encoded again when it is printed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Role {
    /// `None` if `!igc.functions` does not list the function.
    pub kind: Option<FunctionKind>,
    /// The values that the runtime supplies, in the order of their parameters.
    pub implicit_args: Vec<ImplicitArg>,
    /// Whether those parameters exist, once a pass knows. The metadata does not say.
    pub has_implicit_params: Option<bool>,
    pub is_coarse_phase: bool,
    pub is_pixel_phase: bool,
}

/// The `function_type` property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FunctionKind {
    /// An entry function, whatever its calling convention.
    Entry,
    /// A subroutine, a callable shader, or a function with no type.
    Other,
}

/// One entry of a function's list of implicit arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ImplicitArg {
    /// In the module's own numbering. An entry that has none gets -1, which no table holds.
    pub id: i64,
    /// For most ids that have one, the parameter that the entry describes.
    pub number: Option<i64>,
    /// The byte offset of a field in a struct parameter.
    pub offset: Option<i64>,
}

impl Role {
    pub fn is_entry(&self) -> bool {
        self.kind == Some(FunctionKind::Entry)
    }
}
