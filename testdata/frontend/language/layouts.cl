struct __attribute__((packed)) announced;
struct announced { char c; int i; };
_Static_assert(sizeof(struct announced) == 5, "an earlier declaration's attribute counts");
_Static_assert(__alignof__(((struct announced *)0)->i) == 1, "a member has its own alignment");
_Static_assert((size_t)&((struct announced *)0)->i == 1, "the usual offsetof is a constant");

enum __attribute__((aligned(8))) spaced { ONLY };
_Static_assert(sizeof(struct { char c; enum spaced e; }) == 16, "");

enum { NEGATIVE = -1, HIGH = 0x80000000 };
enum { SMALL = 1, HUGE = 0x100000000 };
_Static_assert(-HIGH < 0 && sizeof HIGH == 8, "such constants have the enum's type");
_Static_assert(-HUGE > 0 && sizeof SMALL == 8, "");
_Static_assert(-9223372036854775808 < 0, "a decimal literal is signed");
_Static_assert(L'a' == 97 && vec_step(void) == 1, "");

typedef float float32 __attribute__((ext_vector_type(32)));
_Static_assert(sizeof(float32) == 128, "");

#if !(__clang_major__ >= 22 && __GNUC__ == 4 && __SIZEOF_LONG__ == 8)
#error
#endif

// CHECK: @_Z4rowsPA2_U3AS1KiPS_PA4_A2_f(
__attribute__((overloadable)) void rows(const global int (*a)[2], const global int *b, float c[][4][2]) {}

typedef global const float Input;
typedef struct { int a; } *Handle, Object;
// CHECK: @qualified(ptr addrspace(1) noundef noalias
// CHECK: !{!"int*", !"float*", !"Object"}
// CHECK-NEXT: !{!"restrict", !"const", !""}
kernel void qualified(global int out[restrict], Input *in, Object object) {}
