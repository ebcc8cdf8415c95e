//! Every pass, once.

use super::Pass;

pub static PASSES: &[Pass] = &[];

/// The pass with that name or alias.
pub fn find(name: &str) -> Option<&'static Pass> {
    PASSES.iter().find(|pass| pass.name == name || pass.aliases.contains(&name))
}
