#if !__has_include(<stddef.h>) || __has_include(<stdarg.h>)
#error only the built-in headers are found
#endif

int level(void) { return __INCLUDE_LEVEL__; }

#include <stdarg.h> // error: unsupported-opencl-c: clang's header `stdarg.h`
