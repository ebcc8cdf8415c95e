// Where OpenCL C gives some value, the IR must not give poison or trap.
// ARGS: --passes none

// CHECK: define {{.*}} @quotient(
// CHECK: [[ZERO:%[0-9]+]] = icmp eq i32 [[D:%[0-9]+]], 0
// CHECK: [[SAFE:%[0-9]+]] = select i1 [[ZERO]], i32 1, i32 [[D]]
// CHECK: udiv i32 {{%[0-9]+}}, [[SAFE]]
uint quotient(uint a, uint b) { return a / b; }

// CHECK: define {{.*}} @lanes(
// CHECK: icmp eq <2 x i8> {{%[0-9]+}}, splat (i8 -1)
// CHECK: icmp eq <2 x i8> {{%[0-9]+}}, splat (i8 -128)
// CHECK: [[LANES:%[0-9]+]] = select <2 x i1>
// CHECK: srem <2 x i8> {{%[0-9]+}}, [[LANES]]
char2 lanes(char2 a, char2 b) { return a % b; }

// CHECK: define {{.*}} @by_constant(
// CHECK-NOT: select
// CHECK: sdiv i32 {{%[0-9]+}}, 7
int by_constant(int a) { return a / 7; }

// CHECK: define {{.*}} @truncated(
// CHECK: [[INT:%[0-9]+]] = fptosi float
// CHECK: freeze i32 [[INT]]
int truncated(float x) { return x; }

// CHECK: define {{.*}} @shifted(
// CHECK: [[COUNT:%[0-9]+]] = and i64 {{%[0-9]+}}, 63
// CHECK: shl i64 {{%[0-9]+}}, [[COUNT]]
long shifted(long a, char b) { return a << b; }
