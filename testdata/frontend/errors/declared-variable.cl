// ARGS: -cl-std=CL2.0 --target-env opencl1.2
// A pass's error about a variable that is only declared stands at its use.

extern int outside;

kernel void k(global int *out) {
  out[0] = outside; // error: ocl20-feature: program-scope global variable `outside`
}
