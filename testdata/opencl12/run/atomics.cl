/*!
[test]
kernel_name: int32
arg_in: 0 buffer int[2] 12 -1
arg_out: 1 buffer int[26] 12 15 14 6 7 2 -5 3 8 -1 5 -1 4   12 15 14 6 7 2 -5 3 8 -1 5 -1 4
[test]
kernel_name: int64
arg_in: 0 buffer long[2] 4294967308 -1
arg_out: 1 buffer long[26] 4294967308 4294967311 4294967310 6 7 2 -5 3 8 -1 5 -1 4   4294967308 4294967311 4294967310 6 7 2 -5 3 8 -1 5 -1 4
[test]
kernel_name: floats
arg_in: 0 buffer float[1] 1.5
arg_in: 1 buffer double[1] 1.5
arg_out: 2 buffer double[14] 1.5 2.5 -0.0 0 1 7 1   1.5 2.5 -0.0 0 1 7 1
[test]
kernel_name: exchange
arg_out: 0 buffer int[8] 9 0 5 1 5 0 9 1
[test]
kernel_name: flags
arg_in: 0 buffer int[1] 0
arg_out: 1 buffer int[3] 0 1 0
[test]
kernel_name: count
global_size: 21
local_size: 7
arg_in: 0 buffer int[1] 0
arg_out: 0 buffer int[1] 63
!*/
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define GROUP memory_order_acq_rel, memory_scope_work_group
#define RELAXED memory_order_relaxed, memory_scope_device

#define INTEGERS(NAME, T)                                                     \
  void NAME##_steps(atomic_##T *s, atomic_u##T *u, T *out) {                  \
    *out++ = atomic_fetch_add_explicit(s, 3, RELAXED);                        \
    *out++ = atomic_fetch_sub_explicit(s, 1, GROUP);                          \
    *out++ = atomic_fetch_and_explicit(s, 7, memory_order_relaxed);           \
    *out++ = atomic_fetch_or_explicit(s, 3, GROUP);                           \
    *out++ = atomic_fetch_xor_explicit(s, 5, GROUP);                          \
    *out++ = atomic_fetch_min_explicit(s, -5, GROUP);                         \
    *out++ = atomic_fetch_max_explicit(s, 3, GROUP);                          \
    *out++ = atomic_exchange_explicit(s, 8, GROUP);                           \
    *out++ = atomic_load_explicit(s, RELAXED);                                \
    *out++ = atomic_fetch_min_explicit(u, 5, GROUP);                          \
    *out++ = atomic_fetch_max_explicit(u, -1, GROUP);                         \
    *out++ = atomic_load_explicit(u, RELAXED);                                \
    atomic_store_explicit(s, 4, memory_order_release, memory_scope_work_group); \
    *out++ = atomic_load_explicit(s, RELAXED);                                \
  }                                                                           \
  kernel void NAME(global T *in, global T *out) {                             \
    local atomic_##T s;                                                       \
    local atomic_u##T u;                                                      \
    atomic_init(&s, in[0]);                                                   \
    atomic_init(&u, (u##T)in[1]);                                             \
    NAME##_steps((atomic_##T *)in, (atomic_u##T *)in + 1, out);               \
    NAME##_steps(&s, &u, out + 13);                                           \
  }
INTEGERS(int32, int)
INTEGERS(int64, long)

// A comparison is of bits, so 0.0 does not match -0.0.
#define FLOATS(T, p, out)                                                     \
  {                                                                           \
    (out)[0] = atomic_exchange(p, (T)2.5);                                    \
    (out)[1] = atomic_load(p);                                                \
    atomic_store(p, (T)-0.0);                                                 \
    (out)[2] = atomic_load(p);                                                \
    T guess = 0;                                                              \
    (out)[3] = atomic_compare_exchange_strong(p, &guess, (T)7);               \
    (out)[4] = atomic_compare_exchange_weak(p, &guess, (T)7);                 \
    (out)[5] = atomic_load(p);                                                \
    (out)[6] = signbit(guess);                                                \
  }
kernel void floats(global atomic_float *f, global atomic_double *d, global double *out) {
  FLOATS(float, f, out)
  FLOATS(double, d, out + 7)
}

kernel void exchange(global int *out) {
  global atomic_int *cell = (global atomic_int *)out;
  atomic_init(cell, 5);
  int guess = 3;
  out[1] = atomic_compare_exchange_strong(cell, &guess, 8);
  out[2] = guess;
  out[3] = atomic_compare_exchange_strong(cell, &guess, 9);
  out[4] = guess;
  out[6] = 1;
  out[5] = atomic_compare_exchange_weak_explicit(cell, out + 6, 2, memory_order_acquire, RELAXED);
  out[7] = atomic_compare_exchange_strong_explicit(cell, out + 6, 9, memory_order_release, memory_order_relaxed);
}

kernel void flags(global atomic_flag *flag, global int *out) {
  out[0] = atomic_flag_test_and_set(flag);
  out[1] = atomic_flag_test_and_set_explicit(flag, GROUP);
  atomic_flag_clear(flag);
  out[2] = atomic_flag_test_and_set_explicit(flag, memory_order_relaxed);
}

kernel void count(global atomic_int *total) {
  local atomic_int sum;
  if (get_local_id(0) == 0) atomic_init(&sum, 0);
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  __opencl_atomic_fetch_add(&sum, (int)get_local_id(0), memory_order_seq_cst, memory_scope_work_group);
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  int guess = 21;
  if (__opencl_atomic_compare_exchange_strong(&sum, &guess, 0, memory_order_seq_cst, memory_order_seq_cst, memory_scope_work_group))
    atomic_fetch_add(total, guess);
}
