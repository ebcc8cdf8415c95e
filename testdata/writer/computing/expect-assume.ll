; ARGS: --emit spv -O0 --device %S/other-extensions.toml
target triple = "spir64"

; CHECK: OpExtension "SPV_KHR_expect_assume"
; CHECK: OpAssumeTrueKHR %c
; CHECK-NEXT: %likely = OpExpectKHR i32 %x 1:i32
; CHECK-NEXT: OpReturnValue %likely
; BACK: call void @llvm.assume(i1 %c)
; BACK: call i32 @llvm.expect.i32(i32 %x, i32 1)
define spir_func i32 @f(i32 %x, i1 %c) {
  call void @llvm.assume(i1 %c)
  %likely = call i32 @llvm.expect.i32(i32 %x, i32 1)
  %unlikely = call i32 @llvm.expect.with.probability.i32(i32 %likely, i32 1, double 0.0)
  ret i32 %unlikely
}

declare void @llvm.assume(i1)
declare i32 @llvm.expect.i32(i32, i32)
declare i32 @llvm.expect.with.probability.i32(i32, i32, double)
