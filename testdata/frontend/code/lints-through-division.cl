// The lints look through the guards of a division: all of a work-group has one quotient here.
// ARGS: -O0
// CHECK: define {{.*}} @signed_group(
kernel void signed_group(void) {
  int id = get_global_id(0), size = get_local_size(0);
  if (id / size == 0)
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void unsigned_group(void) {
  uint id = get_global_id(0), size = get_local_size(0);
  if (id / size == 0)
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void signed_start(void) {
  int id = get_global_id(0), size = get_local_size(0);
  if (id - id % size == 0)
    barrier(CLK_LOCAL_MEM_FENCE);
}
