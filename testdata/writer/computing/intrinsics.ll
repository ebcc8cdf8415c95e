; ARGS: --emit spv -O0
target triple = "spir64"

; CHECK-NOT: OpExtension
; CHECK-LABEL: @integers = OpFunction
; CHECK: %a = OpExtInst i16 s_min %x %y
; CHECK-NEXT: %b = OpExtInst i16 u_max %a %x
; CHECK-NEXT: %c = OpExtInst i16 s_add_sat %b %y
; CHECK-NEXT: %d = OpExtInst i16 u_sub_sat %c %x
; CHECK-NEXT: %e = OpExtInst i16 s_abs %d{{$}}
; CHECK-NEXT: %f = OpExtInst i16 clz %e{{$}}
; CHECK-NEXT: %g = OpExtInst i16 ctz %f{{$}}
; CHECK-NEXT: %h = OpExtInst i16 popcount %g
define spir_func i16 @integers(i16 %x, i16 %y) {
  %a = call i16 @llvm.smin.i16(i16 %x, i16 %y)
  %b = call i16 @llvm.umax.i16(i16 %a, i16 %x)
  %c = call i16 @llvm.sadd.sat.i16(i16 %b, i16 %y)
  %d = call i16 @llvm.usub.sat.i16(i16 %c, i16 %x)
  %e = call i16 @llvm.abs.i16(i16 %d, i1 false)
  %f = call i16 @llvm.ctlz.i16(i16 %e, i1 false)
  %g = call i16 @llvm.cttz.i16(i16 %f, i1 true)
  %h = call i16 @llvm.ctpop.i16(i16 %g)
  ret i16 %h
}

; CHECK-LABEL: @floats = OpFunction
; CHECK: %a = OpExtInst <2 x f32> mad %x %y %x
; CHECK-NEXT: %b = OpExtInst <2 x f32> fmin %a %y
; CHECK-NEXT: %c = OpExtInst <2 x f32> rint %b
define spir_func <2 x float> @floats(<2 x float> %x, <2 x float> %y) {
  %a = call <2 x float> @llvm.fmuladd.v2f32(<2 x float> %x, <2 x float> %y, <2 x float> %x)
  %b = call <2 x float> @llvm.minnum.v2f32(<2 x float> %a, <2 x float> %y)
  %c = call <2 x float> @llvm.roundeven.v2f32(<2 x float> %b)
  ret <2 x float> %c
}

; An optimiser may have made this of plain shifts, which is no reason to need an extension.
; CHECK-LABEL: @reversed_bytes = OpFunction
; CHECK-NOT: OpBitReverse
define spir_func <2 x i8> @reversed_bytes(<2 x i8> %x) {
  %r = call <2 x i8> @llvm.bitreverse.v2i8(<2 x i8> %x)
  ret <2 x i8> %r
}

define spir_func i64 @reversed_long(i64 %x) {
  %r = call i64 @llvm.bitreverse.i64(i64 %x)
  ret i64 %r
}

declare i16 @llvm.smin.i16(i16, i16)
declare i16 @llvm.umax.i16(i16, i16)
declare i16 @llvm.sadd.sat.i16(i16, i16)
declare i16 @llvm.usub.sat.i16(i16, i16)
declare i16 @llvm.abs.i16(i16, i1)
declare i16 @llvm.ctlz.i16(i16, i1)
declare i16 @llvm.cttz.i16(i16, i1)
declare i16 @llvm.ctpop.i16(i16)
declare <2 x float> @llvm.fmuladd.v2f32(<2 x float>, <2 x float>, <2 x float>)
declare <2 x float> @llvm.minnum.v2f32(<2 x float>, <2 x float>)
declare <2 x float> @llvm.roundeven.v2f32(<2 x float>)
declare <2 x i8> @llvm.bitreverse.v2i8(<2 x i8>)
declare i64 @llvm.bitreverse.i64(i64)
