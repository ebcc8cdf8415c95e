//! What a kernel can ask of the runtime: to print, and to tell the time.

use super::*;

const CLOCK: &str = "cl_khr_kernel_clock";

rows! {
    Printf: opaque(&[runtime("printf").since(1, 2)]).std(&[Cl::printf]),
    DeviceClock: opaque(&[
        opencl("clock_read_device", "ulong ()").extension(CLOCK),
        opencl("clock_read_hilo_device", "uint2 ()").extension(CLOCK),
    ]).core(&[Op::ReadClockKHR]),
    WorkGroupClock: opaque(&[
        opencl("clock_read_work_group", "ulong ()").extension(CLOCK),
        opencl("clock_read_hilo_work_group", "uint2 ()").extension(CLOCK),
    ]).core(&[Op::ReadClockKHR]),
    SubGroupClock: opaque(&[
        opencl("clock_read_sub_group", "ulong ()").extension(CLOCK),
        opencl("clock_read_hilo_sub_group", "uint2 ()").extension(CLOCK),
    ]).core(&[Op::ReadClockKHR]),
}
