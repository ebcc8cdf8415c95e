//! Fence flags, memory orders and memory scopes, as clang numbers them, and what stands for each in
//! SPIR-V and in LLVM's atomic instructions.

use rspirv::spirv::{MemorySemantics, Scope as SpirvScope};

use super::Operation;
use crate::ir::{Ordering, RmwOp, SyncScope};

pub const LOCAL_FENCE: u64 = 1;
pub const GLOBAL_FENCE: u64 = 2;
pub const IMAGE_FENCE: u64 = 4;

pub const RELAXED: u64 = 0;
pub const ACQUIRE: u64 = 2;
pub const RELEASE: u64 = 3;
pub const ACQ_REL: u64 = 4;
pub const SEQ_CST: u64 = 5;

pub const WORK_ITEM: u64 = 0;
pub const WORK_GROUP: u64 = 1;
pub const DEVICE: u64 = 2;
pub const ALL_DEVICES: u64 = 3;
pub const SUB_GROUP: u64 = 4;

/// Each fence flag, and the memory that it names in SPIR-V.
pub const SPIRV_FENCES: [(u64, MemorySemantics); 3] = [
    (LOCAL_FENCE, MemorySemantics::WORKGROUP_MEMORY),
    (GLOBAL_FENCE, MemorySemantics::CROSS_WORKGROUP_MEMORY),
    (IMAGE_FENCE, MemorySemantics::IMAGE_MEMORY),
];

/// From `CLK_LOCAL_MEM_FENCE` and `CLK_GLOBAL_MEM_FENCE` to their bits in SPIR-V.
pub const SPIRV_FENCE_SHIFT: u32 = MemorySemantics::WORKGROUP_MEMORY.bits().ilog2();

/// From the weakest order to the strongest.
pub const SPIRV_ORDERS: [(u64, MemorySemantics); 5] = [
    (RELAXED, MemorySemantics::RELAXED),
    (ACQUIRE, MemorySemantics::ACQUIRE),
    (RELEASE, MemorySemantics::RELEASE),
    (ACQ_REL, MemorySemantics::ACQUIRE_RELEASE),
    (SEQ_CST, MemorySemantics::SEQUENTIALLY_CONSISTENT),
];

/// From the narrowest scope to the widest.
pub const SPIRV_SCOPES: [(u64, SpirvScope); 5] = [
    (WORK_ITEM, SpirvScope::Invocation),
    (SUB_GROUP, SpirvScope::Subgroup),
    (WORK_GROUP, SpirvScope::Workgroup),
    (DEVICE, SpirvScope::Device),
    (ALL_DEVICES, SpirvScope::CrossDevice),
];

/// The memory order of one of LLVM's atomic instructions.
pub fn order_of_instruction(ordering: Ordering) -> u64 {
    match ordering {
        Ordering::Unordered | Ordering::Monotonic => RELAXED,
        Ordering::Acquire => ACQUIRE,
        Ordering::Release => RELEASE,
        Ordering::AcqRel => ACQ_REL,
        Ordering::SeqCst => SEQ_CST,
    }
}

/// The memory scope that one of LLVM's atomic instructions names, by SPIR's word for it or
/// AMDGPU's. `None` if it names none, or one that is unknown: that is the whole system.
pub fn scope_of_instruction(scope: SyncScope) -> Option<u64> {
    match scope.name()?.as_str() {
        "singlethread" => Some(WORK_ITEM),
        "subgroup" | "wavefront" => Some(SUB_GROUP),
        "workgroup" => Some(WORK_GROUP),
        "device" | "agent" => Some(DEVICE),
        _ => None,
    }
}

/// The builtin that does what an `atomicrmw` does, if there is one. Its overload has the sign.
pub fn operation_of_update(update: RmwOp) -> Option<Operation> {
    Some(match update {
        RmwOp::Xchg => Operation::AtomicExchange,
        RmwOp::Add | RmwOp::FAdd => Operation::AtomicAdd,
        RmwOp::Sub | RmwOp::FSub => Operation::AtomicSub,
        RmwOp::And => Operation::AtomicAnd,
        RmwOp::Or => Operation::AtomicOr,
        RmwOp::Xor => Operation::AtomicXor,
        RmwOp::Min | RmwOp::UMin | RmwOp::FMin => Operation::AtomicMin,
        RmwOp::Max | RmwOp::UMax | RmwOp::FMax => Operation::AtomicMax,
        _ => return None,
    })
}
