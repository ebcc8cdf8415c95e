//! Kernels whose variables do not fit the device's constant memory.
//!
//! Drivers put all the variables that a kernel reaches in one buffer. Strings and the initialisers
//! of private arrays are not counted, as they often end up in the code.

use rustc_hash::FxHashSet;

use super::{DeviceCheck, PAST_LIMIT};
use crate::builtins::source_name;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Linkage, SpaceKind, Symbol};

struct ConstantVariable {
    name: Symbol,
    /// Among the references.
    node: usize,
    size: u64,
}

pub fn check(check: &mut DeviceCheck) {
    let Some(limit) = check.device.max_constant_buffer_size() else { return };
    let variables = reached_variables(check);
    // Few modules have so much that each kernel needs a search of its own.
    if total_size(&variables) <= limit {
        return;
    }
    let mut blamed = FxHashSet::default();
    for kernel in check.kernels() {
        let is_reached = check.references.reached_from(check.references.node_of(kernel.name));
        let own = || variables.iter().filter(|variable| is_reached[variable.node]);
        let total = total_size(own());
        let Some(largest) = own().max_by_key(|variable| variable.size) else { continue };
        // One table that many kernels share is one mistake.
        if total <= limit || !blamed.insert(largest.name) {
            continue;
        }
        let (name, device) = (source_name(kernel.name), check.device_in_words());
        let message = format!(
            "the kernel `{name}` needs {total} bytes of constant memory, but {device} allows {limit}"
        );
        let error = Diagnostic::error(PAST_LIMIT, check.place_of_variable(largest.name), message)
            .related(Place::Global(kernel.name), "the kernel")
            .note(format!("`{}` takes {} bytes", largest.name, largest.size))
            .help("pass large tables as `global const` arguments");
        check.errors.push(error);
    }
}

fn reached_variables(check: &DeviceCheck) -> Vec<ConstantVariable> {
    let module = check.module;
    let mut variables = Vec::new();
    for (bound, node) in module.variables.iter().zip(module.functions.len()..) {
        let variable = &bound.item;
        if check.is_reached[node]
            && module.target.spaces().is(variable.placement.address_space, SpaceKind::Constant)
            && variable.placement.linkage != Linkage::Private
            && !variable.is_alias()
            && let Some(size) = module.target.layout.alloc_size(variable.ty)
        {
            variables.push(ConstantVariable { name: variable.name, node, size });
        }
    }
    variables
}

fn total_size<'a>(variables: impl IntoIterator<Item = &'a ConstantVariable>) -> u64 {
    variables.into_iter().map(|variable| variable.size).fold(0, u64::saturating_add)
}
