// Runs launch.cl over a three-dimensional range with offsets, whose last groups are smaller.
// Prints the results, and then how often each of the debugger's nine ids was right.
#include <stdio.h>
#include <stdlib.h>

static const size_t global[3] = {7, 5, 4}, enqueued[3] = {3, 2, 4}, offset[3] = {100, 70000, 3};
static size_t position[3];

#define QUERY(name, outside, value) \
  __attribute__((overloadable)) size_t name(unsigned d) { return d < 3 ? (value) : outside; }
QUERY(get_global_size, 1, global[d])
QUERY(get_enqueued_local_size, 1, enqueued[d])
QUERY(get_num_groups, 1, (global[d] + enqueued[d] - 1) / enqueued[d])
QUERY(get_global_offset, 0, offset[d])
QUERY(get_global_id, 0, offset[d] + position[d])
QUERY(get_group_id, 0, position[d] / enqueued[d])
QUERY(get_local_id, 0, position[d] % enqueued[d])
QUERY(get_local_size, 1, get_group_id(d) < global[d] / enqueued[d] ? enqueued[d] : global[d] % enqueued[d])

__attribute__((overloadable)) unsigned get_work_dim(void) { return 3; }

__attribute__((overloadable)) size_t get_global_linear_id(void) {
  return (position[2] * global[1] + position[1]) * global[0] + position[0];
}

__attribute__((overloadable)) size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

static size_t seen[3][3];

#define ANCHOR(name, kind, query, d)        \
  void __ocl_dbg_##name##d(size_t value) {  \
    if (value != query(d)) abort();         \
    seen[kind][d]++;                        \
  }
#define ANCHORS(...) ANCHOR(__VA_ARGS__, 0) ANCHOR(__VA_ARGS__, 1) ANCHOR(__VA_ARGS__, 2)
ANCHORS(gid, 0, get_global_id)
ANCHORS(lid, 1, get_local_id)
ANCHORS(grid, 2, get_group_id)

void launch(size_t *out, unsigned dimensions);

int main(void) {
  static size_t out[7 * 5 * 4 * 8];
  for (position[2] = 0; position[2] < global[2]; position[2]++)
    for (position[1] = 0; position[1] < global[1]; position[1]++)
      for (position[0] = 0; position[0] < global[0]; position[0]++) launch(out, 3);
  for (size_t i = 0; i < sizeof out / sizeof *out; i++) printf("%zx\n", out[i]);
  printf("anchors:");
  for (int i = 0; i < 9; i++) printf(" %zu", seen[i / 3][i % 3]);
  printf("\n");
}
