// ARGS: --no-fp64
// Code that has doubles of its own keeps the precision of its literals.

// CHECK: fmul double {{.*}}1.000000e-01
kernel void scale(global float *out) {
    *out = (double)*out * 0.1; // warning: unsupported-fp64: uses `double`
}
