//! The functions and intrinsics of Intel's driver.

use super::*;

rows! {
    // Intel's implicit arguments, apart from the work-item functions
    LocalThreadId: opaque(&[intel("__builtin_IB_get_local_thread_id")]),
    StageInGridOrigin: opaque(&[intel("__builtin_IB_get_stage_in_grid_origin")]),
    StageInGridSize: opaque(&[intel("__builtin_IB_get_stage_in_grid_size")]),
    SyncBuffer: opaque(&[intel("__builtin_IB_get_sync_buffer")]),
    AssertBuffer: opaque(&[intel("__builtin_IB_get_assert_buffer")]),
    RegionGroupSize: opaque(&[intel("__builtin_IB_get_region_group_size")]),
    RegionGroupWgCount: opaque(&[intel("__builtin_IB_get_region_group_wg_count")]),
    RegionGroupBarrierBuffer: opaque(&[intel("__builtin_IB_get_region_group_barrier_buffer")]),
    DefaultDeviceQueue: opaque(&[intel("__builtin_IB_get_default_device_queue")]),
    EventPool: opaque(&[intel("__builtin_IB_get_event_pool")]),
    MaxWorkgroupSize: opaque(&[intel("__builtin_IB_get_max_workgroup_size")]),
    ParentEvent: opaque(&[intel("__builtin_IB_get_parent_event")]),
    PreferredWorkgroupMultiple: opaque(&[intel("__builtin_IB_get_prefered_workgroup_multiple")]),
    ObjectId: opaque(&[intel("__builtin_IB_get_object_id")]),
    BlockSimdSize: opaque(&[intel("__builtin_IB_get_block_simd_size")]),

    // Intel's ids for debuggers, each in all three dimensions at once
    GlobalIds: opaque(&[intel("__intel_GlobalInvocationId")]),
    LocalIds: opaque(&[intel("__intel_LocalInvocationId")]),
    GroupIds: opaque(&[intel("__intel_WorkgroupId")]),
    /// Keeps its operand alive.
    DebugAnchor: opaque(&[llvm("genx.GenISA.dummyInstID")]),

    // Intel's shader phases
    PhaseOutput: opaque(&[llvm("genx.GenISA.PHASE.OUTPUT")]).convergence(Convergence::Unknown),
    PhaseOutputVector: opaque(&[llvm("genx.GenISA.PHASE.OUTPUTVEC")])
        .convergence(Convergence::Unknown),
    PhaseInput: opaque(&[llvm("genx.GenISA.PHASE.INPUT")]).convergence(Convergence::Unknown),
    PhaseInputVector: opaque(&[llvm("genx.GenISA.PHASE.INPUTVEC")])
        .convergence(Convergence::Unknown),

    // Intel's bfloat16 functions, which take and return bit patterns
    Bf16IsEqual: opaque(&[intel("__builtin_bf16_isequal")]),
    Bf16IsNotEqual: opaque(&[intel("__builtin_bf16_isnotequal")]),
    Bf16IsGreater: opaque(&[intel("__builtin_bf16_isgreater")]),
    Bf16IsGreaterEqual: opaque(&[intel("__builtin_bf16_isgreaterequal")]),
    Bf16IsLess: opaque(&[intel("__builtin_bf16_isless")]),
    Bf16IsLessEqual: opaque(&[intel("__builtin_bf16_islessequal")]),
    Bf16IsUnordered: opaque(&[intel("__builtin_bf16_isunordered")]),
    Bf16Select: opaque(&[intel("__builtin_bf16_select")]),
    Bf16Min: opaque(&[intel("__builtin_bf16_min")]),
    Bf16Max: opaque(&[intel("__builtin_bf16_max")]),
    Bf16Add: opaque(&[intel("__builtin_bf16_add")]),
    Bf16Sub: opaque(&[intel("__builtin_bf16_sub")]),
    Bf16Mul: opaque(&[intel("__builtin_bf16_mul")]),
    Bf16Mad: opaque(&[intel("__builtin_bf16_mad")]),
    Bf16AddWide: opaque(&[intel("__builtin_bf16_addf")]),
    Bf16SubWide: opaque(&[intel("__builtin_bf16_subf")]),
    Bf16MulWide: opaque(&[intel("__builtin_bf16_mulf")]),
    Bf16MadWide: opaque(&[intel("__builtin_bf16_madf")]),
    Bf16Log: opaque(&[intel("__builtin_bf16_log")]),
    Bf16Exp: opaque(&[intel("__builtin_bf16_exp")]),
    Bf16Sqrt: opaque(&[intel("__builtin_bf16_sqrt")]),
    Bf16Sin: opaque(&[intel("__builtin_bf16_sin")]),
    Bf16Cos: opaque(&[intel("__builtin_bf16_cos")]),
    Bf16Inv: opaque(&[intel("__builtin_bf16_inv"), llvm("genx.GenISA.inv")])
        .convergence(Convergence::Unknown),
    Bf16Tanh: opaque(&[intel("__builtin_bf16_tanh"), llvm("genx.GenISA.tanh")])
        .convergence(Convergence::Unknown),
    Bf16Sigm: opaque(&[intel("__builtin_bf16_sigm"), llvm("genx.GenISA.sigm")])
        .convergence(Convergence::Unknown),
    Bf16Unknown: opaque(&[intel("__builtin_bf16*")]),
}
