typedef struct { int count; long rest[]; } List;
constant List lists[] = {{1, {2}}}; // error: invalid-opencl-c: only a static variable
constant List huge = {.rest[1L << 59] = 1}; // error: invalid-opencl-c: too large
void own(void) { List list = {1, {2}}; } // error: invalid-opencl-c: only a static variable
