; ARGS: --passes none --no-lints --llvm-version 22
; LLVM: 22
target triple = "spir64"

%opencl.event_t = type opaque

@g = global i64 0
@low = global i64 and (i64 ptrtoint (i64* @g to i64), i64 7) ; error: llvm-version: LLVM 22 has no constant expression `and`

define i64 @f(%opencl.event_t* %event) {
  %bits = ptrtoint %opencl.event_t* %event to i64 ; error: llvm-version: no `ptrtoint` of an image
  ret i64 %bits
}
