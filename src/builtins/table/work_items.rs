//! Work-item functions: a work-item's place in the launch, and the launch's shape.

use super::*;

rows! {
    WorkDim: query(OfArguments, &[
        opencl("get_work_dim", "uint ()"),
        runtime("get_work_dim"), intel("__builtin_IB_get_work_dim"),
    ]).variable(BuiltIn::WorkDim),
    GlobalSize: query(OfArguments, &[
        opencl("get_global_size", BY_DIMENSION),
        runtime("get_global_size"), intel("__builtin_IB_get_global_size"),
    ]).variable(BuiltIn::GlobalSize),
    GlobalId: query(PerWorkItem, &[opencl("get_global_id", BY_DIMENSION), runtime("get_global_id")])
        .variable(BuiltIn::GlobalInvocationId),
    LocalSize: query(OfArguments, &[
        opencl("get_local_size", BY_DIMENSION),
        runtime("get_local_size"), intel("__builtin_IB_get_local_size"),
        llvm("nvvm.read.ptx.sreg.ntid.{axis}"),
    ]).variable(BuiltIn::WorkgroupSize),
    EnqueuedLocalSize: query(OfArguments, &[
        opencl("get_enqueued_local_size", BY_DIMENSION).needs(Feature::EnqueuedLocalSize),
        intel("__builtin_IB_get_enqueued_local_size"),
    ]).variable(BuiltIn::EnqueuedWorkgroupSize),
    LocalId: query(PerWorkItem, &[
        opencl("get_local_id", BY_DIMENSION),
        runtime("get_local_id"), intel("__builtin_IB_get_local_id_{axis}"),
        llvm("nvvm.read.ptx.sreg.tid.{axis}"), llvm("amdgcn.workitem.id.{axis}"),
    ]).variable(BuiltIn::LocalInvocationId),
    NumGroups: query(OfArguments, &[
        opencl("get_num_groups", BY_DIMENSION),
        runtime("get_num_groups"), intel("__builtin_IB_get_num_groups"),
        llvm("nvvm.read.ptx.sreg.nctaid.{axis}"),
    ]).variable(BuiltIn::NumWorkgroups),
    GroupId: query(OfArguments, &[
        opencl("get_group_id", BY_DIMENSION),
        runtime("get_group_id"), intel("__builtin_IB_get_group_id"),
        llvm("nvvm.read.ptx.sreg.ctaid.{axis}"), llvm("amdgcn.workgroup.id.{axis}"),
    ]).variable(BuiltIn::WorkgroupId),
    GlobalOffset: query(OfArguments, &[
        opencl("get_global_offset", BY_DIMENSION).since(1, 1),
        runtime("get_global_offset"), intel("__builtin_IB_get_global_offset"),
    ]).variable(BuiltIn::GlobalOffset),
    GlobalLinearId: query(PerWorkItem, &[
        opencl("get_global_linear_id", "size_t ()").needs(Feature::LinearIds),
    ]).variable(BuiltIn::GlobalLinearId),
    LocalLinearId: query(PerWorkItem, &[
        opencl("get_local_linear_id", "size_t ()").needs(Feature::LinearIds),
    ]).variable(BuiltIn::LocalInvocationIndex),
    SubGroupSize: query(PerSubGroup, &[
        opencl("get_sub_group_size", "uint ()").sub_groups(SUB_GROUPS),
    ]).variable(BuiltIn::SubgroupSize),
    MaxSubGroupSize: query(OfArguments, &[
        opencl("get_max_sub_group_size", "uint ()").sub_groups(SUB_GROUPS),
        llvm("nvvm.read.ptx.sreg.warpsize"), llvm("amdgcn.wavefrontsize"),
    ]).variable(BuiltIn::SubgroupMaxSize),
    NumSubGroups: query(OfArguments, &[
        opencl("get_num_sub_groups", "uint ()").sub_groups(SUB_GROUPS),
    ]).variable(BuiltIn::NumSubgroups),
    EnqueuedNumSubGroups: query(OfArguments, &[
        opencl("get_enqueued_num_sub_groups", "uint ()").sub_groups(SUB_GROUPS),
    ]).variable(BuiltIn::NumEnqueuedSubgroups),
    SubGroupId: query(PerSubGroup, &[opencl("get_sub_group_id", "uint ()").sub_groups(SUB_GROUPS)])
        .variable(BuiltIn::SubgroupId),
    SubGroupLocalId: query(PerWorkItem, &[
        opencl("get_sub_group_local_id", "uint ()").sub_groups(SUB_GROUPS),
        llvm("nvvm.read.ptx.sreg.laneid"),
    ]).variable(BuiltIn::SubgroupLocalInvocationId),
    SubGroupEqMask: query(PerWorkItem, &[
        opencl("get_sub_group_eq_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupEqMask),
    SubGroupGeMask: query(PerWorkItem, &[
        opencl("get_sub_group_ge_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupGeMask),
    SubGroupGtMask: query(PerWorkItem, &[
        opencl("get_sub_group_gt_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupGtMask),
    SubGroupLeMask: query(PerWorkItem, &[
        opencl("get_sub_group_le_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupLeMask),
    SubGroupLtMask: query(PerWorkItem, &[
        opencl("get_sub_group_lt_mask", "uint4 ()").sub_groups(BALLOT),
    ]).variable(BuiltIn::SubgroupLtMask),
}
