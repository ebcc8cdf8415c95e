//! What a kernel can ask of the runtime: to print, and to tell the time.

use super::*;

const CLOCK: &str = "cl_khr_kernel_clock";

rows! {
    Printf: opaque(&[runtime("printf").since(1, 2)]).std(&[Cl::printf]),
    ReadClock: opaque(&[
        opencl("clock_read_{device/work_group/sub_group}", "ulong ()").extension(CLOCK),
        opencl("clock_read_hilo_{device/work_group/sub_group}", "uint2 ()").extension(CLOCK),
    ]).core(&[Op::ReadClockKHR]),
}
