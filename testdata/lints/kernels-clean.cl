// ARGS: -cl-std=CL2.0
// Correct kernels, in the styles that people write them.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define WG 256
#define TS 16
#define REQD(x, y) __attribute__((reqd_work_group_size(x, y, 1)))

REQD(WG, 1) kernel void unrolled_reduction(global const float *in, global float *out, uint n) {
  local float s[WG];
  uint t = get_local_id(0), i = get_group_id(0) * WG * 2 + t;
  s[t] = 0;
  while (i < n) {
    s[t] += in[i] + (i + WG < n ? in[i + WG] : 0);
    i += WG * 2 * get_num_groups(0);
  }
  SYNC;
  if (WG >= 512) { if (t < 256) s[t] += s[t + 256]; SYNC; }
  if (WG >= 256) { if (t < 128) s[t] += s[t + 128]; SYNC; }
  if (get_local_size(0) >= 512) { if (t < 256) s[t] += s[t + 256]; SYNC; }
  if (t < 32) { volatile local float *v = s; v[t] += v[t + 32]; v[t] += v[t + 16]; }
  if (t == 0) out[get_group_id(0)] = s[0];
}

kernel void reduction_for_any_size(global float *data) {
  local float s[64];
  uint t = get_local_id(0), size = get_local_size(0);
  s[t] = data[t];
  SYNC;
  if (size > 64) { if (t < 64) s[t] += s[t + 64]; SYNC; }
  if (size > 32) { if (t < 32) s[t] += s[t + 32]; SYNC; }
  data[t] = s[0];
}

kernel void last_group_finishes(global float *part, global uint *ticket, local float *s) {
  local bool is_last;
  int t = get_local_id(0);
  if (t == 0) is_last = atomic_inc(ticket) == get_num_groups(0) - 1;
  SYNC;
  if (!is_last) return;
  s[t] = part[t];
  for (int o = get_local_size(0) >> 1; o; o >>= 1) { SYNC; if (t < o) s[t] += s[t + o]; }
  if (!t) part[0] = s[0];
}

REQD(128, 1) kernel void blelloch(global int *data) {
  local int s[256];
  int t = get_local_id(0), offset = 1;
  s[2 * t] = data[2 * t]; s[2 * t + 1] = data[2 * t + 1];
  for (int d = 128; d > 0; d >>= 1) {
    SYNC;
    if (t < d) s[offset * (2 * t + 2) - 1] += s[offset * (2 * t + 1) - 1];
    offset *= 2;
  }
  if (t == 0) s[255] = 0;
  for (int d = 1; d < 256; d *= 2) {
    offset >>= 1; SYNC;
    if (t < d) { int a = offset * (2 * t + 1) - 1, b = a + offset, x = s[a]; s[a] = s[b]; s[b] += x; }
  }
  SYNC;
  data[2 * t] = s[2 * t];
}

uint scan_padded(uint value, local uint *s, uint size) {
  uint pos = 2 * get_local_id(0) - (get_local_id(0) & (size - 1));
  s[pos] = 0; pos += size; s[pos] = value;
  for (uint o = 1; o < size; o <<= 1) { SYNC; uint t = s[pos] + s[pos - o]; SYNC; s[pos] = t; }
  return s[pos];
}
REQD(WG, 1) kernel void scan_with_carry(global uint *data, uint n) {
  local uint s[2 * WG];
  uint carry = 0;
  for (uint base = 0; base < n && carry < 1000; base += WG) {
    uint i = base + get_local_id(0), sum = scan_padded(i < n ? data[i] : 0, s, WG);
    if (i < n) data[i] = sum + carry;
    SYNC;
    carry += s[2 * WG - 1];
  }
}

kernel void ping_pong(global int *data, local int *a, local int *b) {
  int t = get_local_id(0);
  a[t] = data[t];
  for (int o = 1; o < get_local_size(0); o *= 2) {
    SYNC;
    b[t] = t >= o ? a[t] + a[t - o] : a[t];
    local int *old = a; a = b; b = old;
  }
  data[t] = a[t];
}

