uchar narrowed(void) { return 300; } // warning: opencl-c-warning: becomes 44
int truncated(void) { return 1.5f; } // warning: opencl-c-warning: becomes 1
int missing(int x) { if (x) return 1; } // warning: opencl-c-warning: may end without returning
static float quiet(float x) { int unused; return x * 0.5; }
