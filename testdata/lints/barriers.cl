// Barriers that only some work-items reach.
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

kernel void under_an_id(global int *out) {
  if (get_local_id(1) == 0)
    SYNC; // expect: divergent-barrier
}

kernel void one_on_each_side(global int *out) {
  if (get_global_id(0) & 1)
    SYNC; // expect: divergent-barrier
  else
    SYNC; // expect: divergent-barrier
}

kernel void nested_in_a_uniform_branch(global int *out, int n) {
  if (get_local_id(0) > 3) {
    if (n)
      SYNC; // expect: divergent-barrier
  }
}

kernel void after_a_break(global int *out, int n) {
  for (int i = 0; i < n; i++) {
    SYNC; // expect: divergent-barrier
    int seen = out[get_global_id(0)];
    if (seen == i)
      break;
  }
  SYNC;
}

kernel void after_a_continue(global int *out, int n) {
  for (int i = 0; i < n; i++) {
    SYNC;
    int id = get_local_id(0);
    if (id > i)
      continue;
    SYNC; // expect: divergent-barrier
  }
}

kernel void by_a_flag(global int *out) {
  int flag = 0;
  if (get_local_id(0) == 2)
    flag = 1;
  SYNC;
  if (flag)
    SYNC; // expect: divergent-barrier
}

kernel void by_a_conjunction(global int *out, int n) {
  bool both = get_local_id(0) == 2 && n > 0;
  if (both)
    SYNC; // expect: divergent-barrier
}

kernel void by_the_count_of_a_loop(global int *out) {
  int steps = 0;
  while (out[steps] != get_local_id(0))
    steps++;
  SYNC;
  if (steps > 3)
    SYNC; // expect: divergent-barrier
}

kernel void by_an_atomic(global int *counter) {
  if (atomic_inc(counter) == 0)
    SYNC; // expect: divergent-barrier
}

kernel void in_a_switch(global int *out) {
  switch (get_local_id(0) % 3) {
  case 0:
    out[0] = 1;
    break;
  case 1:
    SYNC; // expect: divergent-barrier
  }
}

kernel void a_copy(global int *out, local int *tile) {
  if (get_local_id(0) == 0) {
    event_t done = async_work_group_copy(tile, out, 16, 0); // expect: divergent-barrier
    wait_group_events(1, &done);                            // expect: divergent-barrier
  }
}

void wait_for_all(void) { SYNC; }
void wait_indirectly(void) { wait_for_all(); }

kernel void in_a_callee(global int *out) {
  wait_indirectly();
  if (get_local_id(0))
    wait_indirectly(); // expect: divergent-barrier
}

void wait_if(int always, int wanted) {
  if (always)
    SYNC;
  if (wanted)
    SYNC; // expect: divergent-barrier
}
void pass_on(int wanted) { wait_if(1, wanted + 1); }

kernel void by_an_argument(global int *out) { pass_on(get_local_id(0)); }
kernel void by_the_same_argument(global int *out) { pass_on(get_global_id(0)); }

bool is_leader(void) {
  if (get_local_id(0) == 0)
    return true;
  return false;
}

kernel void by_a_result(global int *out) {
  if (is_leader())
    SYNC; // expect: divergent-barrier
}

typedef struct { int count, id, scratch[4]; } Item;
void start(Item *item, int count) { item->count = count; item->id = get_local_id(0); }
void step(Item *item) {
  if (item->count)
    SYNC;
  if (item->id)
    SYNC; // expect: divergent-barrier
}

kernel void by_a_member(global int *out, int n) {
  Item item;
  start(&item, n);
  item.scratch[n] = item.id;
  Item copy = item;
  step(&copy);
}

kernel void by_an_element(global int *out, int n) {
  int seen[4] = {0, 0, 0, 0};
  seen[n] = get_local_id(0);
  if (seen[1])
    SYNC; // expect: divergent-barrier
}

kernel void by_a_component(global int *out, int n) {
  int2 pair = (int2)(n, get_local_id(0));
  if (pair.x)
    SYNC;
  if (pair.y)
    SYNC; // expect: divergent-barrier
}

__attribute__((reqd_work_group_size(64, 1, 1))) kernel void of_a_known_size(global int *out) {
  if (get_local_id(1) == 0 && get_local_id(0) < 64)
    SYNC;
  if (get_local_id(0) < 63)
    SYNC; // expect: divergent-barrier
}

void wait_on_request(bool wanted) {
  if (wanted)
    SYNC;
}
void leader_work(bool waits) {
  if (get_local_id(0) == 0)
    wait_on_request(waits);
}
void other_leader_work(bool waits) {
  if (get_local_id(0) == 0)
    wait_on_request(waits); // expect: divergent-barrier
}

kernel void switched_by_a_flag(global int *out, int n) {
  leader_work(false);
  other_leader_work(false);
  other_leader_work(n);
  if (get_local_id(0))
    wait_on_request(false);
  for (int i = 0; i < n; i++)
    if (get_local_id(0))
      wait_on_request(i); // expect: divergent-barrier
}
