//! Work-item functions: a work-item's place in the launch, and the launch's shape.

use super::*;
use crate::builtins::QueryResult::{self, Mask, PerDimension, Size, Uint};

const POSITIONS: QueryResult = PerDimension { beyond: 0 };
const COUNTS: QueryResult = PerDimension { beyond: 1 };

rows! {
    WorkDim: query(OfArguments, &[
        opencl("get_work_dim", "uint ()"),
        runtime("get_work_dim"), intel("__builtin_IB_get_work_dim"),
    ]).variable(BuiltIn::WorkDim, Uint),
    GlobalSize: query(OfArguments, &[
        opencl("get_global_size", BY_DIMENSION),
        runtime("get_global_size"), intel("__builtin_IB_get_global_size"),
    ]).variable(BuiltIn::GlobalSize, COUNTS),
    GlobalId: query(PerWorkItem, &[opencl("get_global_id", BY_DIMENSION), runtime("get_global_id")])
        .variable(BuiltIn::GlobalInvocationId, POSITIONS),
    LocalSize: query(OfArguments, &[
        opencl("get_local_size", BY_DIMENSION),
        runtime("get_local_size"), intel("__builtin_IB_get_local_size"),
        llvm("nvvm.read.ptx.sreg.ntid.{axis}"),
    ]).variable(BuiltIn::WorkgroupSize, COUNTS),
    EnqueuedLocalSize: query(OfArguments, &[
        opencl("get_enqueued_local_size", BY_DIMENSION).needs(Feature::EnqueuedLocalSize),
        intel("__builtin_IB_get_enqueued_local_size"),
    ]).variable(BuiltIn::EnqueuedWorkgroupSize, COUNTS),
    LocalId: query(PerWorkItem, &[
        opencl("get_local_id", BY_DIMENSION),
        runtime("get_local_id"), intel("__builtin_IB_get_local_id_{axis}"),
        llvm("nvvm.read.ptx.sreg.tid.{axis}"), llvm("amdgcn.workitem.id.{axis}"),
    ]).variable(BuiltIn::LocalInvocationId, POSITIONS),
    NumGroups: query(OfArguments, &[
        opencl("get_num_groups", BY_DIMENSION),
        runtime("get_num_groups"), intel("__builtin_IB_get_num_groups"),
        llvm("nvvm.read.ptx.sreg.nctaid.{axis}"),
    ]).variable(BuiltIn::NumWorkgroups, COUNTS),
    GroupId: query(OfArguments, &[
        opencl("get_group_id", BY_DIMENSION),
        runtime("get_group_id"), intel("__builtin_IB_get_group_id"),
        llvm("nvvm.read.ptx.sreg.ctaid.{axis}"), llvm("amdgcn.workgroup.id.{axis}"),
    ]).variable(BuiltIn::WorkgroupId, POSITIONS),
    GlobalOffset: query(OfArguments, &[
        opencl("get_global_offset", BY_DIMENSION).since(1, 1),
        runtime("get_global_offset"), intel("__builtin_IB_get_global_offset"),
    ]).variable(BuiltIn::GlobalOffset, POSITIONS),
    GlobalLinearId: query(PerWorkItem, &[
        opencl("get_global_linear_id", "size_t ()").needs(Feature::LinearIds),
    ]).variable(BuiltIn::GlobalLinearId, Size),
    LocalLinearId: query(PerWorkItem, &[
        opencl("get_local_linear_id", "size_t ()").needs(Feature::LinearIds),
    ]).variable(BuiltIn::LocalInvocationIndex, Size),
    SubGroupSize: query(PerSubGroup, &[
        opencl("get_sub_group_size", "uint ()").sub_groups(SUB_GROUPS),
    ]).variable(BuiltIn::SubgroupSize, Uint),
    MaxSubGroupSize: query(OfArguments, &[
        opencl("get_max_sub_group_size", "uint ()").sub_groups(SUB_GROUPS),
        llvm("nvvm.read.ptx.sreg.warpsize"), llvm("amdgcn.wavefrontsize"),
    ]).variable(BuiltIn::SubgroupMaxSize, Uint),
    NumSubGroups: query(OfArguments, &[
        opencl("get_num_sub_groups", "uint ()").sub_groups(SUB_GROUPS),
    ]).variable(BuiltIn::NumSubgroups, Uint),
    EnqueuedNumSubGroups: query(OfArguments, &[
        opencl("get_enqueued_num_sub_groups", "uint ()").sub_groups(SUB_GROUPS),
    ]).variable(BuiltIn::NumEnqueuedSubgroups, Uint),
    SubGroupId: query(PerSubGroup, &[opencl("get_sub_group_id", "uint ()").sub_groups(SUB_GROUPS)])
        .variable(BuiltIn::SubgroupId, Uint),
    SubGroupLocalId: query(PerWorkItem, &[
        opencl("get_sub_group_local_id", "uint ()").sub_groups(SUB_GROUPS),
        llvm("nvvm.read.ptx.sreg.laneid"),
    ]).variable(BuiltIn::SubgroupLocalInvocationId, Uint),
    SubGroupEqMask: query(PerWorkItem, &[
        opencl("get_sub_group_eq_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupEqMask, Mask),
    SubGroupGeMask: query(PerWorkItem, &[
        opencl("get_sub_group_ge_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupGeMask, Mask),
    SubGroupGtMask: query(PerWorkItem, &[
        opencl("get_sub_group_gt_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupGtMask, Mask),
    SubGroupLeMask: query(PerWorkItem, &[
        opencl("get_sub_group_le_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupLeMask, Mask),
    SubGroupLtMask: query(PerWorkItem, &[
        opencl("get_sub_group_lt_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupLtMask, Mask),
}
