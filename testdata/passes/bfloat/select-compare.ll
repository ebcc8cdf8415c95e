; ARGS: --passes igc-bfloat-funcs-resolution --bf16-select compare
; CHECK: icmp ne i32 2, 0
; CHECK: icmp slt <2 x i16> %v, zeroinitializer
define void @f(i16 %a, i16 %b, <2 x i16> %v) {
  call i16 @_Z21__builtin_bf16_selectitt(i32 2, i16 %a, i16 %b)
  call <2 x i16> @_Z21__builtin_bf16_selectDv2_sDv2_tS0_(<2 x i16> %v, <2 x i16> %v, <2 x i16> %v)
  ret void
}

declare i16 @_Z21__builtin_bf16_selectitt(i32, i16, i16)
declare <2 x i16> @_Z21__builtin_bf16_selectDv2_sDv2_tS0_(<2 x i16>, <2 x i16>, <2 x i16>)
