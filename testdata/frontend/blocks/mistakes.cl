// ARGS: -cl-std=CL2.0
typedef void (^Task)(void);
void takes(Task task); // error: invalid-opencl-c: a parameter cannot be a block
struct Holder { Task task; }; // error: invalid-opencl-c: a member cannot have the type

kernel void parent(int x, queue_t queue) {
    int array[2];
    Task unset; // error: invalid-opencl-c: needs an initialiser
    Task changes = ^{ x = 1; }; // error: invalid-opencl-c: it is `const`
    Task reads = ^{ array[0]; };
    Task other = ^(int y) {}; // error: invalid-opencl-c: cannot initialise
    static Task lasts = ^{ (void)x; }; // error: invalid-opencl-c: cannot capture variables
    reads = changes; // error: invalid-opencl-c: cannot be assigned to
    (x ? reads : changes)(); // error: invalid-opencl-c: cannot be applied
    reads(1); // error: invalid-opencl-c: takes 0 arguments
    while (x) ^{ break; }(); // error: invalid-opencl-c: stands in no loop
    ndrange_t range = ndrange_1D(1);
    enqueue_kernel(queue, 0, range); // error: invalid-opencl-c: needs a queue
    enqueue_kernel(queue, 0, 1, reads); // error: invalid-opencl-c: needs an `ndrange_t`
    enqueue_kernel(queue, 0, range, reads, 4); // error: invalid-opencl-c: needs a size
    enqueue_kernel(queue, 0, range, ^(int y) {}, 4); // error: invalid-opencl-c: takes only `local void *`
    enqueue_kernel(queue, 0, range, 1, &x, 0, reads); // error: invalid-opencl-c: a pointer to `clk_event_t`
}
