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
