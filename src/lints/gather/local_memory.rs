//! `local-memory-limit`

use petgraph::graph::NodeIndex;

use super::Calls;
use crate::analysis::{Footprints, LOCAL_SPACE};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::lints::objects::variable_name;
use crate::lints::{Lint, source_name};

impl Calls<'_> {
    pub(super) fn local_memory(&self, module: &Module, limit: u64) -> Vec<Diagnostic> {
        const MAX_LISTED: usize = 3;
        let layout = &module.target.layout;
        let size = |variable: &Variable| layout.alloc_size(variable.ty).unwrap_or(0);
        // Few modules have enough for an exact count to be needed.
        let locals = module
            .variables
            .iter()
            .map(|v| &*v.item)
            .filter(|v| v.placement.address_space == LOCAL_SPACE);
        let padding = |v: &Variable| v.placement.align().or(layout.align(v.ty)).unwrap_or(0);
        if locals.fold(0u64, |sum, v| sum.saturating_add(size(v)).saturating_add(padding(v)))
            <= limit
        {
            return Vec::new();
        }
        let footprints = Footprints::new(module);
        let report = |reached: &Vec<NodeIndex>| {
            let kernel = self.graph[reached[0]].function.name;
            let mut footprint = footprints.of(kernel)?;
            let total = footprint.local.ok().filter(|&total| total > limit)?;
            let message = format!(
                "the kernel `{}` needs {total} bytes of local memory, but the limit is {limit}",
                source_name(kernel)
            );
            let mut warning =
                Diagnostic::warning(Lint::LocalMemoryLimit.code(), Place::Global(kernel), message);
            footprint.local_variables.sort_by_key(|entry| std::cmp::Reverse(size(entry.0)));
            for (variable, _) in footprint.local_variables.iter().take(MAX_LISTED) {
                if let Some(name) = variable_name(variable.name) {
                    warning = warning.note(format!("`{name}` takes {} bytes", size(variable)));
                }
            }
            Some(warning.help("if the device has more, say so with `--local-memory-limit`"))
        };
        self.kernels.iter().filter_map(report).collect()
    }
}
