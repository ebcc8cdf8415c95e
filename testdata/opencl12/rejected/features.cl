#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void sub_groups(global int *out) {
  out[0] = sub_group_reduce_add(1); // error: builtin sub_group_reduce_add
  out[1] = get_sub_group_id(); // error: builtin get_sub_group_id
}

kernel void pipes(read_only pipe int in) { // error: pipe
}

kernel void queues(global int *out) {
  queue_t queue = get_default_queue(); // error: builtin get_default_queue
  ndrange_t range = ndrange_1D(4); // error: builtin ndrange_1D
  enqueue_kernel(queue, 0, range, ^{ out[0] = 1; }); // error: builtin enqueue_kernel
}

kernel void images(read_write image2d_t image) { // error: read_write image
  write_imagef(image, (int2)0, read_imagef(image, (int2)1));
}
