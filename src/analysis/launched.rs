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
    // `llvm.used` and its like keep a kernel for the host, but a body for the kernels of other modules.
    let is_code = |&user: &usize| {
        let variable = user.checked_sub(module.functions.len());
        variable.is_none_or(|index| !module.variables[index].item.name.is_llvm_reserved())
    };
    let mut launched = SmallVec::new();
    if references.users_of(kernel).any(|user| is_code(&user)) {
        return launched;
    }
    launched.push(kernel);
    let name = module.functions[kernel].item.name;
    if let Some(body) = references.node_of(Symbol::new(&format!("{KERNEL_BODY}{name}")))
        && module.functions.get(body).is_some_and(|body| body.item.is_definition())
        && references.users_of(body).eq([kernel])
    {
        launched.push(body);
    }
    launched
}
