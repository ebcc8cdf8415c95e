// A cast sets all bits of each component. A literal converts its operand first.

// CHECK: define {{.*}} @cast(
// CHECK: ret <4 x i32> splat (i32 -1)
int4 cast(void) { return (int4)true; }

// CHECK: define {{.*}} @literal(
// CHECK: ret <4 x i32> splat (i32 1)
int4 literal(void) { return (int4)(true); }
