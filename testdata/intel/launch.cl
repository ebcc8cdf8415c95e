// Every work-item query: in a kernel, in subroutines, in a block, and through recursion.

#define NOINLINE __attribute__((noinline))

typedef struct { char tag; long scale[3]; } Settings;

static ulong mix(ulong hash, ulong value) { return (hash ^ value) * 0x100000001b3; }

NOINLINE ulong sizes(ulong hash, uint d) {
  hash = mix(mix(hash, get_global_size(d)), get_local_size(d));
  return mix(mix(hash, get_enqueued_local_size(d)), get_num_groups(d));
}

static ulong ids(ulong hash, uint d) {
  hash = mix(mix(hash, get_global_id(d)), get_local_id(d));
  return mix(mix(hash, get_group_id(d)), get_global_offset(d));
}

// It needs nothing itself, so it only passes arguments on.
NOINLINE ulong relay(Settings settings, short sign, uint d) {
  return sizes(ids(settings.tag + sign, d), d) * settings.scale[d % 3];
}

ulong odd(uint d);
NOINLINE ulong even(uint d) { return d == 0 ? get_work_dim() : mix(odd(d - 1), get_local_id(d - 1)); }
NOINLINE ulong odd(uint d) { return d == 0 ? 7 : mix(even(d - 1), get_num_groups(d - 1)); }

kernel void called(global ulong *out) { out[0] = get_local_linear_id(); }

kernel void launch(global ulong *out, uint dimensions) {
  out += 8 * get_global_linear_id();
  called(out);
  Settings settings = {'x', {3, 5, 7}};
  // One dimension too many, for which OpenCL defines the queries as well.
  for (uint d = 0; d <= dimensions; d++) out[1 + d] = relay(settings, -2, d);
  out[5] = even(dimensions);
  ulong (^block)(uint) = ^(uint d) { return ids(dimensions, d); };
  out[6] = block(1);
  out[7] = ids(ids(ids(ids(sizes(0, 0), 0), 1), 2), 3);
}
