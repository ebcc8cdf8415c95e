; ARGS: --passes igc-bfloat-funcs-resolution
; CHECK-LABEL: @scalars(
define void @scalars(i16 %a) {
; CHECK: call bfloat @llvm.log2.bf16(bfloat %
  %log = call i16 @_Z18__builtin_bf16_logt(i16 %a)
; CHECK: call bfloat @llvm.exp2.bf16(bfloat %
  %exp = call i16 @_Z18__builtin_bf16_expt(i16 %a)
; CHECK: call bfloat @llvm.sqrt.bf16(bfloat %
  %sqrt = call i16 @_Z19__builtin_bf16_sqrtt(i16 %a)
; CHECK: call bfloat @llvm.sin.bf16(bfloat %
  %sin = call i16 @_Z18__builtin_bf16_sint(i16 %a)
; CHECK: call bfloat @llvm.cos.bf16(bfloat %
  %cos = call i16 @_Z18__builtin_bf16_cost(i16 %a)
; CHECK: call bfloat @llvm.genx.GenISA.inv.bf16(bfloat %
  %inv = call i16 @_Z18__builtin_bf16_invt(i16 %a)
; CHECK: call bfloat @llvm.genx.GenISA.tanh.bf16(bfloat %
  %tanh = call i16 @_Z19__builtin_bf16_tanht(i16 %a)
; CHECK: call bfloat @llvm.genx.GenISA.sigm.bf16(bfloat %
  %sigm = call i16 @_Z19__builtin_bf16_sigmt(i16 %a)
  ret void
}

; CHECK-LABEL: @vector(
; CHECK-NEXT: %1 = bitcast <2 x i16> %a to <2 x bfloat>
; CHECK-NEXT: %2 = extractelement <2 x bfloat> %1, i64 0
; CHECK-NEXT: %3 = call bfloat @llvm.sqrt.bf16(bfloat %2)
; CHECK-NEXT: %4 = insertelement <2 x bfloat> undef, bfloat %3, i64 0
; CHECK-NEXT: %5 = extractelement <2 x bfloat> %1, i64 1
; CHECK-NEXT: %6 = call bfloat @llvm.sqrt.bf16(bfloat %5)
; CHECK-NEXT: %7 = insertelement <2 x bfloat> %4, bfloat %6, i64 1
; CHECK-NEXT: %8 = bitcast <2 x bfloat> %7 to <2 x i16>
; CHECK-NEXT: ret <2 x i16> %8
; CHECK: declare bfloat @llvm.genx.GenISA.sigm.bf16(bfloat) [[PURE:#[0-9]+]]
; CHECK: attributes [[PURE]] = { nounwind readnone willreturn }
define <2 x i16> @vector(<2 x i16> %a) {
  %r = call <2 x i16> @_Z19__builtin_bf16_sqrtDv2_t(<2 x i16> %a)
  ret <2 x i16> %r
}

declare i16 @_Z18__builtin_bf16_logt(i16)
declare i16 @_Z18__builtin_bf16_expt(i16)
declare i16 @_Z19__builtin_bf16_sqrtt(i16)
declare i16 @_Z18__builtin_bf16_sint(i16)
declare i16 @_Z18__builtin_bf16_cost(i16)
declare i16 @_Z18__builtin_bf16_invt(i16)
declare i16 @_Z19__builtin_bf16_tanht(i16)
declare i16 @_Z19__builtin_bf16_sigmt(i16)
declare <2 x i16> @_Z19__builtin_bf16_sqrtDv2_t(<2 x i16>)
