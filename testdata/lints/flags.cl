// Helpers whose constant arguments switch a difference between work-items on or off.
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define GID get_global_id(0)

int position(bool per_item) { return per_item ? GID : get_group_id(0); }
int pick(int a, int b, bool first) { return first ? a : b; }
int by_mode(global int *queue, int mode) {
  switch (mode) {
  case 1: return GID;
  case 2: return atomic_inc(queue);
  default: return get_group_id(0);
  }
}
int either_mode(int mode) {
  int id = GID;
  if (mode == 1) return id;
  if (mode == 2) return id;
  return 0;
}
int passed_on(int mode) { return position(mode > 1); }
void find(int *at, bool per_item) {
  *at = get_group_id(0);
  if (per_item) *at = GID;
}

kernel void results(global int *queue, int n) {
  if (position(false) < n) SYNC;
  if (position(true) < n) SYNC; // expect: divergent-barrier
  if (position(n) < n) SYNC; // expect: divergent-barrier
  if (pick(GID, n, false) < 8) SYNC;
  if (pick(GID, n, true) < 7) SYNC; // expect: divergent-barrier
  if (pick(0, 1, GID < n)) SYNC; // expect: divergent-barrier
  if (by_mode(queue, 0) < n) SYNC;
  if (by_mode(queue, 1) < n) SYNC; // expect: divergent-barrier
  if (by_mode(queue, 2) < n) SYNC; // expect: divergent-barrier
  if (either_mode(0) < n) SYNC;
  if (either_mode(1) < n) SYNC; // expect: divergent-barrier
  if (either_mode(2) < n) SYNC; // expect: divergent-barrier
  if (passed_on(1) < n) SYNC;
  if (passed_on(2) < n) SYNC; // expect: divergent-barrier
  int group, item;
  find(&group, false);
  find(&item, true);
  if (group < n) SYNC;
  if (item < n) SYNC; // expect: divergent-barrier
}

void unchecked(int n, bool checks) {
  if (checks && GID >= n) return;
  SYNC;
}
void checked(int n, bool checks) {
  if (checks && GID >= n) return;
  SYNC; // expect: divergent-barrier
}
void whole(int id, int n, bool is_whole) {
  if (is_whole || id < n) SYNC;
}
void partial(int id, int n, bool is_whole) {
  if (is_whole || id < n) SYNC; // expect: divergent-barrier
}
void rows(int n, int per_item) {
  int row = per_item ? GID : get_group_id(0);
  if (row < n) SYNC;
}
void optional(global int *out) {
  if (out) SYNC;
}

kernel void branches(global int *out, int n) {
  unchecked(n, false);
  checked(n, false);
  checked(n, true);
  whole(GID, n, true);
  partial(GID, n, false);
  rows(n, 0);
  optional(out + GID);
  global int *own = GID < n ? out + GID : 0;
  if (own) SYNC; // expect: divergent-barrier
}

// More than a function leaves to its callers.
#define CASE(n) if (mode == n && get_local_id(0) < 7) SYNC;
#define TIMES4(f, n) f(4 * (n)) f(4 * (n) + 1) f(4 * (n) + 2) f(4 * (n) + 3)
#define CASES4(n) CASE(4 * (n)) CASE(4 * (n) + 1) CASE(4 * (n) + 2) CASE(4 * (n) + 3)
#define CASES16(n) TIMES4(CASES4, n)
#define CASES64(n) CASES16(4 * n) CASES16(4 * n + 1) CASES16(4 * n + 2) CASES16(4 * n + 3)
void many(int mode) { CASES64(0) CASES64(1) CASES64(2) CASES64(3) CASES64(4) }
kernel void none_of_many(void) { many(-1); }
