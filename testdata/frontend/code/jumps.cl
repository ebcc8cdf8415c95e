#define FIRST_BIT(x) ({ __label__ found; int n = 0; for (; n < 32; n++) if ((x) >> n & 1) goto found; found: n; })

// CHECK-LABEL: @local_labels(
// CHECK: ret i32 1
int local_labels(void) { return FIRST_BIT(1) + FIRST_BIT(2); }

static int classified(uint x) {
    switch (x) {
    case 1 ... 3: [[fallthrough]];
    case 4: return 1;
    case 100 ... 4000000000u: return 2;
    default: return 3;
    }
}

// CHECK-LABEL: @ranges(
// CHECK: ret i32 13223
int ranges(void) {
    [[maybe_unused]] int spare;
    return classified(2) * 10000 + classified(99) * 1000 + classified(100) * 100 +
           classified(4000000000u) * 10 + classified(4000000001u);
}

// A case passes the array's declaration, so nothing marks where that starts to live.
// CHECK-LABEL: @into_loop(
// CHECK-NOT: lifetime
// CHECK: ret i32
int into_loop(int x) {
    switch (x) while (x) { case 0: x++; int b[4]; case 2: b[x] = 3; return b[x & 3]; }
    return 0;
}
