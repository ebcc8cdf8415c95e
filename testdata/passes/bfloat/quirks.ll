; ARGS: --passes igc-bfloat-funcs-resolution
; True is 1 in each lane, not -1.
; CHECK-LABEL: @mask(
; CHECK: %3 = fcmp une <2 x bfloat> %1, %2
; CHECK-NEXT: %4 = zext <2 x i1> %3 to <2 x i32>
define <2 x i32> @mask(<2 x i16> %a, <2 x i16> %b) {
  %r = call <2 x i32> @_Z25__builtin_bf16_isnotequalDv2_tS_(<2 x i16> %a, <2 x i16> %b)
  ret <2 x i32> %r
}

; A tie gives the second operand.
; CHECK-LABEL: @tie(
; CHECK: %3 = fcmp ogt bfloat %1, %2
; CHECK-NEXT: %4 = select i1 %3, bfloat %1, bfloat %2
define i16 @tie(i16 %a, i16 %b) {
  %r = call i16 @_Z18__builtin_bf16_maxtt(i16 %a, i16 %b)
  ret i16 %r
}

; CHECK-LABEL: @conditions(
; CHECK: trunc i32 %c to i1
; CHECK: select i1 true,
; CHECK: select i1 false,
define void @conditions(i32 %c, i16 %a, i16 %b, <2 x i16> %v) {
  call i16 @_Z21__builtin_bf16_selectitt(i32 %c, i16 %a, i16 %b)
  call i16 @_Z21__builtin_bf16_selectitt(i32 -1, i16 %a, i16 %b)
  call i16 @_Z21__builtin_bf16_selectitt(i32 2, i16 %a, i16 %b) ; warning: bf16-select-condition: 2 is false
  call <2 x i16> @_Z21__builtin_bf16_selectDv2_iDv2_tS0_(<2 x i32> <i32 0, i32 -3>, <2 x i16> %v, <2 x i16> %v) ; warning: bf16-select-condition: -3 is true
  ret void
}

declare <2 x i32> @_Z25__builtin_bf16_isnotequalDv2_tS_(<2 x i16>, <2 x i16>)
declare i16 @_Z18__builtin_bf16_maxtt(i16, i16)
declare i16 @_Z21__builtin_bf16_selectitt(i32, i16, i16)
declare <2 x i16> @_Z21__builtin_bf16_selectDv2_iDv2_tS0_(<2 x i32>, <2 x i16>, <2 x i16>)
