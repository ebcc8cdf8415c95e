// Barriers that all work-items reach, however it looks.
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

kernel void ways_out_of_a_scope(global int *out, int n) {
  for (int i = 0; i < n; i++) {
    int limit = out[i];
    SYNC;
    if (limit == 0)
      break;
    if (limit < 0)
      return;
    int id = get_local_id(0);
    if (id > limit)
      continue;
    out[id] = i;
  }
  SYNC;
}

kernel void a_variable_used_again(global int *out, int n) {
  int i;
  for (i = get_local_id(0); i < n; i += get_local_size(0))
    out[i] = 0;
  for (i = 0; i < n; i++)
    SYNC;
}

kernel void the_same_on_both_sides(global int *out, int n) {
  int rounds;
  if (get_local_id(0)) {
    out[1] = 0;
    rounds = n;
  } else {
    rounds = n;
  }
  while (rounds--)
    SYNC;
}

kernel void a_uniform_choice_around_a_divergent_one(global int *out, int n) {
  int rounds = 1;
  if (n) {
    for (int i = 0; i < get_local_id(0); i++)
      out[i] = 0;
    rounds = 2;
  }
  while (rounds--)
    SYNC;
}

kernel void the_id_cancels_out(global int *out, int n) {
  size_t id = get_global_id(0);
  if (id - get_local_id(0) >= n || id / get_local_size(0) == 7 || id / 64 == 9)
    return;
  if (get_local_id(0) < get_local_size(0))
    SYNC;
}

kernel void whole_strides(global int *out) {
  for (int i = get_local_id(0); i < 256; i += 64)
    SYNC;
}

kernel void a_branch_that_is_never_taken(global int *out) {
  int debugging = 0;
  if (get_local_id(0) == 0) {
    if (debugging)
      return;
  }
  SYNC;
}

kernel void a_shared_flag(global int *out) {
  local int again;
  do {
    SYNC;
    again = 0;
    SYNC;
    if (out[get_global_id(0)]--)
      again = 1;
    SYNC;
  } while (again);
}

int second(int first, int other) { return other; }
void reset(int *value) { *value = 3; }
int unknown(int);

kernel void calls_that_drop_the_id(global int *out, int n) {
  int id = get_local_id(0);
  if (second(id, n))
    SYNC;
  if (unknown(id))
    SYNC;
  reset(&id);
  if (id)
    SYNC;
}

kernel void a_fence_is_no_barrier(global int *out) {
  if (get_local_id(0))
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

void never_called(void) {
  if (get_local_id(0))
    SYNC;
}
