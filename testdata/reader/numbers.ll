; Each spelling of a number becomes the one that LLVM prints.
; ARGS: --passes none

@a = global i8 s0xFF ; CHECK: i8 -1
@b = global i32 u0xFFFFFFFF0 ; CHECK: i32 -16
@c = global i8 300 ; CHECK: i8 44
@d = global i1 -1 ; CHECK: i1 true
@e = global i128 340282366920938463463374607431768211455 ; CHECK: i128 -1
@f = global half 1.5 ; CHECK: half 0xH3E00
@g = global bfloat 0x7FF8000000000000 ; CHECK: bfloat 0xR7FC0
@h = global float 0x7FF4000000000000 ; CHECK: float 0x7FF4000000000000
@i = global double +1.e3 ; CHECK: double 1.000000e+03
@j = global float -0.0 ; CHECK: float -0.000000e+00
@k = global x86_fp80 0xK3FFF8 ; CHECK: 0xK3FFF0000000000000008
@l = global fp128 0xL00000000000000014 ; CHECK: 0xL00000000000000010000000000000004
@m = global fp128 0xL01 ; CHECK: 0xL00000000000000000000000000000001