REQD(TS, 4) kernel void gemm(int M, int K, global const float *A, global const float *B, global float *C) {
  local float a[2][TS][TS], b[2][TS][TS + 1];
  int r = get_local_id(0), c = get_local_id(1), tiles = (K + TS - 1) / TS, t = 0;
  float acc[4], reg[4];
  if (get_group_id(0) * TS >= M) return;
  for (int w = 0; w < 4; w++) acc[w] = 0;
  do {
    for (int w = 0; w < 4; w++) { a[t & 1][c + w * 4][r] = A[t + w]; b[t % 2][c + w * 4][r] = B[t + r]; }
    SYNC;
    for (int k = 0; k < TS; k++) {
      for (int w = 0; w < 4; w++) reg[w] = b[t & 1][c + w * 4][k];
      for (int w = 0; w < 4; w++) acc[w] = mad(a[t & 1][k][r], reg[w], acc[w]);
    }
  } while (++t < tiles);
  if (get_global_id(0) >= M) return;
  for (int w = 0; w < 4; w++) C[w * M + r] = acc[w];
}

kernel void prefetching(global const float *in, global float *out, int n) {
  local float tile[2][WG];
  int t = get_local_id(0);
  float sum = 0, next;
  for (int k = -1; k < n; k++) {
    if (k >= 0) sum += tile[k & 1][t] * next;
    if (k + 1 < n) tile[(k + 1) & 1][t] = next = in[k + 1];
    SYNC;
  }
  out[t] = sum;
}

void order(local uint *a, local uint *b, bool up) { if ((*a > *b) == up) { uint t = *a; *a = *b; *b = t; } }
REQD(WG, 1) kernel void bitonic(global uint *keys, uint n) {
  local uint s[2 * WG];
  uint t = get_local_id(0);
  keys += get_group_id(0) * 2 * WG + t;
  s[t] = keys[0]; s[t + WG] = keys[WG];
  for (uint size = 2; size < n; size <<= 1)
    for (uint stride = size / 2; stride > 0; stride >>= 1) {
      SYNC;
      uint pos = 2 * t - (t & (stride - 1));
      order(&s[pos], &s[pos + stride], (t & size / 2) != 0);
    }
  SYNC;
  keys[0] = s[t];
}

REQD(TS, TS) kernel void stencil(global const float *in, global float *out, int w, int h, int steps) {
  local float s[TS + 2][TS + 2];
  int x = get_local_id(0), y = get_local_id(1), gx = get_global_id(0), gy = get_global_id(1);
  bool inside = gx < w && gy < h;
  for (int i = y * TS + x; i < (TS + 2) * (TS + 2); i += TS * TS) s[i / (TS + 2)][i % (TS + 2)] = in[i];
  for (int k = 0; k < steps; k++) {
    SYNC;
    float v;
    if (inside) { v = 0; for (int j = -1; j <= 1; j++) for (int i = -1; i <= 1; i++) v += s[y + 1 + j][x + 1 + i]; }
    SYNC;
    if (!inside) continue;
    s[y + 1][x + 1] = v;
  }
  if (inside) out[gy * w + gx] = s[y + 1][x + 1];
}

REQD(64, 1) kernel void edges(global float *data) {
  local float s[64];
  int t = get_local_id(0);
  s[t] = data[t]; SYNC;
  float sum = 0;
  for (int k = -2; k <= 2; k++) { int j = t + k; if (j < 0 || j >= 64) continue; sum += s[j]; }
  for (int k = -2; k <= 2; k++) sum += s[clamp(t + k, 0, 63)];
  for (int k = max(t - 2, 0); k <= min(t + 2, 63); k++) sum += s[k];
  for (int k = t + 1; k < 64; k++) sum += s[k];
  for (int k = t - 1; k >= 0; k--) sum += s[k];
  sum += t == 0 ? 0 : s[t - 1];
  sum += s[t == 63 ? 0 : t + 1];
  if (t && s[t - 1] > 0) sum++;
  if (t % 2) sum += s[t - 1]; else sum += s[t + 1];
  switch (t) { case 0: break; default: sum += s[t - 1]; }
  if (get_global_id(0) % 64 != 0) sum += s[t - 1];
  data[t] = sum;
}

