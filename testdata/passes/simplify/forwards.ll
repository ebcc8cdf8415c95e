; ARGS: --passes simplify
target triple = "spir64"

; CHECK-LABEL: define {{.*}}@next_field(
; CHECK: ret i32 1
define i32 @next_field(ptr %p) {
  store i32 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@restricted(
; CHECK: ret i32 1
define i32 @restricted(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@other_space(
; CHECK: ret i32 1
define i32 @other_space(ptr addrspace(3) %p, ptr addrspace(1) %q) {
  store i32 1, ptr addrspace(3) %p
  store i32 2, ptr addrspace(1) %q
  %v = load i32, ptr addrspace(3) %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@other_type(
; CHECK: ret i32 1
define i32 @other_type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !0
  store float 2.0, ptr %q, !tbaa !1
  %v = load i32, ptr %p, !tbaa !0
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@private_past_barrier(
; CHECK: ret i32 1
define i32 @private_past_barrier() {
  %p = alloca i32
  store i32 1, ptr %p
  call void @_Z7barrierj(i32 1)
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@callee_writes_elsewhere(
; CHECK: ret i32 1
define i32 @callee_writes_elsewhere(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  call void @set(ptr %q)
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@pure_builtin(
; CHECK: ret i32 1
define i32 @pure_builtin(ptr %p) {
  store i32 1, ptr %p
  %s = call float @_Z3sinf(float 1.0)
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@past_branches(
; CHECK: ret i32 1
define i32 @past_branches(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %then, label %join
then:
  %w = load volatile i32, ptr addrspace(1) null
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@from_fill(
; CHECK: ret i32 0
define i32 @from_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 false)
  %q = getelementptr i8, ptr %p, i64 4
  %v = load i32, ptr %q
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@from_constant(
; CHECK: ret i32 8
define i32 @from_constant() {
  %v = load i32, ptr addrspace(2) getelementptr (i32, ptr addrspace(2) @table, i64 1)
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@set(
; CHECK: ret void
define void @set(ptr %p) {
  store i32 5, ptr %p
  ret void
}

@table = addrspace(2) constant [2 x i32] [i32 7, i32 8]

declare void @_Z7barrierj(i32)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare float @_Z3sinf(float)

!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"int", !4, i64 0}
!3 = !{!"float", !4, i64 0}
!4 = !{!"omnipotent char", !5, i64 0}
!5 = !{!"Simple C/C++ TBAA"}
!6 = !{!4, !4, i64 0}
