// Where OpenCL C gives some value, the IR must not give poison or trap.
// ARGS: --passes none

// CHECK: define {{.*}} @quotient(
// CHECK: [[ZERO:%[0-9]+]] = icmp eq i32 [[D:%[0-9]+]], 0
// CHECK: [[SAFE:%[0-9]+]] = select i1 [[ZERO]], i32 1, i32 [[D]]
// CHECK: udiv i32 {{%[0-9]+}}, [[SAFE]]
uint quotient(uint a, uint b) { return a / b; }

// CHECK: define {{.*}} @lanes(
// CHECK: icmp ult <2 x i8> {{%[0-9]+}}, splat (i8 2)
// CHECK: [[LANES:%[0-9]+]] = select <2 x i1>
// CHECK: srem <2 x i8> {{%[0-9]+}}, [[LANES]]
char2 lanes(char2 a, char2 b) { return a % b; }

// The divisor does not depend on the dividend, so that a loop can keep its reciprocal.
// CHECK: define {{.*}} @signed_quotient(
// CHECK: [[NEXT:%[0-9]+]] = add i32 [[BY:%[0-9]+]], 1
// CHECK-NEXT: [[FAULTS:%[0-9]+]] = icmp ult i32 [[NEXT]], 2
// CHECK-NEXT: [[DIVISOR:%[0-9]+]] = select i1 [[FAULTS]], i32 1, i32 [[BY]]
// CHECK-NEXT: [[QUOTIENT:%[0-9]+]] = sdiv i32 {{%[0-9]+}}, [[DIVISOR]]
// CHECK-NEXT: [[NEGATES:%[0-9]+]] = icmp eq i32 [[BY]], -1
// CHECK-NEXT: [[NEGATED:%[0-9]+]] = sub i32 0, [[QUOTIENT]]
// CHECK-NEXT: select i1 [[NEGATES]], i32 [[NEGATED]], i32 [[QUOTIENT]]
int signed_quotient(int a, int b) { return a / b; }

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
