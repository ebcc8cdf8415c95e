// Adds up each work-group's values. The barrier in the loop is in the wrong place.
kernel void sum(global const float *in, global float *out, local float *tile) {
  size_t id = get_local_id(0);
  tile[id] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
    if (id < step) {
      tile[id] += tile[id + step];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  if (id == 0) out[get_group_id(0)] = tile[0];
}
