// As with clang, structs without tags that have the same members may stand for each other.

typedef struct { int a, b; } Left;
typedef struct { int a, b; } Right;

// CHECK: define {{.*}} @untagged(
// CHECK: [[VALUE:%[0-9]+]] = load i32
// CHECK: ret i32 [[VALUE]]
int untagged(global Left *left, global Right *right) {
  left->a = 1;
  right->a = 2;
  return left->a;
}

// CHECK: define {{.*}} @other_types(
// CHECK: ret i32 1
int other_types(global int *whole, global float *real) {
  *whole = 1;
  *real = 2;
  return *whole;
}

typedef int __attribute__((may_alias)) Bits;
typedef struct __attribute__((may_alias)) { int low; } Overlay;

// CHECK: define {{.*}} @by_typedef(
// CHECK: [[BITS:%[0-9]+]] = load i32
// CHECK: ret i32 [[BITS]]
int by_typedef(global Bits *whole, global float *real) {
  *whole = 1;
  *real = 2;
  return *whole;
}

// CHECK: define {{.*}} @by_struct(
// CHECK: [[LOW:%[0-9]+]] = load i32
// CHECK: ret i32 [[LOW]]
int by_struct(global Overlay *whole, global float *real) {
  whole->low = 1;
  *real = 2;
  return whole->low;
}

// CHECK: define {{.*}} @from_null(
// CHECK: inttoptr
global char *from_null(size_t address) { return (global char *)0 + address; }
