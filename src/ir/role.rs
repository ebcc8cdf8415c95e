//! What a module's Intel metadata says about one function.

/// Decoded from `!igc.functions`, `!IGCMetadata` and the phase markers when the module is read,
/// and encoded again when it is printed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Role {}
