// ARGS: -cl-std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void work_groups(global int *out) {
  int mine = out[get_global_id(0)];
  while (work_group_any(mine > 0))
    mine -= work_group_reduce_min(mine);
  if (work_group_broadcast(mine, 0))
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
  if (work_group_scan_inclusive_add(1) < 4)
    out[0] = work_group_reduce_add(mine); // expect: divergent-barrier
}

kernel void sub_groups(global int *out) {
  int mine = out[get_global_id(0)];
  if (get_sub_group_id() == 0) {
    mine = sub_group_reduce_add(mine);
    work_group_barrier(CLK_LOCAL_MEM_FENCE); // expect: divergent-barrier
  }
  if (sub_group_any(mine)) {
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    work_group_barrier(CLK_LOCAL_MEM_FENCE); // expect: divergent-barrier
  }
  if (get_local_id(0) < 32 || get_local_id(0) / get_max_sub_group_size() == 3)
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  if (get_sub_group_local_id() == 0)
    sub_group_barrier(CLK_LOCAL_MEM_FENCE); // expect: divergent-barrier
}

void share(int *rounds, int n) {
  if (get_local_id(0) == 0)
    *rounds = n;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < *rounds; i++)
    barrier(CLK_LOCAL_MEM_FENCE);
}
void find_id(int *id) { *id = get_local_id(0); }

kernel void generic_pointers(global atomic_int *flag, int n) {
  local int rounds;
  share(&rounds, n);
  if (atomic_load(flag))
    barrier(CLK_LOCAL_MEM_FENCE);
  int id;
  find_id(&id);
  if (id)
    barrier(CLK_LOCAL_MEM_FENCE); // expect: divergent-barrier
}

#define LANES(n) __attribute__((intel_reqd_sub_group_size(n)))
LANES(16) kernel void sixteen_lanes(int n) {
  if (get_sub_group_local_id() < 16 && get_local_id(0) / 16 < n)
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) < 8)
    sub_group_barrier(CLK_LOCAL_MEM_FENCE); // expect: divergent-barrier
}
LANES(32) kernel void thirty_two_lanes(void) {
  for (int i = get_sub_group_local_id(); i < 16; i += 16)
    sub_group_barrier(CLK_LOCAL_MEM_FENCE); // expect: divergent-barrier
}

kernel void atomics_that_only_load(global int *flag) {
  if (atomic_cmpxchg(flag, 0, 0) || atomic_sub(flag, 0))
    barrier(CLK_LOCAL_MEM_FENCE);
  if (atomic_cmpxchg(flag, 0, 1))
    barrier(CLK_LOCAL_MEM_FENCE); // expect: divergent-barrier
}
