// ARGS: -cl-std=CL2.0 -O0

// Among the builtins this call would be ambiguous.
__attribute__((overloadable)) int max(int a, int b) { return a > b ? a : b; }
// CHECK-LABEL: @own(
// CHECK: call spir_func i32 @_Z3maxii(
// CHECK: call spir_func float @_Z3maxff(
float own(int a, uint b, float c) { return max(a, b) + max(c, c); }

// CHECK-LABEL: @plain_read(
// CHECK: load atomic i32, {{.*}} seq_cst
int plain_read(global atomic_int *counter) { return *counter; }

// CHECK-LABEL: @float_sum(
// CHECK: @_Z16atomic_fetch_addPU3AS3VU7_Atomicff(
float float_sum(local atomic_float *sum) { return atomic_fetch_add(sum, 1.0f); }

// CHECK-LABEL: @fences(
// CHECK: @_Z9get_fencePU3AS4v(
// CHECK: @_Z9get_fencePU3AS4Kv(
// CHECK: @_Z9get_fencePU3AS4v(
uint fences(int *plain, const int *fixed, global int *named) {
    return get_fence(plain) | get_fence(fixed) | get_fence(named);
}
