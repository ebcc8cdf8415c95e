// ARGS: --passes none
// CHECK: @compared = {{.*}} [i32 1, i32 0, i32 1, i32 0]
constant int compared[] = {
    __builtin_isless(1, 2.f), __builtin_isgreaterequal(NAN, 1.f),
    __builtin_isunordered(1.f, NAN), __builtin_isunordered(1.f, 2.f),
};

// CHECK: define {{.*}} @chosen(
// CHECK: store i32 3, ptr addrspace(1)
kernel void chosen(global int *out, local int *other) {
    __builtin_choose_expr(1, *out, *other) = 3;
    __builtin_prefetch(0);
}

// Each level uses its operand twice, which must not double the work.
#define ONCE(x) __builtin_isnan((float)x)
#define FOUR(x) ONCE(ONCE(ONCE(ONCE(x))))
#define SIXTEEN(x) FOUR(FOUR(FOUR(FOUR(x))))
// CHECK: define {{.*}} @nested(
kernel void nested(global int *out) { *out = SIXTEEN(SIXTEEN(SIXTEEN((long)compared))); }
