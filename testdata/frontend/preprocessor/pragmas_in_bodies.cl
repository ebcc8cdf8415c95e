#define PACKED _Pragma("pack(1)")
void by_macro(void) {
  PACKED // error: unsupported-opencl-c: this `_Pragma` in a function
  _Pragma("pop_macro(\"PACKED\")") // error: unsupported-opencl-c: this `_Pragma` in a function
}

#include <stddef.h>

void by_directive(global float *data, global uchar *bytes) {
#pragma pack(push, 1)
  struct tight { char c; int i; };
#pragma pack(pop)
  struct loose { char c; int i; };
  _Static_assert(offsetof(struct tight, i) == 1 && offsetof(struct loose, i) == 4, "");

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
  half allowed = *data;
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
  half refused; // error: invalid-opencl-c: needs the extension

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wconstant-conversion"
  bytes[0] = 300;
#pragma clang diagnostic pop
  bytes[1] = 300; // warning: opencl-c-warning: becomes 44
}
