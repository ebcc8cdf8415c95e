; Intel's own instructions are computed in float too.
; ARGS: --passes igc-bfloat-funcs-resolution,legalize
; NOT-RUN: Intel's intrinsics have no exact results
target triple = "spir64"

; CHECK-NOT: {{bfloat|GenISA}}
; CHECK: fdiv float 1.0
; CHECK: @llvm.tanh.f32(
; CHECK: @llvm.exp.f32(
; CHECK-NOT: {{bfloat|GenISA}}
define spir_func i16 @f(i16 %x) {
  %a = call spir_func i16 @_Z18__builtin_bf16_invt(i16 %x)
  %b = call spir_func i16 @_Z19__builtin_bf16_tanht(i16 %a)
  %c = call spir_func i16 @_Z19__builtin_bf16_sigmt(i16 %b)
  ret i16 %c
}

declare spir_func i16 @_Z18__builtin_bf16_invt(i16)
declare spir_func i16 @_Z19__builtin_bf16_tanht(i16)
declare spir_func i16 @_Z19__builtin_bf16_sigmt(i16)
