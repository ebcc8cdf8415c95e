// What Csmith's programs need of their runtime, in OpenCL C 2.0. Csmith's own header is for C.

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define INT8_MIN CHAR_MIN
#define INT8_MAX CHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX

#define STATIC static
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define FUNC_NAME(name) (safe_##name)
#define ldexpf ldexp
#define fabsf fabs
#include <safe_math.h>

#define main entry
#define platform_main_begin()
#define crc32_gentab()
#define transparent_crc(value, name, is_verbose) (crc32_context = crc32_context * 31 + (value))
#define platform_main_end(checksum, is_verbose) printf("%lx\n", (checksum))

static ulong crc32_context;
