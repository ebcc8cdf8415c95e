// ARGS: -cl-std=CL2.0 --passes none
// CHECK: call {{.*}} @_Z10ndrange_2DPKmS0_(
kernel void launch(void) {
    size_t sizes[2] = {8, 8};
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_2D(sizes, sizes), ^{});
}
