// ARGS: -cl-std=CL2.0 -O0
// CHECK: !{!"__global unsigned int[2][3]*", !"__global int **", !"atomic_uint*", !"__local char2[8]*"}
// CHECK: !{!"uint[2][3]*", !"__global int **", !"_Atomic(unsigned int)*", !"char[8] __attribute__((ext_vector_type(2)))*"}
kernel void spelled(global unsigned (*a)[2][3], global int *global *b, global atomic_uint *c,
                    local char2 d[][8]) {}