kernel void histogram(global const uchar4 *in, global uint *out, uint n) {
  local uint bins[256];
  for (uint i = get_local_id(0); i < 256; i += get_local_size(0)) bins[i] = 0;
  SYNC;
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&bins[in[i].x]);
  SYNC;
  for (uint i = get_local_id(0); i < 256; i += get_local_size(0)) atomic_add(&out[i], bins[i]);
}

int next_job(global int *queue, local int *slot) {
  SYNC;
  if (get_local_id(0) == 0) *slot = atomic_add(queue, 1);
  SYNC;
  return *slot;
}
bool take(global atomic_int *queue, int *job, int n) {
  int mine = 0;
  if (get_local_id(0) == 0) mine = atomic_fetch_add(queue, 1);
  *job = work_group_broadcast(mine, 0);
  return *job < n;
}
kernel void persistent(global int *queue, global int *rows, int n) {
  local int slot;
  for (int job; (job = next_job(queue, &slot)) < n;)
    for (int j = rows[job]; j < rows[job + 1]; j += get_local_size(0)) SYNC;
  int job;
  while (take((global atomic_int *)queue, &job, n)) if (job & 1) SYNC;
}

kernel void until_nothing_changes(global int *labels) {
  local int changed;
  while (true) {
    if (get_local_id(0) == 0) changed = 0;
    SYNC;
    if (labels[get_global_id(0)]-- > 0) atomic_or(&changed, 1);
    SYNC;
    if (atomic_add(&changed, 0) == 0) break;
    SYNC;
  }
}

kernel void sub_group_rows(global float *m, int rows, int n) {
  local float partial[32];
  uint lane = get_sub_group_local_id(), width = get_sub_group_size();
  for (int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id(); row < rows; row += 64) {
    float sum = 0;
    for (int i = lane; i < n; i += width) sum += m[row * n + i];
    sum = sub_group_reduce_add(sum);
    for (int i = lane; i < n * width; i += width) sum += sub_group_scan_inclusive_add(m[i]);
    for (int i = get_local_id(0) & 31; i < 128; i += 32) sum += sub_group_broadcast(sum, 0);
    if (sub_group_any(sum > 0)) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0) partial[get_sub_group_id()] = sum;
  }
  SYNC;
  if (get_local_id(0) < get_max_sub_group_size())
    m[0] = sub_group_reduce_add(lane < get_num_sub_groups() ? partial[lane] : 0);
  int warp = get_global_id(0) >> 5;
  if (warp >= rows) return;
  if (get_local_id(0) - lane < n) m[warp] = sub_group_reduce_max(m[lane]);
}

typedef struct { int lid, size, first, count; global float *data; local float *scratch; } Team;
Team make_team(global float *data, local float *scratch, int n) {
  Team team = {get_local_id(0), get_local_size(0), get_group_id(0) * n, n, data, scratch};
  return team;
}
float team_sum(const Team *team, float x) {
  team->scratch[team->lid] = x;
  for (int o = team->size / 2; o > 0; o /= 2) {
    SYNC;
    if (team->lid < o) team->scratch[team->lid] += team->scratch[team->lid + o];
  }
  SYNC;
  return team->scratch[0];
}
kernel void conjugate_gradient(global float *data, int n) {
  local float scratch[WG];
  Team team = make_team(data, scratch, n);
  float residual = team_sum(&team, data[team.lid]);
  for (int i = 0; i < team.count && residual > 1e-6f; i++) residual = team_sum(&team, residual * data[team.lid]);
  for (int i = team.lid; i < team.count * team.size; i += team.size) SYNC;
}

