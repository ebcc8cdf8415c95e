//! The builtins and types that OpenCL C 2.0 added.

use rustc_hash::FxHashSet;

use super::{Builtin, builtin, split_mangled};
use crate::ir::{Type, TypeKind};

/// The address space of generic pointers in SPIR.
pub const GENERIC_SPACE: u32 = 4;

/// The address spaces that 1.2 has, with their numbers in SPIR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    Private = 0,
    Global = 1,
    Constant = 2,
    Local = 3,
}

impl Space {
    pub const ALL: [Space; 4] = [Space::Private, Space::Global, Space::Constant, Space::Local];

    /// The space of a pointer type.
    pub fn of(ty: Type) -> Option<Space> {
        Space::ALL.get(ty.address_space()? as usize).copied()
    }

    pub fn keyword(self) -> &'static str {
        ["private", "global", "constant", "local"][self as usize]
    }
}

/// Whether this is a builtin of 1.2 that later versions give a generic pointer.
pub fn has_generic_overload(symbol: &str) -> bool {
    matches!(builtin(symbol), Some(Builtin::Loads | Builtin::Stores))
        || split_mangled(symbol).is_some_and(|(name, _)| name == "wait_group_events")
}

/// A part of OpenCL C 2.0 that 1.2 lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Fence,
    Atomics,
    WorkGroupBarrier,
    EnqueuedLocalSize,
    LinearIds,
    Ctz,
    Collectives,
    SubGroups,
    Pipes,
    DeviceEnqueue,
    GenericPointers,
    ReadWriteImages,
}

/// The 2.0 builtin that a declaration stands for, by the name that the source gives it.
pub fn version2_builtin(symbol: &str) -> Option<(&str, Feature)> {
    match split_mangled(symbol) {
        Some((name, _)) => Some((name, overloaded(name)?)),
        None => built_into_clang(symbol.strip_prefix("__")?),
    }
}

fn overloaded(name: &str) -> Option<Feature> {
    let starts = |name: &str, prefixes: &[&str]| prefixes.iter().any(|p| name.starts_with(p));
    Some(match name {
        "atomic_work_item_fence" => Feature::Fence,
        "work_group_barrier" => Feature::WorkGroupBarrier,
        "get_enqueued_local_size" => Feature::EnqueuedLocalSize,
        "get_global_linear_id" | "get_local_linear_id" => Feature::LinearIds,
        "ctz" => Feature::Ctz,
        "get_fence" | "to_global" | "to_local" | "to_private" => Feature::GenericPointers,
        "is_valid_reserve_id" => Feature::Pipes,
        "get_num_sub_groups" | "get_enqueued_num_sub_groups" => Feature::SubGroups,
        "get_max_sub_group_size" => Feature::SubGroups,
        "enqueue_marker" | "get_default_queue" | "ndrange_1D" | "ndrange_2D" | "ndrange_3D" => {
            Feature::DeviceEnqueue
        }
        "retain_event" | "release_event" | "create_user_event" | "is_valid_event" => {
            Feature::DeviceEnqueue
        }
        "set_user_event_status" | "capture_event_profiling_info" => Feature::DeviceEnqueue,
        _ if starts(name, &["sub_group_", "get_sub_group_"]) => Feature::SubGroups,
        _ => match name.strip_prefix("atomic_") {
            Some(operation) => {
                let operation = operation.strip_suffix("_explicit").unwrap_or(operation);
                let is_atomic = matches!(operation, "init" | "load" | "store" | "exchange")
                    || starts(operation, &["fetch_", "flag_", "compare_exchange_"]);
                is_atomic.then_some(Feature::Atomics)?
            }
            None => {
                let operation = name.strip_prefix("work_group_")?;
                let is_collective = matches!(operation, "all" | "any" | "broadcast")
                    || starts(operation, &["reduce_", "scan_"]);
                is_collective.then_some(Feature::Collectives)?
            }
        },
    })
}

/// The functions that clang calls for the builtins that it implements itself, without their `__`.
fn built_into_clang(symbol: &str) -> Option<(&str, Feature)> {
    if matches!(symbol, "to_global" | "to_local" | "to_private") {
        return Some((symbol, Feature::GenericPointers));
    }
    if symbol.starts_with("enqueue_kernel_") {
        return Some(("enqueue_kernel", Feature::DeviceEnqueue));
    }
    if symbol.starts_with("get_kernel_") {
        return Some((symbol.strip_suffix("_impl")?, Feature::DeviceEnqueue));
    }
    if symbol.starts_with("opencl_atomic_") {
        let sized = symbol["opencl_".len()..].trim_end_matches(|c: char| c.is_ascii_digit());
        return Some((sized.trim_end_matches('_'), Feature::Atomics));
    }
    let suffixes = ["_2", "_4", "_ro", "_wo"];
    let name = suffixes.iter().find_map(|suffix| symbol.strip_suffix(suffix)).unwrap_or(symbol);
    let strip = |name: &'_ str, prefixes: [&str; 2]| {
        prefixes.iter().find(|prefix| name.starts_with(**prefix)).map_or(0, |prefix| prefix.len())
    };
    let step = &name[strip(name, ["work_group_", "sub_group_"])..];
    let is_pipe =
        matches!(&step[strip(step, ["reserve_", "commit_"])..], "read_pipe" | "write_pipe")
            || matches!(name, "get_pipe_num_packets" | "get_pipe_max_packets");
    is_pipe.then_some((name, Feature::Pipes))
}

/// The 2.0 feature that a value of this type needs. `generic_space` is `None` on targets that
/// number their address spaces differently.
pub fn version2_type(ty: Type, generic_space: Option<u32>) -> Option<Feature> {
    find_feature(ty, generic_space, &mut FxHashSet::default())
}

/// `seen` keeps a struct that many others hold from being searched for each of them.
fn find_feature(
    ty: Type,
    generic_space: Option<u32>,
    seen: &mut FxHashSet<Type>,
) -> Option<Feature> {
    match ty.kind() {
        TypeKind::Pointer { space, .. } if Some(space) == generic_space => {
            Some(Feature::GenericPointers)
        }
        TypeKind::Pointer { pointee, .. } => match pointee?.kind() {
            // Fields are not followed from here, as they may lead back to this pointer.
            TypeKind::Named { stem, .. } => opaque_type(stem.as_str().strip_prefix("opencl.")?),
            _ => find_feature(pointee?, generic_space, seen),
        },
        TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => {
            find_feature(element, generic_space, seen)
        }
        TypeKind::Target { name, ints, .. } => match name.as_str() {
            "spirv.Pipe" | "spirv.ReserveId" => Some(Feature::Pipes),
            "spirv.Queue" | "spirv.DeviceEvent" => Some(Feature::DeviceEnqueue),
            "spirv.Image" if ints.get(6) == Some(&2) => Some(Feature::ReadWriteImages),
            _ => None,
        },
        _ => {
            let (fields, _) = ty.struct_body().filter(|_| seen.insert(ty))?;
            fields.iter().find_map(|&field| find_feature(field, generic_space, seen))
        }
    }
}

fn opaque_type(name: &str) -> Option<Feature> {
    match name {
        "pipe_t" | "pipe_ro_t" | "pipe_wo_t" | "reserve_id_t" => Some(Feature::Pipes),
        "queue_t" | "clk_event_t" => Some(Feature::DeviceEnqueue),
        _ => name.ends_with("_rw_t").then_some(Feature::ReadWriteImages),
    }
}
