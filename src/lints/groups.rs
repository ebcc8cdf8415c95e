//! The builtins that tell work-items apart, and those that make them wait for each other.

use serde::{Deserialize, Serialize};

use crate::builtins::{self, Builtin};
use crate::ir::Symbol;

/// The work-items that must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scope {
    WorkGroup,
    SubGroup,
}

impl Scope {
    pub const BOTH: [Scope; 2] = [Scope::WorkGroup, Scope::SubGroup];

    pub fn name(self) -> &'static str {
        match self {
            Scope::WorkGroup => "work-group",
            Scope::SubGroup => "sub-group",
        }
    }
}

/// How the result of a builtin differs between the work-items of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variance {
    /// It does not, or is not known to.
    Uniform,
    /// As its arguments do.
    OfArguments,
    /// As the ids that it is made of do.
    Id,
    Always,
}

/// Whether a function is a builtin even in a module that has a library's body for it.
pub fn is_reserved(symbol: Symbol) -> bool {
    const NAMES: &str = "barrier work_group_barrier sub_group_barrier get_local_id get_global_id \
        get_group_id get_local_size";
    builtins::split_mangled(symbol.as_str()).is_some_and(|(name, _)| is_among(NAMES, name))
}

/// The work-items that must all reach a call of this builtin. `first` is its first argument.
pub fn collective(symbol: Symbol, first: Option<u64>) -> Option<Scope> {
    const WORK_GROUP: &str = "barrier __syncthreads wait_group_events __builtin_IB_thread_group_barrier \
        llvm.amdgcn.s.barrier llvm.nvvm.barrier0 llvm.nvvm.barrier.cta.sync.aligned.all";
    const OPERATIONS: &str = "barrier all any broadcast";
    const FAMILIES: [&str; 6] =
        ["reduce_", "scan_", "reserve_", "commit_", "block_read", "block_write"];
    let name = builtins::base_name(symbol.as_str());
    if is_among(WORK_GROUP, name) || name.starts_with("async_work_group_") {
        return Some(Scope::WorkGroup);
    }
    if name == "__spirv_ControlBarrier" {
        return [(2, Scope::WorkGroup), (3, Scope::SubGroup)]
            .into_iter()
            .find(|s| Some(s.0) == first)
            .map(|s| s.1);
    }
    // The ballots, shuffles and `non_uniform` functions work on whichever work-items get there.
    let (scope, operation) = group_operation(name)?;
    (is_among(OPERATIONS, operation) || FAMILIES.iter().any(|family| operation.starts_with(family)))
        .then_some(scope)
}

pub fn variance(symbol: Symbol, scope: Scope) -> Variance {
    let name = builtins::base_name(symbol.as_str());
    match name {
        "get_local_id"
        | "get_global_id"
        | "get_local_linear_id"
        | "get_global_linear_id"
        | "get_sub_group_local_id"
        | "get_sub_group_id" => return Variance::Id,
        "__builtin_IB_get_local_id_x"
        | "llvm.amdgcn.workitem.id.x"
        | "llvm.nvvm.read.ptx.sreg.tid.x" => {
            return Variance::Always;
        }
        _ => {}
    }
    if let Some((group, operation)) = group_operation(name) {
        let is_shared = is_among("all any broadcast broadcast_first ballot", operation)
            || operation.starts_with("reduce_");
        return match () {
            () if operation.starts_with("scan_") || operation == "elect" => Variance::Always,
            () if is_shared && group == Scope::SubGroup && scope == Scope::WorkGroup => {
                Variance::OfArguments
            }
            () => Variance::Uniform,
        };
    }
    if let Some(operation) = name.strip_prefix("atomic_").or(name.strip_prefix("atom_")) {
        return if operation.starts_with("load") {
            Variance::OfArguments
        } else {
            Variance::Always
        };
    }
    match builtins::builtin(symbol.as_str()) {
        Some(Builtin::Pure | Builtin::Loads | Builtin::ReadsImage | Builtin::Stores) => {
            Variance::OfArguments
        }
        _ if name.starts_with("llvm.")
            && !name.starts_with("llvm.amdgcn.")
            && !name.starts_with("llvm.nvvm.") =>
        {
            Variance::OfArguments
        }
        _ => Variance::Uniform,
    }
}

/// Whether each lane of a builtin's result depends only on the same lane of its vectors.
pub fn is_lanewise(symbol: Symbol) -> bool {
    let name = builtins::base_name(symbol.as_str());
    builtins::builtin(symbol.as_str()) == Some(Builtin::Pure)
        && !is_among("shuffle shuffle2 cross normalize fast_normalize", name)
}

/// Whether an atomic only loads if its operand is 0.
pub fn is_load_with_zero(symbol: Symbol) -> bool {
    let name = builtins::base_name(symbol.as_str()).trim_end_matches("_explicit");
    name.starts_with("atom") && ["_add", "_sub", "_or", "_xor"].iter().any(|op| name.ends_with(op))
}

/// The scope of `work_group_NAME` or `sub_group_NAME`, and that name.
fn group_operation(name: &str) -> Option<(Scope, &str)> {
    let name = name.strip_prefix("intel_").or(name.strip_prefix("__")).unwrap_or(name);
    let of = |prefix, scope| Some((scope, name.strip_prefix(prefix)?));
    of("work_group_", Scope::WorkGroup).or(of("sub_group_", Scope::SubGroup))
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|each| each == name)
}
