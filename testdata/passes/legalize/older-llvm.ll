; For a processor's back end, only what that version of LLVM lacks is lowered.
; ARGS: --passes none --llvm-version 18
target triple = "nvptx64"

; CHECK-LABEL: @f(
; CHECK-NEXT: %turned = call i24 @llvm.fshl.i24(
; CHECK-NOT: scmp
; CHECK: atomicrmw uinc_wrap
; CHECK: cmpxchg
; CHECK-NOT: {{scmp|usub_cond}}
define i32 @f(i24 %x, i24 %y, ptr %p) {
  %turned = call i24 @llvm.fshl.i24(i24 %x, i24 %x, i24 3)
  %order = call i32 @llvm.scmp.i32.i24(i24 %turned, i24 %y)
  %first = atomicrmw uinc_wrap ptr %p, i32 %order monotonic
  %r = atomicrmw usub_cond ptr %p, i32 %first monotonic
  ret i32 %r
}

declare i24 @llvm.fshl.i24(i24, i24, i24)
declare i32 @llvm.scmp.i32.i24(i24, i24)