float sum_all(float *scratch, float x) {
  scratch[get_local_id(0)] = x;
  SYNC;
  return scratch[0];
}
void put(float *to, float x) { to[get_local_id(0)] = x; }
float first(const float *from) { return from[0]; }
void walk(float *s) { put(s, get_local_id(0)); SYNC; if (first(s) > 0) SYNC; }
kernel void generic_scratch(global float *data) {
  local float s[WG];
  while (sum_all(s, data[get_global_id(0)]) > 0) SYNC;
  walk(s);
}

void split(int n, int *begin, int *end, int *mine) {
  int chunk = (n + get_num_groups(0) - 1) / get_num_groups(0);
  *begin = get_group_id(0) * chunk; *end = min(*begin + chunk, n); *mine = *begin + get_local_id(0);
}
kernel void chunks(global int *data, int n) {
  int begin, end, mine;
  split(n, &begin, &end, &mine);
  if (begin >= end) return;
  for (; begin < end; begin += get_local_size(0), mine += get_local_size(0)) { if (mine < end) data[mine]++; SYNC; }
}

kernel void n_body(global float4 *p, local float4 *tile, int n) {
  float4 me = p[get_global_id(0)], force = 0;
  for (int j = 0, block = 0; j < n; j += get_local_size(0), block++) {
    event_t e = async_work_group_copy(tile, p + j, min((int)get_local_size(0), n - j), 0);
    wait_group_events(1, &e);
    for (int k = 0; k < get_local_size(0); k++) { if (j + k == get_global_id(0)) continue; force += tile[k] - me; }
    SYNC;
  }
  p[get_global_id(0)] = force;
}

kernel void top_k(global float *data, int n) {
  float best[4];
  int count = 0;
  for (int i = 0; i < n; i++) {
    int j = count < 4 ? count++ : 3;
    while (j > 0 && best[j - 1] < data[i]) { best[j] = best[j - 1]; j--; }
    best[j] = data[i];
  }
  data[0] = best[0];
}

kernel void traverse(global int2 *nodes, global int *out) {
  int stack[32], top = 0, node = 0;
  for (;;) {
    if (nodes[node].x < 0) { if (top == 0) break; node = stack[--top]; continue; }
    stack[top++] = nodes[node].y;
    node = nodes[node].x;
  }
  out[0] = node;
}

kernel void recurrences(global float *data) {
  float l[4][4], y[4], window[3];
  for (int i = 0; i < 4; i++)
    for (int j = 0; j <= i; j++) {
      float sum = data[i * 4 + j];
      for (int k = 0; k < j; k++) sum -= l[i][k] * l[j][k];
      l[i][j] = i == j ? sqrt(sum) : sum / l[j][j];
    }
  for (int i = 3; i >= 0; i--) { float sum = data[i]; for (int k = i + 1; k < 4; k++) sum -= l[k][i] * y[k]; y[i] = sum; }
  for (int i = 0; i < 16; i++) {
    window[0] = window[1]; window[1] = window[2]; window[2] = data[i];
    if (i >= 2) data[i] = window[0] + window[1] + window[2] + y[0];
  }
}

kernel void wavefront(global int *data, int n) {
  local int s[TS + 1][TS + 1];
  int t = get_local_id(0);
  s[0][t + 1] = s[t + 1][0] = s[0][0] = data[t];
  for (int m = 0; m < 2 * TS - 1; m++) {
    SYNC;
    int row = m - t;
    if (row >= 0 && row < TS) s[row + 1][t + 1] = max(s[row][t + 1], s[row + 1][t]);
  }
  data[t] = s[TS][t + 1];
}

kernel void radix_pass(global uint *keys, local uint *s) {
  uint key = keys[get_global_id(0)];
  union { uint word; uchar bytes[4]; } digits;
  for (int bit = 0; bit < 32; bit++) {
    uint flag = key >> bit & 1, before = work_group_scan_exclusive_add(flag);
    uint total = work_group_broadcast(before + flag, get_local_size(0) - 1);
    if (total == 0 || total == get_local_size(0)) continue;
    s[flag ? before : total + get_local_id(0) - before] = key;
    SYNC; key = s[get_local_id(0)]; SYNC;
  }
  digits.word = key;
  keys[get_global_id(0)] = digits.bytes[3];
}

