//! The string of `target datalayout`.

use crate::back::llvm::syntax::Syntax;

/// LLVM 22 lets an address space have flags and a name: `pu7(name):64:64`. Either flag makes its
/// pointers non-integral, which `ni` says for older versions.
pub fn restate(text: &str, syntax: Syntax) -> String {
    if !syntax.is_before(22) {
        return text.to_owned();
    }
    let mut specs = Vec::new();
    for spec in text.split('-') {
        let Some((head, sizes)) = spec.strip_prefix('p').and_then(|rest| rest.split_once(':'))
        else {
            specs.push(spec.to_owned());
            continue;
        };
        let unflagged = head.trim_start_matches(['u', 'e']);
        let space = unflagged.split('(').next().unwrap_or_default();
        specs.push(format!("p{space}:{sizes}"));
        if unflagged != head {
            specs.push(format!("ni:{space}"));
        }
    }
    specs.join("-")
}
