//! Which functions run only as the host launches one kernel, so that what holds of its launches
//! holds in them.

use smallvec::SmallVec;

use super::References;
use crate::builtins::KERNEL_BODY;
use crate::ir::{Module, Symbol};

/// The kernel with that index, and the body that clang 22 splits off it, as far as no other code
/// refers to them.
pub fn only_launched(
    module: &Module,
    references: &References,
    kernel: usize,
) -> SmallVec<[usize; 2]> {
    let mut launched = SmallVec::new();
    if user_of_kernel(module, references, kernel).is_some() {
        return launched;
    }
    launched.push(kernel);
    let body = body_of(module, references, kernel);
    launched.extend(body.filter(|&body| references.users_of(body).eq([kernel])));
    launched
}

/// A global that keeps the kernel with that index, or its body, from being [only launched](only_launched).
pub fn other_user(module: &Module, references: &References, kernel: usize) -> Option<Symbol> {
    let of_body =
        || references.users_of(body_of(module, references, kernel)?).find(|&user| user != kernel);
    user_of_kernel(module, references, kernel).or_else(of_body).map(|user| name_of(module, user))
}

/// `llvm.used` and its like keep a kernel for the host, but a body for the kernels of other modules.
fn user_of_kernel(module: &Module, references: &References, kernel: usize) -> Option<usize> {
    references.users_of(kernel).find(|&user| !name_of(module, user).is_llvm_reserved())
}

fn body_of(module: &Module, references: &References, kernel: usize) -> Option<usize> {
    let name = name_of(module, kernel);
    let body = references.node_of(Symbol::new(&format!("{KERNEL_BODY}{name}")))?;
    module.functions.get(body)?.item.is_definition().then_some(body)
}

fn name_of(module: &Module, node: usize) -> Symbol {
    match node.checked_sub(module.functions.len()) {
        Some(variable) => module.variables[variable].item.name,
        None => module.functions[node].item.name,
    }
}
