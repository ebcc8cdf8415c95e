; clang writes `as_uchar4(0x80000001u)` as a cast of a vector with one lane.
; ARGS: --passes legalize
target triple = "spir64"

; CHECK: @table = addrspace(2) constant <2 x i16> <i16 2, i16 1>
@table = addrspace(2) constant <2 x i16> bitcast (<1 x i32> <i32 65538> to <2 x i16>)

; CHECK: add <4 x i8> %x, <i8 1, i8 0, i8 0, i8 -128>
define spir_func <4 x i8> @f(<4 x i8> %x) {
  %r = add <4 x i8> %x, bitcast (<1 x i32> <i32 -2147483647> to <4 x i8>)
  ret <4 x i8> %r
}
