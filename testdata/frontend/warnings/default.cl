uchar narrowed(void) { return 300; } // warning: invalid-opencl-c: becomes 44
int truncated(void) { return 1.5f; } // warning: invalid-opencl-c: becomes 1
int missing(int x) { if (x) return 1; } // warning: invalid-opencl-c: may end without returning
static float quiet(float x) { int unused; return x * 0.5; }
