// ARGS: -cl-std=CL2.0 --local-memory-limit 32768
// Mistakes as people make them.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define TS 16
#define REQD(x, y) __attribute__((reqd_work_group_size(x, y, 1)))

kernel void barrier_inside_the_step(global float *data, local float *s) {
  int t = get_local_id(0);
  s[t] = data[t];
  for (int o = get_local_size(0) / 2; o > t; o >>= 1) {
    SYNC; // expect: divergent-barrier
    s[t] += s[t + o];
  }
}

kernel void guarded_gemm(global float *a, int n) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  if (any(at >= n)) return;
  for (int k = 0; k < n; k += TS)
    SYNC; // expect: divergent-barrier
}

kernel void sparse_rows(global int *rows) {
  for (int j = rows[get_global_id(0)]; j < rows[get_global_id(0) + 1]; j++)
    SYNC; // expect: divergent-barrier
}

kernel void queue_without_broadcast(global int *queue, int n) {
  int job = 0;
  while (job < n) {
    if (get_local_id(0) == 0) job = atomic_inc(queue);
    SYNC; // expect: divergent-barrier
  }
}

kernel void own_convergence(global float *x) {
  float error;
  do {
    error = fabs(x[get_global_id(0)] *= 0.5f);
    SYNC; // expect: divergent-barrier
  } while (error > 1e-3f);
}
bool locate(int n, int *index) { *index = get_global_id(0); return *index < n; }
float total(float x) { return work_group_reduce_add(x); }

kernel void helper_guard(global float *x, int n) {
  int i;
  if (!locate(n, &i)) return;
  x[i] = total(x[i]); // expect: divergent-barrier
}
typedef struct { int x, y; } Point;
Point here(void) { return (Point){get_global_id(0), get_group_id(1)}; }

kernel void struct_result(int n) {
  Point p = here();
  if (p.y < n) SYNC;
  if (p.x < n)
    SYNC; // expect: divergent-barrier
}

kernel void lanes_run_out(global float *x, int n) {
  for (int i = get_sub_group_local_id(); i < n; i += get_sub_group_size())
    x[i] = sub_group_reduce_add(x[i]); // expect: divergent-barrier
  if (get_sub_group_local_id() < 16)
    sub_group_barrier(CLK_LOCAL_MEM_FENCE); // expect: divergent-barrier
  if (get_local_id(0) < get_num_sub_groups())
    x[0] = sub_group_reduce_add(x[1]); // expect: divergent-barrier
  for (int r = get_sub_group_id(); r < n; r += get_num_sub_groups())
    SYNC; // expect: divergent-barrier
  if (sub_group_reduce_add(x[get_global_id(0)]) > 0)
    SYNC; // expect: divergent-barrier
}

kernel void pointer_walk(global int *p, global int *end) {
  for (p += get_global_id(0); p < end; p += get_global_size(0))
    SYNC; // expect: divergent-barrier
}

kernel void jumps_over(global int *p, int n) {
  if (get_global_id(0) >= 1024) goto done;
  SYNC; // expect: divergent-barrier
done:
  p[0] = 0;
}
int steps_for(int v) { int c = 0; while (v > 1) { v >>= 1; c++; } return c; }

kernel void counted_by_a_helper(void) {
  for (int i = steps_for(get_local_size(0)); i > 0; i--) SYNC;
  for (int i = steps_for(get_local_id(0)); i > 0; i--)
    SYNC; // expect: divergent-barrier
}

kernel void own_tile_element(global int *p) {
  local int s[64];
  s[get_local_id(0)] = p[get_global_id(0)];
  SYNC;
  if (s[get_local_id(0)] > 0)
    SYNC; // expect: divergent-barrier
}
void wait_along(uint d) {
  if (get_local_id(d) == 0)
    SYNC; // expect: divergent-barrier
}

kernel void dimension_as_argument(void) { wait_along(0); }

REQD(TS, TS) kernel void halo_forgotten(global float *p) {
  local float s[TS][TS];
  int x = get_local_id(0), y = get_local_id(1);
  s[y + 1][x + 1] = p[x]; // expect: out-of-bounds
  SYNC;
  p[x] = s[y][x];
}

REQD(256, 1) kernel void tile_too_small(global float *p) {
  local float s[128];
  s[get_local_id(0)] = p[0]; // expect: out-of-bounds
  SYNC;
  p[0] = s[0];
}

kernel void left_neighbour(global float *p) {
  local float s[64];
  int t = get_local_id(0);
  s[t] = p[t]; SYNC;
  p[t] = s[t - 1]; // expect: out-of-bounds
}
constant float taps[5] = {1, 4, 6, 4, 1};
float at(constant float *table, int i) { return table[i]; }

