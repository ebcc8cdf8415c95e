// ARGS: -cl-std=CL2.0 -w

// CHECK: @rows = {{.*}}[i32 1, i32 2], [2 x i32] [i32 3, i32 4]]
constant int rows[2][2] = {{1, 2}, {3, 4}, {5, 6}};

// CHECK: @word = {{.*}}c"jello\00"
constant struct { char text[6]; } word = {.text = "hello", .text[0] = 'j'};

// CHECK: @letters = {{.*}}c"b\01\00"
constant int sparse[4] = {1};
constant char letters[] = {"abc"[1], sparse[0], sparse[2]};

// CHECK: @.compoundliteral.1 = internal addrspace(2) constant [2 x i32] [i32 5, i32 6]
// CHECK: @listed = {{.*}}@.compoundliteral.1
constant int *constant listed = (constant int[]){5, 6};

// CHECK: @tentative = {{.*}}[1 x i32] zeroinitializer
// CHECK: @completed = {{.*}}[3 x i32] zeroinitializer
int tentative[], completed[];
int completed[3];

// CHECK: @aligned = {{.*}}i32 1, align 64
extern constant int aligned __attribute__((aligned(64)));
constant int aligned = 1;

// CHECK: @own = internal
static int own;
extern int own = 2;
int *address(void) { return &own; }

// CHECK-LABEL: @excess(
// CHECK: ret i32 1
int excess(void) {
    int cube[1][1][1] = {{{1}}, {[0] = {2}}};
    return cube[0][0][0];
}

// CHECK-LABEL: @replaceable(
// CHECK: load i32
__attribute__((weak)) constant int fallback = 1;
int replaceable(void) { return fallback; }
