// Builtins with an effect that a table of arguments cannot show: copies by a group, and `printf`.

kernel void k(global int *data) {
  local int4 tile[4];
  local short sparse[8];
  size_t i = get_local_id(0);
  event_t events[2];
  prefetch(data, 16);
  events[0] = async_work_group_copy(tile, (global int4 *)data, 4, 0);
  events[1] = async_work_group_strided_copy(sparse, (global short *)data, 8, 3, 0);
  wait_group_events(2, events);
  if (i == 0) {
    printf("%c|%5d|%#x|%ld|%hhu|%s\n", 'a', -tile[0].y, tile[1].z, -1L << 40, (uchar)200, "text");
    printf("%.3f|%e|%v4hld|%.1v2hlf\n", 0.1f * sparse[1], 1e100, tile[2], (float2)(0.5f, -2));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  tile[i] = tile[i].wzyx + sparse[2 * i + 1];
  barrier(CLK_LOCAL_MEM_FENCE);
  events[0] = async_work_group_copy((global int4 *)data, tile, 4, 0);
  events[0] = async_work_group_strided_copy((global short *)(data + 16), sparse, 8, 2, events[0]);
  wait_group_events(1, events);
}
