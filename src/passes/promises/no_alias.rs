//! `--assume-no-alias`: a kernel's buffers get `noalias`, as `restrict` would give them.
//!
//! That attribute says more than the promise does. LLVM takes it to mean that no call changes the
//! buffer, not even a barrier behind which another work-item has written it. So in a kernel whose
//! work-items may hand each other data in global memory, only `constant` buffers get it, and arguments in
//! local memory never do.

use super::{Kernel, function_mut};
use crate::analysis::{References, reachable};
use crate::builtins::{self, Dialect, MemoryUse, Operation};
use crate::ir::*;

/// `CLK_LOCAL_MEM_FENCE`
const LOCAL_FENCE: u64 = 1;

pub(super) fn mark(kernel: &Kernel, input: &Module, references: &References, output: &mut Module) {
    let shares_buffers = may_order_global_memory(kernel, input, references);
    let is_constant = |position: usize| {
        let space = kernel.function.signature.params()[position].address_space();
        space.is_some_and(|space| input.target.spaces().is_never_written(space))
    };
    let positions = 0..kernel.function.signature.params().len();
    let marked: Vec<usize> = positions
        .filter(|&it| is_buffer(kernel, it, &input.target) && (!shares_buffers || is_constant(it)))
        .collect();
    for &index in kernel.launched.iter().filter(|_| !marked.is_empty()) {
        let function = function_mut(output, index);
        let mut signature = function.signature.data();
        for &position in &marked {
            let attributes = &mut signature.param_attributes[position];
            *attributes = attributes.with(Attribute::flag("noalias"));
        }
        function.signature = signature.intern();
    }
}

fn is_buffer(kernel: &Kernel, position: usize, target: &Target) -> bool {
    let signature = kernel.function.signature;
    let Some(space) = signature.params()[position].address_space() else { return false };
    let attributes = signature.param_attributes[position];
    // Older dialects pass images and other handles as pointers too.
    let source_type = kernel.properties.text("kernel_arg_base_type", position);
    source_type.is_none_or(|name| name.ends_with('*'))
        && !target.spaces().is(space, SpaceKind::Local)
        && !attributes.has("byval")
        && !attributes.has("byref")
}

fn may_order_global_memory(kernel: &Kernel, module: &Module, references: &References) -> bool {
    // A library's builtin is judged by its name, where it is called.
    let own_code =
        |node: usize| module.functions.get(node).filter(|it| it.item.name.builtin().is_none());
    let is_reached = reachable(references.node_count(), [kernel.index], |node| {
        let is_builtin = node < module.functions.len() && own_code(node).is_none();
        references.referenced_by(node).filter(move |_| !is_builtin)
    });
    let reached = (0..module.functions.len()).filter(|&node| is_reached[node]).filter_map(own_code);
    reached.map(|bound| &*bound.item).any(|function| {
        // A function that is defined elsewhere may do anything.
        let is_unknown = !function.is_definition() && !function.name.is_llvm_reserved();
        is_unknown || function.inst_ids().any(|inst| orders_global_memory(function, inst))
    })
}

fn orders_global_memory(function: &Function, inst: InstId) -> bool {
    match function[inst].op {
        Op::Fence(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => return true,
        Op::Load(access) | Op::Store(access) => return access.ordering.is_some(),
        op if op.signature().is_none() => return false,
        _ => {}
    }
    // Inline assembly may be a barrier.
    let Some(callee) = function.callee(inst) else { return true };
    let Some(builtin) = callee.builtin() else { return builtins::may_synchronize(callee) };
    if builtin.operation() == Operation::Barrier && builtin.dialect() == Dialect::OpenCl {
        let flags = function.arguments(inst).first().and_then(|&flags| function.as_int(flags));
        return flags != Some(LOCAL_FENCE);
    }
    builtins::may_synchronize(callee)
        || builtin.convergence() == builtins::Convergence::Unknown
        || matches!(builtin.memory_use(), MemoryUse::Shared | MemoryUse::Atomic(_))
}
