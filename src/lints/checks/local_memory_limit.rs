//! `local-memory-limit`: a kernel whose `local` variables need more memory than the device has.
//!
//! The variables that a kernel reaches are laid out as `--reflect` reports them. The memory behind
//! `local` arguments is not counted, as only the host knows its size.

use super::Lint;
use crate::analysis::{Footprint, Footprints, is_in_local_memory};
use crate::builtins::source_name;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::lints::model::variable_name;
use crate::lints::module::LintedModule;

/// How many of the largest variables a warning names.
const MAX_NAMED: usize = 3;

pub fn check(linted: &LintedModule) -> Vec<Diagnostic> {
    let Some(limit) = linted.module.target.device.local_memory_size() else { return Vec::new() };
    // Few modules have enough for an exact count to be needed.
    if upper_bound(linted.module) <= limit {
        return Vec::new();
    }
    let footprints = Footprints::new(linted.module);
    let mut warnings = Vec::new();
    for kernel in linted.kernels().take_while(|_| !linted.budget.is_exhausted()) {
        let kernel = linted.calls[kernel].function.name;
        let Some(footprint) = footprints.of(kernel) else { continue };
        linted.budget.spend(footprint.search_steps);
        if let Ok(total) = footprint.local
            && total > limit
        {
            let name = source_name(kernel);
            let message = format!(
                "the kernel `{name}` needs {total} bytes of local memory, but the limit is {limit}"
            );
            let warning =
                Diagnostic::warning(Lint::LocalMemoryLimit.code(), Place::Global(kernel), message);
            warnings.push(with_advice(warning, footprint, &linted.module.target.layout));
        }
    }
    warnings
}

/// What all local variables of the module need together, with the most padding.
fn upper_bound(module: &Module) -> u64 {
    let layout = &module.target.layout;
    let mut total = 0u64;
    for variable in module.variables.iter().map(|bound| &*bound.item) {
        if is_in_local_memory(variable, &module.target) {
            let size = layout.alloc_size(variable.ty).unwrap_or(0);
            let padding = variable.placement.align().or(layout.align(variable.ty)).unwrap_or(0);
            total = total.saturating_add(size).saturating_add(padding);
        }
    }
    total
}

fn with_advice(mut warning: Diagnostic, footprint: Footprint, layout: &DataLayout) -> Diagnostic {
    let size = |variable: &Variable| layout.alloc_size(variable.ty).unwrap_or(0);
    let mut variables: Vec<_> = footprint.local_variables.iter().map(|it| it.variable).collect();
    variables.sort_by_cached_key(|variable| std::cmp::Reverse(size(variable)));
    for variable in variables.into_iter().take(MAX_NAMED) {
        if let Some(name) = variable_name(variable.name) {
            warning = warning.note(format!("`{name}` takes {} bytes", size(variable)));
        }
    }
    warning.help("if the device has more, say so with `--local-memory-limit`")
}
