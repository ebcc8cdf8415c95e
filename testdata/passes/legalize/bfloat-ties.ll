; Each result lies just beside a tie of two bfloats, and a float would round it onto the tie.
; ARGS: --passes legalize
; CHECK-NOT: bfloat
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

define spir_func i16 @from_double(i1 %up) {
  %d = select i1 %up, double 0x3FF0100000000001, double 0xBFF02FFFFFFFFFFF
  %b = fptrunc double %d to bfloat
  %r = bitcast bfloat %b to i16
  ret i16 %r
}

define spir_func i16 @from_integer(i1 %up) {
  %n = select i1 %up, i64 1157425104234217473, i64 -1166432303488958463
  %b = sitofp i64 %n to bfloat
  %r = bitcast bfloat %b to i16
  ret i16 %r
}

; 1.0625 * 1.0625 is a tie, which the tiny addend breaks.
define spir_func i16 @fused(i1 %up) {
  %a = select i1 %up, bfloat 0xR3F88, bfloat 0xRBF88
  %b = call bfloat @llvm.fma.bf16(bfloat %a, bfloat 0xR3F88, bfloat 0xR2000)
  %r = bitcast bfloat %b to i16
  ret i16 %r
}

declare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)
