// Kernels whose implicit arguments are compared with those that Intel's compiler gives them.

uint __builtin_IB_get_max_workgroup_size(void);

kernel void none(global uint *out) { out[0] = 1; }

kernel void ids(global uint *out) { out[get_global_id(0) + get_global_id(2)] = get_local_id(1); }

kernel void sizes(global uint *out) {
  out[0] = get_work_dim();
  out[1] = get_num_groups(1);
  out[2] = get_global_size(0);
  out[3] = get_local_size(2);
  out[4] = get_global_offset(1);
  out[5] = get_group_id(1);
}

kernel void linear(global uint *out) { out[get_local_linear_id()] = get_enqueued_local_size(1); }

__attribute__((noinline)) uint subroutine(uint d) { return get_local_size(d) + get_local_id(0); }

kernel void calls(global uint *out, uint d) { out[0] = subroutine(d); }

kernel void queue(global ulong *out) {
  out[0] = __builtin_IB_get_max_workgroup_size();
  out[1] = __builtin_astype(get_default_queue(), ulong);
}

kernel void array(global uint *out, uint i) {
  uint copy[64];
  for (int j = 0; j < 64; j++) copy[j] = out[j];
  printf("%u", copy[i]);
}
