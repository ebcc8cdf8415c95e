// ARGS: -O0
// Each pragma counts from where it stands, and no further than it should.

#pragma clang fp contract(on)
struct after_brackets { int a, b; };

#pragma pack(push, 2)
struct popped_inside { char c;
#pragma pack(pop)
  long l; };
_Static_assert(sizeof(struct popped_inside) == 10, "the packing at the brace counts");

#pragma pack(push, outer, 1)
#pragma pack(push, 2)
#pragma pack(pop, outer)
struct popped_to_label { char c; long l; };
_Static_assert(sizeof(struct popped_to_label) == 16, "a label pops both");

#pragma pack(0x4)
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma pack(pop)
struct still_packed { char c; long l; };
_Static_assert(sizeof(struct still_packed) == 12, "an idle pop changes nothing");
#pragma pack()

#define OFF 0
#pragma OPENCL FP_CONTRACT OFF
// CHECK-LABEL: @unfused(
// CHECK: fmul float
float unfused(float a) { return a * a + a; }

// CHECK-LABEL: @finds_itself(
// CHECK: ret i32 1
int finds_itself(void) {
#if /* The directive goes on
  here. */ __has_include("pragma_state.cl") && (0, 1)
  return 1;
#else
  return 0;
#endif
}

#define ENABLE_HALF _Pragma("OPENCL EXTENSION cl_khr_fp16 : enable")
void enables(void) { ENABLE_HALF }
// CHECK-LABEL: @twice(
// CHECK: fadd half
half twice(half x) { return x + x; }
