; A driver that loads bitcode gets OpenCL's builtins, even from `optnone` code at -O0.
; ARGS: -O0 --target-env opencl1.2
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; CHECK-LABEL: @f(
; CHECK: %turned = call spir_func zeroext i8 @_Z6rotatehh(i8 zeroext %x, i8 zeroext 3)
; CHECK: %ones = call spir_func zeroext i8 @_Z8popcounth(
; CHECK: %least = call i8 @llvm.umin.i8(
; CHECK-NOT: assume
; CHECK: @_Z4sqrtf(
; CHECK: @_Z4pownfi(
; CHECK: @_Z3sinf(
; CHECK: @_Z3cosf(
; CHECK-NOT: {{@llvm.(fshl|ctpop|assume|sqrt|powi|sincos)}}
define spir_func { float, float } @f(i8 %x, i32 %n) noinline optnone {
  %turned = call i8 @llvm.fshl.i8(i8 %x, i8 %x, i8 3)
  %ones = call i8 @llvm.ctpop.i8(i8 %turned)
  %least = call i8 @llvm.umin.i8(i8 %ones, i8 %turned)
  call void @llvm.assume(i1 true)
  %number = uitofp i8 %least to float
  %root = call float @llvm.sqrt.f32(float %number)
  %power = call float @llvm.powi.f32.i32(float %root, i32 %n)
  %r = call { float, float } @llvm.sincos.f32(float %power)
  ret { float, float } %r
}

declare i8 @llvm.fshl.i8(i8, i8, i8)
declare i8 @llvm.ctpop.i8(i8)
declare i8 @llvm.umin.i8(i8, i8)
declare void @llvm.assume(i1)
declare float @llvm.sqrt.f32(float)
declare float @llvm.powi.f32.i32(float, i32)
declare { float, float } @llvm.sincos.f32(float)
