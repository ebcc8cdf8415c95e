// ARGS: -cl-std=CL2.0
typedef struct { int a, b; } Pair;
typedef int (^Step)(int);

const Step next = ^(int x) { return x + 1; };

// A block sees a variable as it was when the block was made.
// CHECK: @copies(
// CHECK: store i32 13,
kernel void copies(global int *out) {
    int base = 10;
    Step add = ^int(int x) { return base + x; };
    base = 20;
    *out = add(next(2));
}

// CHECK: @nested(
// CHECK: store i32 12,
kernel void nested(global int *out) {
    Pair pair = {3, 4};
    Pair (^swapped)(void) = ^{ return (Pair){pair.b, pair.a}; };
    *out = ^(Pair other) { return ^{ return swapped().a * other.a; }(); }(pair);
}
