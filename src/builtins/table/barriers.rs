//! Barriers, fences and asynchronous copies.

use super::*;

const ASYNC_COPY: &str = "ocl_event (local Tn*, global const Tn*, size_t, ocl_event)
    | ocl_event (global Tn*, local const Tn*, size_t, ocl_event)";
const STRIDED_COPY: &str = "ocl_event (local Tn*, global const Tn*, size_t, size_t, ocl_event)
    | ocl_event (global Tn*, local const Tn*, size_t, size_t, ocl_event)";
const COPY_2D: &str = "
    ocl_event (local void*, size_t, global const void*, size_t, size_t, size_t, size_t, size_t, \
        size_t, ocl_event)
    | ocl_event (global void*, size_t, local const void*, size_t, size_t, size_t, size_t, size_t, \
        size_t, ocl_event)";
const COPY_3D: &str = "
    ocl_event (local void*, size_t, global const void*, size_t, size_t, size_t, size_t, size_t, \
        size_t, size_t, size_t, size_t, ocl_event)
    | ocl_event (global void*, size_t, local const void*, size_t, size_t, size_t, size_t, size_t, \
        size_t, size_t, size_t, size_t, ocl_event)";

const EXTENDED_COPIES: &str = "cl_khr_extended_async_copies";

rows! {
    Barrier: collective(Unknown, &[
        opencl("barrier", "void (uint)"),
        opencl("{work_group}_barrier", "void (uint, memory_scope?)")
            .needs(Feature::WorkGroupBarrier),
        opencl("{sub_group}_barrier", "void (uint, memory_scope?)").sub_groups(SUB_GROUPS),
        runtime("barrier"), runtime("{work_group}_barrier"), runtime("{sub_group}_barrier"),
        runtime("__syncthreads"), intel("__builtin_IB_thread_group_barrier"),
        llvm("amdgcn.s.barrier"), llvm("nvvm.barrier0"),
        llvm("nvvm.barrier.cta.sync.aligned.all"),
    ]).core(&[Op::ControlBarrier]),
    Fence: using(Shared, &[
        opencl("mem_fence", "void (uint)"),
        opencl("atomic_work_item_fence", "void (uint, memory_order, memory_scope)")
            .needs(Feature::Fence),
    ]).core(&[Op::MemoryBarrier]),
    ReadFence: using(Shared, &[opencl("read_mem_fence", "void (uint)")]).core(&[Op::MemoryBarrier]),
    WriteFence: using(Shared, &[opencl("write_mem_fence", "void (uint)")])
        .core(&[Op::MemoryBarrier]),
    AsyncCopy: collective(SharedByScope, &[generic("async_work_group_copy", NUMBERS, ASYNC_COPY)])
        .memory(GroupCopy).core(&[Op::GroupAsyncCopy]),
    AsyncStridedCopy: collective(SharedByScope, &[
        generic("async_work_group_strided_copy", NUMBERS, STRIDED_COPY).since(1, 1),
    ]).memory(GroupCopy).core(&[Op::GroupAsyncCopy]),
    WaitGroupEvents: collective(Unknown, &[
        opencl("wait_group_events", "void (int, mutable ocl_event*)"),
    ]).core(&[Op::GroupWaitEvents]),
    /// SPIR-V has no instruction for these.
    ExtendedAsyncCopy: collective(SharedByScope, &[
        opencl("async_work_group_copy_2D2D", COPY_2D).extension(EXTENDED_COPIES),
        opencl("async_work_group_copy_3D3D", COPY_3D).extension(EXTENDED_COPIES),
        opencl("async_work_group_copy_fence", "void (uint)")
            .extension("cl_khr_async_work_group_copy_fence"),
    ]),
}
