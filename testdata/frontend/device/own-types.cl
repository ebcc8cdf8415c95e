// ARGS: --device opencl1.2
// A program may declare what its device or its version of the language lacks.

typedef ushort4 half4;
typedef enum { memory_scope_device } memory_scope;

// CHECK: @copy(<4 x i16>
half4 copy(half4 bits) { return bits; }
