//! The scope and the semantics of an atomic, a barrier or a fence.
//!
//! A stronger order, a wider scope and more memory are always right. So an argument that is not
//! constant becomes the most that the device has, as some consumers take only constants. An OpenCL
//! 1.2 environment has one form of each instruction:
//!
//! | Instruction | Scope | Order |
//! |--|--|--|
//! | An atomic | `Device` | `Relaxed` |
//! | A barrier or a fence | `Workgroup` | `SequentiallyConsistent` |

use rspirv::spirv::MemorySemantics;

use crate::back::spirv::body::Body;
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::ordering::*;
use crate::device::Device;
use crate::ir::Type;

const ACQ_REL_FEATURE: &str = "__opencl_c_atomic_order_acq_rel";
const SEQ_CST_FEATURE: &str = "__opencl_c_atomic_order_seq_cst";
const DEVICE_FEATURE: &str = "__opencl_c_atomic_scope_device";
const ALL_DEVICES_FEATURE: &str = "__opencl_c_atomic_scope_all_devices";

/// Whether the device's environment is that of OpenCL 1.2.
pub fn is_opencl1(device: &Device) -> bool {
    device.opencl_version().is_some_and(|version| version < (2, 0))
}

/// The scope of the atomics of OpenCL 1.x. Later versions promise only the work-group for them, but
/// programs count on the whole device, as 1.x promised.
pub fn legacy_atomic_scope(device: &Device) -> u64 {
    if is_opencl1(device) || device.has_feature(DEVICE_FEATURE) { DEVICE } else { WORK_GROUP }
}

/// The scope of `mem_fence` and its kin. Code that was lowered to them may count on the device's own
/// reaching beyond the work-group.
pub fn legacy_fence_scope(device: &Device) -> u64 {
    if device.has_device_fences() && !is_opencl1(device) {
        legacy_atomic_scope(device)
    } else {
        WORK_GROUP
    }
}

/// The order that the device has for an atomic that is given `order`, or any order if `None`.
pub fn atomic_order(device: &Device, order: Option<u64>) -> Result<u64> {
    let has = |feature| !is_opencl1(device) && device.has_feature(feature);
    match order {
        Some(RELAXED) => Ok(RELAXED),
        Some(order @ (ACQUIRE | RELEASE | ACQ_REL)) if has(ACQ_REL_FEATURE) => Ok(order),
        _ if has(SEQ_CST_FEATURE) => Ok(SEQ_CST),
        Some(SEQ_CST) => Err(lacks("a sequentially consistent atomic", SEQ_CST_FEATURE)),
        Some(_) => Err(lacks("an atomic that acquires or releases", ACQ_REL_FEATURE)),
        None if has(ACQ_REL_FEATURE) => Ok(ACQ_REL),
        None => Ok(RELAXED),
    }
}

/// The same for a fence. Every device has those that acquire and release.
pub fn fence_order(device: &Device, order: Option<u64>) -> Result<u64> {
    match order {
        _ if is_opencl1(device) => Ok(SEQ_CST),
        Some(order @ (RELAXED | ACQUIRE | RELEASE | ACQ_REL)) => Ok(order),
        _ if device.has_feature(SEQ_CST_FEATURE) => Ok(SEQ_CST),
        Some(SEQ_CST) => Err(lacks("a sequentially consistent fence", SEQ_CST_FEATURE)),
        _ => Ok(ACQ_REL),
    }
}

/// The scope that the device has for an atomic that is given `scope`, or any scope if `None`.
pub fn atomic_scope(device: &Device, scope: Option<u64>) -> Result<u64> {
    if is_opencl1(device) { Ok(DEVICE) } else { version2_scope(device, scope, "an atomic") }
}

/// The same for a barrier or a fence with these flags.
pub fn fence_scope(device: &Device, scope: Option<u64>, flags: u64) -> Result<u64> {
    let is_wide = matches!(scope, Some(DEVICE | ALL_DEVICES));
    let is_only_local = flags & !LOCAL_FENCE == 0;
    match scope {
        Some(SUB_GROUP) if has_sub_groups(device) => Ok(SUB_GROUP),
        // Local memory ends with the work-group.
        _ if is_wide && is_only_local => Ok(WORK_GROUP),
        _ if is_wide && is_opencl1(device) => {
            Err(Refusal::new("SPIR-V for OpenCL 1.2 has no fence beyond the work-group"))
        }
        _ if is_opencl1(device) => Ok(WORK_GROUP),
        Some(WORK_ITEM) if flags == IMAGE_FENCE => Ok(WORK_ITEM),
        _ => version2_scope(device, scope, "a fence"),
    }
}

fn version2_scope(device: &Device, scope: Option<u64>, what: &str) -> Result<u64> {
    match scope {
        Some(SUB_GROUP) if has_sub_groups(device) => Ok(SUB_GROUP),
        Some(WORK_ITEM | SUB_GROUP | WORK_GROUP) => Ok(WORK_GROUP),
        Some(DEVICE) if device.has_feature(DEVICE_FEATURE) => Ok(DEVICE),
        _ if device.has_feature(ALL_DEVICES_FEATURE) => Ok(ALL_DEVICES),
        // Such a device shares no memory with others while a kernel runs.
        _ if device.has_feature(DEVICE_FEATURE) => Ok(DEVICE),
        Some(_) => Err(lacks(&format!("{what} beyond the work-group"), DEVICE_FEATURE)),
        None => Ok(WORK_GROUP),
    }
}

fn has_sub_groups(device: &Device) -> bool {
    device.has_feature("__opencl_c_subgroups")
        || device.has_extension("cl_khr_subgroups")
        || device.has_extension("cl_intel_subgroups")
}

/// The error for `what`, which needs a feature or an extension.
pub fn lacks(what: &str, feature: &str) -> Refusal {
    Refusal::new(format!("{what} needs `{feature}`, which the device lacks"))
}

/// The operand for one of OpenCL C's scopes, be it of memory or of execution.
pub fn scope_operand(body: &mut Body, scope: u64) -> Word {
    let row = SPIRV_SCOPES.iter().find(|&&(own, _)| own == scope);
    let &(_, spirv) = row.expect("the scope is one of OpenCL C's");
    body.int(Type::I32, spirv as i64).into()
}

/// The operand that gives an order to the memory that the fence flags name.
pub fn semantics_operand(body: &mut Body, order: u64, flags: u64) -> Word {
    let row = SPIRV_ORDERS.iter().find(|&&(own, _)| own == order);
    let &(_, mut semantics) = row.expect("the order is one of OpenCL C's");
    for (flag, memory) in SPIRV_FENCES {
        if flags & flag != 0 && semantics != MemorySemantics::RELAXED {
            semantics |= memory;
        }
    }
    body.int(Type::I32, semantics.bits().into()).into()
}
