// ARGS: --device opencl1.2 -cl-std=CL2.0
// What the device lacks is an error only where a kernel reaches it.

#ifdef cl_khr_fp16
#error
#endif
static double unused(double x, half4 y) { return sin(x) + sub_group_elect(); }

kernel void literal(global float *out) {
    *out = sqrt(2) * 0.5; // warning: unsupported-fp64: this literal is a `float`
}

kernel void doubles(global float *out, double scale) {
    *out = sin(scale); // error: device-lacks: cl_khr_fp64
}

kernel void bits(global int *out) {
    *out = bit_reverse(*out); // error: device-lacks: cl_khr_extended_bit_ops
}
