//! Enqueuing kernels from a kernel.

use super::*;

const ENQUEUE_MARKER: &str =
    "int (ocl_queue, uint, generic const ocl_clkevent*, generic ocl_clkevent*)";
const ND_RANGE: &str = "
    ndrange_t (private const size_t*, private const size_t*?, private const size_t*?)
    | ndrange_t (generic const size_t*, generic const size_t*?, generic const size_t*?)";

rows! {
    EnqueueKernel: opaque(&[runtime("__[enqueue_kernel]_*").needs(Feature::DeviceEnqueue)])
        .core(&[Op::EnqueueKernel]),
    KernelWorkGroupSize: opaque(&[
        runtime("__[get_kernel_work_group_size]_impl").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::GetKernelWorkGroupSize]),
    KernelPreferredMultiple: opaque(&[
        runtime("__[get_kernel_preferred_work_group_size_multiple]_impl")
            .needs(Feature::DeviceEnqueue),
    ]).core(&[Op::GetKernelPreferredWorkGroupSizeMultiple]),
    KernelSubGroupCount: opaque(&[
        runtime("__[get_kernel_sub_group_count_for_ndrange]_impl").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::GetKernelNDrangeSubGroupCount]),
    KernelMaxSubGroupSize: opaque(&[
        runtime("__[get_kernel_max_sub_group_size_for_ndrange]_impl").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::GetKernelNDrangeMaxSubGroupSize]),
    EnqueueMarker: opaque(&[opencl("enqueue_marker", ENQUEUE_MARKER).needs(Feature::DeviceEnqueue)])
        .core(&[Op::EnqueueMarker]),
    GetDefaultQueue: opaque(&[
        opencl("get_default_queue", "ocl_queue ()").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::GetDefaultQueue]),
    CreateUserEvent: opaque(&[
        opencl("create_user_event", "ocl_clkevent ()").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::CreateUserEvent]),
    RetainEvent: opaque(&[
        opencl("retain_event", "void (ocl_clkevent)").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::RetainEvent]),
    ReleaseEvent: opaque(&[
        opencl("release_event", "void (ocl_clkevent)").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::ReleaseEvent]),
    IsValidEvent: opaque(&[
        opencl("is_valid_event", "bool (ocl_clkevent)").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::IsValidEvent]),
    SetUserEventStatus: opaque(&[
        opencl("set_user_event_status", "void (ocl_clkevent, int)").needs(Feature::DeviceEnqueue),
    ]).core(&[Op::SetUserEventStatus]),
    CaptureEventProfilingInfo: opaque(&[
        opencl("capture_event_profiling_info", "void (ocl_clkevent, int, global void*)")
            .needs(Feature::DeviceEnqueue),
    ]).core(&[Op::CaptureEventProfilingInfo]),
    BuildNdRange: opaque(&[
        opencl("ndrange_1D", "ndrange_t (size_t, size_t?, size_t?)").needs(Feature::DeviceEnqueue),
        opencl("ndrange_{2/3}D", ND_RANGE).needs(Feature::DeviceEnqueue),
    ]).core(&[Op::BuildNDRange]),
}
