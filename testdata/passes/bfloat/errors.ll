; ARGS: --passes igc-bfloat-funcs-resolution,BfloatFuncsResolution
; A second run reports nothing twice.
define void @f(i16 %a, float %f, double %d, <2 x i16> %v, <4 x i16> %w) {
  call i16 @_Z19__builtin_bf16_sinht(i16 %a) ; error: bf16-unknown: Unhandled __builtin_bf16_ instruction!
  call i16 @_Z19__builtin_bf16_cosht(i16 %a) ; error: bf16-unknown: Unhandled __builtin_bf16_ instruction!
  call i16 @_Z20__builtin_bf16_log10t(i16 %a) ; error: bf16-unknown: Unhandled __builtin_bf16_ instruction!
  call i16 @_Z20__builtin_bf16_expm1t(i16 %a) ; error: bf16-unknown: Unhandled __builtin_bf16_ instruction!
  call i16 @_Z28__builtin_bf16_islessgreatert(i16 %a) ; error: bf16-unknown: Unhandled __builtin_bf16_ instruction!
  call i16 @_Z21__builtin_bf16_maxmagt(i16 %a) ; error: bf16-unknown: Unhandled __builtin_bf16_ instruction!
  call double @_Z18__builtin_bf16_addtt(i16 %a, i16 %a) ; error: builtin-signature: Unexpected function signature
  call float @_Z18__builtin_bf16_subtt(i16 %a, i16 %a) ; error: builtin-signature: Unexpected function signature
  call i16 @_Z19__builtin_bf16_mulftt(i16 %a, i16 %a) ; error: builtin-signature: Unexpected function signature
  call i16 @_Z18__builtin_bf16_madtt(i16 %a, i16 %a) ; error: builtin-signature: Unexpected function signature
  call i16 @_Z18__builtin_bf16_addt(i16 %a) ; error: builtin-signature: Unexpected function signature
  call i16 @_Z18__builtin_bf16_addttt(i16 %a, i16 %a, i16 %a) ; error: builtin-signature: Unexpected function signature
  call i16 @_Z18__builtin_bf16_minv() ; error: builtin-signature: Unexpected function signature
  call i16 @_Z21__builtin_bf16_selectv() ; error: builtin-signature: Unexpected function signature
  call i16 @_Z21__builtin_bf16_selectftt(float %f, i16 %a, i16 %a) ; error: builtin-signature: Unexpected function signature
  call i16 @_Z21__builtin_bf16_islesstt(i16 %a, i16 %a) ; error: builtin-signature: Unexpected function signature
  call i16 @_Z19__builtin_bf16_sqrtf(float %f) ; error: builtin-signature: Unexpected function signature
  call <2 x i16> @_Z18__builtin_bf16_maxDv2_tDv4_t(<2 x i16> %v, <4 x i16> %w) ; error: builtin-signature: Unexpected function signature
  call <2 x i16> @_Z18__builtin_bf16_mulDv2_tf(<2 x i16> %v, float %f) ; error: builtin-signature: Unexpected function signature
  call i16 @_Z18__builtin_bf16_addff(float %f, float %f) ; error: bf16-operands: Only one operand expected to be float!
  call i16 @_Z18__builtin_bf16_adddt(double %d, i16 %a) ; error: bf16-operands: Arguments expected to be either float or short!
  ret void
}

declare i16 @_Z19__builtin_bf16_sinht(i16)
declare i16 @_Z19__builtin_bf16_cosht(i16)
declare i16 @_Z20__builtin_bf16_log10t(i16)
declare i16 @_Z20__builtin_bf16_expm1t(i16)
declare i16 @_Z28__builtin_bf16_islessgreatert(i16)
declare i16 @_Z21__builtin_bf16_maxmagt(i16)
declare double @_Z18__builtin_bf16_addtt(i16, i16)
declare float @_Z18__builtin_bf16_subtt(i16, i16)
declare i16 @_Z19__builtin_bf16_mulftt(i16, i16)
declare i16 @_Z18__builtin_bf16_madtt(i16, i16)
declare i16 @_Z18__builtin_bf16_addt(i16)
declare i16 @_Z18__builtin_bf16_addttt(i16, i16, i16)
declare i16 @_Z18__builtin_bf16_minv()
declare i16 @_Z21__builtin_bf16_selectv()
declare i16 @_Z21__builtin_bf16_selectftt(float, i16, i16)
declare i16 @_Z21__builtin_bf16_islesstt(i16, i16)
declare i16 @_Z19__builtin_bf16_sqrtf(float)
declare <2 x i16> @_Z18__builtin_bf16_maxDv2_tDv4_t(<2 x i16>, <4 x i16>)
declare <2 x i16> @_Z18__builtin_bf16_mulDv2_tf(<2 x i16>, float)
declare i16 @_Z18__builtin_bf16_addff(float, float)
declare i16 @_Z18__builtin_bf16_adddt(double, i16)
