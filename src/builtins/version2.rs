//! What OpenCL C 2.0 added. The table tells it of a builtin, and this file of a type.

use rustc_hash::FxHashSet;

use crate::ir::{Type, TypeKind};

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

/// The 2.0 feature that a value of this type needs. `generic_space` is `None` on targets that
/// number their address spaces differently.
pub fn version2_type(ty: Type, generic_space: Option<u32>) -> Option<Feature> {
    find_feature(ty, generic_space, &mut FxHashSet::default())
}

const READ_WRITE: u32 = rspirv::spirv::AccessQualifier::ReadWrite as u32;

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
            // The seventh number is the access qualifier.
            "spirv.Image" if ints.get(6) == Some(&READ_WRITE) => Some(Feature::ReadWriteImages),
            _ => None,
        },
        _ => {
            let (fields, _) = ty.struct_body()?;
            if !seen.insert(ty) {
                return None;
            }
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
