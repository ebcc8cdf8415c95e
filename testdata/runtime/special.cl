// The builtins that clang declares itself, which its header lacks. Each `test_` function must come
// back from SPIR-V with the calls that it has here.

typedef struct { char tag; double4 values; } Packet;

#define PIPES(T)                                                                                   \
  int test_read_##T(read_only pipe T p, T *to) { return read_pipe(p, to); }                        \
  int test_write_##T(write_only pipe T p, const T *from) { return write_pipe(p, from); }           \
  int test_read_reserved_##T(read_only pipe T p, reserve_id_t id, uint at, T *to) {                \
    return read_pipe(p, id, at, to);                                                               \
  }                                                                                                \
  int test_write_reserved_##T(write_only pipe T p, reserve_id_t id, uint at, const T *from) {      \
    return write_pipe(p, id, at, from);                                                            \
  }                                                                                                \
  PIPE_END(T, read)                                                                                \
  PIPE_END(T, write)

#define PIPE_END(T, end)                                                                           \
  uint test_count_##end##_##T(end##_only pipe T p) { return get_pipe_num_packets(p); }             \
  uint test_room_##end##_##T(end##_only pipe T p) { return get_pipe_max_packets(p); }              \
  RESERVATION(T, end, )                                                                            \
  RESERVATION(T, end, work_group_)                                                                 \
  RESERVATION(T, end, sub_group_)

#define RESERVATION(T, end, group)                                                                 \
  reserve_id_t test_##group##reserve_##end##_##T(end##_only pipe T p, uint count) {                \
    return group##reserve_##end##_pipe(p, count);                                                  \
  }                                                                                                \
  void test_##group##commit_##end##_##T(end##_only pipe T p, reserve_id_t id) {                    \
    group##commit_##end##_pipe(p, id);                                                             \
  }

PIPES(char)
PIPES(float3)
PIPES(Packet)

global int *test_to_global(int *p) { return to_global(p); }
local float4 *test_to_local(float4 *p) { return to_local(p); }
private Packet *test_to_private(Packet *p) { return to_private(p); }

int test_enqueue(queue_t queue, int flags, ndrange_t range, global int *p) {
  return enqueue_kernel(queue, flags, range, ^{ p[0] = 1; });
}

int test_enqueue_with_events(queue_t queue, int flags, ndrange_t range, uint count,
                             const clk_event_t *before, clk_event_t *done, global int *p) {
  return enqueue_kernel(queue, flags, range, count, before, done, ^{ p[0] = 2; });
}

int test_enqueue_with_sizes(queue_t queue, int flags, ndrange_t range, uint size, global int *p) {
  return enqueue_kernel(queue, flags, range, ^(local void *a, local void *b) { p[0] = 3; }, size, 8u);
}

int test_enqueue_with_both(queue_t queue, int flags, ndrange_t range, uint count,
                           const clk_event_t *before, clk_event_t *done, uint size) {
  return enqueue_kernel(queue, flags, range, count, before, done, ^(local void *a) {}, size);
}

uint test_work_group_size(global int *p) { return get_kernel_work_group_size(^{ p[0] = 4; }); }

uint test_preferred_multiple(void) {
  return get_kernel_preferred_work_group_size_multiple(^(local void *a) {});
}

uint test_sub_group_size(ndrange_t range) {
  return get_kernel_max_sub_group_size_for_ndrange(range, ^{});
}

uint test_sub_group_count(ndrange_t range) {
  return get_kernel_sub_group_count_for_ndrange(range, ^{});
}

int test_printf(char c, long l, float f, double d, int4 v, float2 w, global void *p) {
  return printf("%c %ld %f %f %v4hld %v2hlf %p %s\n", c, l, f, d, v, w, p, "text");
}
