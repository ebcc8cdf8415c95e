// ARGS: -Wall
static void forgotten(void) {} // warning: opencl-c-warning: `forgotten` is never used
static inline void offered(void) {}
__attribute__((unused)) static void excused(void) {}
static float halved(float x) { return x * 0.5; } // warning: opencl-c-warning: becomes a `double`

float caller(float x) {
    int unused; // warning: opencl-c-warning: `unused` is never used
again: // warning: opencl-c-warning: the label `again` is never used
    return halved(x) * 0.5f;
}
