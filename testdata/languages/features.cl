// OpenCL C 2.0 with every kind of handle, and blocks.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

global int *global pointer = 0;
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;
typedef struct { float3 position; half weight; } Particle;

__attribute__((reqd_work_group_size(8, 1, 1), vec_type_hint(float4)))
kernel void images(read_only image2d_t in, write_only image3d_t out, sampler_t sampler, Particle p) {
  float4 value = read_imagef(in, sampler, (int2)(0)) + read_imagef(in, nearest, (int2)(1));
  write_imagef(out, (int4)(0), value / p.weight + p.position.xyzz);
}

kernel void pipes(read_only pipe int in, global atomic_int *count, global float *data) {
  local float tile[8];
  int item;
  reserve_id_t id = reserve_read_pipe(in, 1);
  read_pipe(in, id, 0, &item);
  event_t event = async_work_group_copy(tile, data, 8, 0);
  wait_group_events(1, &event);
  __opencl_atomic_fetch_add(count, item, memory_order_relaxed, memory_scope_work_group);
  printf("%v2d %p\n", (int2)(item), to_local((float *)tile));
}

kernel void enqueue(global int *out, queue_t queue) {
  int (^twice)(int) = ^(int x) { return 2 * x; };
  clk_event_t done;
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(4), 0, 0, &done, ^{ *out = 1; });
  *out = twice(*pointer);
}
