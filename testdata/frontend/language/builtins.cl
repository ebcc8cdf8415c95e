// CHECK-LABEL: @checked(
// CHECK: ret i32 1101
int checked(void) {
    int sum;
    uchar narrow;
    uint difference;
    long wide;
    int flags = 1000 * __builtin_sadd_overflow(INT_MAX, 1, &sum);
    flags += 100 * __builtin_mul_overflow(16, 16, &narrow);
    flags += 10 * __builtin_add_overflow(UINT_MAX, 1, &wide);
    flags += __builtin_sub_overflow(1u, 2u, &difference);
    return sum == INT_MIN && narrow == 0 && wide == 1L << 32 && difference == UINT_MAX ? flags : 0;
}

_Static_assert(__builtin_ffs(8) == 4 && __builtin_ffs(0) == 0 && __builtin_parity(7) == 1, "");
_Static_assert(__builtin_signbit(-0.0f) && __builtin_bit_cast(int, 1.0f) == 0x3f800000, "");
constant float magnitude = __builtin_fabsf(-1.0f);

// CHECK-LABEL: @library(
// CHECK: @llvm.sin.f32(
// CHECK: @llvm.umax.v4i32(
// CHECK: @llvm.trap()
void library(global float *real, global uint4 *whole) {
    __builtin_prefetch(real);
    __builtin_nontemporal_store(__builtin_sinf(*real), real);
    *whole = __builtin_elementwise_max(whole[0], whole[1]);
    __builtin_trap();
}

// CHECK-LABEL: @atomics(
// CHECK: atomicrmw add ptr addrspace(1) {{.*}}, i32 1 seq_cst
// CHECK: atomicrmw umax ptr addrspace(1) {{.*}} monotonic
// CHECK: cmpxchg ptr addrspace(1) {{.*}}, i32 3, i32 4 seq_cst seq_cst
// CHECK: cmpxchg ptr addrspace(1) {{.*}}, i32 6 acq_rel acquire
// CHECK: store atomic i32 {{.*}} release
// CHECK: fence seq_cst
uint atomics(global uint *p, uint expected) {
    uint sum = __sync_add_and_fetch(p, 1) + __atomic_fetch_max(p, 2, __ATOMIC_RELAXED);
    sum += __sync_bool_compare_and_swap(p, 3, 4);
    sum += __atomic_compare_exchange_n(p, &expected, 6, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    __atomic_store_n(p, expected, __ATOMIC_RELEASE);
    __sync_synchronize();
    return sum;
}
