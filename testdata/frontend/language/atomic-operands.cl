// ARGS: -cl-std=CL2.0 --passes none
// An operand takes the type of the object. Only an unsigned sum takes a signed offset as it is.
kernel void update(global atomic_long *sum, global atomic_ulong *bits, long offset) {
    // CHECK: call {{.*}} @_Z16atomic_fetch_addPU3AS4VU7_Atomicll(
    atomic_fetch_add(sum, 1);
    // CHECK: call {{.*}} @_Z15atomic_fetch_orPU3AS4VU7_Atomicmm(
    atomic_fetch_or(bits, 1);
    // CHECK: call {{.*}} @_Z16atomic_fetch_minPU3AS4VU7_Atomicmm(
    atomic_fetch_min(bits, offset);
    // CHECK: call {{.*}} @_Z16atomic_fetch_addPU3AS4VU7_Atomicml(
    atomic_fetch_add(bits, offset);
    // CHECK: call {{.*}} @_Z16atomic_fetch_subPU3AS4VU7_Atomicmm(
    atomic_fetch_sub(bits, 1);
    // CHECK: store atomic i64 5, {{.*}} monotonic
    __opencl_atomic_init(sum, 5);
}