kernel void filters(global float *p, int n) {
  for (int k = -2; k <= 2; k++)
    p[0] += taps[k]; // expect: out-of-bounds
  p[1] = at(taps, 5); // expect: out-of-bounds
  p[2] = vload4(1, taps).x; // expect: out-of-bounds
  for (int i = 0; i < sizeof taps; i++)
    p[i] = taps[i]; // expect: out-of-bounds
  if (n > 3) {
    int last = 5;
    p[3] = taps[last]; // expect: out-of-bounds
  }
  for (int j = 0; j < n; j++)
    for (int i = 0; i < 5; i++)
      p[j] += taps[i + 1]; // expect: out-of-bounds
  constant float *end = taps + 5;
  p[4] = *end; // expect: out-of-bounds
  int i = 0;
  while (i < 5) i++;
  p[6] = taps[i]; // expect: out-of-bounds
}

kernel void wide_store(global float4 *p) {
  float v[3];
  *(float4 *)v = p[0]; // expect: out-of-bounds
  p[1] = v[0];
}

kernel void row_past_the_end(global int *p, int n) {
  int m[4][4] = {0};
  int rows = 4;
  p[0] = m[rows][p[1] & 3]; // expect: out-of-bounds
  p[1] = m[rows][n];        // expect: out-of-bounds
  p[2] = m[rows - 1][n];
}

kernel void accumulator_not_cleared(global float *p, int n) {
  float acc[4][4];
  for (int k = 0; k < n; k++) for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++)
    acc[i][j] += p[k]; // expect: uninitialized-read
  p[0] = acc[1][1];
}

kernel void bins_not_cleared(global uchar *p, global uint *out) {
  local uint bins[256];
  atomic_inc(&bins[p[get_global_id(0)]]); // expect: uninitialized-read
  SYNC;
  out[get_local_id(0)] = bins[get_local_id(0)];
}

kernel void wrong_tile(global float *p) {
  local float a[TS], b[TS];
  a[get_local_id(0)] = p[0]; a[get_local_id(0)] = p[1];
  SYNC;
  p[2] = a[0] * b[get_local_id(0)]; // expect: uninitialized-read
}

kernel void maximum_not_started(global float *p, int n) {
  float best;
  for (int i = 0; i < n; i++)
    if (p[i] > best) // expect: uninitialized-read
      best = p[i];
  p[0] = best;
}
void add_to(float *sum, float x) { *sum += x; }

kernel void through_a_helper(global float *p) {
  float sum;
  add_to(&sum, p[0]); // expect: uninitialized-read
  p[1] = sum;
}

kernel void member_forgotten(global int *p) {
  Point q;
  q.x = p[0];
  p[1] = q.y; // expect: uninitialized-read
}
float tree_sum(local float *s) {
  int t = get_local_id(0);
  for (int o = get_local_size(0) / 2; o > 0; o >>= 1) { if (t < o) s[t] += s[t + o]; SYNC; }
  return s[0];
}
float peek(local float *s, int n) { float sum = 0; for (int i = 0; i < n; i++) sum += s[i]; return sum; }

kernel void scratch_not_filled(global float *p, int n) {
  local float s[64], u[64];
  p[0] = peek(s, n); // expect: uninitialized-read
  p[1] = tree_sum(u); // expect: uninitialized-read
}

kernel void copied_out(global float *p) {
  local float s[64];
  event_t e = async_work_group_copy(p, s, 64, 0); // expect: uninitialized-read
  wait_group_events(1, &e);
}

kernel void struct_copied_out(global Point *p) {
  Point q;
  p[0] = q; // expect: uninitialized-read
}

int depth(global int *tree, int node);
int deeper(global int *tree, int node) { return 1 + depth(tree, tree[node]); } // expect: recursion
int depth(global int *tree, int node) { return node < 0 ? 0 : deeper(tree, node); }

kernel void mutual(global int *tree) { tree[0] = depth(tree, 0); }

kernel void two_tiles(global float *p) { // expect: local-memory-limit
  local float a[64][65], b[64][65];
  a[0][0] = b[0][0] = p[0]; SYNC; p[1] = a[0][0] + b[0][0];
}

kernel void search(global int *p, int n) {
  bool found = false;
  for (int i = 0; i < n; i++)
    if (p[i] == get_local_id(0)) { found = true; break; }
  if (found)
    SYNC; // expect: divergent-barrier
}

kernel void endless(global int *p) {
  for (;;) {
    SYNC;
    if (p[get_local_id(0)])
      SYNC; // expect: divergent-barrier
  }
}

kernel void changed_meanwhile(global int *p) {
  int before = p[get_local_id(0)];
  p[before]++;
  SYNC;
  if (p[get_local_id(0)] - before > 0)
    SYNC; // expect: divergent-barrier
}
