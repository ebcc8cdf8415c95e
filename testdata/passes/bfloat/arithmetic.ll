; ARGS: -O0
; The product is rounded before the sum.
; CHECK-LABEL: @narrow(
; CHECK: %4 = fmul bfloat %1, %2
; CHECK-NEXT: %5 = fadd bfloat %4, %3
; CHECK-NEXT: %6 = bitcast bfloat %5 to i16
define i16 @narrow(i16 %a, i16 %b, i16 %c) {
  %r = call i16 @_Z18__builtin_bf16_madttt(i16 %a, i16 %b, i16 %c)
  ret i16 %r
}

; CHECK-LABEL: @mixed(
; CHECK-NEXT: %1 = bitcast i16 %a to bfloat
; CHECK-NEXT: %2 = fpext bfloat %1 to float
; CHECK-NEXT: %3 = bitcast i16 %c to bfloat
; CHECK-NEXT: %4 = fpext bfloat %3 to float
; CHECK-NEXT: %5 = fmul float %2, %f
; CHECK-NEXT: %6 = fadd float %5, %4
; CHECK-NEXT: %7 = fptrunc float %6 to bfloat
define i16 @mixed(i16 %a, float %f, i16 %c) {
  %r = call i16 @_Z18__builtin_bf16_madtft(i16 %a, float %f, i16 %c)
  ret i16 %r
}

; One result feeds the next, the name need not be mangled, and casts of literals fold.
; CHECK-LABEL: @chained(
; CHECK: %2 = fsub bfloat %1, 0xR3F80
; CHECK-NEXT: %3 = bitcast bfloat %2 to i16
; CHECK-NEXT: %4 = bitcast i16 %3 to bfloat
; CHECK-NEXT: %5 = fpext bfloat %4 to float
; CHECK-NEXT: %6 = fadd float %5, 2.000000e+00
; CHECK-NEXT: ret float %6
define float @chained(i16 %a) {
  %d = call i16 @__builtin_bf16_sub(i16 %a, i16 16256)
  %r = call float @_Z19__builtin_bf16_addftt(i16 %d, i16 16384)
  ret float %r
}

declare i16 @_Z18__builtin_bf16_madttt(i16, i16, i16)
declare i16 @_Z18__builtin_bf16_madtft(i16, float, i16)
declare i16 @__builtin_bf16_sub(i16, i16)
declare float @_Z19__builtin_bf16_addftt(i16, i16)
