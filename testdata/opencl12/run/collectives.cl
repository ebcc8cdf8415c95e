/*!
[test]
kernel_name: numbers
dimensions: 3
local_size: 1 1 1
global_size: 2 1 1
arg_out: 0 buffer int[2] repeat 0
[test]
kernel_name: others
dimensions: 3
local_size: 1 1 1
global_size: 2 1 1
arg_out: 0 buffer int[2] repeat 0
[test]
kernel_name: numbers
dimensions: 3
local_size: 7 1 1
global_size: 14 1 1
arg_out: 0 buffer int[14] repeat 0
[test]
kernel_name: others
dimensions: 3
local_size: 7 1 1
global_size: 14 1 1
arg_out: 0 buffer int[14] repeat 0
[test]
kernel_name: numbers
dimensions: 3
local_size: 32 1 1
global_size: 32 1 1
arg_out: 0 buffer int[32] repeat 0
[test]
kernel_name: others
dimensions: 3
local_size: 32 1 1
global_size: 32 1 1
arg_out: 0 buffer int[32] repeat 0
[test]
kernel_name: numbers
dimensions: 3
local_size: 33 1 1
global_size: 66 1 1
arg_out: 0 buffer int[66] repeat 0
[test]
kernel_name: others
dimensions: 3
local_size: 33 1 1
global_size: 66 1 1
arg_out: 0 buffer int[66] repeat 0
[test]
kernel_name: numbers
dimensions: 3
local_size: 5 3 7
global_size: 10 3 7
arg_out: 0 buffer int[210] repeat 0
[test]
kernel_name: others
dimensions: 3
local_size: 5 3 7
global_size: 10 3 7
arg_out: 0 buffer int[210] repeat 0
[test]
kernel_name: sums
dimensions: 3
local_size: 1031 1 1
global_size: 1031 1 1
arg_out: 0 buffer int[1031] repeat 0
[test]
kernel_name: others
dimensions: 3
local_size: 13 11 1
global_size: 13 11 1
arg_out: 0 buffer int[143] repeat 0
[test]
kernel_name: fixed
local_size: 5
global_size: 5
arg_out: 0 buffer int[5] 15 16 18 21 25
!*/
// Each work-item works the answers out by itself, and sets a bit for each one that differs.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define SIZE (get_local_size(0) * get_local_size(1) * get_local_size(2))
#define ID ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))

int value(size_t id) { return (int)((id + get_group_id(0)) * 37 % 101) - 50; }

#define ADD(a, b) (a + b)
#define MIN(a, b) (b < a ? b : a)
#define MAX(a, b) (b > a ? b : a)
#define CHECK(T, NAME, OP, IDENTITY)                                      \
  {                                                                       \
    T own = value(ID), all = IDENTITY, before = IDENTITY;                 \
    for (size_t i = 0, id = ID, size = SIZE; i < size; i++) {             \
      T next = value(i);                                                  \
      if (i == id) before = all;                                          \
      all = OP(all, next);                                                \
    }                                                                     \
    T reduced = work_group_reduce_##NAME(own);                            \
    T inclusive = work_group_scan_inclusive_##NAME(own);                  \
    T exclusive = work_group_scan_exclusive_##NAME(own);                  \
    wrong = wrong << 1 | (reduced != all || inclusive != OP(before, own) || exclusive != before); \
  }
#define CHECK_ALL(T, LOW, HIGH) CHECK(T, add, ADD, 0) CHECK(T, min, MIN, HIGH) CHECK(T, max, MAX, LOW)

kernel void numbers(global int *out) {
  int wrong = 0;
  CHECK_ALL(int, INT_MIN, INT_MAX)
  CHECK_ALL(uint, 0, UINT_MAX)
  CHECK_ALL(long, LONG_MIN, LONG_MAX)
  CHECK_ALL(ulong, 0, ULONG_MAX)
  CHECK_ALL(float, -INFINITY, INFINITY)
  CHECK_ALL(double, -INFINITY, INFINITY)
  out[get_global_linear_id()] = wrong;
}

__attribute__((noinline)) void check_sums(int *out) {
  int wrong = 0;
  CHECK(int, add, ADD, 0)
  *out = wrong;
}

void through(int *out) { check_sums(out); }

kernel void sums(global int *out) { through(out + get_global_linear_id()); }

kernel void others(global int *out) {
  size_t x = get_local_size(0) - 1, y = get_local_size(1) / 2, z = get_local_size(2) - 1;
  size_t row = get_local_size(0), plane = row * get_local_size(1);
  int wrong = 0;
  for (int again = 0; again < 2; again++) {
    int first = work_group_broadcast(value(ID) + again, x);
    double second = work_group_broadcast((double)value(ID), x, y);
    long third = work_group_broadcast((long)value(ID), x, y, z);
    wrong |= first != value(x) + again || second != value(y * row + x) || third != value(z * plane + y * row + x);
    wrong |= !work_group_all((int)ID + 2) << 1;
    wrong |= work_group_all(ID != SIZE - 1) << 2;
    wrong |= !work_group_any(ID == SIZE - 1 ? 4 : 0) << 3;
    wrong |= work_group_any(0) << 4;
    wrong |= !signbit(work_group_reduce_add(-0.0f)) << 5;
    wrong |= signbit(work_group_scan_exclusive_add(1.0f)) << 6;
  }
  out[get_global_linear_id()] = wrong;
}

__attribute__((reqd_work_group_size(5, 1, 1))) kernel void fixed(global int *out) {
  int n = get_local_id(0) + 1;
  out[n - 1] = work_group_reduce_add(n) + work_group_scan_exclusive_add(n);
}
