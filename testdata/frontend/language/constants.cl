// ARGS: -O0
// Without braces, each scalar fills a whole vector.
// CHECK: @filled = {{.*}} [<2 x i32> splat (i32 1), <2 x i32> splat (i32 2), <2 x i32> zeroinitializer]
constant int2 filled[3] = {1, 2};

// An initialiser may read other constants.
typedef struct { int a, b; } Pair;
constant Pair pairs[] = {{1, 2}, [1] {b: 4}};
constant int2 lanes = (int2)(5, 6);
// CHECK: @copy = {{.*}} { i32 0, i32 4 }
constant Pair copy = pairs[1];
// CHECK: @sum = {{.*}} i32 8
constant int sum = pairs[0].b + lanes.y;
// CHECK: @doubled = {{.*}} <i32 10, i32 12>
constant int2 doubled = lanes * 2;

// CHECK: @bits = {{.*}} [i32 31, i32 3, i32 32, i32 67305985]
constant int bits[] = {
    __builtin_clz(1), __builtin_ctzl(8), __builtin_popcount(-1), __builtin_bswap32(0x01020304)};

enum Small : uchar { ONE = 1 };
_Static_assert(sizeof(enum Small) == 1 && sizeof(ONE) == 1, "");
