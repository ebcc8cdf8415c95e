#endif // error: invalid-opencl-c: has no `#if`
#define TWICE(a, a) // error: invalid-opencl-c: another parameter
#define QUOTE(a) #b // error: invalid-opencl-c: needs a parameter
#define EDGE ## a // error: invalid-opencl-c: a token on each side
#if 1 / 0 // error: invalid-opencl-c: divides by zero
#else
#else // error: invalid-opencl-c: follows an `#else`
#endif
#inclde "a.h" // error: invalid-opencl-c: did you mean `#include`?
#define ONE 1
#define ONE 2 // warning: opencl-c-warning: redefined
#define PAIR(a, b) a + b
int sum(void) { return PAIR(1); } // error: invalid-opencl-c: takes 2 arguments, not 1
#if 1 // error: invalid-opencl-c: has no `#endif`
