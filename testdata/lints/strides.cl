// Ids that cancel, or that just fill a stride, and their near misses.
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define SIZE(x, y) __attribute__((reqd_work_group_size(x, y, 1)))
#define LID get_local_id(0)

kernel void the_id_cancels(global int *data, int n) {
  int lid = LID;
  for (int i = get_global_id(0); i - lid < n; i += get_global_size(0))
    SYNC;
  for (int i = lid, end = lid + n; i != end; i++)
    SYNC;
  for (global int *p = data + lid, *end = p + n * 64; p < end; p += 64)
    SYNC;
  size_t gid = get_global_id(0);
  if (gid - gid % get_local_size(0) >= n || (gid & ~(get_local_size(0) - 1)) >= n)
    return;
  SYNC;
}

kernel void bounds_that_are_multiples(int n) {
  int size = get_local_size(0);
  for (int i = LID; i < n * size; i += size)
    SYNC;
  for (int i = LID; i < (n + size - 1) / size * size; i += size)
    SYNC;
  for (int i = LID; i < n + size - n % size; i += size)
    SYNC;
  for (int i = LID; i < ((n + 63) & ~63); i += 64)
    SYNC;
  for (int i = n * size - 1 - LID; i >= 0; i -= size)
    SYNC;
  for (int i = 4 * LID; i < n * 4 * size; i += 4 * size)
    SYNC;
  for (int i = LID; i <= n * size; i += size)
    SYNC; // expect: divergent-barrier
  for (int i = LID; i < n * size + 1; i += size)
    SYNC; // expect: divergent-barrier
  for (int i = 2 * LID; i < n * size; i += size)
    SYNC; // expect: divergent-barrier
  for (int i = LID; i < 100; i += 64)
    SYNC; // expect: divergent-barrier
}

kernel void tiles(int n) {
  int x = LID, y = get_local_id(1), first = get_group_id(0) * 256;
  for (int i = first + x; i < first + 256; i += 64)
    SYNC;
  for (int i = mad24(y, 16, x); i < 1024; i += 256)
    SYNC;
  int all = get_local_size(0) * get_local_size(1);
  for (int i = y * get_local_size(0) + x; i < n * all; i += all)
    SYNC;
  for (int i = x % 16; i < 64; i += 16)
    SYNC;
  for (int i = x % 32; i < 64; i += 16)
    SYNC; // expect: divergent-barrier
  for (int limit = 128; limit > 0; limit -= 32)
    if (x < limit)
      SYNC; // expect: divergent-barrier
  if (x / 32 == 0)
    SYNC; // expect: divergent-barrier
  if ((int)(x * 1103515245u) < 0)
    SYNC; // expect: divergent-barrier
}

int thread(void) { return LID; }
int round_up(int n, int multiple) { return (n + multiple - 1) / multiple * multiple; }
void sweep(int first, int end, int step) {
  for (int i = first; i < end; i += step)
    SYNC;
}
void sweep_to(int end) { sweep(thread(), end, get_local_size(0)); }
void sweep_unevenly(int end) {
  for (int i = thread(); i < end; i += get_local_size(0))
    SYNC; // expect: divergent-barrier
}

kernel void through_calls(int n) {
  for (int i = thread(); i < 256; i += 64)
    SYNC;
  sweep(LID, 256, 64);
  sweep_to(round_up(n, get_local_size(0)));
  sweep_unevenly(n);
  if (round_up(LID, 4) > n)
    SYNC; // expect: divergent-barrier
}

kernel void through_members(int n) {
  struct { int id, size; } item = {LID, get_local_size(0)};
  for (int i = item.id; i < n * item.size; i += item.size)
    SYNC;
  int2 id = (int2)(LID, get_local_id(1));
  for (int i = id.y; i < 64; i += 16)
    SYNC;
}

kernel void both_arms_count_alike(global int *out, int n) {
  for (int i = 0; i < n;) {
    SYNC;
    if (LID > i) {
      i++;
      continue;
    }
    out[LID]++;
    i++;
  }
  for (int s = n; s > 0;) {
    SYNC;
    if (LID < s)
      out[LID] = 0, s >>= 1;
    else if (out[LID])
      s >>= 1;
    else
      s >>= 1;
  }
  for (int i = 0; i < n;) {
    SYNC; // expect: divergent-barrier
    if (LID > i)
      i += 1;
    else
      i += 2;
  }
}

// A stated size overrules a likely one, both ways.
SIZE(256, 1) kernel void wider_than_it_looks(int n) {
  for (int i = LID; i < 128; i += 32)
    SYNC; // expect: divergent-barrier
  if (get_global_id(0) / 16 < n)
    SYNC; // expect: divergent-barrier
  if ((uint)LID - 1 < 256)
    SYNC; // expect: divergent-barrier
}

