; ARGS: --passes legalize
; NOT-RUN: the answers are the compiler's to choose, and a trap is an event
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; CHECK-LABEL: @sizes(
; CHECK-NEXT: %r = select i1 false, i64 0, i64 -1
define spir_func i64 @sizes(ptr %p, i32 %x) {
  %least = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 false, i1 false)
  %most = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 false, i1 false)
  %is_known = call i1 @llvm.is.constant.i32(i32 %x)
  %r = select i1 %is_known, i64 %least, i64 %most
  ret i64 %r
}

; The guard must not become an assumption.
; CHECK-LABEL: @guarded(
; CHECK: bad:
; CHECK-NEXT: ret void
define spir_kernel void @guarded(ptr addrspace(1) %p, i32 %i) {
  %is_outside = icmp ugt i32 %i, 7
  br i1 %is_outside, label %bad, label %good
bad:
  call void @llvm.trap()
  unreachable
good:
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 1, ptr addrspace(1) %at
  ret void
}

; What has no lowering keeps its types, for the writer to report.
; CHECK-LABEL: @stays(
; CHECK: load atomic i128, ptr addrspace(1) %p
define spir_func i64 @stays(ptr addrspace(1) %p) {
  %wide = load atomic i128, ptr addrspace(1) %p acquire, align 16
  %r = trunc i128 %wide to i64
  ret i64 %r
}

declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
declare i1 @llvm.is.constant.i32(i32)
declare void @llvm.trap()
