// ARGS: --passes none

// Another work-item may be writing the other components.
// CHECK: define {{.*}} @components(
// CHECK-NOT: store <4 x i32>
// CHECK: getelementptr inbounds i32, ptr addrspace(1) {{%[0-9]+}}, i32 3
// CHECK: store i32
// CHECK: getelementptr inbounds i32, ptr addrspace(1) {{%[0-9]+}}, i32 1
// CHECK: store i32
// CHECK-NOT: store <4 x i32>
void components(global int4 *p, int2 v) { p->wy = v; }

typedef struct { int count; volatile int flag; } Mailbox;

// CHECK: define {{.*}} @volatile_member(
// CHECK: @llvm.memcpy{{.*}}, i64 8, i1 true)
void volatile_member(global Mailbox *p) { p[0] = p[1]; }

struct Pair { int a, b; };

// CHECK: define {{.*}} @only_read(
// CHECK: @llvm.memcpy{{.*}}, i64 8, i1 true)
void only_read(volatile global struct Pair *p) { *p; }

constant int first = 1;

// CHECK: define {{.*}} @addresses(
// CHECK: store ptr addrspace(2) @first
int addresses(int i) {
  constant int *all[2] = {&first, &first};
  return *all[i];
}
