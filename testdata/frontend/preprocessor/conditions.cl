// ARGS: -O0
#define ONE 1
#define HAS_ONE defined(ONE)

// CHECK: @unsigned_wins =
#if -1 > 0u
constant int unsigned_wins = 1;
#endif

// CHECK: @short_circuit =
#if ONE || 1 / 0
constant int short_circuit = 1;
#elif 1 / 0
#endif

// CHECK-NOT: @skipped
#if UNKNOWN
constant int skipped = 1;
An apostrophe's fine here, and so is
#nonsense
// CHECK: @from_macro =
#elif HAS_ONE && '\n' == 10 && !__has_include("missing.h")
constant int from_macro = 1;
#endif
