struct Twice { int a; struct { int a; }; }; // error: invalid-opencl-c: a member `a` already
struct Within { struct Within { int a; } inner; }; // error: invalid-opencl-c: defined within itself
enum Small : uchar { LARGE = 256 }; // error: invalid-opencl-c: does not hold
int old(a, b) int a; // error: unsupported-opencl-c: only its parameters' names

void inner(void) {
    static constant int table = 1; // error: invalid-opencl-c: only from OpenCL C 2.0
    static void helper(void); // error: invalid-opencl-c: cannot be `static`
    long double wide; // error: unsupported-opencl-c: `long double`
}
