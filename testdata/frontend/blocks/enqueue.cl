// ARGS: -cl-std=CL2.0 -O0
// CHECK: @parent(
kernel void parent(global int *out, float4 scale) {
    queue_t queue = get_default_queue();
    ndrange_t range = ndrange_1D(8);
    clk_event_t first, second;
    // CHECK: @__enqueue_kernel_basic({{.*}}@__parent_block_invoke_kernel
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, range, ^{ *out = scale.x; });
    // CHECK: @__enqueue_kernel_basic_events({{.*}}@__parent_block_invoke_2_kernel
    enqueue_kernel(queue, 0, range, 0, NULL, &first, ^{ *out = 1; });
    // CHECK: addrspacecast ptr addrspace(1) @parent.__block_literal_global
    // CHECK: @__enqueue_kernel_varargs({{.*}}@__parent_block_invoke_3_kernel{{.*}} i32 noundef 2,
    enqueue_kernel(queue, 0, range, ^(local void *a, local void *b) {}, 4u, 8);
    // CHECK: @__enqueue_kernel_events_varargs(
    enqueue_kernel(queue, 0, range, 1, &first, &second, ^(local void *a) { *out = 2; }, 4u);
    void (^child)(void) = ^{ *out = 3; };
    // CHECK: @__get_kernel_work_group_size_impl({{.*}}@__parent_block_invoke_5_kernel
    out[1] = get_kernel_work_group_size(child);
    // CHECK: @__get_kernel_preferred_work_group_size_multiple_impl(
    out[2] = get_kernel_preferred_work_group_size_multiple(child);
    // CHECK: @__get_kernel_max_sub_group_size_for_ndrange_impl(
    out[3] = get_kernel_max_sub_group_size_for_ndrange(range, child);
    // CHECK: @__get_kernel_sub_group_count_for_ndrange_impl(
    out[4] = get_kernel_sub_group_count_for_ndrange(range, child);
}
// CHECK: define spir_kernel void @__parent_block_invoke_kernel(ptr addrspace(4)
