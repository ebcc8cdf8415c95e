// ARGS: --passes none
typedef struct { int count; short rest[]; } List;
// CHECK: @listed = {{.*}} <{ i32 2, [2 x i16] [i16 7, i16 8] }>
constant List listed = {2, {7, 8}};
// CHECK: @unbraced = {{.*}} <{ i32 3, [3 x i16] [i16 1, i16 2, i16 3] }>
constant List unbraced = {3, 1, 2, 3};
// CHECK: @zeros = {{.*}} <{ {{.*}}, [6 x i16] }> zeroinitializer
constant List zeros = {.rest[5] = 0};
// CHECK: @text = {{.*}} [3 x i8] c"ab\00"
constant struct { int count; char rest[]; } text = {2, "ab"};
