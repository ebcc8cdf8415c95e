// OpenCL C 2.0 for a 1.2 device: generic pointers, C11 atomics and work-group functions.
// docs/formats.md shows how to run it.

// `value` may be in any address space.
static void clamp_to(int *value, int limit) { *value = min(*value, limit); }

// Clamps each value to 0..3 and counts it. Each group also gets its running and its total sum.
kernel void histogram(global int *values, global atomic_int *bins, global int *running,
                      global int *totals) {
  size_t i = get_global_linear_id();
  clamp_to(&values[i], 3);
  int negated = -values[i];
  clamp_to(&negated, 0);
  int value = -negated;

  atomic_fetch_add_explicit(&bins[value], 1, memory_order_relaxed);
  running[i] = work_group_scan_inclusive_add(value);
  totals[i] = work_group_reduce_add(value);
}
