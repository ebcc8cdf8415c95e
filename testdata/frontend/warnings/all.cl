// ARGS: -Wall
static void forgotten(void) {} // warning: invalid-opencl-c: `forgotten` is never used
static inline void offered(void) {}
__attribute__((unused)) static void excused(void) {}
static float halved(float x) { return x * 0.5; } // warning: invalid-opencl-c: becomes a `double`

float caller(float x) {
    int unused; // warning: invalid-opencl-c: `unused` is never used
again: // warning: invalid-opencl-c: the label `again` is never used
    return halved(x) * 0.5f;
}