constant float taps[5] = {1, 4, 6, 4, 1};
float tap(int i) { return i < -2 || i > 2 ? 0 : taps[i + 2]; }
void pad(uint *block, int length) { if (length < 16) block[length] = 0x80; for (int i = length + 1; i < 16; i++) block[i] = 0; }
kernel void tables(global float *data, global uint *text) {
  uint block[16];
  for (int i = -4; i <= 4; i++) data[0] += tap(i);
  for (int i = 0; i < 16; i++) block[i] = text[i];
  pad(block, 16); pad(block, 15);
  for (int i = 16; i < 64; i++) block[i & 15] += block[(i - 3) & 15];
  for (int i = 0; i < sizeof taps / sizeof *taps - 1; i++) data[i] = taps[i + 1] - taps[i] + block[i];
  for (int i = 0; i < 8; i++) { if (i == 5) break; data[i] = taps[i]; }
}

kernel void batched(global float *data, constant int *sizes, read_only image2d_t image) {
  int n = sizes[get_group_id(1)];
  if (n <= 0 || get_group_id(0) * get_local_size(0) >= get_image_width(image)) return;
  int2 group = (int2)(get_global_id(0), get_global_id(1)) - (int2)(get_local_id(0), get_local_id(1));
  if (group.x >= n || group.y >= n) return;
  int gid = get_global_id(0);
  if (gid >= n) goto wait;
  data[gid] = 0;
wait:
  SYNC;
}

kernel void compaction(global int *data, global int *total, int n) {
  local int count, base;
  int keep = data[get_global_id(0)] > 0, slot;
  if (get_local_id(0) == 0) count = 0;
  SYNC;
  if (keep) slot = atomic_inc(&count);
  SYNC;
  if (count == 0) return;
  if (get_local_id(0) == 0) base = atomic_add(total, count);
  SYNC;
  if (keep) data[base + slot] = 1;
}

REQD(WG, 1) kernel void flattened(global float *data, int n) {
  int t = get_local_id(0), x = t % TS, y = t / TS;
  for (int row = y; row < 64; row += WG / TS)
    for (int column = x; column < 64; column += TS) { data[row * 64 + column] = 0; SYNC; }
  if (t >= WG) return;
  for (int i = t; i < 1024; i += get_local_size(0)) SYNC;
}

kernel void leader_decides(global int *data, local int *s) {
  int t = get_local_id(0), pivot;
  for (int round = 0;; round++) {
    if (t == round) s[0] = data[t];
    SYNC;
    pivot = s[0];
    SYNC;
    if (pivot < 0) break;
    for (int i = t; i < pivot; i += 64) { if (data[i] == 7) break; data[i]++; }
  }
}

float blend(local float *old, bool has_old, float x) { return has_old ? old[get_local_id(0)] + x : x; }
float lookup(local float *cache, global float *all, int cached, int i) { return i < cached ? cache[i] : all[i]; }
float by_mode(local float *s, int mode) { switch (mode) { case 1: return s[0]; default: return 0; } }
float either(local float *s, int a, int b) { if (a || b) return s[0]; return 0; }
float early(local float *s, int a, int b) { if (!a && !b) return 0; return s[0]; }
kernel void optional_scratch(global float *data, int n) {
  local float s[64], unused[1];
  for (int i = 0; i < n; i++) {
    float x = blend(s, i > 0, data[i]);
    SYNC;
    s[get_local_id(0)] = x;
    SYNC;
  }
  data[0] = blend(unused, false, 1);
  data[1] = by_mode(unused, 0);
  data[2] = either(unused, 0, 0);
  data[3] = early(unused, 0, 0);
}
void step_once(local float *s, global int *flags, int i) {
  if (flags[i]) flags[0] = s[get_local_id(0)];
}
kernel void carried_over(global int *flags, int n) {
  local float s[64];
  for (int i = 0; i < n; i++) { step_once(s, flags, i); SYNC; s[get_local_id(0)] = i; SYNC; }
}