SIZE(4, 6) kernel void of_an_unlikely_size(int n) {
  if (get_global_id(0) / 4 >= n || get_global_id(1) >= 600 || get_global_id(2) >= n)
    return;
  for (int i = get_local_id(1); i < 36; i += get_local_size(1))
    SYNC;
}

void sweep_a_tile(void) {
  for (int i = LID; i < 64; i += 64)
    SYNC; // expect: divergent-barrier
}
SIZE(64, 1) kernel void fits(void) { sweep_a_tile(); }
SIZE(128, 1) kernel void does_not_fit(void) { sweep_a_tile(); }

kernel void choices_and_earlier_loops(global int *data, int n) {
  int i = LID;
  if (n)
    i += 64;
  for (; i < 512; i += 64)
    SYNC;
  for (; i < min(n * 64, 1024); i += data[0] ? 64 : 128)
    SYNC;
  global int *own = data + get_global_id(0);
  if (*(own - LID))
    SYNC;
  for (i = 0; i < (LID < n ? 64 : 128); i += 64)
    SYNC; // expect: divergent-barrier
  for (i = 0; i < LID; i += 64) {}
  if (i > n)
    SYNC; // expect: divergent-barrier
}

kernel void tested_before_the_loop(void) {
  int i = LID;
  if (i < 256)
    do
      SYNC;
    while ((i += 64) < 256);
}

int round_up_if_needed(int n, int multiple) {
  int rest = n % multiple;
  if (rest == 0)
    return n;
  return n + multiple - rest;
}

kernel void bounds_that_are_rounded(int n, int m) {
  int size = get_local_size(0), end = n;
  if (end % size)
    end += size - end % size;
  for (int i = LID; i < end; i += size)
    SYNC;
  for (int i = LID; i < (n % 64 == 0 ? n : (n / 64 + 1) * 64); i += 64)
    SYNC;
  for (int i = LID; i < ((n - 1) | 63) + 1; i += 64)
    SYNC;
  for (int i = LID; i < n + (size - n % size) % size; i += size)
    SYNC;
  for (int i = LID; i < round_up_if_needed(n, size); i += size)
    SYNC;
  for (int i = convert_int(LID); i < clamp(n * 64, 64, 1024); i += 64)
    SYNC;
  for (int i = LID; i < (n % 64 ? n : n + 64); i += 64)
    SYNC; // expect: divergent-barrier
  if (m % size != 0)
    return;
  for (int i = LID; i < m; i += size)
    SYNC;
  for (int i = LID; i < n; i += size)
    SYNC; // expect: divergent-barrier
}

kernel void bounds_that_double(int n) {
  int size = get_local_size(0), end = size;
  while (end < n)
    end *= 2;
  for (int i = LID; i < end; i += size)
    SYNC;
  for (int i = LID; i < 256 << n; i += 256)
    SYNC;
  for (end = 64; end <= n; end <<= 1)
    for (int i = LID; i < end; i += 64)
      SYNC;
  for (end = 1; end <= n; end <<= 1)
    for (int i = LID; i < end; i += 64)
      SYNC; // expect: divergent-barrier
  for (end = 64; end < LID; end <<= 1) {}
  if (end > n)
    SYNC; // expect: divergent-barrier
}

kernel void trip_counts(int n) {
  int lid = LID;
  for (int i = 0; i < (256 - lid + 63) / 64; i++)
    SYNC;
  for (int left = (n * 64 - 1 - lid) / 64 + 1; left > 0; left--)
    SYNC;
  for (int i = 0; i < (250 - lid + 63) / 64; i++)
    SYNC; // expect: divergent-barrier
  for (int i = 0; i < (n - lid + 63) / 64; i++)
    SYNC; // expect: divergent-barrier
}

SIZE(64, 1) kernel void ids_outside_the_group(void) {
  if (LID == 64 || LID == -1)
    return;
  SYNC;
  if (LID != 63)
    SYNC; // expect: divergent-barrier
  if (LID != 0)
    SYNC; // expect: divergent-barrier
}

kernel void members_count_alike(global int *out, int n) {
  struct { int round, own; } state = {0, 0};
  while (state.round < n) {
    SYNC;
    if (LID < state.round)
      state.own++, state.round++;
    else if (out[LID])
      state.round++;
    else
      state.round++;
  }
  for (state.round = 0; state.round < n;) {
    SYNC; // expect: divergent-barrier
    if (LID < state.round)
      state.round++;
    state.round++;
  }
}

kernel void a_narrow_id(void) {
  uchar id = LID, hash = 77 * LID;
  for (int i = id; i < 256; i += 64)
    SYNC;
  if (hash < 128)
    SYNC; // expect: divergent-barrier
}
