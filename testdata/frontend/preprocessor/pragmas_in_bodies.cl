#define PACKED _Pragma("pack(1)")
void by_macro(void) {
  PACKED // error: unsupported-opencl-c: `#pragma pack` in a function
  _Pragma("pop_macro(\"PACKED\")") // error: unsupported-opencl-c: this `_Pragma` in a function
}

void by_directive(void) {
#pragma pack(1) // error: unsupported-opencl-c: `#pragma pack` in a function
}

#pragma pack(1)
