// Reads, writes and queries of each shape of image and each kind of texel, for host/images.py.

constant sampler_t repeating = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
constant sampler_t edges = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define KERNEL(kind, Texel, shape, place, point, queries)                                          \
  kernel void kind##_##shape(global int4 *out, read_only image##shape##_t source,                  \
                             write_only image##shape##_t target, sampler_t given) {                \
    int i = get_global_id(0);                                                                      \
    float x = i * 0.3f - 0.4f;                                                                     \
    out += 16 * i;                                                                                 \
    Texel texel = read_image##kind(source, place);                                                 \
    out[0] = as_int4(texel);                                                                       \
    out[1] = as_int4(read_image##kind(source, given, place + 2));                                  \
    out[2] = as_int4(read_image##kind(source, edges, place - 2));                                  \
    out[3] = as_int4(read_image##kind(source, repeating, point));                                  \
    out[4].x = get_image_channel_order(source);                                                    \
    out[4].y = get_image_channel_data_type(target);                                                \
    out[4].z = get_image_width(source);                                                            \
    out[5] = queries;                                                                              \
    write_image##kind(target, place, texel.wzyx + texel.xxxx);                                     \
  }

#define SHAPES(kind, Texel)                                                                        \
  KERNEL(kind, Texel, 1d, i, x, 0)                                                                 \
  KERNEL(kind, Texel, 1d_array, (int2)(i, i % 3), (float2)(x, 1), (int)get_image_array_size(source)) \
  KERNEL(kind, Texel, 2d, (int2)(i, i % 5), (float2)(x, 1 - x),                                    \
         (int4)(get_image_dim(source), get_image_height(target), 0))                               \
  KERNEL(kind, Texel, 2d_array, (int4)(i, i % 5, i % 3, 0), (float4)(x, 1 - x, 2, 0),              \
         (int4)(get_image_dim(source), get_image_height(target), (int)get_image_array_size(source))) \
  KERNEL(kind, Texel, 3d, (int4)(i, i % 5, i % 4, 0), (float4)(x, 1 - x, 2 * x, 0),                \
         get_image_dim(source) + 16 * get_image_depth(target))

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

SHAPES(f, float4)
SHAPES(i, int4)
SHAPES(ui, uint4)
