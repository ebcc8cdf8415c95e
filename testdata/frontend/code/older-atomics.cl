// In OpenCL C 2.0 the atomics of 1.2 keep their address spaces, and the newer ones are generic.
// ARGS: --cl-std CL2.0 --passes none

// CHECK: call spir_func i32 @_Z10atomic_decPU3AS1Vi(
// CHECK: call spir_func i32 @_Z8atom_addPU3AS3Vii(
// CHECK: call spir_func i32 @_Z11atomic_loadPU3AS4VU7_Atomici(
kernel void both(global int *count, local int *sum, global atomic_int *newer) {
  atomic_dec(count);
  atom_add(sum, 1);
  atomic_load(newer);
}
