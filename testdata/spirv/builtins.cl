// Builtins that come back from SPIR-V under the names that they went in with. Where SPIR-V does
// not keep whether an integer is signed, these are.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void math(global float4 *f, global double *d, global half *h, local int4 *e, global int *i,
                 global uchar2 *c, global short *s, global ulong3 *l) {
    float4 own;
    f[0] = sincos(f[1], &own) + fract(f[1], &own) + remquo(f[1], f[2], (int4 *)e) + ldexp(f[1], *e);
    f[1] = frexp(f[1], (int4 *)e) + lgamma_r(f[2], (int4 *)e) + modf(f[2], &own) + pown(f[1], *e);
    f[2] = clamp(f[0], f[1], f[2]) + fmin(f[0], f[1]) + fmax(f[0], f[1]);
    f[3] = native_divide(f[0], f[1]) + half_exp2(f[0]) + cross(f[0], f[1]) + normalize(f[0]);
    f[4] = select(f[0], f[1], *e) + bitselect(f[0], f[1], f[2]) + smoothstep(f[0], f[1], f[2]);
    f[5] = shuffle(f[0], as_uint4(*e)) + shuffle2(f[0], f[1], as_uint4(*e)) + nan(as_uint4(*e));
    d[0] = fma(d[0], d[1], d[2]) + rootn(d[0], *i) + ilogb(d[0]) + dot(f[0], f[1]) + length(f[0]);
    h[0] = sqrt(h[0]) + mad(h[0], h[1], h[2]);
    c[0] = add_sat(c[0], c[1]) + hadd(c[0], c[1]) + abs_diff(c[0], c[1]) + clamp(c[0], c[1], c[2]);
    s[0] = sub_sat(s[0], s[1]) + rhadd(s[0], s[1]) + abs(s[0]) + upsample(c[0].x, c[1].x);
    i[0] = clz(i[0]) + ctz(i[0]) + popcount(i[0]) + rotate(i[0], i[1]) + mad24(i[0], i[1], i[2]);
    l[0] = mul_hi(l[0], l[1]) + mad_sat(l[0], l[1], l[2]) + max(l[0], l[1]) + abs(l[0]);
    c[1] = convert_uchar2_sat(f[0].xy) + convert_uchar2_sat(e->xy) + convert_uchar2_rtp(f[0].xy);
    f[6] = convert_float4_rtz(*e) + convert_float_rtn(d[0]) + convert_int_sat(l->x);
}

kernel void memory(global float *f, constant short *s, global half *h, local float *l) {
    vstore4(vload4(1, f) + vloada_half4(1, h) + vload_half(1, h) + vload3(1, s).x, 2, f);
    vstore_half_rte(f[0], 0, h);
    vstorea_half2(vload_half2(0, h), 0, h);
    prefetch(f, 4);
    event_t event = async_work_group_copy(l, f, 4, 0);
    event = async_work_group_strided_copy(f, l, 4, 2, event);
    wait_group_events(1, &event);
    f[0] = *to_global((float *)f) + *to_local((float *)l) + get_fence((const void *)f);
    printf("%f\n", f[0]);
}

kernel void together(global int *i, local uint *u, global atomic_long *a, global atomic_flag *flag) {
    atomic_add(i, 1), atomic_min(u, 1u), atomic_max(i, 1), atomic_inc(i), atomic_cmpxchg(i, 1, 2);
    long old = atomic_load_explicit(a, memory_order_acquire, memory_scope_device);
    atomic_store_explicit(a, 1, memory_order_release, memory_scope_device);
    atomic_fetch_xor_explicit(a, 1, memory_order_acq_rel, memory_scope_device);
    atomic_exchange_explicit(a, 1, memory_order_seq_cst, memory_scope_device);
    atomic_compare_exchange_strong_explicit(a, &old, 1, memory_order_acquire, memory_order_relaxed,
                                            memory_scope_device);
    atomic_flag_test_and_set_explicit(flag, memory_order_acquire, memory_scope_device);
    atomic_flag_clear_explicit(flag, memory_order_release, memory_scope_device);
    barrier(CLK_LOCAL_MEM_FENCE), mem_fence(CLK_GLOBAL_MEM_FENCE);
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    i[0] = work_group_any(i[0]) + work_group_broadcast(i[0], 1, 2) + work_group_reduce_max(u[0]);
    i[1] = sub_group_broadcast(i[0], 1) + sub_group_scan_inclusive_add(i[0]);
    i[2] = get_global_id(0) + get_local_id(1) + get_group_id(2) + get_global_size(0) +
           get_local_size(0) + get_enqueued_local_size(0) + get_num_groups(0) + get_work_dim() +
           get_global_offset(0) + get_global_linear_id() + get_local_linear_id() +
           get_sub_group_size() + get_max_sub_group_size() + get_sub_group_local_id();
}

constant sampler_t literal = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

kernel void images(read_only image2d_t plane, write_only image1d_array_t rows, sampler_t sampler,
                   read_only image1d_buffer_t buffer, read_only image2d_depth_t depth, global int *i) {
    float4 texel = read_imagef(plane, literal, (float2)1) + read_imagef(depth, sampler, (int2)1);
    write_imagef(rows, (int2)0, texel);
    write_imagei(rows, (int2)0, read_imagei(buffer, 0));
    i[0] = get_image_width(plane) + get_image_height(plane) + get_image_channel_order(plane) +
           get_image_width(rows) + get_image_array_size(rows) + get_image_channel_data_type(plane);
}

kernel void pipes(read_only pipe int in, write_only pipe int out, global int *i) {
    read_pipe(in, i), write_pipe(out, i);
    reserve_id_t id = work_group_reserve_write_pipe(out, 2);
    if (is_valid_reserve_id(id)) write_pipe(out, id, 1, i);
    work_group_commit_write_pipe(out, id), commit_read_pipe(in, reserve_read_pipe(in, 1));
    i[0] = get_pipe_num_packets(in) + get_pipe_max_packets(out);
}

kernel void enqueue(queue_t queue, global int *i) {
    size_t sizes[2] = {1, 2};
    clk_event_t event = create_user_event();
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(4), ^{ i[0] = 1; });
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_2D(sizes, sizes), 0, 0, &event,
                   ^(local void *scratch) { i[0] = 2; }, 4u);
    i[1] = get_kernel_work_group_size(^{ i[0] = 3; }) + is_valid_event(event);
    enqueue_marker(queue, 1, &event, &event);
    capture_event_profiling_info(event, CLK_PROFILING_COMMAND_EXEC_TIME, i);
    retain_event(event), set_user_event_status(event, 0), release_event(event);
}
