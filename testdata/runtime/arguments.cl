// Every kind of kernel argument, for `clGetKernelArgInfo`.

typedef struct { int count; float4 weights; } Settings;
typedef uint Index;
struct Node { int value; };
enum Mode { FAST, EXACT };

kernel void values(char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h, float i,
                   double j, uchar3 k, float16 l, Index index, enum Mode mode, Settings settings) {}

kernel void pointers(global int *plain, global const float *restrict input,
                     global volatile uint *counter, constant uchar4 *table, local short *scratch,
                     global void *anything, global Settings *settings, global struct Node *nodes,
                     global half *halves, global const volatile Index *restrict qualified) {
  plain[0] = input[0] + table[0].x + nodes->value;
}

__attribute__((reqd_work_group_size(4, 2, 1)))
kernel void images(read_only image2d_t picture, write_only image2d_t result, image3d_t volume,
                   read_only image1d_array_t rows, sampler_t sampler) {
  write_imagef(result, (int2)(0, 0), read_imagef(picture, sampler, (int2)(0, 0)));
}

kernel void called(global int *out, int value) { out[0] = value; }

kernel void caller(global int *target) { called(target, 1); }
