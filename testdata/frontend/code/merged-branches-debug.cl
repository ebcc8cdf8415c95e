// A variable that only one of two merged tests sets is unavailable, and not shown with its old value.
// ARGS: -O2 -g
// CHECK: #dbg_value(i32 0, [[X:![0-9]+]],
// CHECK: #dbg_value(i32 poison, [[X]],
// CHECK: select i1
kernel void k(global int *p, int a, int b) {
  int x = 0;
  if (a > 0) {
    x = b * 3;
    if (x > 7)
      p[1] = p[2];
  }
  p[5] = 3;
}

// One that is set between two tests of the same condition has its value in the arm.
// CHECK: define {{.*}} @twice(
// CHECK: br i1
// CHECK-NOT: br i1
// CHECK: #dbg_value(i32 9, [[Y:![0-9]+]],
// CHECK-NOT: br i1
// CHECK: #dbg_value(i32 poison, [[Y]],
kernel void twice(volatile global int *p, int a) {
  int y = 0;
  if (a > 0)
    p[1] = 1;
  y = 9;
  if (a > 0)
    p[2] = 2;
  p[5] = 3;
}
