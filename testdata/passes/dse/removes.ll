; ARGS: --passes dse
; CHECK-LABEL: define {{.*}}@overwritten(
; CHECK-NOT: store i32 1
; CHECK: store i32 2
define void @overwritten(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: define {{.*}}@covered(
; CHECK-NEXT: call void @llvm.memset
define void @covered(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %q
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: define {{.*}}@never_read(
; CHECK-NEXT: ret void
define void @never_read(i32 %i) {
  %a = alloca [4 x i32]
  call void @llvm.lifetime.start.p0(ptr %a)
  %e = getelementptr i32, ptr %a, i32 %i
  store i32 1, ptr %e
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

; CHECK-LABEL: define {{.*}}@before_return(
; CHECK: store i32 1
; CHECK-NOT: store
; CHECK: ret i32
define i32 @before_return() {
  %a = alloca i32
  store i32 1, ptr %a
  %v = load i32, ptr %a
  store i32 2, ptr %a
  ret i32 %v
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
