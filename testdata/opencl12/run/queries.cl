/*!
[test]
kernel_name: ids
dimensions: 3
global_size: 4 2 2
local_size: 2 1 2
global_offset: 5 6 7
arg_out: 0 buffer int[16] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
arg_out: 1 buffer int[16] 0 1 0 1 0 1 0 1 2 3 2 3 2 3 2 3
arg_out: 2 buffer int[16] repeat 2121
[test]
kernel_name: zeros
arg_in: 0 buffer int[4] 0 1 48 -2147483648
arg_out: 1 buffer int[11] 32 0 4 31 8 0 4 8 64 36 16
[test]
kernel_name: spaces
arg_out: 0 buffer int[6] 1 2 4 2 1 0
!*/
kernel void ids(global int *global_ids, global int *local_ids, global int *sizes) {
  size_t at = (get_global_id(2) - 7) * 8 + (get_global_id(1) - 6) * 4 + get_global_id(0) - 5;
  global_ids[at] = get_global_linear_id();
  local_ids[at] = get_local_linear_id();
  sizes[at] = 0;
  for (uint d = 0; d < 4; d++) sizes[at] = sizes[at] * 10 + get_enqueued_local_size(d);
}

kernel void zeros(global int4 *in, global int *out) {
  vstore4(ctz(*in), 0, out);
  vstore4(convert_int4(ctz(convert_uchar4(*in))), 1, out);
  out[8] = ctz((long)in->x);
  out[9] = ctz((ulong)in->z << 32);
  out[10] = ctz((short)in->w);
}

int where(int *p) { return (to_global(p) != 0) | (to_local(p) != 0) << 1 | (to_private(p) != 0) << 2; }

kernel void spaces(global int *out) {
  local int shared;
  int own;
  *to_global((int *)out) = where(out);
  out[1] = where(&shared);
  out[2] = where(&own);
  out[3] = get_fence((int *)out);
  out[4] = get_fence((int *)&shared);
  out[5] = where(0);
}
